package note

import (
	"slices"
	"strings"
)

// Label is one place where a footnote's or a link definition's label is typed.
// Text that moves to another note has to take the definitions that it uses along.
type Label struct {
	Key string // folded; a footnote's starts with "^"
	// Span is the "[label]". For a link whose text is its label, it is where one could
	// be written: the "[]" after the text, or the empty span there.
	Span Span
	// Defines is the whole lines of the definition, and is empty for a use.
	Defines Span
}

// Labels returns a note's definitions and their uses, in order.
func Labels(text string) (labels []Label) {
	p := textParser(&Note{Text: text})
	p.markup = new(Markup)
	p.parse()
	for _, d := range p.defined {
		span := Span{d.whole.Start, labelEnd(text, d.whole.Start)}
		lines := p.lines.span(p.lines.at(span.Start), p.lines.at(titledEnd(text, d.whole.End)-1))
		labels = append(labels, Label{Key: keyIn(span.of(text)), Span: span, Defines: lines})
	}
	labels = append(labels, p.footnotes()...)
	boxes := map[int]bool{} // a task's [x] is no link, whatever is defined
	for _, t := range p.note.Tasks {
		boxes[t.StatusSpan.Start-1] = true
	}
	for _, in := range p.inlines {
		for _, span := range p.notWords(in.Span) {
			if use, ok := labelUse(text, span); ok && !boxes[span.Start] {
				labels = append(labels, use)
			}
		}
	}
	slices.SortFunc(labels, func(a, b Label) int { return a.Span.Start - b.Span.Start })
	return labels
}

func keyIn(bracketed string) string { return labelKey(bracketed[1 : len(bracketed)-1]) }

// titledEnd returns where a definition ends, given where its destination does.
func titledEnd(text string, end int) int {
	title := skipSpace(text, end)
	if LineAt(text[end:], title-end) > 2 {
		return end
	}
	if after := titleEnd(text, title); after > 0 {
		if rest := skipBlanks(text, after); rest == len(text) || isLineEnd(text[rest]) {
			return after
		}
	}
	return end
}

// labelUse reads a stretch that is no prose as a footnote's mark or a reference link.
func labelUse(text string, span Span) (Label, bool) {
	s := span.of(text)
	if s[0] != '[' || !strings.HasSuffix(s, "]") || wikiEnd(s, 0) == len(s) {
		return Label{}, false
	}
	if labelEnd(s, 0) == len(s) {
		if s[1] != '^' {
			span.Start = span.End
		}
		return Label{Key: keyIn(s), Span: span}, true
	}
	last := strings.LastIndex(s, "][") + 1
	key := keyIn(s[last:])
	if key == "" && last > 0 {
		key = keyIn(s[:last])
	}
	return Label{Key: key, Span: Span{span.Start + last, span.End}}, true
}

// footnotes returns the footnotes that are in no list or quote, each with the
// indented blocks that continue it.
func (p *parser) footnotes() (labels []Label) {
	blocks := p.note.Blocks
	for line := 1; line <= p.lines.count(); line++ {
		whole := p.lines.span(line, line)
		start := whole.Start + min(3, run(whole.of(p.text), ' '))
		width := footnoteMarker(p.text[start:whole.End])
		if width == 0 || whole.Start < p.note.Frontmatter.End {
			continue
		}
		for len(blocks) > 0 && blocks[0].Span.End <= whole.Start {
			blocks = blocks[1:]
		}
		if len(blocks) > 0 && blocks[0].Span.Start < whole.Start {
			continue // it is in code
		}
		for _, b := range blocks {
			if s := b.Span.of(p.text); b.Line != line && !strings.HasPrefix(s, "    ") && !strings.HasPrefix(s, "\t") {
				break
			}
			whole.End = max(whole.End, b.Span.End)
		}
		span := Span{start, start + width - len(":")}
		labels = append(labels, Label{Key: keyIn(span.of(p.text)), Span: span, Defines: whole})
	}
	return labels
}
