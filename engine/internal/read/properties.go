package read

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/kv"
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
	var counts tally[PropertyCount]
	countedIn := map[*PropertyCount]*catalog.Entry{} // one note may have both "Status" and "status"
	for _, entry := range r.entriesWith(catalog.HasProperties) {
		properties, err := r.propertiesOf(ctx, entry)
		if err != nil {
			return PropertyList{}, vw.q.committer.Failed(err)
		}
		for _, property := range properties {
			count := counts.of(property.Key)
			if count.Count == 0 {
				count.Name = strings.Clone(property.Key)
			}
			if countedIn[count] != entry {
				countedIn[count] = entry
				count.Count++
			}
			kind := propertyTypes[property.Value.Kind]
			if i, found := slices.BinarySearch(count.Types, kind); !found {
				count.Types = slices.Insert(count.Types, i, kind)
			}
		}
	}
	sorted := counts.sorted(func(p *PropertyCount) int { return p.Count })
	return PropertyList{Paged: r.paged(len(sorted)), Properties: pageOf(r, sorted)}, nil
}

// propertiesOf reads a note's properties without the rest of its record.
func (r *reading) propertiesOf(ctx context.Context, entry *catalog.Entry) (properties note.Properties, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	err = r.withMemory(ctx, entry, func() error {
		return r.Store.Record(entry.Doc, func(record []byte) error {
			if properties, err = note.RecordProperties(record); err != nil {
				return fmt.Errorf("%w: %w", kv.ErrDamaged, err)
			}
			return nil
		})
	})
	return properties, err
}
