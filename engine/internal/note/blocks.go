package note

import "strings"

// maxNesting bounds the work that one line can cost. Markers of quotes and
// lists deeper than this are plain text.
const maxNesting = 64

// container is an open quote, list item or footnote.
type container struct {
	quote    bool
	footnote bool
	indent   int  // columns that an item's later lines are indented by
	line     int  // where it starts
	filled   bool // it holds a block
}

type leafKind uint8

const (
	noLeaf leafKind = iota
	paragraph
	table
	fencedCode
	indentedCode
	mathBlock
	htmlBlock
)

// leaf is the open block that takes lines of text.
type leaf struct {
	kind        leafKind
	first, last int  // lines
	text        Span // from its first character to the end of its last line
	lastStart   int  // where the text of a paragraph's last line starts
	item        bool // it opens a list item
	fence       string
	html        htmlKind
	// A paragraph's "$$" marks are counted up to an offset, when that matters.
	dollars, dollarsEnd int
}

// blockScanner follows CommonMark's parsing strategy: each line first continues
// the open containers, then opens new ones, and what is left goes to a leaf.
type blockScanner struct {
	*parser
	cursor
	outline
	line       int
	containers []container
	leaf       leaf
	lastMath   int // offset of the text's last "$$"; 0 until it is needed
	// The "%%" marks are counted up to an offset, when that matters.
	marks, marksEnd int
}

func (p *parser) scanBlocks(first int) {
	b := blockScanner{parser: p, containers: make([]container, 0, 8)}
	p.inlines = make([]inline, 0, min(p.lines.count()/2+1, 1024))
	var conflict conflictFinder
	for line := 1; line < first; line++ {
		conflict.see(p, line, false)
	}
	wasBlank := false
	for b.line = first; b.line <= p.lines.count(); b.line++ {
		content := p.lines.content(p.text, b.line)
		b.cursor = cursor{src: p.text[:content.End], at: content.Start}
		b.findText()
		blank := b.blank()
		switch {
		case blank && wasBlank: // a second blank line changes nothing
		case p.shape != nil:
			b.scanShapedLine()
		default:
			b.scanLine()
		}
		if wasBlank = blank; !blank {
			conflict.see(p, b.line, b.leaf.kind == fencedCode)
		}
	}
	b.closeTo(0)
	b.sortBlocks()
}

func (b *blockScanner) scanLine() {
	depth := b.continueContainers()
	if depth == len(b.containers) && b.continueVerbatim() {
		return
	}
	for !b.blank() {
		// Only a paragraph that the line continues in full can be interrupted.
		interrupts := b.leaf.kind == paragraph && depth == len(b.containers)
		if b.indent() >= 4 {
			if b.leaf.kind == paragraph {
				break
			}
			b.openLeaf(depth, indentedCode)
			return
		}
		if b.startLeaf(depth, interrupts) {
			return
		}
		if !b.startContainer(depth, interrupts) {
			break
		}
		depth++
	}
	switch {
	case b.blank():
		b.closeTo(depth)
		if !b.wholeLineBlank() {
			b.lastFilled = b.line
		}
	case b.leaf.kind == paragraph && !b.closesCommentAfterID(): // perhaps lazily, without its containers' markers
		b.extendLeaf()
	case b.leaf.kind == table && depth == len(b.containers):
		b.extendLeaf()
		b.addRow(Span{b.next, len(b.src)})
	default:
		b.openLeaf(depth, paragraph)
	}
}

// closesCommentAfterID reports whether the line only closes a comment whose last
// paragraph has an ID. It is then no part of that paragraph, so the ID still ends it.
func (b *blockScanner) closesCommentAfterID() bool {
	if rest := b.rest(); !strings.HasPrefix(rest, "%%") || skipBlanks(rest, 2) < len(rest) || blockID(b.text, b.leaf.text) == "" {
		return false
	}
	b.marks += strings.Count(b.text[b.marksEnd:b.next], "%%")
	b.marksEnd = b.next
	return b.marks%2 == 1
}

