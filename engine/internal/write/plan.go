package write

import (
	"errors"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/commit"
	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/reconcile"
	"github.com/syncd/syncd/engine/internal/scope"
	"github.com/syncd/syncd/engine/internal/sighting"
	"github.com/syncd/syncd/engine/internal/vault"
	"github.com/syncd/syncd/engine/internal/view"
)

// A plan works out a call's steps, on the files as they are on disk and as its
// earlier steps will leave them. It is in one path's lane at a time, or, if the
// call is exclusive, has the vault to itself.
type plan struct {
	*call
	*Writer
	scope *scope.Scope
	cat   *catalog.Catalog // follows the steps if the call is exclusive
	view  *view.View       // only if the call is exclusive

	files    map[string]*file // set by setFile
	links    plannedLinks
	steps    []*step
	lastStep map[string]*step
	write    int // the one being planned
	results  []Result
	edits    edit.Budget
	held     int // bytes of text that it has read or made

	lane     string // the folded path whose lane it is in
	leave    []func()
	accesses []string // the paths that it has told the committer it is using
	claims   []string // likewise, permalinks
}

func (wr *Writer) newPlan(cl *call) (*plan, error) {
	p := &plan{call: cl, Writer: wr, scope: scope.Of(cl.caller), files: map[string]*file{}, lastStep: map[string]*step{}}
	if !cl.exclusive {
		p.cat = wr.committer.Catalog()
		return p, nil
	}
	if !cl.settled {
		if err := wr.reconciler.Settle(cl.ctx, true); err != nil {
			return nil, err
		}
		cl.settled = true
	}
	p.leave = append(p.leave, wr.locks.Exclusive())
	err := wr.committer.Flush(cl.ctx)
	if err == nil && wr.env.Closing() {
		err = fault.Closed()
	}
	if err != nil {
		p.close()
		return nil, err
	}
	p.cat, p.view = wr.committer.CloneCatalog(), wr.stores.Take()
	return p, nil
}

// close gives up whatever the plan still holds.
func (p *plan) close() {
	p.committer.EndAccess(p.accesses, p.claims)
	if p.view != nil {
		p.view.Release()
	}
	for i := len(p.leave) - 1; i >= 0; i-- {
		p.leave[i]()
	}
	p.accesses, p.claims, p.view, p.leave, p.lane = nil, nil, nil, nil, ""
}

// needSettled stops the plan unless the outside changes that were pending when the
// call came are in. A write needs that to know that a name or a permalink is free.
func (p *plan) needSettled() error {
	if !p.settled {
		return errNeedsSettled
	}
	return nil
}

// needExclusive stops the plan unless it may touch several files.
func (p *plan) needExclusive() error {
	if !p.exclusive {
		return errNeedsExclusive
	}
	return nil
}

// needIndex is needExclusive for a write that asks the index which notes to touch.
func (p *plan) needIndex() error {
	if p.exclusive && p.committer.Stale() {
		return fault.Errorf(fault.CodeOverloaded, "this needs the index, which is behind; see the vault's status, and try again when it is ready")
	}
	return p.needExclusive()
}

// enter moves to a path's lane. What was read in another no longer counts.
func (p *plan) enter(path string) error {
	key := name.Fold(path)
	if p.exclusive || key == p.lane {
		return nil
	}
	p.close()
	clear(p.files)
	leave, err := p.locks.EnterLane(key)
	if err == nil {
		p.lane, p.leave, p.cat = key, append(p.leave, leave), p.committer.Catalog()
	}
	return err
}

// load returns what is at exactly this path. If the disk has changed unseen,
// that change is logged first, as the outside change that it is.
func (p *plan) load(path string) (*file, error) {
	if err := p.enter(path); err != nil {
		return nil, err
	}
	if f := p.files[path]; f != nil {
		return f, nil
	}
	if err := p.ctx.Err(); err != nil {
		return nil, err
	}
	latest := p.committer.BeginAccess(path, false)
	p.accesses = append(p.accesses, path)
	if latest != nil && latest.HasRecord() {
		if err := p.needMemory(latest.Stat.Size); err != nil {
			return nil, err
		}
	}
	s, err := p.examiner.Examine(path, latest, false)
	if err != nil {
		return nil, err
	}
	// Replacing a file that an editor is still filling would send its text nowhere.
	if s.MidSave(latest) && p.waits < maxWaits {
		p.waits++
		p.reconciler.LookAt(path, reconcile.Hint{}, true)
		return nil, errNeedsSettled
	}
	f := &file{path: path, isDir: errors.Is(s.Cause, vault.ErrNotRegular)}
	if s.Cause != nil && !fault.IsAbsent(s.Cause) && !f.isDir {
		return nil, p.redact(path, s.Cause)
	}
	if s.Entry != nil {
		f.hash, f.size, f.data, f.origin = s.Entry.Hash, s.Entry.Stat.Size, s.Data, path
	}
	if !sighting.SameFile(s.Entry, latest) {
		p.committer.Submit(&commit.Submission{By: scope.ByDisk, Outside: true, Sightings: []*sighting.Sighting{s}})
		p.track(f, nil)
	}
	p.setFile(f)
	return f, p.hold(f)
}

// track makes the plan's catalog say that f is at its path. It takes its id
// from was, or else from what is there.
func (p *plan) track(f *file, was *catalog.Entry) {
	if !p.exclusive {
		return
	}
	if was == nil {
		was = p.cat.Get(f.path)
	}
	if !f.exists() {
		p.cat.Delete(f.path)
		return
	}
	e := f.entry()
	if was != nil {
		e.ID = was.ID
	}
	p.cat.Put(e)
}

func (p *plan) claim(wanted, path string) string {
	var planned *catalog.Catalog
	if p.exclusive {
		planned = p.cat
	}
	permalink, key := p.committer.Claim(planned, wanted, path)
	p.claims = append(p.claims, key)
	return permalink
}
