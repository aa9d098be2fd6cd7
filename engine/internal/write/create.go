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
	// Template is a name in the templates' folder, or a note's path. The note starts
	// as that one, filled in, and Content follows it.
	Template string `json:",omitzero"`
	FileName string `json:",omitzero"` // of a new note, without ".md", if it is not to be the title
}

// createRequest is the JSON form of [Create].
type createRequest struct {
	Title      string                     `json:"title"`
	Folder     string                     `json:"folder,omitempty" doc:"Where to make it"`
	Content    string                     `json:"content,omitempty"`
	Tags       []string                   `json:"tags,omitempty"`
	Properties map[string]json.RawMessage `json:"properties,omitempty"`
	Overwrite  bool                       `json:"overwrite,omitempty"`
	Template   string                     `json:"template,omitempty" doc:"A name in the templates' folder, or a note's path, to start from"`
	FileName   string                     `json:"file_name,omitempty" doc:"Of a new note, without .md; the title by default"`
}

func (r createRequest) write() (Write, error) {
	return Create{Title: r.Title, Folder: r.Folder, Content: r.Content, Tags: r.Tags, Properties: r.Properties, Overwrite: r.Overwrite, FileName: r.FileName, Template: r.Template}, nil
}

func (w Create) request() (createRequest, error) {
	return createRequest{Title: w.Title, Folder: w.Folder, Content: w.Content, Tags: w.Tags, Properties: w.Properties, Overwrite: w.Overwrite, FileName: w.FileName, Template: w.Template}, nil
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
	var start filledTemplate
	if err == nil && w.Template != "" {
		if start, err = p.fillTemplate(w.Template, false, title, p.env.Now()); err == nil {
			w.Content, err = edit.AddTo(start.text, w.Content)
		}
	}
	if err == nil {
		err = p.needMemory(int64(len(w.Content)))
	}
	if err != nil {
		return Result{}, err
	}
	old, err := p.placeFor(folder, title, note.FileName(cmp.Or(w.FileName, title)))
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
	result, err := p.store(old, newFile(old.path, data))
	result.Warnings = append(result.Warnings, start.warnings...)
	return result, err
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
func (p *plan) placeFor(folder, title, stem string) (*file, error) {
	path := name.Join(folder, stem)
	if f, err := p.titled(folder, title, path+".md"); f != nil || err != nil {
		return f, err
	}
	for n := 1; n <= maxNamesakes; n++ {
		candidate := path + ".md"
		if n > 1 {
			candidate = path + " " + strconv.Itoa(n) + ".md"
		}
		f, err := p.open(candidate)
		if err != nil {
			return nil, err
		}
		if !f.exists() {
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

// titled returns the note in a folder that has a title, whatever its file is called,
// or nil. Of several it takes only the one at the usual path.
func (p *plan) titled(folder, title, usual string) (*file, error) {
	var paths []string
	for e := range p.cat.ByTitle(title) {
		if name.Dir(e.Key()) == name.Fold(folder) && p.scope.Sees(e) {
			if e.Key() == name.Fold(usual) {
				return nil, nil // placeFor comes to it first
			}
			paths = append(paths, e.Path)
		}
	}
	if len(paths) > 1 {
		err := fault.Errorf(fault.CodeAmbiguous, "%d notes in this folder have the title %q; write to one by its path", len(paths), title)
		err.Candidates = paths[:min(len(paths), lookup.MaxCandidates)]
		return nil, err
	}
	if len(paths) == 0 {
		return nil, nil
	}
	f, err := p.open(paths[0])
	if err != nil || !f.exists() || name.Fold(f.entry().Title()) != name.Fold(title) {
		return nil, err // it has changed since it was indexed
	}
	return f, nil
}
