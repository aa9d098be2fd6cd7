package engine

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/merge"
	"github.com/syncd/syncd/engine/internal/name"
)

// store plans for next to take old's place, under a permalink of its own.
func (p *plan) store(old, next *file) (Result, error) {
	if old.hash == next.hash {
		return resultFor(actionUnchanged, old), p.checkReserved(old.path)
	}
	if next.size > MaxNoteSize && kindOf(next.path) == catalog.Note && next.data != nil {
		return Result{}, errTooLarge(next.path)
	}
	// A note that only grew a little has its room already.
	if err := p.needRoom(int64(len(next.data)) - old.size); err != nil {
		return Result{}, err
	}
	// A note that came so from outside can still be edited.
	if next.note().FrontmatterTooLarge() && !old.note().FrontmatterTooLarge() {
		return Result{}, errorf(CodeTooLarge, "frontmatter may be 1 MiB at most, with its aliases expanded; move the long values into the body").at(next.path)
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
	if p.e.opts.Reservations == nil {
		return nil
	}
	err := p.e.opts.Reservations.Check(p.caller.writer(), path)
	var held *Error
	if errors.As(err, &held) && !p.scope.has(path) {
		hidden := errorf(CodeReserved, "a note that this write must change, and that you cannot see, is reserved; try again after the reservation ends")
		hidden.Expires = held.Expires
		return hidden
	}
	return err
}

func resultFor(action string, f *file) Result {
	e := f.entry()
	r := Result{Action: action, Path: f.path, Hash: hashText(f.hash)}
	if e.Kind == catalog.Note {
		r.Title, r.Permalink = e.Title(), e.Wanted
	}
	return r
}

// describe completes the result of the write that was just planned.
func (p *plan) describe(r Result) Result {
	var diff strings.Builder
	first, _ := slices.BinarySearchFunc(p.steps, p.write, func(s *step, write int) int { return s.write - write })
	for _, s := range p.steps[first:] {
		if s.idle() || !p.scope.has(s.path) {
			continue
		}
		if last := p.lastStep[s.path]; s.path != r.Path && (last == nil || last.from == "" || last.path == s.path) { // else it has moved on
			r.Updated = append(r.Updated, s.path)
		}
		if s.from == "" && (r.wantsDiff || p.opts.DryRun) {
			diff.WriteString(merge.Diff("a/"+s.path, "b/"+s.path, s.old.text(), s.next.text()))
		}
	}
	slices.Sort(r.Updated)
	r.Updated, r.Diff, r.DryRun = listOf(slices.Compact(r.Updated)), diff.String(), p.opts.DryRun
	return r
}

// reply gives each result the revision of its last change, and its permalink in the end.
func (p *plan) reply(sightings []*sighting, out outcome) BatchResult {
	reply := BatchResult{Indexed: out.indexed, DryRun: p.opts.DryRun, Results: slices.Clone(p.results)}
	for _, s := range sightings {
		r := &reply.Results[s.write]
		r.Revision, reply.Revision = max(r.Revision, s.revision), max(reply.Revision, s.revision)
	}
	if reply.Revision == 0 {
		reply.Revision = out.revision
	}
	for i := range reply.Results {
		r := &reply.Results[i]
		if r.Indexed = out.indexed; r.Revision == 0 {
			r.Revision = reply.Revision
		}
		if e := out.catalog.Get(r.Path); e != nil && name.IsNote(r.Path) && e.HashText() == r.Hash {
			r.Permalink = out.catalog.Permalink(e)
		}
	}
	return reply
}
