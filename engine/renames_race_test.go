package engine

import (
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/syncd/syncd/engine/internal/commit"
	"github.com/syncd/syncd/engine/internal/reconcile"
	"github.com/syncd/syncd/engine/internal/vault"
)

// These tests rename a note behind the engine's back while a write, a look or a commit
// is at work on it. Its history must follow it every time.

// awaitGroup returns once the committer has dealt with all that is submitted. Unlike a
// flush, it lets what is put off stay so.
func (v *testVault) awaitGroup() {
	for range 2 { // the second is taken only when the first's group has ended
		v.committer.Submit(&commit.Submission{})
		for v.committer.Health().Queued > 0 {
			runtime.Gosched()
		}
	}
}

// writeAside starts a write, and returns a function that waits for its error.
func (v *testVault) writeAside(w Write) (wait func() error) {
	var err error
	var writer sync.WaitGroup
	writer.Go(func() { _, err = v.Write(v.t.Context(), owner, w, WriteOptions{}) })
	return func() error { writer.Wait(); return err }
}

// stopAtOp holds a write at the first operation on the disk that matches, once armed.
func (v *testVault) stopAtOp(matches func(vault.Op) bool) (stop *stopper, armed *atomic.Bool) {
	stop, armed = newStopper(), new(atomic.Bool)
	v.seams.vault.Intercept = func(op vault.Op) error {
		if matches(op) && armed.CompareAndSwap(true, false) {
			close(stop.reached)
			<-stop.release
		}
		return nil
	}
	return stop, armed
}

// lookAndRelease has the committer deal with a look at path, and only then lets the stopped write go on.
func (v *testVault) lookAndRelease(path string, stop *stopper) {
	v.lookOnce(path)
	v.awaitGroup()
	close(stop.release)
}

// peek is read for any goroutine. A missing file is empty.
func (v *testVault) peek(path string) string {
	data, _ := os.ReadFile(v.abs(path))
	return string(data)
}

func TestARenameRightAfterAWriteIsAMove(t *testing.T) {
	stop := newStopper()
	v := newVault(t, map[string]string{"a.md": "1"}, stop.option)
	start := v.revision()
	// A look at the path begins before the write is committed, and outlasts the rename.
	stop.arm("log")
	written := v.writeAside(put("a.md", "2"))
	<-stop.reached
	v.committer.BeginAccess("a.md")
	defer v.committer.EndAccess([]string{"a.md"}, nil)
	close(stop.release)
	v.must(written())

	v.rename("a.md", "b.md")
	v.lookOnce("b.md")
	v.sync()
	wantStrings(t, v.changesSince(start)[1:], "moved a.md b.md disk")
	wantStrings(t, v.versions("b.md"), "2", "1")
}

func TestARenameThatIsCommittedWithTheWriteBeforeItIsAMove(t *testing.T) {
	stop := newStopper()
	v := newVault(t, map[string]string{"a.md": "1"}, stop.option)
	stop.arm("log")
	v.write("other.md", "keeps the committer busy")
	v.lookOnce("other.md")
	<-stop.reached
	written := v.writeAside(put("a.md", "2"))
	for v.committer.Health().Queued == 0 {
		runtime.Gosched()
	}
	v.rename("a.md", "b.md")
	v.lookOnce("b.md")
	close(stop.release)
	v.must(written())
	v.sync()
	wantStrings(t, v.versions("b.md"), "2", "1")
	v.agree()
}

// The rename is not yet known for one when its group begins, so it is not put off as a chain.
func TestARenameIsAMoveThoughItsOldPathIsTakenByTheTimeItIsLogged(t *testing.T) {
	needInodes(t)
	stop := newStopper()
	v := newVault(t, map[string]string{"1.md": "old 1", "2.md": "old 2"}, stop.option)
	stop.arm("log")
	v.write("2.md", "note 2")
	v.lookOnce("2.md")
	<-stop.reached
	v.write("1.md", "note 1")
	v.lookOnce("1.md")
	v.renameAll("1>0 2>1")
	v.lookOnce("0.md")
	close(stop.release)
	v.sync()
	v.wantHistoriesFollow()
}

