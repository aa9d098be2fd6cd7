package engine

import (
	"crypto/sha256"
	"errors"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/vault"
	"github.com/syncd/syncd/engine/internal/view"
)

// A plan works out a call's steps, on the files as they are on disk and as its
// earlier steps will leave them. It is in one path's lane at a time, or, if the
// call is alone, holds the gate.
type plan struct {
	*call
	e     *Engine
	scope *scope
	cat   *catalog.Catalog // follows the steps if the call is alone
	view  *view.View       // only if the call is alone

	files    map[string]*file // set by setFile
	links    plannedLinks
	steps    []*step
	lastStep map[string]*step
	write    int // the one being planned
	results  []Result
	edits    edit.Budget
	held     int // bytes of text that it has read or made

	lane    string
	leave   []func()
	flights []string
	claims  []string
}

// A file is one content of a path, or none.
type file struct {
	path   string
	hash   history.Hash // zero if there is no file
	size   int64
	data   []byte          // of a note or a canvas that is not too large
	origin string          // where on disk it was read, if it was
	packed *history.Packed // if it was uploaded
	isDir  bool

	parsed    *note.Note
	described *catalog.Entry
}

func newFile(path string, data []byte) *file {
	if data == nil {
		data = []byte{}
	}
	return &file{path: path, hash: sha256.Sum256(data), size: int64(len(data)), data: data}
}

func (f *file) exists() bool { return f.hash != history.Hash{} }

// note returns nil for a file that is not parsed.
func (f *file) note() *note.Note {
	if f.parsed == nil && f.data != nil && kindOf(f.path) != catalog.Attachment {
		f.parsed = parse(f.path, f.data)
	}
	return f.parsed
}

func (f *file) text() string {
	if n := f.note(); n != nil {
		return n.Text
	}
	return ""
}

func (f *file) entry() *catalog.Entry {
	if f.described == nil || f.described.Path != f.path { // a move copies a file to its new path
		f.described = describe(f.path, f.hash, f.note())
		f.described.Stat.Size = f.size
	}
	e := *f.described
	return &e
}

func (e *Engine) newPlan(cl *call) (*plan, error) {
	p := &plan{call: cl, e: e, scope: cl.caller.scope(), files: map[string]*file{}, lastStep: map[string]*step{}}
	if !cl.alone {
		p.cat = e.working.catalog()
		return p, nil
	}
	if !cl.settled {
		if err := e.reconciler.settle(cl.ctx, true); err != nil {
			return nil, err
		}
		cl.settled = true
	}
	e.gate.Lock()
	p.leave = append(p.leave, e.gate.Unlock)
	err := e.committer.do(cl.ctx, nil)
	if err == nil && e.ctx.Err() != nil {
		err = errClosed()
	}
	if err != nil {
		p.close()
		return nil, err
	}
	p.cat, p.view = e.working.clone(), e.views.take()
	return p, nil
}

// close gives up whatever the plan still holds.
func (p *plan) close() {
	p.e.working.land(p.flights, p.claims)
	if p.view != nil {
		p.view.Release()
	}
	for i := len(p.leave) - 1; i >= 0; i-- {
		p.leave[i]()
	}
	p.flights, p.claims, p.view, p.leave, p.lane = nil, nil, nil, nil, ""
}

func (p *plan) needWhole() error {
	if !p.settled {
		return errNeedsWhole
	}
	return nil
}

func (p *plan) needGate() error {
	if !p.alone {
		return errNeedsGate
	}
	return nil
}

// needIndex is needGate for a write that asks the index which notes to touch.
func (p *plan) needIndex() error {
	if p.alone && p.e.committer.stale() {
		return errorf(CodeOverloaded, "this needs the index, which is behind; see the vault's status, and try again when it is ready")
	}
	return p.needGate()
}

// enter moves to a path's lane. What was read in another no longer counts.
func (p *plan) enter(path string) error {
	key := name.Fold(path)
	if p.alone || key == p.lane {
		return nil
	}
	p.close()
	clear(p.files)
	leave, err := p.e.enter(key)
	if err == nil {
		p.lane, p.leave, p.cat = key, append(p.leave, leave), p.e.working.catalog()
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
	latest := p.e.working.takeOff(path, false)
	p.flights = append(p.flights, path)
	if latest != nil && latest.HasRecord() {
		if err := p.needRoom(latest.Stat.Size); err != nil {
			return nil, err
		}
	}
	s, err := p.e.examine(path, latest, false)
	if err != nil {
		return nil, err
	}
	// Replacing a file that an editor is still filling would send its text nowhere.
	if s.midSave(latest) && p.waits < maxWaits {
		p.waits++
		p.e.reconciler.lookAt(path, hint{}, true)
		return nil, errNeedsWhole
	}
	f := &file{path: path, isDir: errors.Is(s.cause, vault.ErrNotRegular)}
	if s.cause != nil && !isAbsent(s.cause) && !f.isDir {
		return nil, p.discreet(path, s.cause)
	}
	if s.entry != nil {
		f.hash, f.size, f.data, f.origin = s.entry.Hash, s.entry.Stat.Size, s.data, path
	}
	if !sameFile(s.entry, latest) {
		p.e.committer.submit(&submission{by: ByDisk, outside: true, sightings: []*sighting{s}})
		p.track(f, nil)
	}
	p.setFile(f)
	return f, p.hold(f)
}

// track makes the plan's catalog say that f is at its path. It takes its id
// from was, or else from what is there.
func (p *plan) track(f *file, was *catalog.Entry) {
	if !p.alone {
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
	if p.alone {
		planned = p.cat
	}
	permalink, key := p.e.working.claim(planned, wanted, path)
	p.claims = append(p.claims, key)
	return permalink
}
