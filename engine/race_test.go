package engine

import (
	"errors"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/reconcile"
)

// A stopper holds the engine the next time that it reaches a point.
type stopper struct {
	point            atomic.Pointer[string]
	reached, release chan struct{}
}

func newStopper() *stopper {
	return &stopper{reached: make(chan struct{}), release: make(chan struct{})}
}

func (s *stopper) option(o *Options) {
	o.NoWatch = true // so that no event puts right what the test set wrong
	o.Intercept = func(at string) error {
		if point := s.point.Load(); point != nil && *point == at && s.point.CompareAndSwap(point, nil) {
			close(s.reached)
			<-s.release
		}
		return nil
	}
}

func (s *stopper) arm(point string) { s.point.Store(&point) }

// lookNow does a lane's work on the test's goroutine.
func (v *testVault) lookNow(path string) {
	v.reconciler.Look(path, reconcile.Hint{Ticket: v.reconciler.Pending.Start(), Final: true}, false)
}

func TestAChangeThatIsUndoneBeforeItsCommitIsNotMissed(t *testing.T) {
	stop := newStopper()
	v := newVault(t, map[string]string{"d/n.md": "A"}, stop.option)
	start := v.revision()
	stop.arm("log")
	v.write("d/n.md", "B")
	v.lookNow("d/n.md")
	<-stop.reached
	v.write("d/n.md", "A")
	v.lookNow("d/n.md")
	close(stop.release)
	v.must(v.committer.Flush(t.Context()))
	wantStrings(t, v.changesSince(start), "updated d/n.md disk", "updated d/n.md disk")
	wantStrings(t, v.versions("d/n"), "A", "B", "A")
}

// Moving a folder away and back changes nothing in its files' stat.
func TestAScanDoesNotTrustTheCatalogAboutAPathInFlight(t *testing.T) {
	stop := newStopper()
	v := layVault(t, map[string]string{"d/n.md": "A", "other.md": ""}, stop.option)
	v.seams.now = anHourOn
	v.open()
	away := t.TempDir() + "/d"
	stop.arm("log")
	v.must(os.Rename(v.abs("d"), away))
	v.lookNow("d/n.md")
	<-stop.reached
	v.must(os.Rename(away, v.abs("d")))
	v.reconciler.Scan("d", reconcile.Hint{Ticket: v.reconciler.Pending.Start()})
	close(stop.release)
	v.must(v.env.Await(t.Context(), v.reconciler.Pending.Done()))
	wantStrings(t, v.paths(), "d/n.md", "other.md")
}

func TestAPermalinkIsClaimedBeforeItsFileIsWritten(t *testing.T) {
	stop := newStopper()
	v := newVault(t, nil, stop.option)
	stop.arm("rename")
	var first Result
	var writer sync.WaitGroup
	writer.Go(func() { first, _ = v.Write(t.Context(), owner, put("a_b.md", "x"), WriteOptions{}) })
	<-stop.reached
	second := v.do(owner, put("a b.md", "y"))
	close(stop.release)
	writer.Wait()
	wantStrings(t, []string{first.Permalink, second.Permalink}, "a-b", "a-b-1")
}

func TestARefusalIsNotAheadOfQueries(t *testing.T) {
	stop := newStopper()
	v := newVault(t, map[string]string{"a.md": "a"}, stop.option)
	stop.arm("log")
	var both sync.WaitGroup
	both.Go(func() { _, _ = v.Write(t.Context(), owner, Delete{ID: "a.md"}, WriteOptions{}) })
	<-stop.reached
	refused := make(chan struct{})
	both.Go(func() {
		defer close(refused)
		_, _ = v.Write(t.Context(), owner, Put{Path: "a.md", Content: []byte("b"), IfMatch: "*"}, WriteOptions{})
	})
	for waiting := false; !waiting; runtime.Gosched() {
		select {
		case <-refused:
			t.Error("a writer was told that the note is gone, while queries still find it")
			waiting = true
		default:
			waiting = v.committer.Health().Queued > 0
		}
	}
	close(stop.release)
	both.Wait()
}

func TestCloseFinishesAWriteThatHasBegun(t *testing.T) {
	stop := newStopper()
	v := newVault(t, map[string]string{"a.md": "a"}, stop.option)
	start := v.revision()
	stop.arm("rename")
	var both sync.WaitGroup
	var err error
	both.Go(func() { _, err = v.Write(t.Context(), Caller{Name: "bot"}, put("a.md", "b"), WriteOptions{}) })
	<-stop.reached
	both.Go(func() { _ = v.Close() })
	<-v.env.Open.Done()
	v.refuse(CodeVaultUnavailable, owner, Move{From: "x", To: "y"})
	close(stop.release)
	both.Wait()
	v.must(err)
	v.open()
	wantStrings(t, v.changesSince(start), "updated a.md bot")
}

// begin runs work on another goroutine, and returns once it has ended or waits
// as stuck says.
func begin(work func(), stuck func() bool) (ended <-chan struct{}) {
	done := make(chan struct{})
	go func() { defer close(done); work() }()
	for !stuck() {
		select {
		case <-done:
			return done
		case <-time.After(time.Millisecond):
		}
	}
	return done
}

func TestAPatchWaitsForAnEditorThatHasEmptiedTheFile(t *testing.T) {
	for _, id := range []string{"n.md", "By Title"} {
		const before = "---\ntitle: By Title\n---\nold\n"
		// The patch parses the emptied file, and asks for a look at it. That look is
		// held here, so that the hold on the file cannot run out.
		var parses atomic.Int64
		typed := make(chan struct{})
		v := newVault(t, map[string]string{"n.md": before}, func(o *Options) {
			o.NoWatch = true
			o.Intercept = func(at string) error {
				if at == "parse" && parses.Add(1) == 3 { // the first scan's was the first
					<-typed
				}
				return nil
			}
		})
		editor, err := os.Create(v.abs("n.md"))
		v.must(err)
		var refusal error
		patched := begin(
			func() { _, refusal = v.Write(t.Context(), owner, appendTo(id, "patch"), WriteOptions{}) },
			func() bool { return v.reconciler.Pending.Len() > 0 })
		_, err = editor.WriteString(before + "typed\n")
		err = errors.Join(err, editor.Close())
		close(typed)
		<-patched
		v.must(errors.Join(err, refusal))
		wantStrings(t, []string{v.read("n.md")}, before+"typed\npatch\n")
	}
}

func TestPruningSparesAVersionWhoseReplacementIsBeingLogged(t *testing.T) {
	const day = 24 * time.Hour
	var ahead atomic.Int64
	stop := newStopper()
	v := layVault(t, nil, stop.option)
	v.seams.now = func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
	v.open()
	v.do(owner, put("n.md", "old"))
	ahead.Store(int64(100 * day))
	stop.arm("log")
	v.write("n.md", "new")
	v.lookNow("n.md")
	<-stop.reached
	pruned := begin(func() { v.upkeep.Prune(history.Retention{MaxAge: 90 * day, MaxBytes: 1 << 30}, 100*day) }, func() bool {
		return v.committer.Health().Queued > 0
	})
	close(stop.release)
	<-pruned
	wantStrings(t, v.versions("n"), "new", "old")
}