func TestARenameThatIsSeenBeforeTheWriteBeforeItIsAMove(t *testing.T) {
	v := layVault(t, map[string]string{"a.md": "1"}, noWatch)
	stop, armed := v.stopAtOp(func(op vault.Op) bool { return op.Kind == vault.OpSyncDir && v.peek("a.md") == "2" })
	v.open()
	armed.Store(true)
	written := v.writeAside(put("a.md", "2"))
	<-stop.reached
	v.rename("a.md", "b.md")
	v.lookAndRelease("b.md", stop)
	v.must(written())
	v.sync()
	wantStrings(t, v.versions("b.md"), "2", "1")
	v.agree()
}

func TestARenameThatMakesAWriteFailIsAMove(t *testing.T) {
	v := layVault(t, map[string]string{"a.md": "1"}, noWatch)
	stop, armed := v.stopAtOp(func(op vault.Op) bool { return op.Kind == vault.OpCreate })
	v.open()
	v.do(owner, put("a.md", "2"))
	start := v.revision()
	armed.Store(true)
	written := v.writeAside(Put{Path: "a.md", Content: []byte("3"), IfMatch: hashOf("2")})
	<-stop.reached
	v.rename("a.md", "b.md")
	v.lookAndRelease("b.md", stop)
	if written() == nil {
		t.Error("a note that had gone was written")
	}
	v.sync()
	wantStrings(t, v.changesSince(start), "moved a.md b.md disk")
	wantStrings(t, v.versions("b.md"), "2", "1")
	v.agree()
}

func TestARenameDuringALongWriteIsAMove(t *testing.T) {
	// The write has changed 1, and not yet 2 or 3. If 3 goes, it is taken back and made anew.
	for name, tc := range map[string]struct {
		steps, from string // the note that is followed ends at b.md
		seen        string // before the write goes on
		meanwhile   func(*testVault)
		passing     []string // the versions that were seen at b.md as the write was taken back there
	}{
		"of a note that it has changed": {steps: "1>b", from: "1.md", seen: "b.md"},
		"of one that it has not": {steps: "3>b", from: "3.md", seen: "b.md", meanwhile: func(v *testVault) {
			if v.committer.Catalog().Get("b.md") == nil {
				v.t.Error("the rename waits for a write that has not touched the note")
			}
		}},
		"while another write is refused": {steps: "1>b", from: "1.md", seen: "b.md", meanwhile: func(v *testVault) {
			v.refuse(CodeHashMismatch, owner, Put{Path: "other.md", IfMatch: hashOf("not this")})
		}},
		"that is taken back": {steps: "1>b 3>c", from: "1.md", seen: "b.md c.md", passing: []string{"one #old", "one #new"}},
		"that is taken back before it is seen": {steps: "1>b 3>c", from: "1.md", seen: "c.md", meanwhile: func(v *testVault) {
			v.reconciler.OnLooked = func() { v.lookOnce("b.md") } // just before 1.md would count as deleted
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := map[string]string{"1.md": "one #old", "2.md": "two #old", "3.md": "three #old", "other.md": "o"}
			stop := newStopper()
			var steps atomic.Int32
			v := newVault(t, map[string]string{tc.from: "first"}, stop.option, func(o *Options) {
				stopAt := o.Intercept
				o.Intercept = func(at string) error {
					if at == "rename" && steps.Add(1) == 2 {
						stop.arm(at)
					}
					return stopAt(at)
				}
			})
			for path, text := range files {
				v.write(path, text)
			}
			v.sync()
			written := v.writeAside(RenameTag{From: "old", To: "new"})
			<-stop.reached
			if v.peek("1.md") != "one #new" || v.peek("3.md") != "three #old" {
				t.Error("the write is not stopped between the two notes")
			}
			v.renameAll(tc.steps)
			for path := range strings.FieldsSeq(tc.seen) {
				v.lookOnce(path)
			}
			if v.awaitGroup(); tc.meanwhile != nil {
				tc.meanwhile(v)
			}
			close(stop.release)
			v.must(written())
			v.sync()
			was := files[tc.from]
			wantStrings(t, v.versions("b.md"), slices.Concat([]string{strings.Replace(was, "#old", "#new", 1)}, tc.passing, []string{was, "first"})...)
			v.do(owner, Undo{By: "owner", FromStart: true})
			v.wantText("b.md", was)
			v.agree()
		})
	}
}

