package write

import (
	"errors"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/commit"
	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/lock"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/reconcile"
	"github.com/syncd/syncd/engine/internal/scope"
	"github.com/syncd/syncd/engine/internal/sighting"
	"github.com/syncd/syncd/engine/internal/vault"
	"github.com/syncd/syncd/engine/internal/view"
)

// A plan works out a call's steps, on the files as they are on disk and as its
// earlier steps will leave them.
//
// The plan of a call that changes one file stays in the lane of the last path that
// it read. One that changes several is in a lane only while it reads that file.
type plan struct {
	*call
	*Writer
	scope *scope.Scope
	cat   *catalog.Catalog // follows the steps, if the call changes several files
	view  *view.View       // only if it does

	found    map[string]*file // what was on disk when it was read
	files    map[string]*file // what the steps so far leave; set by setFile
	folders  plannedTree
	links    plannedLinks
	steps    []*step
	lastStep map[string]*step
	write    int      // the one being planned
	planned  []Result // as each write gave it
	results  []Result // with the diff and the other paths
	replaced []replacement
	edits    edit.Budget
	held     int // bytes of text that it has read or made

	earlier  []*earlier   // the pending proposals that a proposer's call builds on
	accepted []acceptance // the proposals that the call accepts
	undos    *undoRecord  // only if the call has an undo

	followUps []followUp
	saved     map[string]bool // the notes that were saved since planning began, once follow-ups run
	browsed   map[string]bool // only looked through, so a change there does not spoil the plan
	replans   int

	lane     string // the folded path whose lane it is in
	leave    []func()
	accesses []string        // the paths that it has told the committer it is using
	claims   []string        // likewise, permalinks
	writing  *commit.Writing // likewise, what it is changing
}

func (wr *Writer) newPlan(cl *call) (_ *plan, err error) {
	p := &plan{
		call: cl, Writer: wr, scope: scope.Of(cl.caller),
		found: map[string]*file{}, files: map[string]*file{}, lastStep: map[string]*step{}, browsed: map[string]bool{},
	}
	if !cl.several {
		p.cat = wr.committer.Catalog()
		return p, nil
	}
	if !cl.settled {
		cl.releaseLocks()
		if err := wr.reconciler.Settle(cl.ctx, true); err != nil {
			return nil, err
		}
		cl.settled = true
	}
	if cl.endTurn == nil {
		if cl.endTurn, err = wr.locks.TakeTurn(cl.ctx, cl.turn); err != nil {
			return nil, err
		}
	}
	if err := wr.committer.Flush(cl.ctx); err != nil {
		return nil, err
	}
	// The view goes first, so that whatever it lacks is in the log after its revision.
	p.view = wr.stores.Take()
	p.cat = wr.committer.CloneCatalog()
	return p, nil
}

