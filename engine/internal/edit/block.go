package edit

import (
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/note"
)

// A block is a block with an id, as positions in a shape's lines.
type block struct {
	first, next int // its own lines are [first, next)
	end         int // after its sub-items and its id
	id          int
	isItem      bool
	isWhole     bool // it is all of a quote or a list
}

func endsInID(line, id string) bool {
	return strings.HasSuffix(strings.TrimRight(line, " \t\r\n"), "^"+id)
}

func (r *drafter) text(l note.Line) string { return strings.TrimSpace(r.n.Text[l.Text:l.End]) }

// isLoneID reports whether line i holds only the id of what is above it.
func (r *drafter) isLoneID(i int) bool {
	if i == 0 || i >= len(r.shape.Lines) {
		return false
	}
	l := r.shape.Lines[i]
	return l.Names != note.Nowhere && l.Names < l.Start && r.text(l)[0] == '^' && !strings.ContainsAny(r.text(l), " \t")
}

// findBlock finds the block with these lines and this id.
func (r *drafter) findBlock(text note.Span, id string) block {
	lines := r.shape.Lines
	b := block{first: r.shape.From(text.Start), next: r.shape.From(text.End)}
	top := lines[b.first]
	b.id = b.next - 1
	if i := slices.IndexFunc(lines[b.id:], func(l note.Line) bool {
		return l.Names != note.Nowhere && endsInID(r.text(l), id)
	}); i > 0 {
		b.id += i
	}
	named := lines[b.id]
	endsQuote := !strings.HasPrefix(strings.TrimLeft(r.n.Text[text.End:], " \t"), ">")
	inQuoteItself := named.Quotes == 0 || named.Quotes>>(named.Depth-1) == 1
	b.isWhole = named.NamesList || top.Quote == top.Start && endsQuote && inQuoteItself
	b.isItem = top.Item && !b.isWhole
	b.end = max(b.next, b.id+1)
	for b.isItem && b.end < len(lines) && lines[b.end].Kept >= top.Depth {
		b.end++
	}
	return b
}

// blockEnd returns where what belongs to a block ends: its sub-items and a lone id.
func blockEnd(n *note.Note, text note.Span, id string) int {
	r := newDrafter(n, text, "")
	return max(text.End, int(r.shape.Lines[r.findBlock(text, id).end-1].End))
}

func editBlock(n *note.Note, p place, op Op) placement {
	r := newDrafter(n, note.Span{Start: p.text.Start, End: p.end}, op.Content)
	b := r.findBlock(p.text, p.blockID)
	top := r.shape.Lines[b.first]
	r.margin, r.within = r.outerMargin(top), around(top)
	if b.isWhole {
		r.margin, r.within = marginOf(n.Text[top.Start:][:r.indent(top)]), nestingOf(top, top.Kept)
	}
	if op.Op == "append" || op.Op == "insert_after" {
		last := r.shape.Lines[b.end-1]
		r.within.comment = last.Comment > last.End
	}
	switch op.Op {
	case "delete_section":
		r.content = ""
		r.put(note.Span{Start: p.text.Start, End: p.end})
	case "replace_section":
		if !r.holds(p.text) {
			r.replaceBlock(p, b)
		}
	case "append":
		r.appendToBlock(p, b)
	case "insert_after":
		r.putAfterBlock(p, b)
	default:
		if b.isWhole {
			r.put(point(p.text.Start))
		} else {
			r.putBefore(top)
		}
	}
	return r.placement
}

// appendToBlock lets the content continue the block if it can, with the id still last.
func (r *drafter) appendToBlock(p place, b block) {
	if r.isLoneID(b.id) {
		r.putAboveID(b.id)
	}
	if b.isItem && b.end > b.next { // as its first sub-item
		r.drafts = append(r.drafts, draft{at: point(p.text.End), content: r.content, within: r.within, tight: true})
	}
	r.putAfterBlock(p, b)
}

