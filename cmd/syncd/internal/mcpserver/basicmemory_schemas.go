package mcpserver

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/syncd/syncd/engine"
)

// The shares of a type's notes at which a field counts as required, new or dropped.
const (
	requiredShare = 0.95
	usualShare    = 0.25
	droppedShare  = 0.10
	maxSamples    = 5
)

func basicSchemaTools() []tool {
	return []tool{
		define("schema_validate", reads, "Check one note, the notes of one type, or all notes against their schemas.", validateSchemas),
		define("schema_infer", reads, "Suggest a schema from what the notes of a type hold.", inferSchema),
		define("schema_diff", reads, "Compare a type's schema with what its notes hold.", diffSchema),
	}
}

// A survey is the engine's report on some notes, with what each of them holds.
type survey struct {
	engine.SchemaReport
	holdings []holdings        // beside Notes
	typeAt   map[string]string // of the notes that they link to, by path
}

// holdings are the values of a note's observations and relations, by category or type.
type holdings map[fieldKey][]held

type fieldKey struct{ name, source string }

type held struct{ text, leadsTo string }

func (c *call) survey(project string, req engine.SchemasRequest) (s survey, err error) {
	t, id, err := c.address(project, req.ID)
	if err != nil {
		return s, err
	}
	var named []string
	req.ID = id
	if id != "" {
		named = []string{id}
	}
	view, err := t.View(t.ctx, t.caller, named...)
	if err != nil {
		return s, err
	}
	defer view.Close()
	if s.SchemaReport, err = view.Schemas(t.ctx, req); err != nil {
		return s, err
	}
	s.typeAt = map[string]string{}
	for _, checked := range s.Notes {
		n, err := view.Read(t.ctx, engine.ReadRequest{ID: checked.Path})
		if err != nil {
			return s, err
		}
		n.Observations = basicObservations(n)
		h := holdings{}
		for _, o := range n.Observations {
			key := fieldKey{strings.Clone(o.Category), "observation"}
			h[key] = append(h[key], held{text: fmt.Sprintf("%.200s", o.Text)})
		}
		for _, link := range n.Links {
			key, to := fieldKey{strings.Clone(link.Type), "relation"}, *cmp.Or(link.Resolved, new(""))
			h[key] = append(h[key], held{strings.Clone(link.Target), to})
			if _, known := s.typeAt[to]; !known && engine.IsNote(to) {
				other, _ := view.Read(t.ctx, engine.ReadRequest{ID: to}) // one that is too large is a note
				s.typeAt[to] = typeOf(other)
			}
		}
		s.holdings = append(s.holdings, h)
	}
	return s, nil
}

func (key fieldKey) is(f engine.SchemaField) bool {
	return strings.EqualFold(f.Name, key.name) && f.Source == key.source
}

type fieldResult struct {
	Name     string   `json:"field_name"`
	Type     string   `json:"field_type"`
	Required bool     `json:"required"`
	Values   []string `json:"values"`
	Message  *string  `json:"message"`
	Status   string   `json:"status"`
}

type noteResult struct {
	Identifier            string         `json:"note_identifier"`
	FilePath              string         `json:"file_path"`
	Entity                string         `json:"schema_entity"`
	Passed                bool           `json:"passed"`
	Warnings              []string       `json:"warnings"`
	Errors                []string       `json:"errors"`
	UnmatchedObservations map[string]int `json:"unmatched_observations"`
	UnmatchedRelations    []string       `json:"unmatched_relations"`
	Fields                []fieldResult  `json:"field_results"`
}

func resultOf(n engine.SchemaCheck, h holdings) noteResult {
	r := noteResult{
		Identifier: n.Title, FilePath: n.Path, Entity: n.Entity,
		Warnings: []string{}, Errors: []string{}, UnmatchedObservations: map[string]int{}, UnmatchedRelations: []string{},
	}
	r.Fields = mapped(n.Fields, func(f engine.SchemaField) fieldResult {
		field := fieldResult{Name: f.Name, Type: f.Type, Required: f.Required, Values: append([]string{}, f.Values...), Status: f.Status}
		if f.Finding != "" {
			field.Message = &f.Finding
			if n.Strict {
				r.Errors = append(r.Errors, f.Finding)
			} else {
				r.Warnings = append(r.Warnings, f.Finding)
			}
		}
		return field
	})
	for key, values := range h {
		switch {
		case slices.ContainsFunc(n.Fields, key.is):
		case key.source == "observation":
			r.UnmatchedObservations[key.name] = len(values)
		default:
			r.UnmatchedRelations = append(r.UnmatchedRelations, key.name)
		}
	}
	slices.Sort(r.UnmatchedRelations)
	r.Passed = len(r.Errors) == 0
	return r
}

