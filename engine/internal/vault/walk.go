package vault

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/syncd/syncd/engine/internal/ignore"
	"github.com/syncd/syncd/engine/internal/name"
)

// walkChunk is how many names one goroutine takes at a time, so that a flat
// vault is spread over the cores too.
const walkChunk = 256

// Walk calls fn, concurrently and in no order, for all at or below dir that is
// neither a folder nor skipped. It also reports folders that cannot be read
// (Kind Dir, with the error) and temp files that a crash left (see IsTemp).
// If dir does not exist there is nothing to report. After an error from Walk
// itself, what it did not report may still exist.
func (v *Vault) Walk(ctx context.Context, dir string, fn func(path string, info Info, err error)) error {
	return v.walk(&walker{ctx: ctx, rules: v.rules.Load(), fn: fn}, dir)
}

func (v *Vault) walk(w *walker, dir string) error {
	w.slots = make(chan struct{}, runtime.GOMAXPROCS(0))
	start := name.Dir(dir)
	if dir != "" {
		if _, err := Clean(dir); err != nil {
			return err
		}
	}
	if v.Skipped(start, true) {
		return nil
	}
	d, err := v.openFolder(start)
	switch {
	case errors.Is(err, ErrUnavailable):
		return err
	case isMissing(err) || errors.Is(err, ErrSymlink):
	case err != nil:
		w.fn(dir, Info{Kind: Dir}, pathError("list", dir, err))
	case dir == "":
		if err := w.list(d); err != nil {
			return unavailable(pathError("list", v.Dir(), err))
		}
	default:
		if _, err := d.find(name.Base(dir)); !isMissing(err) {
			if err := w.visit(d, name.Base(dir)); err != nil {
				w.fn(dir, Info{Kind: Dir}, pathError("list", dir, err))
			}
		}
		d.close()
	}
	w.wg.Wait()
	if err := w.ctx.Err(); err != nil {
		return err
	}
	_, err = v.Lstat("") // a vault that left during the walk is not an emptier vault
	return err
}

type walker struct {
	ctx   context.Context
	rules *ignore.Rules
	fn    func(string, Info, error)
	known func(path string) bool // if set, the files to pass over without a look
	slots chan struct{}
	wg    sync.WaitGroup
}

// list visits all in d, on other goroutines while there are cores to spare.
// The last to finish closes d.
func (w *walker) list(d folder) error {
	names, err := d.names()
	if err != nil {
		d.close()
		return err
	}
	var users atomic.Int32
	var report sync.Once
	release := func() {
		if users.Add(-1) < 0 {
			d.close()
		}
	}
	defer release()
	for chunk := range slices.Chunk(names, walkChunk) {
		users.Add(1)
		w.run(func() {
			defer release()
			if w.ctx.Err() != nil {
				return
			}
			for _, base := range chunk {
				if err := w.visit(d, base); err != nil {
					report.Do(func() { w.fn(d.path, Info{Kind: Dir}, pathError("list", d.path, err)) })
				}
			}
		})
	}
	return nil
}

func (w *walker) run(job func()) {
	select {
	case w.slots <- struct{}{}:
		w.wg.Go(func() {
			job()
			<-w.slots
		})
	default:
		job()
	}
}

// visit reports one name in d. It fails if d will not say what the name is.
func (w *walker) visit(d folder, base string) error {
	if stubbed, isStub := StubOf(base); isStub {
		if info, ok := d.stub(stubbed); ok && !skips(w.rules, d.join(stubbed), false) {
			w.fn(d.join(stubbed), info, nil)
		}
		return nil
	}
	leftover := base[0] == '.' && IsTemp(base) && !d.v.isLive(base)
	path := d.join(base)
	if base[0] == '.' && !leftover || w.known != nil && w.known(path) {
		return nil
	}
	info, err := d.lstat(base)
	if isMissing(err) {
		return nil
	} else if err != nil {
		return err
	}
	switch {
	case leftover && info.Kind == File:
		w.fn(path, info, nil)
	case skips(w.rules, path, info.Kind == Dir):
	case info.Kind != Dir:
		w.fn(path, info, nil)
	default:
		h, err := d.sub(base)
		if err == nil {
			err = w.list(folder{h, d.v, path})
		}
		if err != nil && !isMissing(err) {
			w.fn(path, info, pathError("list", path, err))
		}
	}
	return nil
}
