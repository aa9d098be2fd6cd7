package read

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/slice"
	"github.com/syncd/syncd/engine/internal/vault"
)

// Range is the bytes text[Start:End] of a buffer's text as it was given, with
// its byte order mark and its own line ends.
//
//syncd:public
type Range struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// Buffer is what the text in an editor says, and where. Each list is in order.
//
//syncd:public
type Buffer struct {
	Snapshot
	Frontmatter Range           `json:"frontmatter"` // with its fences; empty if there is none
	Keys        []BufferName    `json:"keys"`        // of the top-level properties, without quotes
	Links       []BufferLink    `json:"links"`
	Headings    []BufferHeading `json:"headings"`
	Tags        []BufferName    `json:"tags"` // those in the body, without "#"
	Blocks      []BufferBlock   `json:"blocks"`
	Problems    []Problem       `json:"problems"` // of the text alone, such as broken frontmatter
}

// BufferName is a tag or a property's key in a buffer.
//
//syncd:public
type BufferName struct {
	Name  string `json:"name"`
	Range Range  `json:"range"`
}

// BufferLink is a link in a buffer. The target and anchor of a reference link
// lie in its definition, outside Range.
//
//syncd:public
type BufferLink struct {
	Link
	Range       Range  `json:"range"`
	TargetRange Range  `json:"target_range"`      // as typed; empty in a link to the note itself
	AnchorRange Range  `json:"anchor_range"`      // as typed, without the first "#"; empty if there is none
	Problem     string `json:"problem,omitempty"` // why it is broken, as Problems would say
}

// BufferHeading is a heading in a buffer.
//
//syncd:public
type BufferHeading struct {
	Heading
	Range   Range `json:"range"`   // its lines, without the last line end
	Section Range `json:"section"` // from its start to the next heading of its level or higher
}

// BufferBlock is a block that has an ID.
//
//syncd:public
type BufferBlock struct {
	ID    string `json:"id"`
	Range Range  `json:"range"` // the ID, without "^"
	Block Range  `json:"block"` // the whole lines that it names
}

// Parse reads text as the note at path, which need not exist, and stores nothing.
// Its links lead where they would in the view's revision, within the caller's
// scope. Anchors into the note itself are looked for in text, not in the saved file.
func (vw *View) Parse(ctx context.Context, path, text string) (Buffer, error) {
	r, err := vw.beginRead(ctx, Page{}, "buffer")
	if err != nil {
		return Buffer{}, vw.q.committer.Failed(err)
	}
	defer r.Close()
	buffer, err := r.parseBuffer(ctx, path, text)
	return buffer, vw.q.committer.Failed(err)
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

func (r *reading) parseBuffer(ctx context.Context, path, text string) (Buffer, error) {
	if err := r.checkBuffer(path, text); err != nil {
		return Buffer{}, err
	}
	leave, err := r.locks.NoteMemory.Take(ctx, int64(len(text)))
	if err != nil {
		return Buffer{}, err
	}
	defer leave()
	n, markup := note.ParseMarkup(strings.TrimPrefix(text, "\ufeff"))
	bom := len(text) - len(n.Text)
	rangeOf := func(s note.Span) Range { return Range{Start: bom + s.Start, End: bom + s.End} }

	b := Buffer{
		Snapshot: r.snapshot(), Frontmatter: rangeOf(n.Frontmatter), Links: []BufferLink{}, Headings: []BufferHeading{},
		Keys: slice.Map(markup.Keys, func(k note.Key) BufferName { return BufferName{Name: k.Name, Range: rangeOf(k.Span)} }),
		Tags: slice.Map(n.BodyTags, func(t note.Tag) BufferName { return BufferName{Name: t.Name, Range: rangeOf(t.Span)} }),
		Blocks: slice.Map(markup.BlockIDs, func(id note.BlockID) BufferBlock {
			span := note.Span{Start: id.Span.Start + len("^"), End: id.Span.End}
			return BufferBlock{ID: n.Text[span.Start:span.End], Range: rangeOf(span), Block: rangeOf(id.Block)}
		}),
		Problems: slice.Map(n.Problems, func(p note.Problem) Problem {
			return Problem{Kind: p.Kind, Path: path, Line: p.Line, Message: p.Message}
		}),
	}
	sections := n.Sections()
	for i, h := range fault.Headings(n.Headings) {
		lines := n.Headings[i].Span
		lines.End = len(strings.TrimRight(n.Text[:lines.End], "\r\n"))
		b.Headings = append(b.Headings, BufferHeading{Heading: h, Range: rangeOf(lines), Section: rangeOf(sections[i].Span)})
	}

	from := r.Catalog.Get(path)
	if from == nil || from.Kind != catalog.Note {
		from = (&catalog.Entry{Path: path, Kind: catalog.Note}).Seal()
	}
	checker := linkChecker{reading: r, ctx: ctx, ignoredAsOf: time.Now().Add(-ignoredLife), anchors: map[*catalog.Entry]*note.Anchors{from: n.Anchors()}}
	for _, l := range n.Links {
		if err := ctx.Err(); err != nil {
			return Buffer{}, err
		}
		link := BufferLink{Link: r.link(from, l), Range: rangeOf(l.Span), TargetRange: rangeOf(l.TargetSpan), AnchorRange: rangeOf(l.AnchorSpan)}
		if link.Problem, err = checker.fault(from, l); err != nil {
			return Buffer{}, err
		}
		b.Links = append(b.Links, link)
	}
	return b, nil
}
