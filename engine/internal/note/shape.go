package note

import (
	"sort"
	"strings"
)

// A Shape says how each line of some text is read. An edit compares the shapes
// before and after it, to learn what it did to the lines around it.
type Shape struct {
	Lines []Line // in order, without frontmatter and blank lines
	Open  bool   // the text ends in a fence or comment that is never closed
}

// LineKind is the kind of block that a line belongs to.
type LineKind uint8

// The kinds of line.
const (
	MarkerLine LineKind = iota // an empty item or quote
	ProseLine
	DefinitionLine // [label]: target
	HeadingLine
	RuleLine
	TableLine
	HTMLLine
	CodeLine // also math, and HTML that shows no Markdown
)

func (k LineKind) String() string {
	return [...]string{"an empty item", "a paragraph", "a link definition", "a heading", "a rule", "a table's row", "HTML", "code"}[k]
}

// Nowhere is what a [Line] has for an offset where there is none.
const Nowhere = -1

// Line is one line of a [Shape]. A container is a quote, a list item or a
// footnote. Offsets are small integers because a note may have millions of lines.
type Line struct {
	Start, End int32  // with the line end
	Text       int32  // where the markers and indents of its containers end
	Parent     int32  // where the innermost item or footnote that it continues starts
	Quote      int32  // where the outermost quote around it starts
	Names      int32  // where the block starts that its ID names
	Comment    int32  // where the comment that it starts in ends, or 0
	Marks      int32  // how many comments, wikilinks and tags start in it
	Quotes     uint64 // a bit for each container that is a quote, from the outermost
	Depth      uint8  // how many containers it lies in
	Kept       uint8  // how many of those were open before it
	Kind       LineKind
	Level      uint8 // of a heading
	Starts     bool  // it is the first line of its block
	Lazy       bool  // it continues a paragraph without its containers' markers
	Item       bool  // it opens its innermost container, an item or a footnote
	Task       bool
	NamesList  bool // its ID names the whole list above it
	Callout    bool // it opens one
}

// ShapeOf returns the shape of a part of text, which starts a block at the top
// level. A part that starts the text may have frontmatter.
func ShapeOf(text string, part Span) Shape {
	p := textParser(&Note{Text: part.of(text)})
	p.markup, p.shape = new(Markup), &Shape{Lines: make([]Line, 0, min(p.lines.count(), maxFacts))}
	first := 1
	if part.Start == 0 {
		first = p.frontmatter()
	}
	p.body(first)
	p.markLines()
	for i := range p.shape.Lines {
		l := &p.shape.Lines[i]
		for _, offset := range [...]*int32{&l.Start, &l.End, &l.Text, &l.Parent, &l.Quote, &l.Names} {
			if *offset >= 0 {
				*offset += int32(part.Start)
			}
		}
		if l.Comment > 0 {
			l.Comment += int32(part.Start)
		}
	}
	return *p.shape
}

// From returns the position of the first line that ends after offset.
func (s Shape) From(offset int) int {
	return sort.Search(len(s.Lines), func(i int) bool { return int(s.Lines[i].End) > offset })
}

// scanShapedLine is scanLine, and records what the line turned out to be.
func (b *blockScanner) scanShapedLine() {
	start, was, headings := b.cursor, b.leaf.kind, len(b.note.Headings)
	continued := b.continueContainers()
	b.cursor = start
	b.scanLine()
	b.shape.Open = b.leaf.kind == fencedCode || b.leaf.kind == htmlBlock && !b.leaf.html.endsAtBlank()

	l := b.lineInContainers()
	lines := b.shape.Lines
	l.Starts = b.leaf.first == b.line
	switch kind := b.leaf.kind; {
	case len(b.note.Headings) > headings:
		h := b.note.Headings[headings]
		l.Kind, l.Level = HeadingLine, uint8(h.Level)
		for i := len(lines) - 1; i >= 0 && int(lines[i].Start) >= h.Span.Start; i-- {
			lines[i].Kind, lines[i].Level = l.Kind, l.Level
		}
	case b.leaf.last != b.line:
		if l.Kept == l.Depth {
			return // a blank line
		}
	case kind == paragraph:
		l.Kind, l.Lazy = ProseLine, continued < int(l.Kept)
		if (l.Starts || lines[len(lines)-1].Kind == DefinitionLine) && looksDefined(b.rest()) {
			l.Kind = DefinitionLine
		}
	case kind == table:
		if l.Kind = TableLine; was == paragraph {
			lines[len(lines)-1].Kind, lines[len(lines)-1].Starts = TableLine, true
		}
	case b.leaf.html == htmlElement:
		l.Kind = HTMLLine
	case kind == noLeaf && l.Starts && b.leaf.html == notHTML:
		l.Kind = RuleLine
	default:
		l.Kind = CodeLine
	}
	b.shape.Lines = append(lines, l)
}

func looksDefined(s string) bool {
	i := strings.IndexByte(s, ']')
	return s[0] == '[' && i > 1 && strings.HasPrefix(s[i:], "]:")
}

// lineInContainers describes the containers of the line that was just scanned.
func (b *blockScanner) lineInContainers() Line {
	l := Line{Start: b.lines[b.line-1], End: b.lines[b.line], Text: int32(b.next), Parent: Nowhere, Quote: Nowhere, Names: Nowhere, Depth: uint8(len(b.containers))}
	for i, c := range b.containers {
		opens := c.line == b.line
		l.Item, l.Callout = opens && !c.quote, opens && c.quote && strings.HasPrefix(b.rest(), "[!")
		if !opens {
			l.Kept++
		}
		if c.quote && l.Quotes == 0 {
			l.Quote = b.lines[c.line-1]
		}
		if c.quote {
			l.Quotes |= 1 << i
		} else if !opens {
			l.Parent = b.lines[c.line-1]
		}
	}
	return l
}

// markLines adds to the shape what only the whole text shows.
func (p *parser) markLines() {
	shape, spare := p.shape, new(Line)
	at := func(offset int) *Line {
		if i := shape.From(offset); i < len(shape.Lines) && int(shape.Lines[i].Start) <= offset {
			return &shape.Lines[i]
		}
		return spare // in the frontmatter
	}
	for _, c := range p.comments {
		at(c.Start).Marks++
		if c.End == len(p.text) && !strings.HasSuffix(c.of(p.text)[2:], "%%") {
			shape.Open, c.End = true, c.End+1
		}
		for i := shape.From(c.Start) + 1; i < len(shape.Lines) && int(shape.Lines[i].Start) < c.End; i++ {
			shape.Lines[i].Comment = int32(c.End)
		}
	}
	for _, l := range p.note.Links {
		if l.Form == Wiki {
			at(l.Span.Start).Marks++
		}
	}
	for _, t := range p.note.BodyTags {
		at(t.Span.Start).Marks++
	}
	for _, t := range p.note.Tasks {
		at(t.StatusSpan.Start).Task = true
	}
	for _, id := range p.markup.BlockIDs {
		l, top := at(id.Span.Start), at(id.Block.Start)
		l.Names, l.NamesList = int32(id.Block.Start), l.Depth == 0 && top.Depth > 0 && top.Quotes&1 == 0
	}
}
