package read

import (
	"context"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/search"
)

// maxReferences bounds a list that is not paged, since an editor cannot ask for more.
const maxReferences = 200_000

// ReferenceList is every use of a [Subject].
//
//syncd:public
type ReferenceList struct {
	Snapshot
	Declared   *Place  `json:"declared,omitempty" doc:"The file, the heading or the block's ID itself"`
	References []Place `json:"references"`
}

// References lists, by path and place, the links to the cursor's subject, or the uses
// of its tag, with those nested under it, or of its property.
func (vw *View) References(ctx context.Context, req Editing) (ReferenceList, error) {
	return inEditor(ctx, vw, req, func(e *editorReading) (ReferenceList, error) {
		found, err := e.subject(ctx)
		if err != nil {
			return ReferenceList{}, err
		}
		list := ReferenceList{Snapshot: found.Snapshot, Declared: found.declared, References: []Place{}}
		sources, uses, err := e.usesOf(ctx, found)
		if err != nil {
			return ReferenceList{}, err
		}
		for _, source := range e.withUnsaved(sources) {
			err := e.withSheet(ctx, source, func(s *sheet) {
				for _, span := range uses(s) {
					list.References = append(list.References, s.locate(span))
				}
			})
			if err != nil {
				return ReferenceList{}, err
			}
			if len(list.References) > maxReferences {
				return ReferenceList{}, fault.Errorf(fault.CodeTooLarge, "%.100q is used over %d times; page through the notes with a search", found.Name, maxReferences)
			}
		}
		return list, nil
	})
}

// usesOf returns the saved files that may use a subject, and what finds the uses in one.
func (e *editorReading) usesOf(ctx context.Context, of subject) (sources []*catalog.Entry, uses func(*sheet) []note.Span, err error) {
	key := name.Fold(of.Name)
	switch of.Kind {
	case kindTag:
		isUse := func(tag string) bool { return name.Fold(tag) == key || name.Under(name.Fold(tag), key) }
		for entry := range e.Catalog.All() {
			if slices.ContainsFunc(entry.Tags, isUse) && e.scope.Sees(entry) {
				sources = append(sources, entry)
			}
		}
		return sources, func(s *sheet) []note.Span {
			return slices.DeleteFunc(s.tagSpans(), func(tag note.Span) bool { return !isUse(s.slice(tag)) })
		}, nil
	case kindProperty:
		return e.entriesWith(catalog.HasProperties), func(s *sheet) (spans []note.Span) {
			if _, has := s.Properties.Get(of.Name); has {
				for _, k := range s.marks().Keys {
					if strings.EqualFold(k.Name, of.Name) {
						spans = append(spans, k.Span)
					}
				}
			}
			return spans
		}, nil
	case kindMissing: // the other links that wait for the same note
		wanted := catalog.LinkKey(of.Name)
		if sources, err = search.Linking(e.View, wanted); err != nil {
			return nil, nil, err
		}
		sources = slices.DeleteFunc(sources, func(from *catalog.Entry) bool { return !e.scope.Sees(from) })
		return sources, linksThat(func(s *sheet, l note.Link) bool {
			return catalog.LinkKey(l.Target) == wanted && e.leadsTo(s.entry, l) == nil
		}), nil
	}
	var anchors *note.Anchors
	if of.Kind == kindHeading {
		if err := e.withSheet(ctx, of.file, func(s *sheet) { anchors = s.Anchors() }); err != nil {
			return nil, nil, err
		}
	}
	sources, err = e.possibleSources(of.file)
	return append(sources, of.file), linksThat(func(s *sheet, l note.Link) bool {
		if to := e.Catalog.Resolve(s.entry, l); to == nil || to.Path != of.Path {
			return false
		}
		id, isBlock := note.BlockAnchor(l.Anchor)
		switch of.Kind {
		case kindBlock:
			return isBlock && strings.EqualFold(id, of.Name)
		case kindHeading:
			parts, _ := anchors.Follow(l.Anchor)
			return !isBlock && slices.ContainsFunc(parts, func(p note.AnchorPart) bool { return p.Heading == of.heading })
		}
		return l.Target != ""
	}), err
}

func linksThat(wanted func(*sheet, note.Link) bool) func(*sheet) []note.Span {
	return func(s *sheet) (spans []note.Span) {
		for _, link := range s.Links {
			if wanted(s, link) {
				spans = append(spans, link.Span)
			}
		}
		return spans
	}
}
