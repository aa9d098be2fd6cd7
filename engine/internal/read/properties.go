package read

import (
	"context"
	"slices"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/note"
)

// PropertyList is a page of the vault's properties.
//
//syncd:public
type PropertyList struct {
	Paged
	Properties []PropertyCount `json:"properties"`
}

// PropertyCount is a top-level property, and how it is used.
//
//syncd:public
type PropertyCount struct {
	Name  string   `json:"name" doc:"As the first note that has it spells it"`
	Types []string `json:"types" doc:"Those that its values have: boolean, date, list, null, number, object, text"`
	Count int      `json:"count" doc:"The notes that have it"`
}

var propertyTypes = [...]string{
	note.Null: "null", note.Bool: "boolean", note.Number: "number", note.String: "text",
	note.Date: "date", note.List: "list", note.Map: "object",
}

// Properties lists the properties, the most used first and then by name.
func (vw *View) Properties(ctx context.Context, page Page) (PropertyList, error) {
	r, err := vw.beginRead(ctx, page, "properties")
	if err != nil {
		return PropertyList{}, vw.q.committer.Failed(err)
	}
	defer r.Close()
	sorted, err := keptList(r, func() (sorted []PropertyCount, err error) {
		err = r.propertySurveys.use(ctx, r, func(s *propertySurvey) error {
			sorted, err = s.count(ctx, r)
			return err
		})
		return sorted, err
	})
	if err != nil {
		return PropertyList{}, vw.q.committer.Failed(err)
	}
	listed := slices.Clone(pageOf(r, sorted)) // the caller's to change
	for i := range listed {
		listed[i].Types = slices.Clone(listed[i].Types)
	}
	return PropertyList{Paged: r.paged(len(sorted)), Properties: listed}, nil
}

// propertiesOf reads a note's properties without the rest of its record.
func (r *reading) propertiesOf(ctx context.Context, entry *catalog.Entry) (properties note.Properties, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	err = r.withMemory(ctx, entry, func() error {
		return r.Store.Record(entry.Doc, func(record []byte) error {
			properties, err = note.RecordProperties(record)
			return damaged(err)
		})
	})
	return properties, err
}
