package read

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/position"
	"github.com/syncd/syncd/engine/internal/vault"
)

// Editing is what an editor shows: one note's text, a place in it, and the other
// notes that it holds. The queries that take it store nothing.
//
//syncd:public
type Editing struct {
	Path    string             `json:"path" doc:"The note's path; the file need not exist"`
	Text    string             `json:"text"`
	At      position.Position  `json:"at,omitzero" required:"false" doc:"The cursor"`
	Unsaved []position.Unsaved `json:"unsaved,omitempty" doc:"Other notes' texts, which stand in for their files"`
	Unit    position.Unit      `json:"unit,omitempty" doc:"What a column counts: utf-8, utf-16 (the default) or utf-32"`
}

// Place is an extent of a file.
//
//syncd:public
type Place struct {
	Path   string          `json:"path"`
	Extent position.Extent `json:"extent"`
}

const byteOrderMark = "\ufeff"

// A sheet is a note as an editor shows it, or would if it opened the file.
type sheet struct {
	*note.Note
	entry  *catalog.Entry
	markup *note.Markup // nil until keys asks for it, unless the text is unsaved
	ruler  *position.Ruler
	bom    int // bytes before Text that the editor counts
}

func newSheet(entry *catalog.Entry, text string, unit position.Unit) *sheet {
	n, markup := note.ParseMarkup(strings.TrimPrefix(text, byteOrderMark))
	return &sheet{Note: n, entry: entry, markup: markup, ruler: position.NewRuler(text, unit), bom: len(text) - len(n.Text)}
}

func (s *sheet) marks() *note.Markup {
	if s.markup == nil {
		_, s.markup = note.ParseMarkup(s.Text)
	}
	return s.markup
}

func (s *sheet) extent(span note.Span) position.Extent {
	return s.ruler.Extent(s.bom+span.Start, s.bom+span.End)
}

func (s *sheet) locate(span note.Span) Place {
	return Place{Path: s.entry.Path, Extent: s.extent(span)}
}

func (s *sheet) slice(span note.Span) string { return s.Text[span.Start:span.End] }

// lineAround returns the line that an offset is on, without its line end.
func (s *sheet) lineAround(at int) note.Span {
	line := note.Span{Start: strings.LastIndexAny(s.Text[:at], "\r\n") + 1, End: len(s.Text)}
	if i := strings.IndexAny(s.Text[at:], "\r\n"); i >= 0 {
		line.End = at + i
	}
	return line
}

// inTable reports whether an offset is in a table's row, where a "|" ends a cell.
func (s *sheet) inTable(at int) bool {
	return strings.Contains(s.slice(s.lineAround(at)), "|") &&
		slices.ContainsFunc(note.ShapeOf(s.Text, note.Span{End: len(s.Text)}).Lines, func(l note.Line) bool {
			return l.Kind == note.TableLine && int(l.Start) <= at && at <= int(l.End)
		})
}

// touches reports whether a cursor is in a span or at one of its ends.
func touches(span note.Span, at int) bool { return span.Start <= at && at <= span.End }

// An editorReading is a query about an [Editing].
type editorReading struct {
	*reading
	*Editing
	here   *sheet
	cursor int               // in here.Text
	others map[string]*sheet // the unsaved ones that have been parsed
}

// inEditor runs a query about what an editor shows.
func inEditor[T any](ctx context.Context, vw *View, req Editing, query func(*editorReading) (T, error)) (reply T, _ error) {
	r, err := vw.beginRead(ctx, Page{}, "buffer")
	if err != nil {
		return reply, vw.q.committer.Failed(err)
	}
	defer r.Close()
	if err := r.checkEditing(req.Path, req.Text, req.Unit); err != nil {
		return reply, vw.q.committer.Failed(err)
	}
	size := len(req.Text)
	for _, u := range req.Unsaved {
		if size += len(u.Text); len(u.Text) > note.MaxSize {
			return reply, fault.NoteTooLarge(u.Path)
		}
	}
	leave, err := r.locks.NoteMemory.Take(ctx, int64(min(size, note.MaxSize)))
	if err != nil {
		return reply, vw.q.committer.Failed(err)
	}
	defer leave()
	e := &editorReading{reading: r, Editing: &req, here: newSheet(r.noteAt(req.Path), req.Text, req.Unit), others: map[string]*sheet{}}
	e.cursor = max(0, e.here.ruler.Offset(req.At)-e.here.bom)
	reply, err = query(e)
	return reply, vw.q.searchFailed(err)
}

