//go:build linux

package torture

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/syncd/syncd/engine"
)

// An outsideWriter is a real program that adds lines to a note. Its script gets the
// note as $1 and a word as $2, and prints each line once it has been told that the
// line is saved.
type outsideWriter struct {
	name, program, debianPackage, script string
	buffered                             bool // it saves a text that it read earlier
}

func vimScript(program, backupcopy string) string {
	return `yes | ` + program + ` -N -u NONE -i NONE -n -es -c 'set writebackup backupskip= backupdir=. backupcopy=` + backupcopy +
		`' -c "call append('$', '$2')" -c 'w!' -c 'q!' "$1" >&2 && echo "$2"`
}

var outsideWriters = []outsideWriter{
	{"vim-yes", "vim", "vim", vimScript("vim", "yes"), true},
	{"vim-no", "vim", "vim", vimScript("vim", "no"), true},
	{"vim-auto", "vim", "vim", vimScript("vim", "auto"), true},
	{"neovim", "nvim", "neovim", vimScript("nvim", "auto"), true},
	{"emacs", "emacs", "emacs-nox", `emacs -Q --batch --eval "(progn
		(dolist (ask '(yes-or-no-p y-or-n-p ask-user-about-supersession-threat)) (fset ask (lambda (&rest _) t)))
		(find-file \"$1\") (goto-char (point-max)) (insert \"$2\n\") (save-buffer))" >&2 && echo "$2"`, true},
	{"sed", "sed", "sed", `sed -i "\$a $2" "$1" && echo "$2"`, true},
	{"append", "sh", "dash", `for i in 1 2 3 4 5; do echo "$2-$i" >>"$1" && echo "$2-$i"; done`, false},
	{"held-open", "sh", "dash", `exec 3>>"$1"; for i in 1 2 3 4; do sleep 0.2; echo "$2-$i" >&3 && echo "$2-$i"; done`, false},
	{"slow-save", "sh", "dash", `text=$(echo "$(cat "$1")"; echo "$2"); half=$((${#text} / 2))
		{ echo "$text" | head -c $half; sleep 1; echo "$text" | tail -c +$((half + 1)); } >"$1" && echo "$2"`, true},
}

// asGuest runs the daemon as a user who may write the vault's files, but does not own them.
func (d *daemon) asGuest() {
	if os.Getuid() != 0 {
		d.t.Skip("needs root, to run syncd as another user")
	}
	d.asOrdinaryUser()
}

// disown gives a file to the test's own user, and lets everyone write it.
func (d *daemon) disown(path string) error {
	return errors.Join(os.Chmod(d.path(path), 0o666), os.Chown(d.path(path), os.Getuid(), os.Getgid()))
}

func TestAFileHeldOpenLosesNothing(t *testing.T) {
	t.Parallel()
	for _, owned := range []bool{true, false} {
		t.Run(fmt.Sprint("the daemon owns it: ", owned), func(t *testing.T) {
			t.Parallel()
			d := newDaemon(t, map[string]string{"log.md": "first\n"})
			if !owned {
				d.asGuest()
				must(t, d.disown("log.md"))
			}
			d.start()
			d.ready()
			program, err := os.OpenFile(d.path("log.md"), os.O_WRONLY|os.O_APPEND, 0)
			must(t, err)
			defer program.Close()
			r, want, patched := d.do("PATCH /v1/notes/log.md", appendOp("patched")), "first\n", ""
			if owned {
				r.refused(http.StatusServiceUnavailable, engine.CodeFileBusy)
				out, err := d.cli("rm", "log.md")
				if r.header.Get("Retry-After") == "" || err == nil || !strings.Contains(out, "open for writing") {
					t.Errorf("the headers are %v, and the command said %q", r.header, out)
				}
			} else {
				r.want(http.StatusOK)
				patched = "patched\n"
			}
			for i := range 20 {
				_, err := fmt.Fprintln(program, "line", i)
				must(t, err)
				want += fmt.Sprintln("line", i)
			}
			eventually(t, func() error {
				if got := d.read("log.md"); got != want+patched {
					return fmt.Errorf("the file holds %q", got)
				}
				return nil
			})
		})
	}
}

// A contest is one program and one agent that add lines to one note.
type contest struct {
	outsideWriter
	d            *daemon
	note         string
	saved        []string
	acknowledged map[string]uint64 // the agent's lines, and their revisions
	busy         int
}

func TestEditorsAndAgentsLoseNoLine(t *testing.T) {
	if !long {
		t.Skip("runs in `make torture-editors`")
	}
	for _, place := range []struct {
		name    string
		prepare func(*daemon)
	}{{"own files", func(*daemon) {}}, {"another owner", (*daemon).asGuest}, {"exFAT", (*daemon).onExFAT}} {
		t.Run(place.name, func(t *testing.T) {
			r, d := seeded(t), newDaemon(t, nil)
			place.prepare(d)
			var contests []*contest
			for _, w := range outsideWriters {
				needs(t, w.program, w.debianPackage)
				c := &contest{outsideWriter: w, d: d, note: w.name + ".md", acknowledged: map[string]uint64{}}
				d.write(c.note, "# Lines\n")
				if d.user != nil {
					must(t, d.disown(c.note))
				}
				contests = append(contests, c)
			}
			d.start()
			d.ready()
			var running sync.WaitGroup
			end := time.Now().Add(30 * time.Second)
			for _, c := range contests {
				forEditor, forAgent := fork(r), fork(r)
				running.Go(func() { c.edit(forEditor, end) })
				running.Go(func() { c.patch(forAgent, end) })
			}
			running.Wait()
			d.stop() // which takes the last look at displaced files, and shows that reports outlive it
			d.start()
			d.ready()
			d.agree()
			for _, c := range contests {
				c.account()
			}
		})
	}
}

