package write

import (
	"cmp"
	"slices"

	"github.com/syncd/syncd/engine/internal/bases"
	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/note"
)

// A redirect makes links follow text: to a heading's new name, or into the note that
// the text has moved to. A move's repair (repair.go) only has whole files to follow.
type redirect struct {
	catalog.Shift
	fates map[string]fate // by the path before
}

// A fate is what became of one note's headings and blocks.
type fate struct {
	*edit.Trail
	leftFor string // the note that some or all of them went to, if any did
}

// redirectLinks plans the rewriting of the links of every file but those in done,
// whoever may see it.
func (p *plan) redirectLinks(r redirect, done ...string) error {
	paths, err := p.linkers(r.Shift)
	if err != nil {
		return err
	}
	one := func(path string, f *file) error {
		from, source := r.Before.Get(path), r.After.Get(f.path)
		if from == nil || source == nil { // it was made since
			from = f.entry()
			source = from
		}
		s, err := p.rewrite(f, func(f *file) ([]byte, error) { return p.redirected(r, from, source, f.note(), nil) })
		if s != nil && s.old == f {
			s.repair = true
		}
		return p.redact(f.path, err)
	}
	for _, path := range paths {
		if r.Before.Get(path) == nil || slices.Contains(done, path) {
			continue
		}
		f, err := p.load(path)
		if err == nil {
			err = one(path, f)
		}
		if err != nil {
			return err
		}
	}
	p.follow(one)
	return nil
}

// redirected returns n's bytes with its links leading to the text that they led to, or
// nil if they all do. They were typed in from, and will stand in source. If only is set,
// it picks them by their offsets.
func (p *plan) redirected(r redirect, from, source *catalog.Entry, n *note.Note, only func(int) bool) ([]byte, error) {
	if n == nil {
		return nil, nil
	}
	var changes []edit.Retarget
	unlisted := p.newUnlistedRepair(r.After, nil)
	for _, link := range n.Links {
		if only != nil && !only(link.Span.Start) {
			continue
		}
		was := r.Before.Resolve(from, link)
		if was == nil {
			changes = append(changes, unlisted.changes(from, source, link)...)
			continue
		}
		to, err := r.landing(was, link)
		if err != nil {
			return nil, p.redact(was.Path, err)
		}
		want := r.After.Get(was.Path)
		if to.Left {
			want = r.After.Get(r.fates[was.Path].leftFor)
		}
		target, err := unlisted.aim(r.Shift, from, link, source, want)
		if err != nil {
			return nil, err
		}
		if target != link.Target || to.Anchor != link.Anchor {
			changes = append(changes, edit.Retarget{Link: link, Target: target, Anchor: to.Anchor})
		}
	}
	return relink(from.Path, n, changes)
}

func (r redirect) landing(was *catalog.Entry, link note.Link) (edit.Landing, error) {
	if f, changed := r.fates[was.Path]; changed {
		return f.Follow(link)
	}
	return edit.Landing{Anchor: link.Anchor}, nil
}

// redirectedNote is redirected for a note that is to be worked on further.
func (p *plan) redirectedNote(r redirect, from, source *catalog.Entry, n *note.Note, only func(int) bool) (*note.Note, error) {
	data, err := p.redirected(r, from, source, n, only)
	if data == nil {
		return n, err
	}
	return bases.WithLinks(note.Parse(data)), nil
}

// redirectWithin is redirectLinks for notes whose text all stayed where it was.
func (p *plan) redirectWithin(trails map[string]*edit.Trail) error {
	now := p.cat.Clone() // a rewrite may be made again, after later writes of a batch
	r := redirect{Shift: catalog.Shift{Before: now, After: now, Moved: map[string]string{}}, fates: map[string]fate{}}
	for path, trail := range trails {
		r.Moved[path], r.fates[path] = path, fate{Trail: trail}
	}
	return p.redirectLinks(r)
}

// maxRewordings bounds a chain of headings that each hold a link to the next.
const maxRewordings = 16

// followHeadings ends a write that may have changed words in headings, as by repairing
// the link in "## About [[Pond]]". It makes the links to those headings follow, and
// then those to the headings that this changes in turn. linked has the notes that links
// fit a later version of than the one that the write began with.
func (p *plan) followHeadings(linked map[string]*note.Note) error {
	if linked == nil {
		linked = map[string]*note.Note{}
	}
	for range maxRewordings {
		trails := map[string]*edit.Trail{}
		for _, s := range slices.Backward(p.steps) {
			if s.write != p.write {
				break
			}
			if s.from != "" {
				continue
			}
			if trail := edit.Reworded(cmp.Or(linked[s.path], s.old.note()), s.next.note()); trail != nil {
				trails[s.path], linked[s.path] = trail, s.next.note()
			}
		}
		if len(trails) == 0 {
			return nil
		}
		if err := p.needIndex(); err != nil {
			return err
		}
		if err := p.redirectWithin(trails); err != nil {
			return err
		}
	}
	return fault.Errorf(fault.CodeInvalidRequest, "headings that hold links to one another would have to be renamed without end; take the links out of those headings first")
}

// finishRefactoring ends a refactoring whose result is about the note at path. linked is as for followHeadings.
func (p *plan) finishRefactoring(action, path string, linked map[string]*note.Note) (Result, error) {
	if err := p.followHeadings(linked); err != nil {
		return Result{}, err
	}
	result := resultFor(action, p.files[path])
	result.wantsDiff = true
	return result, nil
}

// mustParse is mustFind for a note whose text a refactoring works on.
func (p *plan) mustParse(id, ifMatch string) (*file, error) {
	f, err := p.mustFind(id, false, ifMatch)
	if err == nil && f.data == nil {
		err = fault.NoteTooLarge(f.path)
	}
	return f, err
}
