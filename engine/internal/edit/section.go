package edit

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// A place is a section or a block.
type place struct {
	heading note.Heading // for a block, only Line and an empty Span
	blockID string
	text    note.Span // from under the heading to the next of its level or higher
	ownEnd  int       // where the first subsection starts
	end     int       // after all beneath it, such as a block's sub-items and a lone id
}

// Section returns the text of a section, without its heading, or the lines of a
// block. section is "Heading", "## Heading", "Parent#Child" or "^block-id".
func Section(n *note.Note, section string, occurrence int) (note.Span, error) {
	p, err := locate(n, section, occurrence)
	return p.text, err
}

func locate(n *note.Note, section string, occurrence int) (place, error) {
	section = strings.TrimSpace(section)
	if section == "" {
		return place{}, invalid(`section is missing; give "Heading", "## Heading", "Parent#Child" or "^block-id"`)
	}
	if occurrence < 0 {
		return place{}, invalid("occurrence is %d; it counts from 1", occurrence)
	}
	found := blocksNamed(n, section)
	if found == nil {
		sections := n.Sections()
		if found = sectionsNamed(n, sections, section, func(s string) string { return s }); found == nil {
			found = sectionsNamed(n, sections, section, name.Fold)
		}
	}
	switch {
	case len(found) == 0:
		e := refuse("section_not_found", "the note has no section %q; %s", section, choices(n, section))
		e.Headings = n.Headings
		return place{}, e
	case occurrence > len(found):
		e := refuse("section_not_found", "there is no occurrence %d of %q; the last is %d", occurrence, section, len(found))
		e.Headings, e.Matches = n.Headings, len(found)
		return place{}, e
	case occurrence == 0 && len(found) > 1:
		e := refuse("ambiguous_section", `%q is at lines %s; pick one with occurrence (1 to %d) or "Parent#Child"`,
			section, listed(found, func(p place) string { return strconv.Itoa(p.heading.Line) }), len(found))
		e.Matches = len(found)
		for _, p := range found {
			if p.blockID == "" {
				e.Headings = append(e.Headings, p.heading)
			}
		}
		return place{}, e
	}
	p := found[max(occurrence, 1)-1]
	if p.blockID != "" {
		p.end = blockEnd(n, p.text, p.blockID)
	}
	return p, nil
}

func blocksNamed(n *note.Note, section string) (found []place) {
	id, ok := strings.CutPrefix(strings.TrimPrefix(section, "#"), "^")
	for _, b := range n.Blocks {
		if ok && b.ID != "" && strings.EqualFold(b.ID, id) {
			top := note.Heading{Line: b.Line, Span: note.Span{Start: b.Span.Start, End: b.Span.Start}}
			found = append(found, place{top, b.ID, b.Span, b.Span.End, b.Span.End})
		}
	}
	return found
}

// sectionsNamed returns the sections that match once both names are folded.
func sectionsNamed(n *note.Note, sections []note.Section, section string, fold func(string) string) (found []place) {
	section = fold(section)
	var chain []note.Heading // each with its whole section for a span
	for i, h := range n.Headings {
		for len(chain) > 0 && chain[len(chain)-1].Span.End <= h.Span.Start {
			chain = chain[:len(chain)-1]
		}
		chain = append(chain, note.Heading{Level: h.Level, Text: fold(h.Text), Span: sections[i].Span})
		if names(section, chain) {
			end := sections[i].End
			found = append(found, place{heading: h, text: note.Span{Start: h.Span.End, End: end}, ownEnd: sections[i].OwnEnd, end: end})
		}
	}
	return found
}

// names reports whether section names the last heading of chain, whose others
// are its parents. It works from the end, as a heading may itself hold a "#".
func names(section string, chain []note.Heading) bool {
	h := chain[len(chain)-1]
	before, ok := strings.CutSuffix(strings.TrimSpace(section), h.Text)
	if !ok {
		return false
	}
	marks := strings.TrimSpace(before)
	if before == "" || marks == strings.Repeat("#", h.Level) || before == "#" && h.Text != "" {
		return true
	}
	if parent, ok := strings.CutSuffix(marks, "#"); ok && parent != "" {
		for i := 1; i < len(chain); i++ {
			if names(parent, chain[:i]) {
				return true
			}
		}
	}
	return false
}

// choices says what section could have been.
func choices(n *note.Note, section string) string {
	var ids []string
	for _, b := range n.Blocks {
		if b.ID != "" {
			ids = append(ids, "^"+b.ID)
		}
	}
	switch {
	case strings.HasPrefix(section, "^") && ids != nil:
		return "its blocks are " + listed(ids, strconv.Quote)
	case len(n.Headings) == 0:
		return "it has no headings"
	}
	return "its headings are " + listed(n.Headings, func(h note.Heading) string {
		return fmt.Sprintf("%.100q", strings.Repeat("#", h.Level)+" "+h.Text)
	})
}

// listed spells out the first items of a list, for an error.
func listed[T any](items []T, spell func(T) string) string {
	const most = 30
	var words []string
	for _, item := range items[:min(len(items), most)] {
		words = append(words, spell(item))
	}
	if len(items) > most {
		words = append(words, fmt.Sprintf("and %d more", len(items)-most))
	}
	return strings.Join(words, ", ")
}

// Lines returns the lines that spec names: "10-40", "10" or "10-". A range may
// end past the last line, but not start there.
func Lines(n *note.Note, spec string) (note.Span, error) {
	from, to, isRange := strings.Cut(spec, "-")
	first, err := strconv.Atoi(from)
	last := first
	if err == nil && isRange {
		last = max(first, len(n.Text))
		if to != "" {
			last, err = strconv.Atoi(to)
		}
	}
	if err != nil || first < 1 || last < first {
		return note.Span{}, invalid(`lines is %q; give "10-40", "10" or "10-", counting from 1`, spec)
	}
	var span note.Span
	line := 0
	for line < last && span.End < len(n.Text) {
		line++
		if line == first {
			span.Start = span.End
		}
		span.End = nextLine(n.Text, span.End)
	}
	if first > max(line, 1) {
		return note.Span{}, invalid("lines starts at %d, but the note ends at line %d", first, line)
	}
	return span, nil
}