func pause(r *rand.Rand, most time.Duration) { time.Sleep(time.Duration(r.Int64N(int64(most)))) }

func (c *contest) edit(r *rand.Rand, end time.Time) {
	for i := 0; time.Now().Before(end); i++ {
		if c.d.user != nil { // a file that syncd has replaced is its own
			_ = c.d.disown(c.note)
		}
		cmd := exec.Command("sh", "-c", c.script, "sh", c.note, fmt.Sprintf("typed%x%d", r.Uint32(), i))
		cmd.Dir, cmd.Env = c.d.vault, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + c.d.home}
		out, _ := cmd.Output() // a save that failed prints no line
		c.saved = append(c.saved, strings.Fields(string(out))...)
		pause(r, 600*time.Millisecond)
	}
}

func (c *contest) patch(r *rand.Rand, end time.Time) {
	for i := 0; time.Now().Before(end); i++ {
		line := fmt.Sprintf("agent%x%d", r.Uint32(), i)
		switch reply := c.d.do("PATCH /v1/notes/"+c.note, appendOp(line), "Syncd-Agent", "agent"); {
		case reply.ok():
			c.acknowledged[line] = as[engine.Result](reply).Revision
		case as[engine.Error](reply).Code == engine.CodeFileBusy:
			c.busy++
		default:
			c.d.t.Logf("%s: %v", c.name, reply)
		}
		pause(r, 300*time.Millisecond)
	}
}

// pages calls visit with each page of a list.
func pages[T any](d *daemon, route string, visit func(T) (next engine.Cursor)) {
	for cursor := ""; ; {
		if cursor = string(visit(as[T](d.do(route+"limit=100"+cursor, nil).want(http.StatusOK)))); cursor == "" {
			return
		}
		cursor = "&cursor=" + cursor
	}
}

// account wants each line once in the note, or else in its history and reported.
func (c *contest) account() {
	t, d := c.d.t, c.d
	inFile, inHistory, reported := map[string]int{}, map[string]bool{}, map[string]string{}
	for line := range strings.Lines(d.read(c.note)) {
		inFile[strings.TrimSpace(line)]++
	}
	var problems []engine.Problem
	pages(d, "GET /v1/problems?", func(page engine.ProblemList) engine.Cursor {
		problems = append(problems, slices.DeleteFunc(page.Problems, func(p engine.Problem) bool { return p.Path != c.note })...)
		return page.NextCursor
	})
	var versions []engine.Version
	pages(d, "GET /v1/history/"+c.note+"?", func(page engine.VersionList) engine.Cursor {
		versions = append(versions, page.Versions...)
		return page.NextCursor
	})
	// A late save's problem names its version. An overwritten edit's names the write, which
	// for a program's line is the one that put it back.
	for _, v := range slices.Backward(versions) {
		for line := range strings.FieldsSeq(d.do("GET /v1/history/"+c.note+"?hash="+v.Hash, nil).want(http.StatusOK).body) {
			for _, p := range problems {
				late := p.Kind == "late_save" && strings.Contains(p.Message, v.Hash[:12]) && (!inHistory[line] || strings.HasPrefix(line, "typed"))
				if late || p.Kind == "overwritten_edit" && p.Revision == v.Revision && !inHistory[line] {
					reported[line] = p.Kind
				}
			}
			inHistory[line] = true
		}
	}
	lines, counts := slices.Clone(c.saved), map[string]int{}
	for line := range c.acknowledged {
		lines = append(lines, line)
	}
	for _, line := range lines {
		switch {
		case inFile[line] > 1:
			t.Errorf("%s: %q is there %d times", c.name, line, inFile[line])
		case inFile[line] == 1:
		case !inHistory[line]:
			t.Errorf("%s: %q is lost", c.name, line)
		case reported[line] == "", !c.buffered && reported[line] != "late_save":
			t.Errorf("%s: %q (revision %d) is only in history, and %s was reported", c.name, line, c.acknowledged[line], cmp.Or(reported[line], "nothing"))
		default:
			counts[reported[line]]++
		}
	}
	if len(c.saved) == 0 || len(c.acknowledged) == 0 {
		t.Errorf("%s: there was no contest", c.name)
	}
	t.Logf("%-9s saved %3d lines; the agent %3d, and was refused %2d times as busy; out of the file and reported: %v",
		c.name, len(c.saved), len(c.acknowledged), c.busy, counts)
}
