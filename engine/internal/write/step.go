package write

import (
	"cmp"
	"errors"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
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
	tidy       bool // remove the folders that it leaves empty
	info       vault.Info
}

func (s *step) idle() bool { return s.from == "" && s.old.hash == s.next.hash }

func (s *step) record() history.Step {
	if s.from != "" {
		return history.Step{Path: s.path, From: s.from}
	}
	return history.Step{Path: s.path, Old: s.old.hash, New: s.next.hash}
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
	if old.hash == next.hash {
		return resultFor(actionUnchanged, old), p.checkReserved(old.path)
	}
	if next.size > MaxNoteSize && sighting.KindOf(next.path) == catalog.Note && next.data != nil {
		return Result{}, fault.NoteTooLarge(next.path)
	}
	// A note that only grew a little has its memory already.
	if err := p.needMemory(int64(len(next.data)) - old.size); err != nil {
		return Result{}, err
	}
	// A note that came so from outside can still be edited.
	if next.note().FrontmatterTooLarge() && !old.note().FrontmatterTooLarge() {
		return Result{}, fault.At(next.path, fault.Errorf(fault.CodeTooLarge, "frontmatter may be 1 MiB at most, with its aliases expanded; move the long values into the body"))
	}
	next, err := p.withOwnPermalink(old, next)
	if err == nil {
		_, err = p.replace(old, next)
	}
	switch {
	case err != nil:
		return Result{}, err
	case !old.exists():
		return resultFor(actionCreated, next), nil
	case old.hash == next.hash:
		return resultFor(actionUnchanged, next), nil
	}
	return resultFor(actionUpdated, next), nil
}

// remove plans a file's deletion.
func (p *plan) remove(f *file) (*step, error) { return p.replace(f, &file{path: f.path}) }

// replace plans for exactly next to take old's place. One write's replacements
// of a file make one step.
func (p *plan) replace(old, next *file) (*step, error) {
	if err := cmp.Or(p.checkReserved(old.path), p.hold(next)); err != nil {
		return nil, err
	}
	p.setFile(next)
	p.track(next, nil)
	s := p.lastStep[old.path]
	if s != nil && s.write == p.write && s.from == "" && old.exists() && next.exists() {
		s.next = next
		return s, nil
	}
	s = &step{path: old.path, old: old, next: next, write: p.write}
	p.steps, p.lastStep[s.path] = append(p.steps, s), s
	return s, nil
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
	if p.reserved == nil {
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
