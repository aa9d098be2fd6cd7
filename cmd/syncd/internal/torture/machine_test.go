//go:build linux

package torture

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/syncd/syncd/engine"
)

// asOrdinaryUser hands the vault to a user who, unlike root, cannot read everything.
func (d *daemon) asOrdinaryUser() {
	if os.Getuid() != 0 {
		return
	}
	const nobody = 65534
	d.user = &syscall.Credential{Uid: nobody, Gid: nobody}
	must(d.t, os.Chmod(filepath.Dir(d.home), 0o755))
	err := filepath.WalkDir(d.home, func(path string, _ fs.DirEntry, _ error) error { return os.Chown(path, nobody, nobody) })
	if err == nil {
		_, err = d.cli("version")
	}
	if err != nil {
		d.t.Skipf("cannot run syncd as an ordinary user: %v", err)
	}
}

func TestUnreadableFilesAndFolders(t *testing.T) {
	t.Parallel()
	for _, when := range []string{"at the first start", "while stopped", "while running"} {
		t.Run(when, func(t *testing.T) {
			t.Parallel()
			d := newDaemon(t, numberedNotes(21))
			d.asOrdinaryUser()
			if when != "at the first start" {
				d.start()
				d.ready()
			}
			if when == "while stopped" {
				d.stop()
			}
			chmod := func(mode fs.FileMode, paths ...string) {
				for _, path := range paths {
					must(t, os.Chmod(d.path(path), mode))
				}
			}
			chmod(0, "shelf0/note0.md", "shelf1")
			if when != "while running" {
				d.start()
			}
			eventually(t, func() error {
				r := d.do("GET /v1/problems?kind=unreadable", nil)
				if !strings.Contains(r.body, `"shelf0/note0.md"`) || !strings.Contains(r.body, `"shelf1"`) {
					return fmt.Errorf("want the file and the folder; %v", r)
				}
				return nil
			})
			d.ready()
			d.agree()
			for _, path := range []string{"shelf0/note0.md", "shelf1/note1.md"} {
				d.do("PUT /v1/notes/"+path, "history could not keep the old text").want(http.StatusForbidden)
			}
			chmod(0o755, "shelf0/note0.md", "shelf1")
			d.agree()
			d.found("common", 21)

			chmod(0, "")
			d.do("POST /v1/sync", nil).refused(http.StatusServiceUnavailable, engine.CodeVaultUnavailable)
			d.await("word of the cause", warns("permission"))
			chmod(0o755, "")
			d.recovered()
			if r := d.do("GET /v1/changes?since=0&limit=1000", nil); as[engine.ChangeList](r).Total != 23 {
				t.Errorf("hiding a file was taken for a change: %s", r.body)
			}
		})
	}
}

func TestEventsOverflow(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	room, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || room > 1<<20 {
		t.Skipf("cannot fill a queue of %d events: %v", room, err)
	}
	d := serve(t, numberedNotes(21))
	must(t, d.cmd.Process.Signal(syscall.SIGSTOP))
	for i := range room + 4096 { // two files in turn, since the kernel joins repeats
		must(t, os.Chmod(d.path(fmt.Sprintf("shelf%d/note%[1]d.md", i%2)), 0o644))
	}
	d.write("shelf2/note2.md", "unannounced\n")
	d.write("new/deep/note.md", "unannounced\n")
	must(t, os.RemoveAll(d.path("shelf3")))
	must(t, os.Rename(d.path("shelf4"), d.path("moved")))
	must(t, d.cmd.Process.Signal(syscall.SIGCONT))

	d.agree() // waits for events, and rescans nothing
	d.write("new/deep/later.md", "unannounced\n")
	d.write("moved/later.md", "unannounced\n")
	d.agree()
	d.found("unannounced", 4)
	d.recovered()
}

func TestTooFewWatches(t *testing.T) {
	t.Parallel()
	for limit, few := range map[string]string{"max_inotify_watches": "4", "max_inotify_instances": "0"} {
		t.Run(limit, func(t *testing.T) {
			if !isolated(t) {
				return
			}
			// Each user namespace has its own limits here.
			set := func(value string) {
				if err := os.WriteFile("/proc/sys/user/"+limit, []byte(value), 0); err != nil {
					t.Skipf("cannot limit the test's namespace: %v", err)
				}
			}
			set(few)
			d := serve(t, numberedNotes(21))
			if s := d.await("word of the limit", warns("sysctl")); s.Watching != "polling" {
				t.Errorf("%+v", s)
			}
			for shelf := range 8 {
				d.write(fmt.Sprintf("shelf%d/new.md", shelf), "polled\n")
			}
			d.found("polled", 8)
			set("1000")
			d.await("events again", func(s engine.Status) bool { return s.Watching == "events" })
			d.recovered()
		})
	}
}

// A line is one connection that is never dropped, since a starved daemon cannot accept another.
type line struct {
	conn    net.Conn
	replies *bufio.Reader
}

func (l line) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := errors.Join(l.conn.SetDeadline(time.Now().Add(patience)), req.Write(l.conn)); err != nil {
		return nil, err
	}
	return http.ReadResponse(l.replies, req)
}

func TestTooFewDescriptors(t *testing.T) {
	t.Parallel()
	r := seeded(t)
	for _, spare := range sized([]int{-100, 1}, []int{-100, 0, 1, 2, 3}) {
		r := fork(r)
		t.Run(fmt.Sprint(max(spare, -1), " spare"), func(t *testing.T) {
			t.Parallel()
			d := serve(t, numberedNotes(21))
			conn, err := net.Dial("tcp", strings.TrimPrefix(d.url, "http://"))
			must(t, err)
			defer conn.Close()
			d.client = &http.Client{Transport: line{conn, bufio.NewReader(conn)}}
			d.status()
			open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", d.pid()))
			must(t, err)
			var usual unix.Rlimit
			must(t, unix.Prlimit(d.pid(), unix.RLIMIT_NOFILE, nil, &usual))
			must(t, unix.Prlimit(d.pid(), unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: uint64(max(0, len(open)+spare)), Max: usual.Max}, nil))

			d.write("new/deep/note.md", "starved\n")
			must(t, os.Remove(d.path("shelf1/note1.md")))
			for i := range sized(4, 120) { // the long form writes enough for the stores to want new files
				path := fmt.Sprintf("shelf2/big%d.md", i%4)
				text, old := noise(r, 100<<10), d.read(path)
				if reply := d.do("PUT /v1/notes/"+path, text); reply.ok() {
					old = text
				} else if reply.status != http.StatusServiceUnavailable || !strings.Contains(reply.body, "ulimit") {
					t.Fatalf("want 503 and the remedy; %v", reply)
				}
				if d.read(path) != old {
					t.Fatal("the file is not what the reply says")
				}
			}
			if spare < 0 {
				d.await("word of the limit", warns("ulimit"))
			}

			must(t, unix.Prlimit(d.pid(), unix.RLIMIT_NOFILE, &usual, nil))
			d.found("starved", 1)
			d.found("common", 20)
			d.recovered()
			if r := d.do("GET /v1/changes?since=0&limit=1000", nil); strings.Count(r.body, `"deleted"`) != 1 {
				t.Errorf("one file was deleted, but: %s", r.body)
			}
		})
	}
}
