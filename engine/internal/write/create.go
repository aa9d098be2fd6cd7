package write

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/lookup"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// maxNamesakes is how many titles can share one file name, by a number after it.
const maxNamesakes = 99

// Create makes Folder/Title.md, with its title and permalink in its frontmatter.
//
//syncd:public
type Create struct {
	Title      string
	Folder     string
	Content    string
	Tags       []string
	Properties map[string]json.RawMessage
	Overwrite  bool // replace a note of this title, which keeps its permalink
	IfMatch    string
}

// createRequest is the JSON form of [Create].
type createRequest struct {
	Title      string                     `json:"title"`
	Folder     string                     `json:"folder,omitempty" doc:"Where to make it"`
	Content    string                     `json:"content,omitempty"`
	Tags       []string                   `json:"tags,omitempty"`
	Properties map[string]json.RawMessage `json:"properties,omitempty"`
	Overwrite  bool                       `json:"overwrite,omitempty"`
}

func (r createRequest) write() (Write, error) {
	return Create{Title: r.Title, Folder: r.Folder, Content: r.Content, Tags: r.Tags, Properties: r.Properties, Overwrite: r.Overwrite}, nil
}

func (w Create) request() (createRequest, error) {
	return createRequest{Title: w.Title, Folder: w.Folder, Content: w.Content, Tags: w.Tags, Properties: w.Properties, Overwrite: w.Overwrite}, nil
}

func (w Create) plan(p *plan) (Result, error) {
	title := strings.TrimSpace(w.Title)
	if title == "" {
		return Result{}, fault.Errorf(fault.CodeInvalidRequest, "a note needs a title")
	}
	if len(title) > note.MaxTitle {
		return Result{}, fault.Errorf(fault.CodeInvalidRequest, "a title may be %d bytes, and this has %d; put the rest in the content", note.MaxTitle, len(title))
	}
	if len(w.Content) > MaxNoteSize {
		return Result{}, fault.NoteTooLarge(title)
	}
	folder, err := lookup.CleanFolder(w.Folder)
	if err == nil {
		err = p.needSettled()
	}
	if err == nil {
		err = p.needMemory(int64(len(w.Content)))
	}
	if err != nil {
		return Result{}, err
	}
	old, err := p.placeFor(folder, title)
	if err != nil {
		return Result{}, err
	}
	if old.exists() && !w.Overwrite {
		err := fault.At(old.path, fault.Errorf(fault.CodeNoteExists, "%q exists; patch it, set overwrite to replace it, or choose another title", old.path))
		err.Hash = history.HashText(old.hash)
		return Result{}, err
	}
	if err := checkMatch(old, w.IfMatch); err != nil {
		return Result{}, err
	}
	data, err := edit.Compose(title, w.permalink(p, old), w.Content, w.Tags, w.Properties)
	if err != nil {
		return Result{}, err
	}
	return p.store(old, newFile(old.path, data))
}

// permalink returns the one that the note has, else the one asked for, else its path's.
func (w Create) permalink(p *plan, old *file) string {
	if old.exists() {
		had := old.entry()
		if known := p.cat.Get(old.path); known != nil && known.Wanted == had.Wanted {
			return p.cat.Permalink(known)
		}
		return had.Wanted
	}
	var asked string
	if json.Unmarshal(w.Properties["permalink"], &asked) != nil && strings.Contains(w.Content, "permalink") {
		asked = note.Parse([]byte(strings.TrimLeft(w.Content, "\r\n"))).Permalink // as Compose reads it
	}
	return cmp.Or(strings.TrimSpace(asked), note.Slug(old.path))
}

// placeFor returns the note in a folder that has a title, or else a free name for it.
func (p *plan) placeFor(folder, title string) (*file, error) {
	stem := note.FileName(title)
	path := name.Join(folder, stem)
	for n := 1; n <= maxNamesakes; n++ {
		candidate := path + ".md"
		if n > 1 {
			candidate = path + " " + strconv.Itoa(n) + ".md"
		}
		f, err := p.open(candidate)
		if err != nil {
			return nil, err
		}
		if !f.exists() { // its note may have gone since a later one was numbered
			if numbered := p.numbered(path, title); numbered != "" {
				return p.open(numbered)
			}
			return f, nil
		}
		// A file that is named exactly so is that note, unless its own title is
		// another that was made safe into the same name.
		theirs := f.entry().Title()
		if name.Fold(theirs) == name.Fold(title) || n == 1 && stem == title && name.Fold(note.FileName(theirs)) != name.Fold(stem) {
			return f, nil
		}
	}
	return nil, fault.Errorf(fault.CodeNoteExists, "%d other titles in this folder already make the file name %q; choose another title or folder", maxNamesakes, stem)
}

// numbered returns the path of a note with this title that placeFor could have
// made by adding a number to stem, or "".
func (p *plan) numbered(stem, title string) string {
	for e := range p.cat.ByTitle(title) {
		number, ok := strings.CutPrefix(name.TrimNote(e.Key()), name.Fold(stem)+" ")
		if n, _ := strconv.Atoi(number); ok && n > 1 && n <= maxNamesakes && number == strconv.Itoa(n) && p.scope.Sees(e) {
			return e.Path
		}
	}
	return ""
}