func (r *reading) checkEditing(path, text string, unit position.Unit) error {
	if err := checkUnit(unit); err != nil {
		return err
	}
	if err := r.checkBuffer(path, text); err != nil {
		return err
	}
	return r.lookup.CheckPath(path, false)
}

func (r *reading) checkBuffer(path, text string) error {
	if _, err := vault.Clean(path); err != nil {
		return err
	}
	switch {
	case !r.scope.Has(path):
		return fault.Errorf(fault.CodeForbidden, "%q is outside what this token may see; choose a path within it", path)
	case !name.IsNote(path):
		return fault.Errorf(fault.CodeInvalidRequest, "%q is not a note; give a path that ends in .md", path)
	case len(text) > note.MaxSize:
		return fault.NoteTooLarge(path)
	case !utf8.ValidString(text):
		return fault.Errorf(fault.CodeInvalidRequest, "the text of %q is not valid UTF-8; decode it first", path)
	}
	return nil
}

func checkUnit(unit position.Unit) error {
	if !unit.Known() {
		return fault.Errorf(fault.CodeInvalidRequest, "the unit is %.20q; give utf-8, utf-16 or utf-32", unit)
	}
	return nil
}

// noteAt returns the entry of the note at path, or one that stands in until it is saved.
func (r *reading) noteAt(path string) *catalog.Entry {
	if e := r.Catalog.Get(path); e != nil && e.Kind == catalog.Note {
		return e
	}
	return (&catalog.Entry{Path: path, Kind: catalog.Note}).Seal()
}

// unsavedSheet returns a note's sheet if the editor holds it, or else nil.
func (e *editorReading) unsavedSheet(entry *catalog.Entry) *sheet {
	if entry.Path == e.Path {
		return e.here
	}
	if e.others[entry.Path] == nil && entry.Kind == catalog.Note {
		if i := slices.IndexFunc(e.Unsaved, func(u position.Unsaved) bool { return u.Path == entry.Path }); i >= 0 {
			e.others[entry.Path] = newSheet(entry, e.Unsaved[i].Text, e.Unit)
		}
	}
	return e.others[entry.Path]
}

// withSheet is withNote, with the editor's text if it has one.
func (e *editorReading) withSheet(ctx context.Context, entry *catalog.Entry, visit func(*sheet)) error {
	if s := e.unsavedSheet(entry); s != nil {
		visit(s)
		return ctx.Err()
	}
	return e.withNote(ctx, entry, func(n *note.Note) error {
		visit(&sheet{Note: n, entry: entry, ruler: position.NewRuler(n.Text, e.Unit)})
		return nil
	})
}

// withUnsaved returns entries and the notes in scope that the editor holds, in path order.
// The index knows nothing of what those say.
func (e *editorReading) withUnsaved(entries []*catalog.Entry) []*catalog.Entry {
	if e.here != nil {
		entries = append(entries, e.here.entry)
	}
	for _, u := range e.Unsaved {
		if name.IsNote(u.Path) && e.scope.Has(u.Path) && e.lookup.CheckPath(u.Path, false) == nil {
			entries = append(entries, e.noteAt(u.Path))
		}
	}
	slices.SortFunc(entries, catalog.ComparePaths)
	return slices.CompactFunc(entries, func(a, b *catalog.Entry) bool { return a.Path == b.Path })
}
