package read

import (
	"strings"

	"github.com/syncd/syncd/engine/internal/note"
)

// A splice copies a span of a note, and puts Markdown in the place of its slots, in
// order. What is put in stays within the slot's quote or list item, and is set apart
// from the text around it, so that neither changes how the other is read.
type splice struct {
	*source
	out       strings.Builder
	at, end   int    // what is left to copy
	lineBreak string // the note's own
	parted    bool   // a blank line follows what was last put in
}

func newSplice(s *source, span note.Span) *splice {
	lineBreak := "\n"
	if i := strings.IndexByte(s.Text, '\n'); i > 0 && s.Text[i-1] == '\r' {
		lineBreak = "\r\n"
	}
	return &splice{source: s, at: span.Start, end: span.End, lineBreak: lineBreak}
}

func (p *splice) copyTo(offset int) {
	p.out.WriteString(p.Text[p.at:offset])
	p.at = offset
}

func (p *splice) finish() string {
	p.copyTo(p.end)
	return p.out.String()
}

// margin returns what starts a further line in a slot's quotes and list items.
func (p *splice) margin(s slot) string {
	line := p.shape.Lines[s.first]
	return strings.Map(func(r rune) rune {
		if r == '>' || r == '\t' {
			return r
		}
		return ' '
	}, p.Text[line.Start:line.Text])
}

// sizeOf returns about how many bytes fill would write.
func (p *splice) sizeOf(s slot, content string) int {
	line := p.shape.Lines[s.first]
	return len(content) + (4+strings.Count(content, "\n"))*int(line.Text-line.Start+1)
}

// remark leaves a slot as it was typed, and adds a note about it.
func (p *splice) remark(s slot, text string) {
	p.copyTo(s.span.End)
	if s.embed == nil {
		p.out.WriteString(p.lineBreak + p.margin(s))
	} else {
		p.out.WriteString(" ")
	}
	p.out.WriteString("*(" + lineBreaks.Replace(strings.ReplaceAll(text, "|", `\|`)) + ")*")
	p.parted = false
}

// fill puts content in a slot's place. It reports false, and does nothing, if the
// slot is in a heading or a table's cell, and the content needs lines of its own.
func (p *splice) fill(s slot, content string) bool {
	content = strings.Trim(strings.ReplaceAll(content, "\r\n", "\n"), "\n")
	first, last := p.shape.Lines[s.first], p.shape.Lines[s.last]
	textBefore := strings.TrimRight(p.Text[min(int(first.Text), s.span.Start):s.span.Start], " \t") != ""
	rest := strings.TrimLeft(p.Text[s.span.End:max(s.span.End, min(p.end, p.lineEnd(s.last)))], " \t")
	isPhrase := !strings.Contains(content, "\n") && !strings.HasPrefix(content, "#")
	switch {
	case isPhrase && first.Kind == note.TableLine:
		content = strings.ReplaceAll(content, "|", `\|`)
		fallthrough
	case isPhrase && (textBefore || rest != "" || first.Kind == note.HeadingLine):
		p.copyTo(s.span.Start)
		p.out.WriteString(content)
		p.at, p.parted = s.span.End, false
		return true
	case first.Kind == note.TableLine || first.Kind == note.HeadingLine:
		return false
	}

	margin := p.margin(s)
	newLine, blankLine := p.lineBreak+margin, p.lineBreak+strings.TrimRight(margin, " \t")
	isFirst := p.out.Len() == 0 && p.at >= int(first.Start)
	isParted := p.parted && strings.Trim(p.Text[p.at:s.span.Start], " \t\r\n>") == ""
	p.copyTo(s.span.Start)
	switch {
	case isParted:
	case textBefore:
		p.out.WriteString(blankLine + newLine)
	case !isFirst && p.touchesLineAbove(s.first):
		p.out.WriteString(newLine)
	}
	for i, line := range strings.Split(content, "\n") {
		switch {
		case i == 0:
		case line == "":
			p.out.WriteString(blankLine)
		default:
			p.out.WriteString(newLine)
		}
		p.out.WriteString(line)
	}
	p.at, p.parted = s.span.End, true
	switch {
	case rest != "":
		p.out.WriteString(blankLine + newLine)
		p.at = min(p.end, p.lineEnd(s.last)) - len(rest)
	case int(last.End) < p.end && p.touchesLineAbove(s.last+1):
		p.out.WriteString(blankLine)
	default:
		p.parted = false
	}
	return true
}

// touchesLineAbove reports whether a line of the shape comes right under another, and starts no item or quote.
func (p *splice) touchesLineAbove(i int) bool {
	lines := p.shape.Lines
	return i > 0 && i < len(lines) && lines[i-1].End == lines[i].Start && lines[i].Kept == lines[i].Depth
}
