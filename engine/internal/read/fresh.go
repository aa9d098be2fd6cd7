package read

import (
	"cmp"
	"context"
	"errors"
	"io/fs"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/env"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/lock"
	"github.com/syncd/syncd/engine/internal/lookup"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/reconcile"
	"github.com/syncd/syncd/engine/internal/scope"
	"github.com/syncd/syncd/engine/internal/sighting"
	"github.com/syncd/syncd/engine/internal/vault"
)

// readFresh finds a file in a view that is no older than the disk. If the index
// cannot be brought up to date, it returns what is on disk, parsed. A held view
// only ever finds what it holds.
func (vw *View) readFresh(ctx context.Context, id string, anyFile bool) (*reading, *catalog.Entry, *note.Note, error) {
	fresh := true
	if vw.held == nil {
		if err := vw.q.reconciler.Err(); err != nil {
			return nil, nil, nil, err
		}
		fresh = vw.q.freshen(ctx, scope.Of(vw.caller), id, anyFile)
	}
	r, err := vw.beginRead(ctx, Page{}, "note")
	if err != nil {
		return nil, nil, nil, err
	}
	var entry *catalog.Entry
	var n *note.Note
	if vw.held != nil || fresh && !r.stale {
		entry, _, err = r.lookup.In(r.Catalog, r.scope, anyFile).Find(id)
	} else {
		entry, n, err = r.findOnDisk(ctx, id, anyFile)
	}
	if err != nil {
		r.Close()
		return nil, nil, nil, err
	}
	return r, entry, n, nil
}

// freshen has the files that id could mean reconciled, if the view is behind
// them. It reports whether that was done in time.
func (q *Queries) freshen(ctx context.Context, s *scope.Scope, id string, anyFile bool) bool {
	v := q.stores.Take()
	if v == nil {
		return false
	}
	defer v.Release()
	entry, form, _ := q.lookup.In(v.Catalog, s, anyFile).Try(id)
	var paths []string
	if entry == nil || form != lookup.AsPath {
		for _, path := range lookup.PathsFor(id, anyFile) {
			if _, err := q.vault.Lstat(path); err == nil && s.Has(path) && !q.vault.Skipped(path, false) {
				paths = append(paths, path)
			}
		}
	}
	if entry != nil && !q.matchesDisk(entry) {
		paths = append(paths, entry.Path)
	}
	if entry != nil && len(paths) == 0 {
		return true
	}

	ctx, cancel := context.WithTimeout(ctx, env.ShortWait)
	defer cancel()
	var err error
	if len(paths) == 0 && !v.Partial { // a title or a permalink, perhaps of a file saved just now
		err = q.reconciler.CatchUp(ctx)
	}
	for _, path := range paths {
		err = cmp.Or(err, q.env.Await(ctx, q.reconciler.Refresh(path)))
	}
	return err == nil && q.committer.Flush(ctx) == nil && q.reconciler.Shortage() == nil && q.reconciler.Err() == nil
}

// matchesDisk reports whether an entry has the file's bytes, reading them only if its stat cannot tell.
func (q *Queries) matchesDisk(entry *catalog.Entry) bool {
	info, err := q.vault.Lstat(entry.Path)
	if err != nil || entry.Stat != catalog.Stat(info.Stat) || sighting.Vouches(entry, info) {
		return err == nil && sighting.Vouches(entry, info)
	}
	if info.Evicted {
		return true // reading it would download it
	}
	hash, err := q.examiner.Hash(entry.Path)
	if entry.Stat.Size > lock.LargeNote { // so that its stat vouches for it next time
		q.reconciler.LookAt(entry.Path, reconcile.Hint{}, true)
	}
	return err == nil && hash == entry.Hash
}

func (r *reading) findOnDisk(ctx context.Context, id string, anyFile bool) (*catalog.Entry, *note.Note, error) {
	f := r.lookup.In(r.committer.Catalog(), r.scope, anyFile)
	paths := lookup.PathsFor(id, anyFile)
	known, _, err := f.Try(id)
	if known == nil && err == nil {
		known, err = f.TryNames(id)
	}
	if known != nil {
		paths = append(paths, known.Path)
	}
	for _, path := range paths {
		if r.scope.Has(path) {
			if entry, n, err := r.fromDisk(ctx, path); !fault.IsAbsent(err) {
				return entry, n, err
			}
		}
	}
	if err == nil {
		err = f.NotFound(id)
	}
	return nil, nil, err
}

// fromDisk reads a file past the view, which makes the reply stale.
func (r *reading) fromDisk(ctx context.Context, path string) (*catalog.Entry, *note.Note, error) {
	r.stale = true
	if info, _ := r.vault.Lstat(path); sighting.KindOf(path) != catalog.Attachment { // Examine reports a failure
		leave, err := r.locks.QueryMemory.Take(ctx, info.Stat.Size)
		if err != nil {
			return nil, nil, err
		}
		defer leave()
	}
	s, err := r.examiner.Examine(path, nil, false)
	switch {
	case err != nil:
		return nil, nil, err
	case s.Ignored, errors.Is(s.Cause, vault.ErrNotRegular):
		return nil, nil, fs.ErrNotExist
	case s.Cause != nil:
		return nil, nil, s.Cause
	case s.Data == nil:
		return s.Entry, &note.Note{}, nil
	}
	return s.Entry, sighting.Parse(path, s.Data), nil
}

// Freshen has the files that id could mean reconciled, as far as a short wait allows.
func (q *Queries) Freshen(ctx context.Context, id string) { q.freshen(ctx, nil, id, true) }
