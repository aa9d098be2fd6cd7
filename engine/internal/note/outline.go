package note

import (
	"slices"
	"strings"
)

// outline is what it takes to turn leaves and containers into a note's blocks.
type outline struct {
	lastFilled int   // the last line that was not blank
	quotes     int   // how many quotes are open
	quoted     Block // the open quote's latest paragraph, if it has an ID
	listStart  int   // the first line of the top-level list that is open or came last, or 0
	previous   Span  // the block or heading that came last
}

func (b *blockScanner) containerOpened(c container) {
	if len(b.containers) == 0 {
		if c.quote || c.footnote {
			b.listStart = 0
		} else if b.listStart == 0 {
			b.listStart = c.line
		}
	}
	if c.quote {
		b.quotes++
	}
}

func (b *blockScanner) containerClosed(c container) {
	if !c.quote {
		return
	}
	if b.quotes--; b.quotes > 0 {
		return
	}
	// An ID at the very end of a quote names all of it.
	id, last := "", max(c.line, b.lastFilled)
	if blocks := b.note.Blocks; b.quoted.Span.End == b.lines.span(last, last).End && blocks[len(blocks)-1] == b.quoted {
		id, b.note.Blocks = b.quoted.ID, blocks[:len(blocks)-1]
	}
	b.quoted = Block{}
	b.addBlock(c.line, last, id)
}

// addBlock records a leaf or a quote. What is inside a quote counts only if it has an ID.
func (b *blockScanner) addBlock(first, last int, id string) {
	if len(b.containers) == 0 {
		b.listStart = 0
	}
	b.previous = b.lines.span(first, last)
	b.idNames(id, b.previous)
	if b.quotes == 0 || id != "" {
		if b.note.Blocks == nil {
			b.note.Blocks = make([]Block, 0, min(b.lines.count()/2+1, 1024))
		}
		add(b.parser, &b.note.Blocks, b.previous.Start, Block{ID: id, Line: first, Span: b.previous})
	}
}

func (b *blockScanner) addParagraph() {
	l := &b.leaf
	id := b.endingID(l.text)
	if id != "" && !l.item && !b.previous.empty() && len(l.text.trim(b.text).of(b.text)) == len(id)+1 {
		b.namePrevious(id, l.first)
		return
	}
	b.addBlock(l.first, l.last, id)
	if id != "" && b.quotes > 0 && b.containers[len(b.containers)-1].quote {
		b.quoted = Block{ID: id, Line: l.first, Span: b.previous}
	}
}

// namePrevious gives an ID that stands alone on a line to what came before it.
func (b *blockScanner) namePrevious(id string, line int) {
	if len(b.containers) == 0 && b.listStart > 0 {
		b.previous = Span{b.lines.span(b.listStart, line).Start, max(b.previous.End, b.lines.span(b.listStart, b.listStart).End)}
		b.listStart = 0
	}
	b.idNames(id, b.previous)
	blocks := b.note.Blocks
	if i := len(blocks) - 1; i >= 0 && blocks[i].ID == "" && blocks[i].Span == b.previous {
		blocks[i].ID = id
		return
	}
	add(b.parser, &b.note.Blocks, b.previous.Start, Block{ID: id, Line: b.lines.at(b.previous.Start), Span: b.previous})
}

func (b *blockScanner) sortBlocks() {
	if len(b.note.Blocks) == 0 {
		b.note.Blocks = nil
	}
	order := func(x, y Block) int { return x.Line - y.Line }
	if !slices.IsSortedFunc(b.note.Blocks, order) {
		slices.SortStableFunc(b.note.Blocks, order)
	}
}

// blockID returns the "^id" that a block's text ends in, without the caret.
func blockID(text string, block Span) string {
	s := block.trim(text).of(text)
	start := len(s)
	for start > 0 && (isLetter(s[start-1]) || isDigit(s[start-1]) || s[start-1] == '-') {
		start--
	}
	before, ok := strings.CutSuffix(s[:start], "^")
	if ok && (before == "" || isSpace(before[len(before)-1]) || strings.HasSuffix(before, "]]")) {
		return s[start:]
	}
	return ""
}

// addHeading records a heading that runs from line first through the current one.
func (b *blockScanner) addHeading(level int, text Span, first int) {
	h := Heading{Level: level, Text: text.of(b.text), Line: first, Span: b.lines.span(first, b.line)}
	if b.line-first > 1 {
		h.Text = joinLines(h.Text)
	}
	add(b.parser, &b.note.Headings, text.Start, h)
	b.addInline(text, false)
	if b.previous = h.Span; len(b.containers) == 0 {
		b.listStart = 0
	}
	if id := b.endingID(text); id != "" {
		b.addBlock(first, b.line, id)
	}
}

// joinLines puts a paragraph's text on one line.
func joinLines(s string) string {
	var joined strings.Builder
	for {
		i := strings.IndexAny(s, "\r\n")
		if i < 0 {
			return joined.String() + s
		}
		joined.WriteString(strings.TrimRight(s[:i], " \t"))
		joined.WriteByte(' ')
		s = s[skipSpace(s, i):]
	}
}
