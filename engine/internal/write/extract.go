package write

import (
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/lookup"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// Extract moves a section, with its heading, to a new note. Links to its headings
// and blocks follow it, and its own links lead where they led.
//
//syncd:public
type Extract struct {
	ID         string
	Section    string // "Heading", "Parent#Child" or "^block-id"
	Occurrence int    // picks among repeated sections, from 1
	To         string // the new note's path, which may omit ".md"
	Leave      string // in the section's place: "link" (the default), "embed" or "none"
	IfMatch    string
}

// extractRequest is the JSON form of [Extract].
type extractRequest struct {
	Path       string `json:"path" doc:"A note's id"`
	Section    string `json:"section" doc:"Heading, ## Heading, Parent#Child or ^block-id"`
	Occurrence int    `json:"occurrence,omitempty" doc:"Picks among repeated sections, from 1"`
	To         string `json:"to" doc:"The new note's path"`
	Leave      string `json:"leave,omitempty" doc:"What takes the section's place: link (the default), embed or none"`
}

func (r extractRequest) write() (Write, error) {
	return Extract{ID: r.Path, Section: r.Section, Occurrence: r.Occurrence, To: r.To, Leave: r.Leave}, nil
}

func (w Extract) request() (extractRequest, error) {
	return extractRequest{Path: w.ID, Section: w.Section, Occurrence: w.Occurrence, To: w.To, Leave: w.Leave}, nil
}

// plan divides the note twice. The first time shows which files and headings there
// will be, and so how links must be spelled. The second is of the text so spelled.
func (w Extract) plan(p *plan) (Result, error) {
	if w.ID == "" || strings.TrimSpace(w.To) == "" {
		return Result{}, fault.Errorf(fault.CodeInvalidRequest, "extracting a section needs the path of its note, and a path for the new one")
	}
	if w.Leave != "" && w.Leave != "link" && w.Leave != "embed" && w.Leave != "none" {
		return Result{}, fault.Errorf(fault.CodeInvalidRequest, "leave is %q; give link, embed or none", w.Leave)
	}
	if err := p.needIndex(); err != nil {
		return Result{}, err
	}
	old, err := p.mustParse(w.ID, w.IfMatch)
	if err != nil {
		return Result{}, err
	}
	x, err := edit.Extract(old.note(), w.Section, w.Occurrence)
	if err != nil {
		return Result{}, err
	}
	vacant, err := w.destination(p)
	if err != nil {
		return Result{}, err
	}
	from, to := old.path, vacant.path
	r := redirect{Shift: catalog.Shift{Before: p.cat.Clone(), Moved: map[string]string{from: to}}}
	if err := p.divide(x, from, to, old.note(), old.note(), ""); err != nil {
		return Result{}, err
	}
	linked := map[string]*note.Note{from: p.files[from].note(), to: p.files[to].note()}
	r.After, r.fates = p.cat.Clone(), map[string]fate{from: {Trail: x.Trail(linked[from], linked[to]), leftFor: to}}

	was := r.Before.Get(from)
	staying, err := p.redirectedNote(r, was, r.After.Get(from), old.note(), x.Stays)
	if err != nil {
		return Result{}, err
	}
	leaving, err := p.redirectedNote(r, was, r.After.Get(to), old.note(), x.Leaves)
	if err != nil {
		return Result{}, err
	}
	link, err := w.linkLeft(r, from, to)
	if err != nil {
		return Result{}, err
	}
	if err := p.divide(x, from, to, staying, leaving, link); err != nil {
		return Result{}, err
	}
	p.lastStep[to].takesFrom = from
	if err := p.redirectLinks(r, from, to); err != nil {
		return Result{}, err
	}
	result, err := p.finishRefactoring(actionCreated, to, linked)
	if err == nil {
		result.Warnings, err = p.basesWithThis(to, 1, from)
	}
	return result, err
}

func (w Extract) destination(p *plan) (*file, error) {
	if folder, err := lookup.CleanFolder(w.To); err == nil && (folder == "" || strings.HasSuffix(w.To, "/")) {
		return nil, fault.Errorf(fault.CodeInvalidPath, "%q is a folder; give the new note's name too", w.To)
	}
	path := w.To
	if !name.IsNote(path) {
		path += ".md"
	}
	f, err := p.open(path)
	if err == nil && f.exists() {
		err = fault.At(f.path, fault.Errorf(fault.CodeNoteExists, "%q exists, and a section is only ever extracted to a new note; choose another name, and merge the two afterwards", f.path))
	}
	return f, err
}

// divide plans the two notes, each from its own version of the one.
func (p *plan) divide(x *edit.Extraction, from, to string, staying, leaving *note.Note, link string) error {
	section, err := x.Section(leaving)
	if err != nil {
		return err
	}
	rest, err := x.Rest(staying, link)
	if err != nil {
		return err
	}
	if n := p.files[to].note(); n != nil { // it may have been given a permalink
		section = n.Text[:n.Frontmatter.End] + section
	}
	if _, err = p.store(p.files[to], newFile(to, []byte(section))); err == nil {
		_, err = p.store(p.files[from], newFile(from, rest))
	}
	return err
}

// linkLeft returns what takes the section's place.
func (w Extract) linkLeft(r redirect, from, to string) (string, error) {
	if w.Leave == "none" {
		return "", nil
	}
	target, ok := r.Aim(r.Before.Get(from), note.Link{Form: note.Wiki}, r.After.Get(from), r.After.Get(to))
	link := "[[" + target + "]]"
	if read := note.Parse([]byte(link)).Links; !ok || len(read) != 1 || read[0].Target != target {
		return "", fault.Errorf(fault.CodeInvalidPath, `no wikilink could lead to %q; choose a name without "#", "|", "[[" or "]]"`, to)
	}
	if w.Leave == "embed" {
		link = "!" + link
	}
	return link, nil
}
