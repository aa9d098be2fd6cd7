package edit

import (
	"strings"

	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// A drafter lists the ways to put an op's content at a section, a block or the body.
type drafter struct {
	placement
	n       *note.Note
	content string
	margin  margin  // of the section's or block's own lines
	within  nesting // likewise
}

func newDrafter(n *note.Note, span note.Span, content string) *drafter {
	w := window(n, span, content)
	return &drafter{placement: placement{window: w, shape: note.ShapeOf(n.Text, w)}, n: n, content: content}
}

func point(at int) note.Span { return note.Span{Start: at, End: at} }

// offer adds d with its content as it was given, and then set in its margin.
func (r *drafter) offer(d draft) {
	given := d
	given.margin.first = ""
	r.drafts = append(r.drafts, given)
	if d.margin.first != "" {
		first := strings.TrimLeft(d.content, "\r\n")
		marks := " \t"
		if strings.Contains(d.margin.rest, ">") {
			marks += ">"
		}
		d.content = without(first[:len(first)-len(strings.TrimLeft(first, marks))], d.content)
		r.drafts = append(r.drafts, d)
	}
}

// put offers the content in place of some lines, inside the section's containers.
func (r *drafter) put(at note.Span) {
	r.offer(draft{at: at, content: r.content, margin: r.margin.later(), within: r.within})
	// A list that is indented as far as the line below it cannot take that line in.
	if i := r.shape.From(at.End); i < len(r.shape.Lines) && r.within.depth == 0 {
		line := r.n.Text[r.shape.Lines[i].Start:]
		if indent := strings.ReplaceAll(line[:len(line)-len(strings.TrimLeft(line, " \t"))], "\t", "   "); indent != "" {
			r.drafts = append(r.drafts, draft{at: at, content: r.content, margin: marginOf(indent[:min(len(indent), 3)]), within: r.within})
		}
	}
}

// putLast offers the content after the last line of text that is not blank.
// Blank lines at the end part a section from the next, and stay last.
func (r *drafter) putLast(text note.Span) {
	at := text.Start
	if last := r.shape.From(text.End) - 1; last >= 0 && int(r.shape.Lines[last].Start) >= at {
		at = nextLine(r.n.Text, len(strings.TrimRight(r.n.Text[:text.End], " \t\r\n")))
		if r.isLoneID(last) && r.shape.Lines[last-1].Kind == note.TableLine && startsWithRow(r.content) {
			r.putAboveID(last)
		} else if l := r.shape.Lines[last]; l.Kind == note.TableLine && startsWithRow(r.content) {
			r.offer(draft{at: point(at), content: r.content, margin: marginOf(r.n.Text[l.Start:l.Text]), within: nestingOf(l, l.Depth), tight: true})
		}
	}
	r.put(point(at))
}

func startsWithRow(content string) bool {
	return strings.HasPrefix(strings.TrimLeft(content, "> \t\r\n"), "|")
}

// putAboveID offers the content as more of the block that a lone id names.
func (r *drafter) putAboveID(id int) {
	above := r.shape.Lines[id-1]
	d := draft{at: point(int(above.End)), content: r.content, margin: r.margin.later(), within: r.within, tight: true}
	if above.Kind == note.TableLine && startsWithRow(r.content) { // wherever the table is
		d.margin, d.within = marginOf(r.n.Text[above.Start:above.Text]), nestingOf(above, above.Depth)
	}
	r.offer(d)
}

func addText(n *note.Note, op Op) (placement, error) {
	if op.Section != "" {
		return editSection(n, op)
	}
	at := len(n.Text)
	if end := n.BodyEnd(); op.Op == "prepend" {
		at = n.Frontmatter.End
	} else if end < at {
		at = max(n.Frontmatter.End, nextLine(n.Text, len(strings.TrimRight(n.Text[:end], " \t\r\n"))))
	}
	r := newDrafter(n, point(at), op.Content)
	if op.Op == "append" && endsFilled(n.Text[:at]) {
		r.putLast(note.Span{Start: n.Frontmatter.End, End: at})
	} else {
		r.put(point(at))
	}
	return r.placement, nil
}

// endsFilled reports whether text has a last line, and one that is not blank.
func endsFilled(text string) bool {
	filled := strings.TrimRight(text, " \t\r\n")
	return filled != "" && nextLine(text, len(filled)) == len(text)
}

func editSection(n *note.Note, op Op) (placement, error) {
	p, err := locate(n, op.Section, op.Occurrence)
	if err != nil {
		return placement{}, err
	}
	if p.blockID != "" {
		return editBlock(n, p, op), nil
	}
	if op.Subsections != nil && !*op.Subsections {
		p.text.End, p.end = p.ownEnd, p.ownEnd
	}
	at := note.Span{Start: p.heading.Span.Start, End: p.end}
	switch op.Op {
	case "insert_before":
		at = point(at.Start)
	case "insert_after":
		at = point(at.End)
	case "prepend", "insert_under":
		at = point(p.text.Start)
	case "append":
		at = point(max(p.text.Start, len(strings.TrimRight(n.Text[:p.text.End], " \t\r\n"))))
	case "replace_section":
		at, op.Content = p.text, withoutHeading(op.Content, p.heading)
	case "delete_section":
		op.Content = ""
	}
	if n.Text[p.heading.Span.Start] != '#' || note.LongComments(n.Text).End > 0 {
		at.Start = p.heading.Span.Start // so that the window shows what the heading is in
	}
	r := newDrafter(n, at, op.Content)
	var top note.Line
	if r.window.Start <= p.heading.Span.Start {
		top = r.shape.Lines[r.shape.From(p.heading.Span.Start)]
		r.margin, r.within = marginOf(n.Text[top.Start:top.Text]), nestingOf(top, top.Depth)
	}
	switch op.Op {
	case "delete_section":
		r.put(note.Span{Start: p.heading.Span.Start, End: p.end})
	case "replace_section":
		if !r.holds(p.text) {
			r.put(p.text)
		}
	case "insert_before":
		r.putBefore(top)
	case "insert_after":
		r.put(point(p.end))
	case "append":
		r.putLast(p.text)
	default:
		r.put(point(p.text.Start))
		if i := r.shape.From(p.text.Start); r.isLoneID(i) { // which names the heading
			r.put(point(int(r.shape.Lines[i].End)))
		}
	}
	return r.placement, nil
}

// holds reports whether text is the content already, even if its line ends are
// mixed. It then offers to change nothing.
func (r *drafter) holds(text note.Span) bool {
	same := withLineEnd(r.content, "\n") == withLineEnd(r.n.Text[text.Start:text.End], "\n")
	if same {
		r.drafts = []draft{{at: point(text.Start)}}
	}
	return same
}

// putBefore offers the content above a line, or above the item that it opens.
func (r *drafter) putBefore(top note.Line) {
	d := draft{at: point(int(top.Start)), content: r.content, margin: r.outerMargin(top), within: around(top)}
	if !top.Callout {
		r.offer(d)
	}
	d.within, d.margin = nestingOf(top, top.Kept), marginOf(r.n.Text[top.Start:top.Start+int32(r.indent(top))])
	r.offer(d)
}

// outerMargin returns a line's margin, without the marker of the item that it opens.
func (r *drafter) outerMargin(l note.Line) margin {
	prefix := r.n.Text[l.Start:l.Text]
	if l.Item {
		prefix = prefix[:strings.LastIndexAny(strings.TrimRight(prefix, " \t"), " \t>")+1]
	}
	return marginOf(prefix)
}

// indent returns the length of the white space that a line starts with.
func (r *drafter) indent(l note.Line) int {
	line := r.n.Text[l.Start:l.End]
	return len(line) - len(strings.TrimLeft(line, " \t"))
}

// withoutHeading drops a repeat of h from the start of content. A deeper
// heading of the same name is a subsection, and stays.
func withoutHeading(content string, h note.Heading) string {
	// The blank first line keeps a leading "---" from being read as frontmatter.
	c := note.Parse([]byte("\n" + content))
	if len(c.Headings) > 0 && blank(c.Text[:c.Headings[0].Span.Start]) {
		if first := c.Headings[0]; first.Level == h.Level && name.Fold(first.Text) == name.Fold(h.Text) {
			return c.Text[first.Span.End:]
		}
	}
	return content
}