func (r *drafter) putAfterBlock(p place, b block) {
	top := r.shape.Lines[b.first]
	// As it is given, the content may leave the list or quote, where that ends.
	r.drafts = append(r.drafts, draft{at: point(p.end), content: r.content, within: nesting{comment: r.within.comment}, tight: true})
	r.put(point(p.end))
	if b.isItem {
		r.offer(draft{at: point(p.end), content: r.content, margin: marginOf(r.n.Text[top.Start:top.Text]).later(), within: r.within})
	}
}

// replaceBlock keeps the id, since links lead to it, and an item's sub-items.
func (r *drafter) replaceBlock(p place, b block) {
	top := r.shape.Lines[b.first]
	d := draft{at: p.text, content: r.content, margin: r.margin, within: r.within}
	if blank(r.content) {
		d.at.End = p.end
		if b.isItem && b.end > max(b.next, b.id+1) {
			child := r.shape.Lines[max(b.next, b.id+1)]
			d.content = without(r.outerMargin(child).rest, r.n.Text[child.Start:p.end])
		}
		r.drafts = append(r.drafts, d)
		return
	}
	forms := []string{r.content}
	if b.id < b.next {
		d.id, forms = p.blockID, withID(r.content, p.blockID, b.isItem, r.isLoneID(b.id))
	}
	for _, d.content = range forms {
		r.offer(d)
	}
	if b.isItem && b.end > b.next {
		r.offerWithSubItems(d, outdented(forms[0]), top, note.Span{Start: p.text.End, End: p.end})
	}
	if b.isItem { // text that is no item may still have to be the parent of some
		d.content, d.margin = outdented(forms[0]), marginOf(r.n.Text[top.Start:top.Text])
		d.content, d.margin = marginOf(d.margin.first[len(r.margin.first):]).around(d.content), r.margin
		r.drafts = append(r.drafts, d)
	}
}

// offerWithSubItems offers an item whose marker is wider than the old one, as "1." is
// than "-", with the old one's sub-items indented to match.
func (r *drafter) offerWithSubItems(d draft, item string, old note.Line, subItems note.Span) {
	lines := shapeAlone(item)
	if len(lines) == 0 || !lines[0].Item {
		return
	}
	if wider := int(lines[0].Text-lines[0].Start) - (int(old.Text-old.Start) - len(r.margin.first)); wider > 0 {
		indented := marginOf(strings.Repeat(" ", wider)).around(without(r.margin.rest, r.n.Text[subItems.Start:subItems.End]))
		d.at.End, d.content = subItems.End, strings.TrimRight(item, "\n")+"\n"+indented
		r.drafts = append(r.drafts, d)
	}
}

// withID returns the ways to give content an id, best first.
func withID(content, id string, isItem, wasLone bool) []string {
	for line := range strings.Lines(withLineEnd(content, "\n")) {
		if endsInID(line, id) {
			return []string{content}
		}
	}
	content = strings.TrimRight(withLineEnd(content, "\n"), " \t\n")
	end, lines := len(content), shapeAlone(outdented(content))
	last := len(lines) - 1
	// An item's id goes on its own text, and not on its last sub-item's.
	if i := slices.IndexFunc(lines, func(l note.Line) bool { return l.Starts && l.Parent != note.Nowhere }); isItem && i > 0 && lines[0].Item {
		end, last = 0, i-1
		for range note.LineAt(outdented(content), int(lines[i-1].Start)-1) {
			end = nextLine(content, end)
		}
		end = len(strings.TrimRight(content[:end], " \t\n"))
	}
	forms := []string{content + "\n\n^" + id}
	if last >= 0 && lines[last].Comment == 0 && (lines[last].Kind == note.ProseLine || lines[last].Kind == note.HeadingLine && lines[last].Starts) {
		forms = slices.Insert(forms, 0, content[:end]+" ^"+id+content[end:])
	}
	if wasLone {
		forms = slices.Insert(forms, 0, content+"\n^"+id)
	}
	return forms
}