func (b *blockScanner) wholeLineBlank() bool {
	return skipBlanks(b.src, int(b.lines[b.line-1])) == len(b.src)
}

// continueContainers passes the markers and indents of the open containers, and
// returns how many of them the line continues.
func (b *blockScanner) continueContainers() int {
	for depth, c := range b.containers {
		switch {
		case c.quote:
			if b.blank() || b.indent() >= 4 || b.src[b.next] != '>' {
				return depth
			}
			b.passQuoteMarker()
		case b.blank():
			if !c.filled {
				return depth
			}
		case b.indent() >= c.indent:
			b.passColumns(c.indent)
		default:
			return depth
		}
	}
	return len(b.containers)
}

// continueVerbatim gives the line to an open leaf in which no block can start.
func (b *blockScanner) continueVerbatim() bool {
	rest, closes := b.rest(), false
	switch b.leaf.kind {
	case fencedCode:
		closes = b.indent() < 4 && strings.HasPrefix(rest, b.leaf.fence) &&
			skipBlanks(rest, run(rest, rest[0])) == len(rest)
	case mathBlock:
		if i := strings.Index(rest, "$$"); i >= 0 {
			closes = true
			b.addInline(Span{b.next + i + 2, len(b.src)}, false)
		}
	case htmlBlock:
		if b.blank() && b.leaf.html.endsAtBlank() {
			return false
		}
		closes = b.leaf.html.endsIn(rest)
	case indentedCode:
		if !b.blank() && b.indent() < 4 {
			return false
		}
	default:
		return false
	}
	if !b.blank() {
		b.extendLeaf()
	}
	if closes {
		b.closeLeaf()
	}
	return true
}

// startContainer opens the quote, list item or footnote that the cursor is at, if any.
func (b *blockScanner) startContainer(depth int, interrupts bool) bool {
	if depth >= maxNesting {
		return false
	}
	c := container{line: b.line}
	if rest := b.rest(); rest[0] == '>' {
		c.quote = true
		b.passQuoteMarker()
	} else if width := listMarker(rest, interrupts); width > 0 {
		c.indent = b.passListMarker(width)
	} else if width := footnoteMarker(rest); width > 0 {
		c.footnote, c.filled, c.indent = true, true, 4
		b.passMarker(width)
		b.passColumns(b.indent())
	} else {
		return false
	}
	b.closeTo(depth)
	b.fill()
	b.containerOpened(c)
	b.containers = append(b.containers, c)
	return true
}

// fill marks the innermost container as holding a block, and reports whether
// that block opens a list item.
func (b *blockScanner) fill() bool {
	if len(b.containers) == 0 {
		return false
	}
	c := &b.containers[len(b.containers)-1]
	opens := !c.quote && !c.filled
	c.filled = true
	return opens
}

// closeTo closes the leaf, and all but the first depth containers.
func (b *blockScanner) closeTo(depth int) {
	b.closeLeaf()
	for len(b.containers) > depth {
		c := b.containers[len(b.containers)-1]
		b.containers = b.containers[:len(b.containers)-1]
		b.containerClosed(c)
	}
}

// conflictFinder looks for Git's three conflict markers, in their order.
type conflictFinder struct {
	line int // of the first marker
	seen int
}

func (f *conflictFinder) see(p *parser, line int, inCode bool) {
	const markers = "<=>"
	if f.seen == len(markers) || p.text[p.lines[line-1]] != markers[f.seen] || inCode && f.seen == 0 {
		return
	}
	s := p.lines.content(p.text, line).of(p.text)
	if n := run(s, s[0]); n != 7 || n < len(s) && s[n] != ' ' {
		return
	}
	switch f.seen++; f.seen {
	case 1:
		f.line = line
	case len(markers):
		p.problem("sync_conflict", f.line, "the note has Git conflict markers; keep the lines you want and remove the markers")
	}
}
