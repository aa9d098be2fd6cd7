package write

import (
	"cmp"
	"errors"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/scope"
	"github.com/syncd/syncd/engine/internal/sighting"
	"github.com/syncd/syncd/engine/internal/vault"
)

// A step is one change to the vault: old becomes next at path, or, with from
// set, a file or a folder is renamed and takes carried with it.
type step struct {
	path, from string
	old, next  *file
	carried    []*file // under their new paths
	write      int
	repair     bool
	revives    *history.Change

	// again, if set, makes next anew from other bytes than old's.
	again derivation
	// pinned marks a rename that is for exactly the bytes that it carries.
	pinned bool
	// keepsLinks marks a rename that is to have no link repaired.
	keepsLinks bool
	// blank, for a note that anyone may make, is what it starts as whoever does.
	blank *file
	// takesFrom is the path that a later step cuts this new file's text out of.
	takesFrom string
	// tidy is how many folders over the place that it vacates go too, if they are left empty.
	tidy int
	// modes are the permissions of a file that it deletes, or brings back.
	modes vault.Modes
	// deletedAs is the name that a deletion went by, unless that was the path.
	deletedAs string

	// These are set as it is carried out.
	prepared *vault.Prepared
	seen     *sighting.Sighting // next, parsed ahead of time
	made     int                // folders that it had to make
	info     vault.Info
	// sightings are what the committer is told of it: one for each file that it changed or carried.
	sightings []*sighting.Sighting
}

// A derivation gives the file that is to take another's place.
type derivation func(old *file) (next *file, err error)

func (s *step) idle() bool { return s.from == "" && s.old.hash == s.next.hash }

func (s *step) isFolder() bool {
	return s.from != "" && (len(s.carried) != 1 || s.carried[0].path != s.path)
}

// arrives reports whether the step puts something at a path that had nothing.
func (s *step) arrives() bool { return s.from != "" || !s.old.exists() }

// vacated returns the path that the step takes something away from, if it does.
func (s *step) vacated() string { return cmp.Or(s.from, s.path) }

func (s *step) record() history.Step {
	r := history.Step{Path: s.path, From: s.from, TakesFrom: s.takesFrom, Above: above(name.Dir(s.path), s.made)}
	if s.from == "" {
		r.Old, r.New, r.Modes = s.old.hash, s.next.hash, s.modes
	} else if !s.isFolder() {
		r.Old = s.carried[0].hash
	}
	return r
}

// above returns the folder that is some levels over a path.
func above(path string, levels int) string {
	for ; levels > 0 && path != ""; levels-- {
		path = name.Dir(path)
	}
	return path
}

func (s *step) paths() []string {
	if s.from == "" {
		return []string{s.path}
	}
	var paths []string
	for _, f := range s.carried {
		paths = append(paths, s.source(f), f.path)
	}
	return paths
}

// source returns where a carried file was before the rename.
func (s *step) source(f *file) string { return s.from + f.path[len(s.path):] }

// store plans for next to take old's place, under a permalink of its own.
func (p *plan) store(old, next *file) (Result, error) {
	return p.storeBy(old, func(*file) (*file, error) { return next, nil }, false)
}

// storeBy is store for what derive makes of old. If it is repeatable, and the file
// changes before its step, derive is asked again and the rest of the plan stands.
func (p *plan) storeBy(old *file, derive derivation, repeatable bool) (Result, error) {
	admitted := func(old *file) (*file, error) {
		next, err := derive(old)
		if err != nil || next.hash == old.hash {
			return old, err
		}
		return p.admit(old, next)
	}
	next, err := admitted(old)
	if err != nil {
		return Result{}, err
	}
	if next.hash == old.hash {
		return resultFor(actionUnchanged, old), p.checkReserved(old.path)
	}
	if !repeatable {
		admitted = nil
	}
	if _, err = p.addStep(old, next, admitted); err != nil {
		return Result{}, err
	}
	if !old.exists() {
		return resultFor(actionCreated, next), nil
	}
	return resultFor(actionUpdated, next), nil
}

