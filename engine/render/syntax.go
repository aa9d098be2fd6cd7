package render

import (
	"bytes"
	"html"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var (
	kindElement = ast.NewNodeKind("Element")
	kindFence   = ast.NewNodeKind("Fence")
)

// An element is HTML of our own making, around its children.
type element struct {
	ast.BaseInline
	open, close string
}

func (*element) Kind() ast.NodeKind              { return kindElement }
func (n *element) Dump(source []byte, level int) { ast.DumpHelper(n, source, level, nil, nil) }

// taskParser reads a checkbox with any status, where goldmark's takes only x.
type taskParser struct{}

func (taskParser) Trigger() []byte { return []byte("[") }

func (taskParser) Parse(parent ast.Node, block text.Reader, _ parser.Context) ast.Node {
	item, inList := parent.Parent().(*ast.ListItem)
	if !inList || item.FirstChild() != parent || parent.HasChildren() {
		return nil
	}
	line, _ := block.PeekLine()
	status, size := utf8.DecodeRune(line[1:])
	rest, closed := bytes.CutPrefix(line[1+size:], []byte("]"))
	if !closed || len(rest) > 0 && !util.IsSpace(rest[0]) {
		return nil
	}
	block.Advance(size + 2)
	class, box := "md-task", `<span class="md-box" role="img" aria-label="to do">`
	switch status {
	case ' ':
	case 'x', 'X':
		class, box = "md-task md-done", `<span class="md-box md-checked" role="img" aria-label="done">✓`
	default:
		box = `<span class="md-box md-checked">` + html.EscapeString(string(status))
	}
	item.SetAttributeString("class", class)
	return &element{open: box, close: "</span>"}
}

// highlightParser reads ==text== as goldmark reads emphasis.
type highlightParser struct{}

func (highlightParser) Trigger() []byte         { return []byte("=") }
func (highlightParser) IsDelimiter(b byte) bool { return b == '=' }
func (highlightParser) OnMatch(int) ast.Node    { return &element{open: "<mark>", close: "</mark>"} }

func (highlightParser) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	return opener.Char == closer.Char
}

func (h highlightParser) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	before := block.PrecendingCharacter()
	line, at := block.PeekLine()
	delimiter := parser.ScanDelimiter(line, before, 2, h)
	if delimiter == nil || delimiter.OriginalLength != 2 || before == '=' {
		return nil
	}
	delimiter.Segment = at.WithStop(at.Start + 2)
	block.Advance(2)
	pc.PushDelimiter(delimiter)
	return delimiter
}
