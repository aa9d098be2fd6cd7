package engine

import (
	"os"
	"sync"
	"sync/atomic"
	"testing"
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
	v.reconciler.look(path, hint{ticket: v.reconciler.pending.Start(), final: true}, false)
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
	v.must(v.committer.do(t.Context(), nil))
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
	v.reconciler.scan("d", hint{ticket: v.reconciler.pending.Start()}, false)
	close(stop.release)
	v.must(v.await(t.Context(), v.reconciler.pending.Done()))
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
	<-v.ctx.Done()
	v.refuse(CodeVaultUnavailable, owner, Move{From: "x", To: "y"})
	close(stop.release)
	both.Wait()
	v.must(err)
	v.open()
	wantStrings(t, v.changesSince(start), "updated a.md bot")
}