// admit returns next as it may be written over old, or says why it may not be.
func (p *plan) admit(old, next *file) (*file, error) {
	if next.size > MaxNoteSize && sighting.KindOf(next.path) == catalog.Note && next.data != nil {
		return nil, fault.NoteTooLarge(next.path)
	}
	// A note that only grew a little has its memory already.
	if err := p.needMemory(int64(len(next.data)) - old.size); err != nil {
		return nil, err
	}
	// A note that came so from outside can still be edited.
	if next.note().FrontmatterTooLarge() && !old.note().FrontmatterTooLarge() {
		return nil, fault.At(next.path, fault.Errorf(fault.CodeTooLarge, "frontmatter may be 1 MiB at most, with its aliases expanded; move the long values into the body"))
	}
	return p.withOwnPermalink(old, next)
}

// rewrite plans for a file to hold what change makes of it, and returns the step,
// or nil if change returns nil or the same bytes. It is for a write that goes over
// many notes: if one is saved before its step, change is asked again for that one
// alone. So change must not depend on what the plan does after this call.
func (p *plan) rewrite(f *file, change func(*file) ([]byte, error)) (*step, error) {
	derive := func(old *file) (*file, error) {
		data, err := change(old)
		if err != nil || data == nil {
			return old, err
		}
		return newFile(old.path, data), nil
	}
	next, err := derive(f)
	if err != nil || next.hash == f.hash {
		p.browsed[f.path] = true
		return nil, err
	}
	return p.addStep(f, next, derive)
}

// remove plans a file's deletion. If it is repeatable, it is of whatever the file holds by then.
func (p *plan) remove(f *file, repeatable bool) (*step, error) {
	var again derivation
	if repeatable {
		again = func(old *file) (*file, error) { return &file{path: old.path}, nil }
	}
	return p.addStep(f, &file{path: f.path}, again)
}

// replace plans for exactly next to take exactly old's place.
func (p *plan) replace(old, next *file) (*step, error) { return p.addStep(old, next, nil) }

// addStep makes one step of all of one write's replacements of a file.
func (p *plan) addStep(old, next *file, again derivation) (*step, error) {
	if err := cmp.Or(p.checkReserved(old.path), p.count(next)); err != nil {
		return nil, err
	}
	p.setFile(next)
	p.track(next, nil)
	s := p.lastStep[old.path]
	if s != nil && s.write == p.write && s.from == "" && old.exists() && next.exists() {
		s.prepared.Discard()
		s.next, s.again, s.prepared, s.seen = next, chain(s.again, again), nil, nil
		return s, nil
	}
	s = &step{path: old.path, old: old, next: next, write: p.write, again: again}
	p.steps, p.lastStep[s.path] = append(p.steps, s), s
	return s, nil
}

// chain returns nil if either derivation is.
func chain(first, second derivation) derivation {
	if first == nil || second == nil {
		return nil
	}
	return func(old *file) (*file, error) {
		between, err := first(old)
		if err != nil {
			return nil, err
		}
		return second(between)
	}
}

// rename plans for a file or a folder to move, with the files that it holds.
func (p *plan) rename(from, to string, files []*file) (*step, error) {
	s := &step{path: to, from: from, write: p.write}
	for _, f := range files {
		moved := *f
		moved.path = to + f.path[len(from):]
		if err := errors.Join(p.checkTarget(moved.path), p.checkReserved(f.path), p.checkReserved(moved.path)); err != nil {
			return nil, err
		}
		was := p.cat.Get(f.path)
		p.setFile(&file{path: f.path})
		p.setFile(&moved)
		p.cat.Delete(f.path)
		p.track(&moved, was)
		p.lastStep[f.path], p.lastStep[moved.path] = s, s
		s.carried = append(s.carried, &moved)
	}
	p.steps = append(p.steps, s)
	return s, nil
}

func (p *plan) checkReserved(path string) error {
	if p.reserved == nil || p.write < 0 || p.reservedForProposer(path) {
		return nil
	}
	err := p.reserved(scope.Writer(p.caller), path)
	var held *fault.Error
	if errors.As(err, &held) && !p.scope.Has(path) {
		hidden := fault.Errorf(fault.CodeReserved, "a note that this write must change, and that you cannot see, is reserved; try again after the reservation ends")
		hidden.Expires = held.Expires
		return hidden
	}
	return err
}