// A tally counts the notes that were looked at, and how those with a schema fared.
type tally struct {
	NoteType *string `json:"note_type"`
	Notes    int     `json:"total_notes"`
	Entities int     `json:"total_entities"`
	Valid    int     `json:"valid_count"`
	Warnings int     `json:"warning_count"`
	Errors   int     `json:"error_count"`
}

func (t *tally) add(r noteResult) {
	t.Notes, t.Entities = t.Notes+1, t.Entities+1
	t.Warnings, t.Errors = t.Warnings+len(r.Warnings), t.Errors+len(r.Errors)
	if r.Passed {
		t.Valid++
	}
}

func validateSchemas(c *call, args struct {
	NoteType   string `json:"note_type,omitempty"`
	Identifier string `json:"identifier,omitempty" jsonschema:"Or one note"`
	paging
	inVault
}) (reply, error) {
	s, err := c.survey(args.Project, engine.SchemasRequest{ID: args.Identifier, Type: strings.TrimSpace(args.NoteType)})
	if err != nil {
		return reply{}, err
	}
	var all tally
	if args.NoteType != "" {
		all.NoteType = &args.NoteType
	} else if args.Identifier != "" {
		all.NoteType = &s.Notes[0].Type
	}
	results, summaries := []noteResult{}, []*tally{}
	for i, n := range s.Notes {
		if n.Entity == "" {
			all.Entities++
			continue
		}
		r := resultOf(n, s.holdings[i])
		at := slices.IndexFunc(summaries, func(t *tally) bool { return *t.NoteType == n.Entity })
		if at < 0 {
			at, summaries = len(summaries), append(summaries, &tally{NoteType: &n.Entity})
		}
		results = append(results, r)
		all.add(r)
		summaries[at].add(r)
	}
	page := args.of(200)
	r := reply{data: struct {
		tally
		Summaries []*tally     `json:"type_summaries"`
		Results   []noteResult `json:"results"`
		paged
	}{all, summaries, pageOf(results, page), pagedBy(page, engine.Paged{Snapshot: s.Snapshot, Total: len(results)})}}
	if len(results) == 0 {
		r.notice = "No such note has a schema. A schema is a note with type: schema, an entity and a schema map; schema_infer suggests one."
	}
	return r, nil
}

// A frequency is how much the notes of a type use one field.
type frequency struct {
	Name       string  `json:"name"`
	Source     string  `json:"source"`
	Count      int     `json:"count"`
	Total      int     `json:"total"`
	Percentage float64 `json:"percentage"`
}

type usage struct {
	frequency
	Samples    []string `json:"sample_values"`
	IsArray    bool     `json:"is_array"`
	TargetType *string  `json:"target_type"`
}

// usages returns the most used field first.
func (s survey) usages() []usage {
	byKey := map[fieldKey][][]held{}
	for _, h := range s.holdings {
		for key, values := range h {
			byKey[key] = append(byKey[key], values)
		}
	}
	all := []usage{}
	for key, notes := range byKey {
		u := usage{frequency: frequency{key.name, key.source, len(notes), len(s.Notes), float64(len(notes)) / float64(len(s.Notes))}}
		repeats, targets := 0, map[string]int{}
		for _, values := range notes {
			if len(values) > 1 {
				repeats++
			}
			for _, v := range values {
				if len(u.Samples) < maxSamples && !slices.Contains(u.Samples, v.text) {
					u.Samples = append(u.Samples, v.text)
				}
				if kind := s.typeAt[v.leadsTo]; kind != "" {
					targets[kind]++
				}
			}
		}
		u.IsArray = 2*repeats > len(notes)
		if len(targets) > 0 {
			u.TargetType = new(slices.MaxFunc(slices.Sorted(maps.Keys(targets)), func(a, b string) int { return cmp.Compare(targets[a], targets[b]) }))
		}
		all = append(all, u)
	}
	slices.SortFunc(all, func(a, b usage) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Source, b.Source), cmp.Compare(a.Name, b.Name))
	})
	return all
}

