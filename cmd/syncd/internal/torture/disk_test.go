//go:build linux

package torture

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/syncd/syncd/engine"
)

func warns(of string) func(engine.Status) bool {
	return func(s engine.Status) bool { return strings.Contains(strings.Join(s.Warnings, "\n"), of) }
}

// found waits until a search finds a word in so many notes, with no rescan to help it.
func (d *daemon) found(word string, notes int) {
	d.t.Helper()
	eventually(d.t, func() error {
		if r := d.do("GET /v1/search?q="+word, nil); !r.ok() || as[engine.SearchResult](r).Total != notes {
			return fmt.Errorf("want %d hits; %v", notes, r)
		}
		return nil
	})
}

// recovered checks that the same process is healthy again, for writes and for saves.
func (d *daemon) recovered() {
	d.t.Helper()
	d.ready()
	if r := d.do("PUT /v1/notes/recovered.md", "convalescent\n").want(http.StatusCreated); !as[engine.Result](r).Indexed {
		d.t.Fatal(r)
	}
	// By a rename, or a busy machine could leave it empty for long enough to make two changes.
	d.write("shelf0/.saving", "convalescent\n")
	must(d.t, os.Rename(d.path("shelf0/.saving"), d.path("shelf0/recovered too.md")))
	d.agree()
	d.found("convalescent", 2)
	d.await("no warning", func(s engine.Status) bool { return len(s.Warnings) == 0 })
}

// noise is text that does not compress.
func noise(r *rand.Rand, size int) string {
	var text strings.Builder
	for text.Len() < size {
		fmt.Fprintf(&text, "%x\n", r.Uint64())
	}
	return text.String()
}

// refusesWrites tries each kind of write that needs the disk, and wants the vault as it was.
func (d *daemon) refusesWrites(status int, code engine.Code) {
	d.t.Helper()
	before := filesUnder(d.t, d.vault)
	d.do("PUT /v1/notes/shelf0/note0.md", "new").refused(status, code)
	d.do("PATCH /v1/notes/note1", appendOp("more")).refused(status, code)
	d.do("POST /v1/notes", object{"title": "New", "folder": "new"}).refused(status, code)
	d.do("PUT /v1/files/picture.png", "pixels").refused(status, code)
	d.do("POST /v1/move", object{"from": "note2", "to": "shelf2/moved.md"}).refused(status, code) // a link needs repair
	if after := filesUnder(d.t, d.vault); !maps.Equal(before, after) {
		d.t.Fatalf("refused writes changed the vault from\n%.40q\nto\n%.40q", before, after)
	}
}

// afflict runs a test twice: with the trouble there at the start, and with it coming later.
func afflict(t *testing.T, test func(t *testing.T, atStart bool)) {
	t.Parallel()
	for name, atStart := range map[string]bool{"at the start": true, "while running": false} {
		t.Run(name, func(t *testing.T) {
			if isolated(t) {
				test(t, atStart)
			}
		})
	}
}

// onSmallDisks serves notes from a vault and a state directory that each have a disk to themselves.
func onSmallDisks(t *testing.T) *daemon {
	d := newDaemon(t, nil)
	mount(t, "tmpfs", d.vault, "tmpfs", 0, "size=64m")
	mount(t, "tmpfs", d.state, "tmpfs", 0, "size=128m")
	for path, text := range numberedNotes(20) {
		d.write(path, text)
	}
	d.start()
	d.ready()
	return d
}

func (d *daemon) suffer(atStart bool, trouble func()) {
	d.t.Helper()
	if atStart {
		d.kill()
		defer d.start()
	}
	trouble()
}

func TestAFullDiskUnderTheVault(t *testing.T) {
	afflict(t, func(t *testing.T, atStart bool) {
		d := onSmallDisks(t)
		var free func()
		d.suffer(atStart, func() { free = fill(t, d.vault, 0) })
		d.refusesWrites(http.StatusInsufficientStorage, engine.CodeDiskFull)
		d.await("word of the disk", warns("full"))
		d.found("common", 20)
		free()
		d.recovered()
	})
}

func TestAReadOnlyVault(t *testing.T) {
	afflict(t, func(t *testing.T, atStart bool) {
		d := onSmallDisks(t)
		d.suffer(atStart, func() { must(t, syscall.Mount("", d.vault, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, "")) })
		d.refusesWrites(http.StatusForbidden, engine.CodeReadOnly)
		d.do("DELETE /v1/notes/note3", nil).refused(http.StatusForbidden, engine.CodeReadOnly)
		d.await("word of the disk", warns("read-only"))
		d.found("common", 20)
		must(t, syscall.Mount("", d.vault, "", syscall.MS_REMOUNT, ""))
		d.recovered()
	})
}

