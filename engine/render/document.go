package render

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"

	"github.com/syncd/syncd/engine/internal/lazy"
	"github.com/syncd/syncd/engine/internal/note"
)

var calloutStart = lazy.Regexp(`^\[!([^\]|\s]+)(?:\|[^\]]*)?\]([+-]?)[ \t]*`)

// A document is a note's body, or the part of one that is embedded.
type document struct {
	page      *page
	source    *source
	whole     bool // it is all of the body
	start     int  // the offset of text in the source
	text      []byte
	marks     []mark
	firstLine int
	breaks    []int // the offset of each line end
}

func newDocument(p *page, s *source, part note.Place) *document {
	d := &document{
		page: p, source: s, whole: part.Span == note.Span{Start: s.Frontmatter.End, End: len(s.Text)},
		start: part.Span.Start, text: []byte(s.Text[part.Span.Start:part.Span.End]), marks: s.marksIn(part.Span), firstLine: part.Line,
	}
	for i, c := range d.text {
		if c == '\n' {
			d.breaks = append(d.breaks, i)
		}
	}
	return d
}

// line returns the line of the file that a node starts on.
func (d *document) line(n ast.Node) int { return d.lineAt(n.Pos()) }

func (d *document) lineAt(offset int) int {
	before, _ := slices.BinarySearch(d.breaks, offset)
	return d.firstLine + before
}

// decorate makes callouts of quotes. Outside embeds, it marks each block with
// its line and ID, so that the page can scroll to a search hit or an anchor.
func (d *document) decorate(root ast.Node) {
	var blocks []ast.Node
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if n.Type() == ast.TypeInline {
			return ast.WalkSkipChildren, nil
		}
		if entering {
			blocks = append(blocks, n)
		}
		return ast.WalkContinue, nil
	})
	embedded := len(d.page.open) > 1
	if !embedded {
		d.nameBlocks(blocks)
	}
	for _, n := range blocks {
		if onlyID(n) && n.Parent() != nil {
			n.Parent().RemoveChild(n.Parent(), n)
		}
		switch n.Kind() {
		case ast.KindBlockquote:
			d.callout(n)
		case ast.KindParagraph, ast.KindHeading, ast.KindListItem, extast.KindTable, extast.KindTableRow:
			if !embedded && n.Pos() >= 0 {
				n.SetAttributeString("data-line", strconv.Itoa(d.line(n)))
			}
		}
	}
}

// callout replaces a quote that starts "[!type] Title".
func (d *document) callout(quote ast.Node) {
	first, ok := quote.FirstChild().(*ast.Paragraph)
	if !ok || first.Lines().Len() == 0 {
		return
	}
	line := first.Lines().At(0)
	match := calloutStart().FindSubmatch(d.text[line.Start:line.Stop])
	if match == nil {
		return
	}
	kind, fold := strings.ToLower(string(match[1])), string(match[2])
	outer, inner := "div", "div"
	if fold != "" {
		outer, inner = "details", "summary"
	}
	opened := ""
	if fold == "+" {
		opened = " open"
	}
	box := &element{open: fmt.Sprintf(`<%s class="md-callout" data-callout="%s"%s>`, outer, html.EscapeString(kind), opened+blockIDOf(quote)), close: "</" + outer + ">"}
	title := &element{open: "<" + inner + ` class="md-callout-title"` + blockIDOf(first) + ">", close: "</" + inner + ">"}
	titleStart := line.Start + len(match[0])
	if len(bytes.TrimSpace(d.text[titleStart:line.Stop])) == 0 {
		letters := []rune(kind)
		title.open += html.EscapeString(strings.ToUpper(string(letters[0])) + string(letters[1:]))
	}
	for ended := false; first.HasChildren() && !ended; {
		n := first.FirstChild()
		if t, ok := n.(*ast.Text); ok {
			ended = t.SoftLineBreak() || t.HardLineBreak()
			t.SetSoftLineBreak(false)
			t.SetHardLineBreak(false)
			t.Segment.Start = min(t.Segment.Stop, max(t.Segment.Start, titleStart))
		}
		title.AppendChild(title, n)
	}
	first.RemoveAttributes() // the title has its ID
	if !first.HasChildren() {
		quote.RemoveChild(quote, first)
	}
	box.AppendChild(box, title)
	for quote.HasChildren() {
		box.AppendChild(box, quote.FirstChild())
	}
	quote.Parent().ReplaceChild(quote.Parent(), quote, box)
}

// RegisterFuncs implements [renderer.NodeRenderer].
func (d *document) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(kindElement, around(func(n *element) (string, string) { return n.open, n.close }))
	r.Register(ast.KindLink, around(d.markdownLink))
	r.Register(ast.KindImage, whole(d.markdownImage))
	r.Register(ast.KindFencedCodeBlock, whole(d.codeBlock))
	r.Register(ast.KindHTMLBlock, whole(d.htmlBlock))
	r.Register(ast.KindRawHTML, whole(func(n *ast.RawHTML) string { return d.ownHTML(n.Segments.Sliced(0, n.Segments.Len())) }))
	r.Register(kindMarked, whole(func(n *marked) string { return d.markHTML(n.mark, n.inside) }))
	r.Register(kindFence, whole((*fence).html))
}

// around renders a node as two tags with its children between them.
func around[N ast.Node](tags func(N) (open, close string)) renderer.NodeRendererFunc {
	return func(w util.BufWriter, _ []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		tag, end := tags(n.(N))
		if !entering {
			tag = end
		}
		_, err := w.WriteString(tag)
		return ast.WalkContinue, err
	}
}

// whole renders a node without its children.
func whole[N ast.Node](markup func(N) string) renderer.NodeRendererFunc {
	return func(w util.BufWriter, _ []byte, n ast.Node, entering bool) (_ ast.WalkStatus, err error) {
		if entering {
			_, err = w.WriteString(markup(n.(N)))
		}
		return ast.WalkSkipChildren, err
	}
}

// words returns the text under a node, without its formatting.
func (d *document) words(n ast.Node) string {
	var words strings.Builder
	_ = ast.Walk(n, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if t, ok := n.(*ast.Text); ok && entering {
			words.Write(util.UnescapePunctuations(t.Value(d.text)))
		} else if m, ok := n.(*marked); ok && entering && m.kind == wikiMark {
			words.WriteString(cmp.Or(d.source.Links[m.index].Text, d.source.Links[m.index].Target))
		} else if ok && entering && m.kind != commentMark {
			words.Write(m.inside)
		}
		return ast.WalkContinue, nil
	})
	return words.String()
}
