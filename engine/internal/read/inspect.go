package read

import (
	"cmp"
	"context"
	"slices"

	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/position"
)

// Inspection is what is wrong in an editor's text, and its outline.
//
//syncd:public
type Inspection struct {
	Snapshot
	Findings []Finding     `json:"findings"`
	Outline  []OutlineItem `json:"outline"`
}

// Finding is a [Problem], at its place in an editor's text.
//
//syncd:public
type Finding struct {
	Kind    string          `json:"kind"`
	Message string          `json:"message"`
	Extent  position.Extent `json:"extent"`
}

// OutlineItem is a heading.
//
//syncd:public
type OutlineItem struct {
	Level   int             `json:"level"`
	Text    string          `json:"text"`
	Extent  position.Extent `json:"extent" doc:"Its words"`
	Section position.Extent `json:"section" doc:"It and all under it"`
}

// Inspect returns what [View.Problems] would say of a note if the editor saved, and its headings.
func (vw *View) Inspect(ctx context.Context, req Editing) (Inspection, error) {
	return inEditor(ctx, vw, req, func(e *editorReading) (Inspection, error) {
		findings, err := e.brokenLinks(ctx)
		s := e.here
		problems := slices.Concat(e.fileProblems(s.entry, s.Note), e.overwrittenEdits(ctx))
		for _, p := range problems {
			if p.Path == e.Path {
				findings = append(findings, Finding{Kind: p.Kind, Message: p.Message, Extent: s.ruler.Extent(s.ruler.Line(p.Line - 1))})
			}
		}
		reply := Inspection{Snapshot: e.snapshot(), Findings: findings, Outline: []OutlineItem{}}
		for i, section := range s.Sections() {
			h := s.Headings[i]
			reply.Outline = append(reply.Outline, OutlineItem{
				Level: h.Level, Text: h.Text, Extent: s.extent(edit.HeadingWords(s.Note, i)), Section: s.extent(section.Span),
			})
		}
		return reply, err
	})
}

func (e *editorReading) brokenLinks(ctx context.Context) ([]Finding, error) {
	s, findings := e.here, []Finding{}
	checker := e.linkChecker(ctx)
	filledIn := e.templatePlaceholders(s.entry, s.Note)
	for _, link := range s.Links {
		if to := e.leadsTo(s.entry, link); to != nil && link.Anchor != "" && checker.anchors[to] == nil {
			if unsaved := e.unsavedSheet(to); unsaved != nil {
				checker.anchors[to] = unsaved.Anchors()
			}
		}
		message, err := checker.fault(s.entry, link)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if message != "" && !inPlaceholder(filledIn, link) {
			findings = append(findings, Finding{Kind: kindBrokenLink, Message: message, Extent: s.extent(link.Span)})
		}
	}
	return findings, nil
}
