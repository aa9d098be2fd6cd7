package render

import (
	"bytes"
	"html"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var (
	kindElement = ast.NewNodeKind("Element")
	kindFence   = ast.NewNodeKind("Fence")
	kindWiki    = ast.NewNodeKind("Wiki")
)

// An element is HTML of our own making, around its children.
type element struct {
	ast.BaseInline
	open, close string
}

func (*element) Kind() ast.NodeKind              { return kindElement }
func (n *element) Dump(source []byte, level int) { ast.DumpHelper(n, source, level, nil, nil) }

// A wiki is a [[link]] or an ![[embed]].
type wiki struct {
	ast.BaseInline
	target, anchor, text string
	embed                bool
}

func (*wiki) Kind() ast.NodeKind              { return kindWiki }
func (n *wiki) Dump(source []byte, level int) { ast.DumpHelper(n, source, level, nil, nil) }

type wikiParser struct{}

func (wikiParser) Trigger() []byte { return []byte("![") }

func (wikiParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, at := block.PeekLine()
	rest, embed := bytes.CutPrefix(line, []byte("!"))
	rest, opened := bytes.CutPrefix(rest, []byte("[["))
	if !opened {
		return nil
	}
	end := bytes.Index(rest, []byte("]]"))
	if end <= 0 || rest[0] == '[' || bytes.Contains(rest[:end], []byte("[[")) {
		return nil
	}
	if bytes.HasPrefix(rest[end:], []byte("]]]")) && bytes.LastIndexByte(rest[:end], '[') > bytes.LastIndexByte(rest[:end], ']') {
		end++ // [[Plan [v2]]]
	}
	block.Advance(len(line) - len(rest) + end + 2)
	inner, label, _ := strings.Cut(string(rest[:end]), "|")
	target, anchor, _ := strings.Cut(strings.TrimSuffix(inner, `\`), "#")
	n := &wiki{target: strings.TrimSpace(target), anchor: strings.TrimSpace(anchor), text: strings.TrimSpace(label), embed: embed}
	n.SetPos(at.Start)
	return n
}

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

type tagParser struct{}

func (tagParser) Trigger() []byte { return []byte("#") }

func (tagParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	if !unicode.IsSpace(block.PrecendingCharacter()) {
		return nil
	}
	line, _ := block.PeekLine()
	tag := string(line[1 : len(line)-len(bytes.TrimLeftFunc(line[1:], isTagRune))])
	if strings.TrimFunc(tag, unicode.IsDigit) == "" {
		return nil
	}
	block.Advance(1 + len(tag))
	return &element{open: `<a class="md-tag" href="#/search?tag=` + url.QueryEscape(tag) + `">#` + html.EscapeString(tag), close: "</a>"}
}

func isTagRune(r rune) bool {
	const nonJoiner, joiner = 0x200c, 0x200d
	return unicode.In(r, unicode.L, unicode.M, unicode.N) || r == '_' || r == '-' || r == '/' || r == nonJoiner || r == joiner ||
		r >= 0x2190 && r < 0x2c00 && unicode.Is(unicode.So, r) || r >= 0x1f000 && r < 0x1fb00 || r >= 0xe0020 && r < 0xe0080 // emoji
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

// spanParser reads a %%comment%%, and $math$, which is shown as it was typed.
type spanParser struct{}

func (spanParser) Trigger() []byte { return []byte("%$") }

func (spanParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	if len(line) < 2 || line[1] != line[0] {
		return inlineMath(line, block)
	}
	mark, inside := line[:2], []byte(nil)
	block.Advance(2)
	for line, _ = block.PeekLine(); line != nil; line, _ = block.PeekLine() {
		before, _, closed := bytes.Cut(line, mark)
		if inside = append(inside, before...); closed {
			block.Advance(len(before) + 2)
			if mark[0] == '%' {
				return &element{}
			}
			return math(inside)
		}
		block.AdvanceLine()
	}
	return nil
}

// inlineMath leaves prices alone: no space inside either sign, no digit after.
func inlineMath(line []byte, block text.Reader) ast.Node {
	inside, after, closed := bytes.Cut(line[1:], []byte("$"))
	if line[0] != '$' || !closed || len(bytes.TrimSpace(inside)) != len(inside) || len(after) > 0 && util.IsNumeric(after[0]) {
		return nil
	}
	block.Advance(len(inside) + 2)
	return math(inside)
}

func math(source []byte) ast.Node {
	return &element{open: `<code class="md-math">` + html.EscapeString(string(source)), close: "</code>"}
}

// A fence is a comment or math that opens a line and runs over others.
type fence struct {
	ast.BaseBlock
	mark   []byte
	inside []byte
}

func (*fence) Kind() ast.NodeKind              { return kindFence }
func (*fence) IsRaw() bool                     { return true }
func (n *fence) Dump(source []byte, level int) { ast.DumpHelper(n, source, level, nil, nil) }

type fenceParser struct{}

func (fenceParser) Trigger() []byte                             { return []byte("%$") }
func (fenceParser) Close(ast.Node, text.Reader, parser.Context) {}
func (fenceParser) CanInterruptParagraph() bool                 { return true }
func (fenceParser) CanAcceptIndentedLine() bool                 { return false }

func (fenceParser) Open(_ ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	line = line[max(0, pc.BlockOffset()):]
	if len(line) < 2 || line[0] != line[1] || bytes.Contains(line[2:], line[:2]) {
		return nil, parser.NoChildren
	}
	reader.AdvanceToEOL()
	return &fence{mark: line[:2], inside: bytes.Clone(line[2:])}, parser.NoChildren
}

func (fenceParser) Continue(node ast.Node, reader text.Reader, _ parser.Context) parser.State {
	f := node.(*fence)
	line, _ := reader.PeekLine()
	before, _, closed := bytes.Cut(line, f.mark)
	if f.inside = append(f.inside, before...); closed {
		reader.Advance(len(before) + 2)
		return parser.Close
	}
	reader.AdvanceToEOL()
	return parser.Continue | parser.NoChildren
}
