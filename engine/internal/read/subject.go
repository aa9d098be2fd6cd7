package read

import (
	"context"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/position"
)

// The kinds of [Subject], [Candidate] and [Symbol].
const (
	kindNote     = "note"
	kindFile     = "file"
	kindHeading  = "heading"
	kindBlock    = "block"
	kindTag      = "tag"
	kindProperty = "property"
	kindValue    = "value"
	kindMissing  = "missing"
)

// maxExcerpt bounds the bytes of a link's target that a subject shows.
const maxExcerpt = 4000

// Subject is what a cursor is on. On none of these things, it is the note itself.
//
//syncd:public
type Subject struct {
	Snapshot
	Kind   string          `json:"kind" enum:"note,file,heading,block,tag,property,missing" doc:"missing is a link's target or anchor that leads nowhere"`
	Name   string          `json:"name" doc:"What a renaming would replace"`
	Extent position.Extent `json:"extent" doc:"Where it is at the cursor; empty for the note itself"`

	Path       string `json:"path,omitempty" doc:"The file that it is, or is in"`
	Section    string `json:"section,omitempty" doc:"A heading or a block, as a write names it"`
	Occurrence int    `json:"occurrence,omitempty"`

	Target  *Place `json:"target,omitempty" doc:"Where a link leads"`
	Excerpt string `json:"excerpt,omitempty" doc:"The text there; it ends in … if it is cut"`
}

// A subject also has what finding its references takes.
type subject struct {
	Subject
	file     *catalog.Entry
	heading  int    // its place among the file's headings
	declared *Place // of a note, a heading or a block
}

// Subject returns what the cursor is on. In a link, that is the file or, in its
// anchor, the heading or block.
func (vw *View) Subject(ctx context.Context, req Editing) (Subject, error) {
	return inEditor(ctx, vw, req, func(e *editorReading) (Subject, error) {
		found, err := e.subject(ctx)
		return found.Subject, err
	})
}

func (e *editorReading) subject(ctx context.Context) (found subject, err error) {
	s, at := e.here, e.cursor
	found.Snapshot = e.snapshot()
	if link, ok := e.linkAtCursor(); ok {
		return found, e.followLink(ctx, link, &found)
	}
	named := func(kind string, span note.Span, name string) (subject, error) {
		found.Kind, found.Name, found.Extent = kind, name, s.extent(span)
		return found, nil
	}
	for _, tag := range s.tagSpans() {
		if touches(note.Span{Start: tag.Start - len("#"), End: tag.End}, at) {
			return named(kindTag, tag, s.slice(tag))
		}
	}
	for _, key := range s.marks().Keys {
		if touches(key.Span, at) {
			return named(kindProperty, key.Span, key.Name)
		}
	}
	for _, id := range s.marks().BlockIDs {
		if touches(id.Span, at) {
			found.setBlock(s, s.slice(id.Span)[len("^"):])
			return named(kindBlock, note.Span{Start: id.Span.Start + len("^"), End: id.Span.End}, found.Name)
		}
	}
	if i := s.headingAt(at); i >= 0 {
		found.setHeading(s, i)
		return named(kindHeading, edit.HeadingWords(s.Note, i), found.Name)
	}
	found.setFile(s.entry)
	return named(kindNote, note.Span{Start: at, End: at}, found.Name)
}

// linkAtCursor returns the innermost link that the cursor is in, or else one that it is just after.
func (e *editorReading) linkAtCursor() (found note.Link, ok bool) {
	for _, link := range e.here.Links {
		if touches(link.Span, e.cursor) || link.Form == note.Reference && touches(link.TargetSpan, e.cursor) {
			found, ok = link, true
		}
	}
	return found, ok
}

// headingAt returns the heading on whose lines an offset is, or -1.
func (s *sheet) headingAt(at int) int {
	return slices.IndexFunc(s.Headings, func(h note.Heading) bool {
		return h.Span.Start <= at && at <= len(strings.TrimRight(s.Text[:h.Span.End], "\r\n"))
	})
}