func TestAFullDiskUnderTheStateAtTheStart(t *testing.T) {
	if !isolated(t) {
		return
	}
	d := onSmallDisks(t)
	secret := d.furnish()
	var free func()
	d.suffer(true, func() { free = fill(t, d.state, 0) })
	for _, route := range []string{"GET /v1/status", "PUT /v1/notes/Beds.md"} {
		if r := d.do(route, nil).want(http.StatusServiceUnavailable); !strings.Contains(r.body, "space") && !strings.Contains(r.body, "full") {
			t.Errorf("the cause is not given: %v", r)
		}
	}
	free()
	d.recovered()
	if lost := d.losses(secret); len(lost) > 0 {
		t.Errorf("lost: %v", lost)
	}
}

func TestAFullDiskUnderTheStateWhileRunning(t *testing.T) {
	t.Parallel()
	for _, leave := range sized([]int64{0, 6 << 20}, []int64{0, 64 << 10, 1 << 20, 6 << 20, 18 << 20}) {
		t.Run(fmt.Sprint(leave>>10, " KiB left"), func(t *testing.T) {
			if isolated(t) {
				fillWhileRunning(t, leave)
			}
		})
	}
}

func fillWhileRunning(t *testing.T, leave int64) {
	r, d := seeded(t), onSmallDisks(t)
	secret := d.furnish()
	free := fill(t, d.state, leave)

	// Writes use up what is left. Each is made, and owes its old text, or is refused.
	const path = "shelf0/note0.md"
	var owed []string
	for refusals := 0; refusals < 3; {
		old, text := d.read(path), noise(r, int(1000+leave/8))
		if reply := d.do("PUT /v1/notes/"+path, text); reply.ok() {
			owed, old = append(owed, old), text
		} else {
			reply.refused(http.StatusInsufficientStorage, engine.CodeDiskFull)
			refusals++
		}
		if d.read(path) != old || len(owed) > 1000 {
			t.Fatalf("after %d writes, the file is not what the replies say", len(owed))
		}
	}
	before := d.read("shelf1/note1.md")
	d.write("shelf1/note1.md", "saved meanwhile\n")
	if note := as[engine.Note](d.do("GET /v1/notes/shelf1/note1.md", nil).want(http.StatusOK)); note.Content != "saved meanwhile\n" {
		t.Errorf("a read gave %q", note.Content)
	}
	d.await("a degraded vault, with word of the disk", func(s engine.Status) bool {
		return s.State == "degraded" && (warns("space")(s) || warns("full")(s))
	})
	if found := d.do("GET /v1/search?q=common", nil).want(http.StatusOK); !as[engine.SearchResult](found).Stale {
		t.Errorf("an old answer is not marked stale: %v", found)
	}
	for _, reply := range []reply{d.reserve("more/**"), d.do("POST /v1/tokens", object{"name": "another"})} {
		if !reply.ok() {
			reply.refused(http.StatusInsufficientStorage, engine.CodeDiskFull)
		}
	}

	free()
	d.recovered()
	d.found("meanwhile", 1)
	d.reserve("yet/more/**").want(http.StatusOK)
	d.do("GET /v1/history/shelf1/note1.md?hash="+hashOf(before), nil).want(http.StatusOK)
	for i, text := range owed {
		if reply := d.do("GET /v1/history/"+path+"?hash="+hashOf(text), nil); reply.body != text {
			t.Errorf("what write %d of %d replaced is lost: %v", i+1, len(owed), reply)
		}
	}
	if lost := d.losses(secret); len(lost) > 0 {
		t.Errorf("lost: %v", lost)
	}
	d.stop()
	d.checkArchives()
}

func TestAVaultThatIsUnmountedAndComesBack(t *testing.T) {
	afflict(t, func(t *testing.T, atStart bool) {
		d := newDaemon(t, nil)
		volume := filepath.Join(d.home, "volume")
		mount(t, "tmpfs", volume, "tmpfs", 0, "size=8m")
		mount(t, volume, d.vault, "", syscall.MS_BIND, "")
		for path, text := range numberedNotes(20) {
			d.write(path, text)
		}
		d.start()
		before := d.ready()
		d.suffer(atStart, func() { eventually(t, func() error { return syscall.Unmount(d.vault, 0) }) })

		d.refusesWrites(http.StatusServiceUnavailable, engine.CodeVaultUnavailable)
		d.do("POST /v1/sync", nil).refused(http.StatusServiceUnavailable, engine.CodeVaultUnavailable)
		if s := d.await("word of the volume", warns("mount")); s.State != "degraded" || s.Revision != before.Revision {
			t.Errorf("%+v", s)
		}
		must(t, os.WriteFile(filepath.Join(volume, "shelf0/note0.md"), []byte("edited elsewhere\n"), 0o644))
		mount(t, volume, d.vault, "", syscall.MS_BIND, "")
		d.found("elsewhere", 1)
		if s := d.ready(); s.Notes != 20 || s.Revision != before.Revision+1 {
			t.Errorf("one note changed after revision %d, but: %+v", before.Revision, s)
		}
		d.recovered()
	})
}
