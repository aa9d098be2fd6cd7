package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/vault"
	"github.com/syncd/syncd/watcher"
)

var errNotYetSeen = fmt.Errorf("%w: it is being opened", vault.ErrUnavailable)

// presence knows whether the vault's folder is there, and watches it while it is.
type presence struct {
	checking sync.Mutex

	mu      sync.Mutex
	lost    error
	watcher *watcher.Watcher
	stopped bool
}

func (p *presence) err() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.lost
}

func (p *presence) lose(err error) (before error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	before, p.lost = p.lost, err
	return before
}

// checkPresence fails while the vault is away or its ignore file cannot be read,
// and starts a scan when that is over.
func (e *Engine) checkPresence() error {
	p := &e.presence
	p.checking.Lock()
	defer p.checking.Unlock()
	replaced, err := e.vault.Check()
	newRules := false
	if err == nil {
		newRules, err = e.checkRules()
	}
	if exhausted(err) {
		return err
	}
	if err == nil {
		err = e.checkRoot()
	}
	before := p.lose(err)
	opening := errors.Is(before, errNotYetSeen)
	switch {
	case err != nil && (before == nil || opening):
		e.log.Warn("paused until the vault is back; nothing is treated as deleted", "error", err)
	case err == nil && (before != nil || replaced || newRules):
		if !opening {
			e.log.Info("the vault is back")
		}
		p.unwatch()
		e.views.wake()
		e.reconciler.scanTree("", hint{thorough: true})
	}
	return err
}

func (e *Engine) checkRules() (changed bool, err error) {
	if changed, err = e.vault.RetryIgnore(); err == nil || exhausted(err) {
		return changed, err
	}
	return false, &Error{Code: CodeVaultUnavailable, cause: err, Detail: fmt.Sprintf(
		"%v; syncd reads no note until it knows which to skip, and resumes by itself once %s is an ordinary, readable file of at most 1 MiB, or is gone",
		err, vault.IgnoreFile)}
}

// rulesGrace is how long the ignore file must lack a rule before what it hid is read.
const rulesGrace = time.Second

func (e *Engine) hesitate() error {
	if err := e.pause("rules"); err != nil {
		return err
	}
	select {
	case <-time.After(rulesGrace):
		return nil
	case <-e.ctx.Done():
		return errClosed()
	}
}

// checkRoot tells an unmounted volume from a vault that was emptied: its mount
// point is empty too, but is another directory than the one last seen.
func (e *Engine) checkRoot() error {
	dev, inode := e.vault.RootID()
	root, last := [2]uint64{dev, inode}, e.history.Root()
	if root == last {
		return nil
	}
	if last != [2]uint64{} && isEmpty(e.vault.Dir()) && e.hadFiles() {
		return fmt.Errorf("%w: %q is empty, and is not the folder that held the notes; mount its volume, or put any file in it to start anew",
			vault.ErrUnavailable, e.vault.Dir())
	}
	// A failure is tried again at the next check.
	_ = e.history.Update(func(t *history.Tx) error { t.SetRoot(root); return nil })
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

func (e *Engine) hadFiles() (had bool) {
	err := e.history.View(func(t *history.Tx) error {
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
func (e *Engine) watch() {
	p := &e.presence
	if e.opts.NoWatch || p.watching() != nil {
		return
	}
	scratch := filepath.Join(e.opts.StateDir, "scratch")
	_ = os.MkdirAll(scratch, 0o700) // the watcher reports it if it needs it
	w, err := watcher.New(e.vault.Dir(), watcher.Options{Poll: e.opts.Poll, Skip: e.unwatched, ScratchDir: scratch, Log: e.log}, e.reconciler.notice)
	if err != nil {
		e.reconciler.learnedNothing(err)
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

// unwatched is what the vault skips, but for the file that says what that is.
func (e *Engine) unwatched(path string, isDir bool) bool {
	return (isDir || path != vault.IgnoreFile) && e.vault.Skipped(path, isDir)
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

// flush passes on every event that the system has reported so far.
func (p *presence) flush(ctx context.Context) error {
	if w := p.watching(); w != nil {
		// A watcher that was closed meanwhile is followed by a scan.
		if err := w.Flush(ctx); err != nil && p.watching() == w {
			return err
		}
	}
	return nil
}

// polled returns the folders that no events come from.
func (p *presence) polled() []string {
	if w := p.watching(); w != nil {
		dirs, _ := w.Polling()
		return dirs
	}
	return []string{""}
}
