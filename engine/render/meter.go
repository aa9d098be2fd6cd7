package render

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

const (
	maxWork    = 200_000_000 // in bytes that goldmark may have to look at
	maxNesting = 64
)

// A meter stops goldmark, which is quadratic on some input and takes no context.
// It sits ahead of every parser, parses nothing, charges each construct the most
// that it can cost, and panics when the page's budget is spent.
type meter struct{ page *page }

func newMeter(p *page, source []byte) meter {
	m := meter{p}
	// Each footnote, and each escaped pipe in a table, is compared with all the others.
	for _, mark := range []string{"[^", "^[", `\|`} {
		n := bytes.Count(source, []byte(mark))
		m.charge(n, 4*n)
	}
	return m
}

func (m meter) charge(times, cost int) {
	if m.page.work += int64(times) * int64(cost); m.page.work > maxWork || m.page.ctx.Err() != nil {
		panic("over budget")
	}
}

func (meter) Trigger() []byte { return []byte("*_~=[]<`$%^") }

// Parse charges a mark for a search of its whole block.
func (m meter) Parse(parent ast.Node, _ text.Reader, _ parser.Context) ast.Node {
	if lines := parent.Lines(); lines.Len() > 0 {
		m.charge(1, lines.At(lines.Len()-1).Stop-lines.At(0).Start)
	}
	return nil
}

// Transform charges a paragraph that may be link definitions or a table, whose
// short rows are filled out with cells.
func (m meter) Transform(paragraph *ast.Paragraph, reader text.Reader, _ parser.Context) {
	const perDefinition, perCell = 16, 500
	lines, definitions, columns := paragraph.Lines(), 0, 0
	for i := range lines.Len() {
		line := reader.Value(lines.At(i))
		if bytes.Contains(line, []byte("]:")) {
			definitions++
		}
		if len(bytes.Trim(line, "|-: \t\n")) == 0 {
			columns = max(columns, bytes.Count(line, []byte("|")))
		}
	}
	m.charge(lines.Len(), perDefinition*definitions+perCell*columns)
}

// A blockMeter bounds how deep quotes, lists and footnotes nest.
type blockMeter struct{ meter }

func (blockMeter) Trigger() []byte { return []byte(">-*+[0123456789") }

func (m blockMeter) Open(parent ast.Node, _ text.Reader, _ parser.Context) (ast.Node, parser.State) {
	for depth := 0; parent != nil; parent, depth = parent.Parent(), depth+1 {
		if depth > maxNesting {
			panic("nested too deep")
		}
	}
	return nil, parser.NoChildren
}

func (blockMeter) Continue(ast.Node, text.Reader, parser.Context) parser.State { return parser.Close }
func (blockMeter) Close(ast.Node, text.Reader, parser.Context)                 {}
func (blockMeter) CanInterruptParagraph() bool                                 { return true }
func (blockMeter) CanAcceptIndentedLine() bool                                 { return false }
