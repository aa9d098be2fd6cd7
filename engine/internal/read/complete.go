package read

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/position"
)

// maxCandidates is how many completions a reply has. An editor asks again with each key.
const maxCandidates = 50

// Completion is what could be typed at a cursor, the best first.
//
//syncd:public
type Completion struct {
	Snapshot
	Extent     position.Extent `json:"extent" doc:"What a candidate's text replaces"`
	Typed      string          `json:"typed" doc:"The part of that before the cursor"`
	Candidates []Candidate     `json:"candidates"`
	More       bool            `json:"more" doc:"Others match too; type more"`
}

// Candidate is one completion.
//
//syncd:public
type Candidate struct {
	Kind   string `json:"kind" enum:"note,file,heading,block,tag,property,value"`
	Label  string `json:"label" doc:"The name that matched"`
	Detail string `json:"detail" doc:"A file's path, a block's text, or how much it is used"`
	Text   string `json:"text" doc:"What to insert"`
}

// Complete returns what could go at the cursor: a link's target, heading or block, a
// tag, or a property's key or value. Anywhere else, as in code, it returns nothing.
func (vw *View) Complete(ctx context.Context, req Editing) (Completion, error) {
	return inEditor(ctx, vw, req, func(e *editorReading) (Completion, error) {
		span, candidates, err := e.complete(ctx)
		return Completion{
			Snapshot: e.snapshot(), Extent: e.here.extent(span), Typed: e.here.Text[span.Start:e.cursor],
			Candidates: append([]Candidate{}, candidates[:min(len(candidates), maxCandidates)]...), More: len(candidates) > maxCandidates,
		}, err
	})
}

// complete returns a span around the cursor, and what could take its place.
func (e *editorReading) complete(ctx context.Context) (note.Span, []Candidate, error) {
	if link, ok := e.openLink(); ok {
		return e.completeLink(ctx, link)
	}
	if e.cursor < e.here.Frontmatter.End {
		return e.completeProperty(ctx)
	}
	if before := e.here.Text[e.here.lineAround(e.cursor).Start:e.cursor]; strings.Contains(before, "#") {
		for _, tag := range e.probe("").BodyTags {
			if touches(tag.Span, e.cursor) {
				span := note.Span{Start: tag.Span.Start, End: tag.Span.End - len(filler)}
				return span, e.tagsFor(span), nil
			}
		}
	}
	return note.Span{Start: e.cursor, End: e.cursor}, nil, nil
}

// filler stands for what is yet to be typed.
const filler = "x"

// probe parses the text as it would be with filler and closing typed at the cursor. So
// it is the parser that says whether something half typed is a link or a tag.
func (e *editorReading) probe(closing string) *note.Note {
	n, _ := note.ParseMarkup(e.here.Text[:e.cursor] + filler + closing + e.here.Text[e.cursor:])
	return n
}

// An openLink is the link whose target or anchor is being typed, as a probe has it.
type openLink struct {
	note.Link
	probe   *note.Note
	closing string // what the probe had to add
}

func (e *editorReading) openLink() (openLink, bool) {
	before := e.here.Text[e.here.lineAround(e.cursor).Start:e.cursor]
	var closings []string
	if strings.Contains(before, "[[") {
		closings = append(closings, "]]")
	}
	if strings.Contains(before, "](") {
		closings = append(closings, ")", ">)")
	}
	if closings == nil {
		return openLink{}, false
	}
	for _, closing := range append([]string{""}, closings...) {
		probe := e.probe(closing)
		for _, link := range probe.Links {
			if (link.Form == note.Wiki || link.Form == note.Markdown) && link.TargetSpan.Start <= e.cursor && e.cursor < link.AnchorSpan.End {
				return openLink{Link: link, probe: probe, closing: closing}, true
			}
		}
	}
	return openLink{}, false
}

