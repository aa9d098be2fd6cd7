package reconcile

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/vault"
	"github.com/syncd/syncd/watcher"
)

var errNotYetSeen = fmt.Errorf("%w: it is being opened", vault.ErrUnavailable)

// presence knows whether the vault's folder is there, and watches it while it is.
type presence struct {
	checking sync.Mutex // one CheckPresence at a time

	mu      sync.Mutex // guards the rest
	lost    error
	watcher *watcher.Watcher
	stopped bool
}

// Err says why the vault is paused, or returns nil.
func (r *Reconciler) Err() error {
	p := &r.presence
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.lost
}

func (p *presence) set(err error) (before error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	before, p.lost = p.lost, err
	return before
}

// CheckPresence fails while the vault is away or its ignore file cannot be read,
// and starts a scan when that is over.
func (r *Reconciler) CheckPresence() error {
	p := &r.presence
	p.checking.Lock()
	defer p.checking.Unlock()
	replaced, err := r.vault.Check()
	newRules := false
	if err == nil {
		newRules, err = r.checkRules()
	}
	if fault.IsExhausted(err) {
		return err
	}
	if err == nil {
		err = r.CheckRoot()
	}
	before := r.Err()
	opening := errors.Is(before, errNotYetSeen)
	back := err == nil && (before != nil || replaced || newRules)
	scan := Hint{Thorough: true}
	if back && !opening {
		scan = r.news.mark(scan) // before the pause ends, so that no query slips between the two
	}
	_ = p.set(err)
	switch {
	case err != nil && (before == nil || opening):
		r.env.Log.Warn("paused until the vault is back; nothing is treated as deleted", "error", err)
	case back:
		if !opening {
			r.env.Log.Info("the vault is back")
		}
		p.unwatch()
		r.config.Returned()
		r.ScanTree("", scan)
	}
	return err
}

func (r *Reconciler) checkRules() (changed bool, err error) {
	if changed, err = r.vault.RetryIgnore(); err == nil || fault.IsExhausted(err) {
		return changed, err
	}
	return false, fault.Wrap(err, fault.CodeVaultUnavailable,
		"%v; syncd reads no note until it knows which to skip, and resumes by itself once %s is an ordinary, readable file of at most 1 MiB, or is gone",
		err, vault.IgnoreFile)
}

// rulesGrace is how long the ignore file must lack a rule before what it hid is read.
const rulesGrace = time.Second

// awaitRulesGrace keeps an ignore file that is half saved from uncovering notes.
func (r *Reconciler) awaitRulesGrace() error {
	if err := r.env.Intercept("rules"); err != nil {
		return err
	}
	select {
	case <-time.After(rulesGrace):
		return nil
	case <-r.env.Open.Done():
		return fault.Closed()
	}
}

// CheckRoot tells an unmounted volume from a vault that was emptied: its mount
// point is empty too, but is another directory than the one last seen.
func (r *Reconciler) CheckRoot() error {
	dev, inode := r.vault.RootID()
	root, last := [2]uint64{dev, inode}, r.history.Root()
	if root == last {
		return nil
	}
	if last != [2]uint64{} && isEmpty(r.vault.Dir()) && r.hadFiles() {
		return fmt.Errorf("%w: %q is empty, and is not the folder that held the notes; mount its volume, or put any file in it to start anew",
			vault.ErrUnavailable, r.vault.Dir())
	}
	// A failure is tried again at the next check.
	_ = r.history.Update(func(t *history.Tx) error { t.SetRoot(root); return nil })
	return nil
}

func isEmpty(dir string) bool {
	f, err := os.Open(dir)
	if err != nil {
		return true
	}
	defer f.Close()
	names, _ := f.Readdirnames(1)
	return len(names) == 0
}

func (r *Reconciler) hadFiles() (had bool) {
	err := r.history.View(func(t *history.Tx) error {
		for _, head := range t.Heads() {
			if had = !head.Deleted; had {
				break
			}
		}
		return nil
	})
	return had || err != nil
}

// watch sets the watches, if they are not set. A scan must follow it.
func (r *Reconciler) watch() {
	p := &r.presence
	if r.config.NoWatch || p.watching() != nil {
		return
	}
	scratch := r.config.ScratchDir
	_ = os.MkdirAll(scratch, 0o700) // the watcher reports it if it needs it
	w, err := watcher.New(r.vault.Dir(), watcher.Options{Poll: r.config.Poll, Skip: r.unwatched, ScratchDir: scratch, Log: r.env.Log}, r.notice)
	if err != nil {
		r.retryLater(err)
		return
	}
	p.mu.Lock()
	if !p.stopped {
		p.watcher, w = w, p.watcher
	}
	p.mu.Unlock()
	if w != nil {
		_ = w.Close()
	}
}

// unwatched is what the vault skips, but for the file that says what that is, and iCloud's stubs.
func (r *Reconciler) unwatched(path string, isDir bool) bool {
	if stubbed, isStub := vault.StubOf(path); isStub && !isDir {
		path = stubbed
	}
	return (isDir || path != vault.IgnoreFile) && r.vault.Skipped(path, isDir)
}

func (p *presence) watching() *watcher.Watcher {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.watcher
}

func (p *presence) unwatch() {
	p.mu.Lock()
	w := p.watcher
	p.watcher = nil
	p.mu.Unlock()
	if w != nil {
		_ = w.Close()
	}
}

func (p *presence) stopWatching() {
	p.mu.Lock()
	p.stopped = true
	p.mu.Unlock()
	p.unwatch()
}

// FlushEvents passes on every event that the system has reported so far.
func (r *Reconciler) FlushEvents(ctx context.Context) error {
	p := &r.presence
	if w := p.watching(); w != nil {
		// A watcher that was closed meanwhile is followed by a scan.
		if err := w.Flush(ctx); err != nil && p.watching() == w {
			return err
		}
	}
	return nil
}

// Polled returns the folders that no events come from.
func (r *Reconciler) Polled() []string {
	if w := r.presence.watching(); w != nil {
		dirs, _ := w.Polling()
		return dirs
	}
	return []string{""}
}

// isPolled reports whether a folder is one of Polled, or lies in one.
func (r *Reconciler) isPolled(dir string) bool {
	w := r.presence.watching()
	if w == nil {
		return r.config.Poll
	}
	dirs, _ := w.Polling()
	return slices.ContainsFunc(dirs, func(polled string) bool { return polled == "" || polled == dir || name.Under(dir, polled) })
}

// Watcher returns the watcher, or nil while there is none.
func (r *Reconciler) Watcher() *watcher.Watcher { return r.presence.watching() }
