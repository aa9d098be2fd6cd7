package read

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/search"
	"github.com/syncd/syncd/engine/internal/slice"
)

const kindSchema = "schema"

// SchemasRequest asks how notes fare against their schemas. With neither field, it
// asks about every note that has a schema.
//
//syncd:public
type SchemasRequest struct {
	ID   string // one note
	Type string // the notes of one type
}

// SchemaReport is how some notes fare against their schemas.
//
//syncd:public
type SchemaReport struct {
	Snapshot
	Declared []SchemaField // by the schema whose entity is the type asked for; nil if there is none
	Notes    []SchemaCheck // by path
}

// SchemaCheck is how one note fares.
//
//syncd:public
type SchemaCheck struct {
	Summary
	Type   string
	Entity string // of its schema; "" if it has none
	Strict bool
	Fields []SchemaField
}

// SchemaField is what a schema asks for and, in a [SchemaCheck], what the note has of it.
//
//syncd:public
type SchemaField struct {
	Name, Type      string
	Source          string // "observation", "relation" or "property"
	Required, Array bool
	Values          []string
	Status          string // "present", "missing" or "enum_mismatch"
	Finding         string // what is wrong, or ""
}

// Schemas checks notes for the presence of their schema's fields, and for enum values.
func (vw *View) Schemas(ctx context.Context, req SchemasRequest) (SchemaReport, error) {
	r, err := vw.beginRead(ctx, Page{}, "schemas")
	if err != nil {
		return SchemaReport{}, err
	}
	defer r.Close()
	report, err := r.schemaReport(ctx, req)
	if err != nil {
		return SchemaReport{}, vw.q.searchFailed(err)
	}
	return report, nil
}

func (r *reading) schemaReport(ctx context.Context, req SchemasRequest) (SchemaReport, error) {
	report := SchemaReport{Snapshot: r.snapshot()}
	book, err := r.readSchemas(ctx)
	if err != nil {
		return report, err
	}
	if s := book.forType(req.Type); s != nil {
		report.Declared = slice.OrEmpty(slice.Map(s.Fields, declaredField))
	}
	entries := r.notesThatMayBe(note.SameType(req.Type, "note") || book.forType("note") != nil)
	if req.ID != "" {
		e, _, err := r.lookup.In(r.Catalog, r.scope, false).Find(req.ID)
		if err != nil {
			return report, err
		}
		entries = []*catalog.Entry{e}
	}
	err = r.eachNote(ctx, entries, func(e *catalog.Entry, n *note.Note) error {
		if n == nil || req.ID == "" && req.Type != "" && !note.SameType(n.Type(), req.Type) {
			return nil
		}
		if s := book.of(r, n); s != nil || req.ID+req.Type != "" {
			report.Notes = append(report.Notes, r.checkSchema(e, n, s))
		}
		return nil
	})
	return report, err
}

// notesThatMayBe returns the notes that could have a type, or with untyped all of them.
func (r *reading) notesThatMayBe(untyped bool) (entries []*catalog.Entry) {
	for e := range r.Catalog.All() {
		if mayHaveType(e, untyped) && r.scope.Sees(e) {
			entries = append(entries, e)
		}
	}
	return entries
}

func mayHaveType(e *catalog.Entry, untyped bool) bool {
	return e.Kind == catalog.Note && e.HasRecord() && (untyped || e.Is(catalog.HasProperties)) && !e.ConflictCopy()
}

// A schemaBook is the schema notes that a caller may see.
type schemaBook struct {
	schemas   []*note.Schema // by path
	hashes    [][32]byte     // of their notes
	byEntry   map[*catalog.Entry]*note.Schema
	anyStrict bool // of them, or of those that notes spell out for themselves
}