func (e *editorReading) completeLink(ctx context.Context, link openLink) (span note.Span, candidates []Candidate, err error) {
	inAnchor := link.Anchor != "" && e.cursor >= link.AnchorSpan.Start
	if span = link.TargetSpan; inAnchor {
		span = link.AnchorSpan
	}
	if span.End -= len(filler); !touches(span, e.cursor) {
		return note.Span{Start: e.cursor, End: e.cursor}, nil, nil
	}
	typed := e.here.Text[span.Start:e.cursor]
	if decoded, err := url.PathUnescape(typed); err == nil && link.Form != note.Wiki {
		typed = decoded
	}
	if !inAnchor {
		candidates = e.targetsFor(link, typed)
	} else if to := e.leadsTo(e.here.entry, link.Link); to != nil {
		err = e.withSheet(ctx, to, func(s *sheet) { candidates = anchorsFor(link, s, typed) })
	}
	for i := range candidates {
		candidates[i].Text += link.closing
	}
	if edit.NewSpeller(link.probe, link.Link).LacksQuotes() {
		span = e.quoteLinks(link, span, candidates)
	}
	return span, candidates, err
}

// quoteLinks makes each candidate for a part of a link into the whole link in quotes,
// and returns the link's span.
func (e *editorReading) quoteLinks(link openLink, part note.Span, candidates []Candidate) note.Span {
	text, whole := e.here.Text, note.Span{Start: link.Span.Start, End: max(part.End, link.Span.End-len(filler)-len(link.closing))}
	for i, c := range candidates {
		value := note.Value{Kind: note.String, Text: text[whole.Start:part.Start] + c.Text + text[part.End:whole.End]}
		candidates[i].Text = edit.SpellValue(value, text[0] == '+', true)
	}
	return whole
}

func (e *editorReading) targetsFor(link openLink, typed string) (candidates []Candidate) {
	speller := edit.NewSpeller(link.probe, link.Link)
	takesLabel := link.Form == note.Wiki && link.Anchor == "" && link.Text == "" && !link.Embed
	inTable := takesLabel && e.here.inTable(e.cursor)
	for _, f := range e.filesNamed(typed, name.Dir(e.Path), maxCandidates+1, func(f *catalog.Entry) bool { return f != e.here.entry }) {
		target, found := e.Catalog.Spell(e.here.entry, f.entry, link.Form)
		text, fits := speller.Target(target)
		if !found || !fits {
			continue // no link can name it, as with a "#" in its name
		}
		if f.other != "" && takesLabel {
			text += speller.Label(f.other, inTable)
		}
		if slices.ContainsFunc(candidates, func(c Candidate) bool { return c.Text == text }) {
			continue // another name of the same file, which the link does not show
		}
		candidates = append(candidates, Candidate{Kind: fileKind(f.entry), Label: cmp.Or(f.other, target), Detail: f.entry.Path, Text: text})
	}
	return candidates
}

// anchorsFor returns the headings and blocks of s that fit, in their order among equals.
func anchorsFor(link openLink, s *sheet, typed string) (candidates []Candidate) {
	speller, fits := edit.NewSpeller(link.probe, link.Link), map[string]fit{}
	typed = name.Fold(typed)
	offer := func(kind, anchor, detail string, f fit) {
		if text, ok := speller.Anchor(anchor); ok && anchor != "" && f != fitsNot {
			fits[anchor] = f
			candidates = append(candidates, Candidate{Kind: kind, Label: strings.Clone(anchor), Detail: detail, Text: strings.Clone(text)})
		}
	}
	if !strings.HasPrefix(typed, "^") {
		for i, anchor := range edit.HeadingAnchors(s.Note, link.Form) {
			h := s.Headings[i]
			offer(kindHeading, anchor, strings.Repeat("#", h.Level)+" "+h.Text, min(fitOf(name.Fold(anchor), typed), fitOf(name.Fold(h.Text), typed)))
		}
	}
	for _, b := range s.Blocks {
		if b.ID == "" {
			continue
		}
		f := fitOf(name.Fold("^"+b.ID), typed)
		if strings.Contains(name.Fold(s.slice(b.Span)), strings.TrimPrefix(typed, "^")) {
			f = min(f, fitsScattered)
		}
		offer(kindBlock, "^"+b.ID, linkContext(s.Note, note.Link{Span: note.Span{Start: b.Span.Start, End: b.Span.Start}}), f)
	}
	slices.SortStableFunc(candidates, func(a, b Candidate) int { return cmp.Compare(fits[a.Label], fits[b.Label]) })
	return candidates
}