// close gives up whatever the plan still holds.
func (p *plan) close() {
	p.writing.End()
	p.committer.EndAccess(p.accesses, p.claims)
	for _, s := range p.steps {
		s.prepared.Discard()
	}
	if p.vault.LostDraft() {
		p.reconciler.ScanTree("", reconcile.Hint{})
	}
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

// needSeveral stops the plan unless it may change whatever files it finds in the vault.
func (p *plan) needSeveral() error {
	if !p.several || p.turn != lock.Sweeping {
		return errNeedsTurn
	}
	return nil
}

// needIndex is needSeveral for a write that asks the index which notes to touch.
func (p *plan) needIndex() error {
	if err := p.needSeveral(); err != nil || !p.committer.Stale() {
		return err
	}
	return fault.Errorf(fault.CodeOverloaded, "this needs the index, which is behind; see the vault's status, and try again when it is ready")
}

// enterLane takes a folded path's lane, once no other call holds the path.
func (p *plan) enterLane(key string) (leave func(), err error) {
	for {
		leave, held, err := p.locks.EnterLane(key)
		if held == nil || held == p.hold {
			return leave, err
		}
		leave()
		p.releasePaths() // that call may be waiting for one of ours
		if err := held.Await(p.ctx); err != nil {
			return nil, err
		}
	}
}

// moveToLane moves the plan of one file to a path's lane. What was read in another no longer counts.
func (p *plan) moveToLane(path string) error {
	key := name.Fold(path)
	if key == p.lane {
		return nil
	}
	p.close()
	clear(p.files)
	leave, err := p.enterLane(key)
	if err == nil {
		p.lane, p.leave, p.cat = key, append(p.leave, leave), p.committer.Catalog()
	}
	return err
}

// load returns what is at exactly this path, as the steps so far leave it.
func (p *plan) load(path string) (*file, error) {
	if !p.several {
		if err := p.moveToLane(path); err != nil {
			return nil, err
		}
	}
	if f := p.files[path]; f != nil {
		return f, nil
	}
	f, err := p.readAside(path, p.waits < maxWaits)
	if errors.Is(err, errMidSave) {
		p.waits++
		p.reconciler.LookAt(path, reconcile.Hint{}, true)
		return nil, errNeedsSettled
	} else if err != nil {
		return nil, p.redact(path, err)
	}
	if known := p.cat.Get(path); known == nil && f.exists() || known != nil && known.Hash != f.hash {
		p.track(f, nil)
	}
	p.found[path] = f
	p.setFile(f)
	return f, p.count(f)
}

// browse is load for a file that the plan only looks through, unless it rests on that file already.
func (p *plan) browse(path string) (*file, error) {
	firstRead := p.found[path] == nil
	f, err := p.load(path)
	if err == nil && firstRead {
		p.browsed[path] = true
	}
	return f, err
}

// readAside is read for a plan that is in the path's lane only if it changes one file.
func (p *plan) readAside(path string, patient bool) (*file, error) {
	if err := p.ctx.Err(); err != nil {
		return nil, err
	}
	if p.several {
		leave, err := p.enterLane(name.Fold(path))
		if err != nil {
			return nil, err
		}
		defer leave()
	}
	return p.read(path, patient)
}

// errMidSave is a file that has just vanished or been emptied. Replacing one that
// an editor is still filling would send its text nowhere.
var errMidSave = errors.New("an editor may be saving the file")

// read returns what is on disk at a path whose lane the plan is in. If that has
// changed unseen, the change is logged first, as the outside change that it is.
// A patient read fails with errMidSave instead, if that may be what it met.
func (p *plan) read(path string, patient bool) (*file, error) {
	latest := p.committer.BeginAccess(path)
	defer p.committer.EndAccess([]string{path}, nil)
	if latest != nil && latest.HasRecord() {
		if err := p.needMemory(latest.Stat.Size); err != nil {
			return nil, err
		}
	}
	s, err := p.examiner.Examine(path, latest, false)
	if err != nil {
		return nil, err
	}
	if patient && s.MidSave(latest) {
		return nil, errMidSave
	}
	f := &file{path: path, isDir: errors.Is(s.Cause, vault.ErrNotRegular)}
	if s.Cause != nil && !fault.IsAbsent(s.Cause) && !f.isDir {
		return nil, s.Cause
	}
	if s.Entry != nil {
		f.hash, f.size, f.data, f.origin = s.Entry.Hash, s.Entry.Stat.Size, s.Data, path
	}
	if !sighting.SameFile(s.Entry, latest) {
		p.committer.Submit(&commit.Submission{By: scope.ByDisk, Outside: true, Sightings: []*sighting.Sighting{s}})
	}
	return f, nil
}

// track makes the plan's catalog say that f is at its path. It takes its id
// from was, or else from what is there.
func (p *plan) track(f *file, was *catalog.Entry) {
	if !p.several {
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

// claim returns the first free form of a permalink, and keeps it for the note at path.
func (p *plan) claim(wanted, path string) string {
	var by commit.Claimant
	if p.several {
		by = commit.Claimant{Planned: p.cat, Changes: func(path string) bool { return p.lastStep[path] != nil }}
	}
	permalink, key := p.committer.Claim(by, wanted, path)
	p.claims = append(p.claims, key)
	return permalink
}