func (r *reading) readSchemas(ctx context.Context) (schemaBook, error) {
	book := schemaBook{byEntry: map[*catalog.Entry]*note.Schema{}}
	s, err := search.New(r.View, r.searchRequest(search.Request{Query: "[schema]"}))
	if err != nil {
		return book, err
	}
	entries, err := s.Matching(ctx)
	if err != nil {
		return book, err
	}
	err = r.eachNote(ctx, entries, func(e *catalog.Entry, n *note.Note) error {
		if n == nil || e.ConflictCopy() {
			return nil
		}
		if s := n.Schema(); s != nil {
			book.anyStrict = book.anyStrict || s.Mode == "strict"
			if n.IsSchema() && s.Entity != "" {
				book.schemas, book.byEntry[e] = append(book.schemas, s), s
				book.hashes = append(book.hashes, e.Hash)
			}
		}
		return nil
	})
	return book, err
}

func (b schemaBook) forType(kind string) *note.Schema {
	if i := slices.IndexFunc(b.schemas, func(s *note.Schema) bool { return note.SameType(s.Entity, kind) }); i >= 0 {
		return b.schemas[i]
	}
	return nil
}

// of returns a note's own schema, else the one that it names, else its type's, else nil.
func (b schemaBook) of(r *reading, n *note.Note) *note.Schema {
	if n.IsSchema() {
		return nil
	}
	if own := n.Schema(); own != nil {
		return own
	}
	if named, _ := n.Properties.Get("schema"); named.Text != "" && len(b.schemas) > 0 {
		if s := b.forType(named.Text); s != nil {
			return s
		}
		if e, _, _ := r.lookup.In(r.Catalog, r.scope, false).Try(strings.Trim(named.Text, "[]")); b.byEntry[e] != nil {
			return b.byEntry[e]
		}
		for e := range r.Catalog.BySlug(named.Text) {
			if b.byEntry[e] != nil {
				return b.byEntry[e]
			}
		}
	}
	return b.forType(n.Type())
}

func declaredField(f note.SchemaField) SchemaField {
	return SchemaField{Name: strings.Clone(f.Name), Type: strings.Clone(f.Type), Source: f.Source, Required: f.Required, Array: f.Array}
}

func (r *reading) checkSchema(e *catalog.Entry, n *note.Note, s *note.Schema) SchemaCheck {
	check := SchemaCheck{Summary: r.summary(e), Type: strings.Clone(n.Type())}
	if s == nil {
		return check
	}
	check.Entity, check.Strict = strings.Clone(s.Entity), s.Mode == "strict"
	for _, f := range s.Fields {
		field := declaredField(f)
		field.Values, field.Status = slice.Map(f.In(n), strings.Clone), "present"
		if refused := f.Refused(field.Values); len(refused) > 0 {
			field.Status = "enum_mismatch"
			field.Finding = fmt.Sprintf("the %s %q is %.200q, and the schema %q allows only %q", f.Source, f.Name, refused[0], s.Entity, f.Allowed)
		} else if len(field.Values) == 0 {
			field.Status = "missing"
			if f.Required {
				field.Finding = fmt.Sprintf("the schema %q needs the %s %q; add %s", s.Entity, f.Source, f.Name, exampleOf(f))
			}
		}
		if s.Mode == "off" {
			field.Finding = ""
		}
		check.Fields = append(check.Fields, field)
	}
	return check
}

func exampleOf(f note.SchemaField) string {
	switch f.Source {
	case note.InRelation:
		return fmt.Sprintf(`"- %s [[…]]"`, f.Name)
	case note.InProperty:
		return "it to the frontmatter"
	}
	return fmt.Sprintf(`"- [%s] …"`, f.Name)
}

// breachesOf returns what a note does against its schema, if that is strict.
func (r *reading) breachesOf(book schemaBook, e *catalog.Entry, n *note.Note) (problems []Problem) {
	if s := book.of(r, n); s != nil && s.Mode == "strict" {
		for _, f := range r.checkSchema(e, n, s).Fields {
			if f.Finding != "" {
				problems = append(problems, Problem{Kind: kindSchema, Path: e.Path, Line: 1, Message: f.Finding})
			}
		}
	}
	return problems
}
