package render

import (
	"slices"
	"strings"

	"github.com/syncd/syncd/engine"
	"github.com/syncd/syncd/engine/internal/note"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// A source is a whole note as the index's parser reads it, with LF line ends.
type source struct {
	*note.Note
	markup  *note.Markup
	anchors *note.Anchors
	leadsTo []string // for each of Links, a path or ""
}

func newSource(n engine.Note) *source {
	s := new(source)
	s.Note, s.markup = note.ParseMarkup(lineEnds.Replace(n.Content))
	s.anchors, s.leadsTo = s.Anchors(), make([]string, len(s.Links))
	// The lists are paired from the end: line ends can change only whether the
	// frontmatter, whose links come first, is within its limit.
	for i, j := len(s.Links)-1, len(n.Links)-1; i >= 0 && j >= 0; i, j = i-1, j-1 {
		if l := n.Links[j]; l.Resolved != nil && l.Target == s.Links[i].Target {
			s.leadsTo[i] = *l.Resolved
		}
	}
	return s
}

type markKind uint8

const (
	wikiMark markKind = iota
	markdownMark
	attributeMark // the src or href of an HTML tag
	tagMark
	blockIDMark
	commentMark
	mathMark
)

// A mark is a stretch of a document that the index's parser says is not prose.
type mark struct {
	note.Span // in the document
	kind      markKind
	index     int // in the source's list of its kind
}

// marksIn returns the marks in a part of the note, in order. Only a Markdown
// link holds others: what lies in a comment is left out.
func (s *source) marksIn(part note.Span) []mark {
	var marks []mark
	add := func(kind markKind, index int, at note.Span) {
		if at.Start < part.End && at.End > part.Start {
			marks = append(marks, mark{note.Span{Start: max(at.Start, part.Start) - part.Start, End: min(at.End, part.End) - part.Start}, kind, index})
		}
	}
	for i, at := range s.markup.Comments {
		add(commentMark, i, at)
	}
	for i, l := range s.Links {
		switch {
		case l.Form == note.Wiki:
			add(wikiMark, i, l.Span)
		case l.Form == note.Markdown || l.Form == note.Reference:
			add(markdownMark, i, l.Span)
		case shownAttribute(s.Note, l):
			add(attributeMark, i, l.Span)
		}
	}
	for i, t := range s.BodyTags {
		add(tagMark, i, note.Span{Start: t.Span.Start - len("#"), End: t.Span.End})
	}
	for i, id := range s.markup.BlockIDs {
		add(blockIDMark, i, id.Span)
	}
	for i, at := range s.markup.Math {
		add(mathMark, i, at)
	}
	slices.SortStableFunc(marks, func(a, b mark) int { return a.Start - b.Start })
	kept, end := marks[:0], 0
	for _, m := range marks {
		if m.Start < end {
			continue
		}
		if kept = append(kept, m); m.kind != markdownMark {
			end = m.End
		}
	}
	return kept
}

// masked returns text for goldmark to parse, in which it can take nothing in a
// wikilink or a comment for syntax, such as a "|" for the end of a cell. No
// offset moves, so the tree fits the real text.
func masked(text []byte, marks []mark) []byte {
	out := slices.Clone(text)
	for _, m := range marks {
		if m.kind != wikiMark && m.kind != commentMark {
			continue
		}
		margin := false // the indent and quote markers of a comment's later lines stay
		for i := m.Start; i < m.End; i++ {
			if margin = out[i] == '\n' || margin && strings.IndexByte("> \t", out[i]) >= 0; !margin {
				out[i] = '%'
			}
		}
		if m.kind == wikiMark {
			out[m.Start] = '<' // which also ends a bare URL
		}
	}
	return out
}
