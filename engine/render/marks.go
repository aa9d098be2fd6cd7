package render

import (
	"bytes"
	"html"
	"sort"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/syncd/syncd/engine/internal/note"
)

// This file puts a document's marks into goldmark's tree. Its parsers recognise
// nothing themselves: they ask whether a mark lies at the reader's offset.

var kindMarked = ast.NewNodeKind("Marked")

// markAt returns the mark that starts at an offset, or the comment that holds it.
func (d *document) markAt(offset int) (mark, bool) {
	i := sort.Search(len(d.marks), func(i int) bool { return d.marks[i].Start > offset }) - 1
	if i < 0 {
		return mark{}, false
	}
	m := d.marks[i]
	return m, m.Start == offset || m.kind == commentMark && offset < m.End
}

// markHTML returns what a mark is shown as. inside is its text without the
// margins of its lines.
func (d *document) markHTML(m mark, inside []byte) string {
	switch m.kind {
	case wikiMark, markdownMark:
		return d.wholeLink(m.index)
	case attributeMark:
		return d.attribute(m.index)
	case tagMark:
		return tagLink(d.source.BodyTags[m.index].Name)
	case mathMark:
		return `<code class="md-math">` + formula(inside) + "</code>"
	}
	return ""
}

// formula returns math as it was typed, without its dollar signs.
func formula(math []byte) string {
	sign := []byte("$")
	if bytes.HasPrefix(math, []byte("$$")) {
		sign = []byte("$$")
	}
	return html.EscapeString(string(bytes.TrimSpace(bytes.TrimSuffix(bytes.TrimPrefix(math, sign), sign))))
}

// A marked is a mark within a paragraph, a heading or a cell.
type marked struct {
	ast.BaseInline
	mark
	inside []byte
}

func (*marked) Kind() ast.NodeKind              { return kindMarked }
func (n *marked) Dump(source []byte, level int) { ast.DumpHelper(n, source, level, nil, nil) }

type markParser struct{ *document }

func (markParser) Trigger() []byte { return []byte("<![#^%$") }

func (p markParser) Parse(parent ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, at := block.PeekLine()
	m, ok := p.markAt(at.Start)
	if !ok || m.kind == attributeMark {
		return nil
	}
	// goldmark reads Markdown links, unless the definition may lie outside the part that it has.
	if m.kind == markdownMark && (p.whole || p.source.Links[m.index].Form != note.Reference) {
		return nil
	}
	if before, ok := parent.LastChild().(*ast.Text); ok && m.kind == blockIDMark {
		before.Segment = before.Segment.TrimRightSpace(p.text)
		before.SetSoftLineBreak(false)
	}
	n := &marked{mark: m}
	for ; line != nil; line, at = block.PeekLine() {
		n.inside = append(n.inside, p.text[at.Start:max(at.Start, min(at.Stop, m.End))]...)
		if m.End <= at.Stop {
			block.Advance(max(0, m.End-at.Start))
			return n
		}
		block.AdvanceLine()
	}
	if m.kind == mathMark { // it would join two cells of a table
		return nil
	}
	return n
}

// A fence is a comment or math that opens a line and runs over others.
type fence struct {
	ast.BaseBlock
	mark
	inside []byte
}

func (*fence) Kind() ast.NodeKind              { return kindFence }
func (*fence) IsRaw() bool                     { return true }
func (n *fence) Dump(source []byte, level int) { ast.DumpHelper(n, source, level, nil, nil) }

func (n *fence) html() string {
	if n.kind == commentMark {
		return ""
	}
	return `<pre class="md-math">` + formula(n.inside) + "</pre>"
}

type fenceParser struct{ *document }

func (fenceParser) Trigger() []byte                             { return []byte("%$") }
func (fenceParser) Close(ast.Node, text.Reader, parser.Context) {}
func (fenceParser) CanInterruptParagraph() bool                 { return true }
func (fenceParser) CanAcceptIndentedLine() bool                 { return false }

func (p fenceParser) Open(_ ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	_, line := reader.PeekLine()
	start := line.Start + max(0, pc.BlockOffset()-line.Padding)
	m, ok := p.markAt(start)
	// The later lines of a comment that began in a paragraph belong to that paragraph.
	continues := m.Start < start && pc.LastOpenedBlock().Node != nil && ast.IsParagraph(pc.LastOpenedBlock().Node)
	if !ok || m.End < line.Stop || m.End == len(p.text) && m.End == line.Stop || continues {
		return nil, parser.NoChildren
	}
	reader.AdvanceToEOL()
	return &fence{mark: m, inside: bytes.Clone(p.text[start:line.Stop])}, parser.NoChildren
}

func (p fenceParser) Continue(node ast.Node, reader text.Reader, _ parser.Context) parser.State {
	f := node.(*fence)
	_, line := reader.PeekLine()
	if f.End <= line.Start {
		return parser.Close
	}
	f.inside = append(f.inside, p.text[line.Start:min(line.Stop, f.End)]...)
	if f.End < line.Stop {
		reader.Advance(line.Padding + f.End - line.Start)
		return parser.Close
	}
	reader.AdvanceToEOL()
	return parser.Continue | parser.NoChildren
}

// htmlBlock returns a block of the note's own HTML, in which goldmark parses
// nothing, with the links, tags and comments that the index finds between its tags.
func (d *document) htmlBlock(n *ast.HTMLBlock) string {
	lines := n.Lines().Sliced(0, n.Lines().Len())
	if n.HasClosure() {
		lines = append(lines[:len(lines):len(lines)], n.ClosureLine)
	}
	return d.ownHTML(lines)
}

// ownHTML returns lines of the note's own HTML, with each mark in them filled in.
func (d *document) ownHTML(lines []text.Segment) string {
	var out strings.Builder
	at := 0
	for _, line := range lines {
		for at = max(at, line.Start); at < line.Stop; {
			if m, ok := d.markAt(at); ok && m.kind != mathMark {
				out.WriteString(d.markHTML(m, nil))
				at = m.End
			} else {
				out.WriteByte(d.text[at])
				at++
			}
		}
	}
	return out.String()
}