func TestACopyOfANoteThatAFailedWriteIsPuttingBackIsNoMove(t *testing.T) {
	var failing, failed atomic.Bool
	v := layVault(t, map[string]string{"a.md": "1", "x.md": "x"}, noWatch, func(o *Options) {
		o.Intercept = func(at string) error {
			if at == "log" && failing.CompareAndSwap(true, false) {
				failed.Store(true)
				return errors.New("injected")
			}
			return nil
		}
	})
	stop, armed := v.stopAtOp(func(vault.Op) bool { return failed.Load() })
	v.open()
	start := v.revision()
	armed.Store(true)
	failing.Store(true)
	refused := make(chan error)
	go func() {
		_, err := v.Batch(t.Context(), owner, []Write{Delete{ID: "a.md"}, put("x.md", "y")}, WriteOptions{})
		refused <- err
	}()
	<-stop.reached
	v.write("copy.md", "1")
	v.lookAndRelease("copy.md", stop)
	if <-refused == nil {
		t.Error("the batch was not logged, and did not fail")
	}
	v.sync()
	wantStrings(t, v.changesSince(start), "created copy.md disk")
}

func TestACopyOfANoteThatAWriteDeletesIsNoMove(t *testing.T) {
	v := layVault(t, map[string]string{"a.md": "1"}, noWatch)
	stop, armed := v.stopAtOp(func(op vault.Op) bool { return op.Kind == vault.OpSyncDir && v.peek("a.md") == "" })
	v.open()
	start := v.revision()
	v.write("copy.md", "1")
	armed.Store(true)
	written := v.writeAside(Delete{ID: "a.md"})
	<-stop.reached
	v.lookAndRelease("copy.md", stop)
	v.must(written())
	v.sync()
	wantStrings(t, slices.Sorted(slices.Values(v.changesSince(start))), "created copy.md disk", "deleted a.md owner")
	v.agree()
}

// A large note takes longer to read than a removal, or a part of a swap, is kept waiting.
func TestARenameIsAMoveHoweverLongItsFileTakesToRead(t *testing.T) {
	for name, tc := range map[string]struct{ steps, quick, slow string }{
		"to a free name": {"1>4", "1.md", "4.md"},
		"in a swap":      {"1>.t 2>1 .t>2", "1.md", "2.md"},
	} {
		t.Run(name, func(t *testing.T) {
			if name == "in a swap" {
				needInodes(t)
			}
			stop := newStopper()
			v := newVault(t, map[string]string{"1.md": "old 1", "2.md": "old 2"}, stop.option)
			due := make(chan struct{}, 1)
			v.reconciler.OnLooked = func() {
				select {
				case due <- struct{}{}:
				default:
				}
			}
			v.do(owner, put("1.md", "note 1"))
			v.do(owner, put("2.md", "note 2"))
			v.renameAll(tc.steps)
			stop.arm("parse")
			v.reconciler.LookAt(tc.slow, reconcile.Hint{}, true)
			<-stop.reached
			start := v.history.Revision()
			v.lookOnce(tc.quick)
			for len(due) == 0 && v.history.Revision() == start {
				runtime.Gosched()
			}
			close(stop.release)
			v.must(v.reconciler.CatchUp(t.Context()))
			v.wantHistoriesFollow()
		})
	}
}
