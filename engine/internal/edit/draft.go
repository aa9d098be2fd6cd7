package edit

import (
	"cmp"
	"strings"

	"github.com/syncd/syncd/engine/internal/note"
)

// A placement is the ways in which an op could put its lines, best first.
type placement struct {
	window note.Span
	shape  note.Shape // of the window
	drafts []draft
}

// A draft is content in place of some whole lines.
type draft struct {
	at      note.Span
	content string
	margin  margin  // to be put before its lines
	within  nesting // where it has to land
	id      string  // a block id that it has to hold
	tight   bool    // it is of use only with no blank line added
}

// A margin is the markers and indents that put lines inside quotes and lists.
type margin struct{ first, rest string }

// marginOf returns the margin that starts with prefix and stays in its containers.
func marginOf(prefix string) margin {
	return margin{prefix, strings.Map(func(r rune) rune {
		if r == '>' || r == '\t' {
			return r
		}
		return ' '
	}, prefix)}
}

// later returns the margin of lines that come after m's first.
func (m margin) later() margin { return margin{m.rest, m.rest} }

func (m margin) around(content string) string {
	if m.first == "" {
		return content
	}
	var b strings.Builder
	prefix := m.first
	for line := range strings.Lines(withLineEnd(content, "\n")) {
		if blank(line) {
			b.WriteString(strings.TrimRight(m.rest, " \t") + line)
		} else {
			b.WriteString(prefix + line)
			prefix = m.rest
		}
	}
	return b.String()
}

// outdented takes the indent and quote marks of content's first line off all its lines.
func outdented(content string) string {
	first := strings.TrimLeft(content, "\r\n")
	return without(first[:len(first)-len(strings.TrimLeft(first, " \t>"))], content)
}

// without takes off each line of content as much of prefix as it has.
func without(prefix, content string) string {
	var b strings.Builder
	for line := range strings.Lines(withLineEnd(content, "\n")) {
		i := 0
		for i < min(len(prefix), len(line)) && line[i] == prefix[i] {
			i++
		}
		b.WriteString(line[i:])
	}
	return b.String()
}

// A nesting is the containers and the comment that are around something.
type nesting struct {
	depth   uint8
	quotes  uint64 // as in [note.Line]
	comment bool
}

func nestingOf(l note.Line, depth uint8) nesting {
	return nesting{depth, l.Quotes & (1<<depth - 1), l.Comment > 0}
}

// around returns the nesting of a line, or if it opens an item, of that item.
func around(l note.Line) nesting {
	if l.Item {
		return nestingOf(l, l.Depth-1)
	}
	return nestingOf(l, l.Depth)
}

func (s nesting) holds(l note.Line) bool {
	return around(l).depth >= s.depth && nestingOf(l, s.depth).quotes == s.quotes
}

// fit returns n's text with the first draft that keeps the rule, with as few
// blank lines around it as that takes.
func (p placement) fit(n *note.Note) (string, error) {
	why := ""
	for _, d := range p.drafts {
		if int64(len(d.margin.rest))*int64(note.LineAt(d.content, len(d.content))) > maxText {
			return "", tooLarge()
		}
		for _, lines := range d.paddings() {
			s := wholeLines(n, d.at, lines)
			text := spliced(n.Text, s)
			grown := len(text) - len(n.Text)
			shape := note.ShapeOf(text, note.Span{Start: p.window.Start, End: p.window.End + grown})
			breach := trial{draft: d, n: n, text: text, old: p.shape, new: shape, grown: int32(grown)}.breach()
			if breach == "" {
				return text, nil
			}
			if !d.tight && d.margin.first == "" {
				why = breach // what is left when blank lines have done their part
			}
			why = cmp.Or(why, breach)
		}
	}
	return "", damages(why)
}

// paddings returns the draft's lines, and then the same with blank lines around them.
func (d draft) paddings() []string {
	lines := d.margin.around(d.content)
	all := []string{lines}
	if d.tight {
		return all
	}
	if lines != "" && !endsLine(lines) {
		lines += "\n"
	}
	gaps := []string{"\n"}
	if i := strings.LastIndexByte(d.margin.rest, '>'); i >= 0 {
		gaps = []string{d.margin.rest[:i+1] + "\n", "\n"}
	}
	for _, gap := range gaps {
		all = append(all, gap+lines, lines+gap, gap+lines+gap)
	}
	return all
}

// wholeLines returns the splice that puts content, as whole lines, in place of some of n's.
func wholeLines(n *note.Note, at note.Span, content string) splice {
	if content == "" {
		return splice{at.Start, at.End, ""}
	}
	eol := note.LineEnd(n.Text)
	if !strings.ContainsAny(n.Text, "\r\n") {
		eol = note.LineEnd(content)
	}
	content = strings.TrimSuffix(withLineEnd(content, eol), eol)
	open := at.End == len(n.Text) && at.End > 0 && !endsLine(n.Text)
	if open && at.Start == at.End {
		content = eol + content
	}
	if !open || endsLine(content) || content == "" {
		content += eol
	}
	return splice{at.Start, at.End, content}
}