// tagSpans returns where the tags are, in the properties and in the body.
func (s *sheet) tagSpans() (spans []note.Span) {
	if s.Frontmatter.End > 0 {
		keys := s.marks().Keys
		for i, key := range keys {
			value := note.Span{Start: key.Span.End, End: s.Frontmatter.End}
			if i+1 < len(keys) {
				value.End = max(value.Start, keys[i+1].Span.Start)
			}
			if edit.IsTagsKey(key.Name) {
				spans = append(spans, edit.TagsIn(s.Note, value)...)
			}
		}
	}
	for _, tag := range s.BodyTags {
		spans = append(spans, tag.Span)
	}
	return spans
}

func (e *editorReading) followLink(ctx context.Context, link note.Link, found *subject) error {
	inAnchor := link.Anchor != "" && (link.Target == "" || touches(link.AnchorSpan, e.cursor))
	switch {
	case inAnchor && touches(link.AnchorSpan, e.cursor):
		found.Extent = e.here.extent(link.AnchorSpan)
	case touches(link.TargetSpan, e.cursor) && link.Target != "":
		found.Extent = e.here.extent(link.TargetSpan)
	default:
		found.Extent = e.here.extent(link.Span)
	}
	to := e.leadsTo(e.here.entry, link)
	if to == nil {
		found.Kind, found.Name = kindMissing, link.Target
		return nil
	}
	found.setFile(to)
	found.Target = &Place{Path: to.Path}
	if to.Kind != catalog.Note {
		return nil
	}
	return e.withSheet(ctx, to, func(s *sheet) {
		place, exists := s.Find(link.Anchor)
		if !exists {
			place.Span = note.Span{Start: s.Frontmatter.End, End: len(s.Text)}
		}
		found.Excerpt = excerpt(s.slice(place.Span))
		if link.Anchor == "" {
			return
		}
		if exists {
			found.Target.Extent = s.extent(note.Span{Start: place.Span.Start, End: place.Span.Start})
		}
		id, isBlock := note.BlockAnchor(link.Anchor)
		parts, _ := s.Anchors().Follow(link.Anchor)
		switch {
		case !inAnchor:
		case !exists:
			found.Kind, found.Name = kindMissing, link.Target+"#"+link.Anchor
		case isBlock:
			found.setBlock(s, id)
		case len(parts) > 0:
			// Of "Parent#Child", the part that the cursor is in.
			i := slices.IndexFunc(parts, func(p note.AnchorPart) bool { return e.cursor <= link.AnchorSpan.Start+p.Span.End })
			if i < 0 || e.cursor < link.AnchorSpan.Start || e.here.slice(link.AnchorSpan) != link.Anchor {
				i = len(parts) - 1
			}
			found.setHeading(s, parts[i].Heading)
		}
	})
}

func (f *subject) setFile(e *catalog.Entry) {
	f.Kind, f.Name, f.Path = fileKind(e), name.TrimNote(name.Base(e.Path)), e.Path
	f.file, f.declared = e, &Place{Path: e.Path}
}

func fileKind(e *catalog.Entry) string {
	if e.Kind == catalog.Note {
		return kindNote
	}
	return kindFile
}

func (f *subject) setHeading(s *sheet, i int) {
	f.Kind, f.Name, f.Path = kindHeading, strings.Clone(s.Headings[i].Text), s.entry.Path
	f.Section, f.Occurrence = edit.SectionName(s.Note, i)
	f.file, f.heading, f.declared = s.entry, i, new(s.locate(edit.HeadingWords(s.Note, i)))
}

func (f *subject) setBlock(s *sheet, id string) {
	f.Kind, f.Name, f.Path, f.Section, f.Occurrence = kindBlock, id, s.entry.Path, "^"+id, 1
	f.file = s.entry
	if i := slices.IndexFunc(s.marks().BlockIDs, func(b note.BlockID) bool { return strings.EqualFold(s.slice(b.Span), f.Section) }); i >= 0 {
		f.declared = new(s.locate(s.marks().BlockIDs[i].Span))
	}
}

func excerpt(text string) string {
	if text = strings.TrimSpace(text); len(text) > maxExcerpt {
		return strings.ToValidUTF8(text[:maxExcerpt], "") + "…"
	}
	return strings.Clone(text)
}
