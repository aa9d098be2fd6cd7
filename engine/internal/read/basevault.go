package read

import (
	"context"
	"iter"
	"slices"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/search"
	"github.com/syncd/syncd/kv"
)

// A baseVault is a reading as package bases sees it. Every file that a formula
// can reach comes from one of its methods, and each of those applies the scope.
type baseVault struct {
	ctx     context.Context
	reading *reading
	records *kv.Cursor
	links   []note.Link // reused by each call of Links
}

func (v *baseVault) hides(e *catalog.Entry) bool { return !e.IsFile() || !v.reading.scope.Sees(e) }

func (v *baseVault) Files() iter.Seq[*catalog.Entry] {
	return func(yield func(*catalog.Entry) bool) {
		for e := range v.reading.Catalog.All() {
			if !v.hides(e) && !yield(e) {
				return
			}
		}
	}
}

func (v *baseVault) Properties(e *catalog.Entry) (properties note.Properties, err error) {
	err = v.decode(e, func(record []byte) (err error) {
		properties, err = note.RecordProperties(record)
		return err
	})
	return properties, err
}

// Links leaves out the files that a base names. They are links so that they follow
// a rename, but in Obsidian they are none.
func (v *baseVault) Links(e *catalog.Entry) (links []note.Link, err error) {
	err = v.decode(e, func(record []byte) (err error) {
		links, err = note.RecordLinks(record, v.links[:0])
		v.links = links
		return err
	})
	return slices.DeleteFunc(links, func(l note.Link) bool { return l.OfBase }), err
}

func (v *baseVault) decode(e *catalog.Entry, use func(record []byte) error) error {
	if !e.HasRecord() {
		return nil
	}
	return v.reading.withMemory(v.ctx, e, func() error {
		return v.records.Record(e.Doc, func(record []byte) error { return damaged(use(record)) })
	})
}

func (v *baseVault) Resolve(from *catalog.Entry, link note.Link) *catalog.Entry {
	return v.reading.leadsTo(from, link)
}

func (v *baseVault) LinkKeys(e *catalog.Entry) []string { return v.reading.Catalog.LinkKeys(e) }

func (v *baseVault) Linking(key string) ([]*catalog.Entry, error) {
	found, err := search.Linking(v.reading.View, key)
	return slices.DeleteFunc(found, v.hides), err
}

func (v *baseVault) SurelyLinking(to *catalog.Entry) ([]*catalog.Entry, error) {
	found, err := search.LinkingByName(v.reading.View, to)
	return slices.DeleteFunc(found, v.hides), err
}

func (v *baseVault) WithProperty(key, text string) ([]*catalog.Entry, error) {
	found, err := search.WithProperty(v.reading.View, key, text)
	return slices.DeleteFunc(found, v.hides), err
}