func (c *call) surveyType(project, kind string) (survey, error) {
	if kind = strings.TrimSpace(kind); kind == "" {
		return survey{}, invalid("note_type is blank; give a type, such as person")
	}
	return c.survey(project, engine.SchemasRequest{Type: kind})
}

func inferSchema(c *call, args struct {
	NoteType  string   `json:"note_type"`
	Threshold *float64 `json:"threshold,omitempty" jsonschema:"The share of notes at which a field is optional; 0.25 by default"`
	inVault
}) (reply, error) {
	threshold := *cmp.Or(args.Threshold, new(usualShare))
	if threshold < 0 || threshold > 1 {
		return reply{}, invalid("threshold is %v; give a share from 0 to 1", threshold)
	}
	s, err := c.surveyType(args.Project, args.NoteType)
	data := struct {
		engine.Snapshot
		NoteType    string   `json:"note_type"`
		Notes       int      `json:"notes_analyzed"`
		Schema      members  `json:"suggested_schema"`
		Required    []string `json:"suggested_required"`
		Optional    []string `json:"suggested_optional"`
		Excluded    []string `json:"excluded"`
		Frequencies []usage  `json:"field_frequencies"`
	}{s.Snapshot, args.NoteType, len(s.Notes), nil, []string{}, []string{}, []string{}, s.usages()}
	for _, u := range data.Frequencies {
		key, kind := u.Name, "string"
		switch {
		case u.Percentage >= requiredShare:
			data.Required = append(data.Required, u.Name)
		case u.Percentage >= threshold:
			key, data.Optional = key+"?", append(data.Optional, u.Name)
		default:
			data.Excluded = append(data.Excluded, u.Name)
			continue
		}
		if u.IsArray {
			key += "(array)"
		}
		if u.Source == "relation" { // only a capital makes it one
			letters := []rune(*cmp.Or(u.TargetType, new("note")))
			letters[0] = unicode.ToUpper(letters[0])
			kind = string(letters)
			if !unicode.IsUpper(letters[0]) {
				kind = "Note"
			}
		}
		data.Schema.set(key, kind)
	}
	return reply{data: data}, err
}

func diffSchema(c *call, args struct {
	NoteType string `json:"note_type"`
	inVault
}) (reply, error) {
	s, err := c.surveyType(args.Project, args.NoteType)
	data := struct {
		engine.Snapshot
		NoteType    string      `json:"note_type"`
		Found       bool        `json:"schema_found"`
		New         []frequency `json:"new_fields"`
		Dropped     []frequency `json:"dropped_fields"`
		Cardinality []string    `json:"cardinality_changes"`
	}{s.Snapshot, args.NoteType, s.Declared != nil, []frequency{}, []frequency{}, []string{}}
	if !data.Found || len(s.Notes) == 0 {
		return reply{data: data}, err
	}
	used := s.usages()
	for _, u := range used {
		if u.Percentage >= usualShare && !slices.ContainsFunc(s.Declared, fieldKey{u.Name, u.Source}.is) {
			data.New = append(data.New, u.frequency)
		}
	}
	for _, f := range s.Declared {
		u := usage{frequency: frequency{Name: f.Name, Source: f.Source, Total: len(s.Notes)}}
		if i := slices.IndexFunc(used, func(u usage) bool { return fieldKey{u.Name, u.Source}.is(f) }); i >= 0 {
			u = used[i]
		}
		switch {
		case f.Source == "property":
		case u.Percentage < droppedShare:
			data.Dropped = append(data.Dropped, u.frequency)
		case u.IsArray && !f.Array:
			data.Cardinality = append(data.Cardinality, f.Name+": the schema has a single value, and most notes have an array")
		case f.Array && !u.IsArray:
			data.Cardinality = append(data.Cardinality, f.Name+": the schema has an array, and most notes have a single value")
		}
	}
	return reply{data: data}, err
}
