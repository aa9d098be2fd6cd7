package render

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"

	"github.com/syncd/syncd/engine"
)

var (
	calloutStart = regexp.MustCompile(`^\[!([^\]|\s]+)(?:\|[^\]]*)?\]([+-]?)[ \t]*`)
	blockID      = regexp.MustCompile(`(?:^|\s)\^([A-Za-z0-9-]+)\s*$`)
	lineEnds     = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// A document is a note's body, or the part of one that is embedded.
type document struct {
	page      *page
	path      string
	source    []byte
	firstLine int
	breaks    []int // the offset of each line end
	links     map[linkKey]string
}

func newDocument(p *page, n engine.Note, source string, line int) *document {
	d := &document{page: p, path: n.Path, source: []byte(lineEnds.Replace(source)), firstLine: line, links: resolutions(n.Links)}
	for i, c := range d.source {
		if c == '\n' {
			d.breaks = append(d.breaks, i)
		}
	}
	return d
}

// line returns the line of the file that a node starts on.
func (d *document) line(n ast.Node) int {
	before, _ := slices.BinarySearch(d.breaks, n.Pos())
	return d.firstLine + before
}

// decorate makes callouts of quotes, hides block IDs, and marks each block with
// its line so that the page can scroll to a search hit.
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
	for _, n := range blocks {
		switch n.Kind() {
		case ast.KindBlockquote:
			d.callout(n)
		case ast.KindParagraph, ast.KindTextBlock, ast.KindHeading:
			if id := d.cutBlockID(n); id != "" && !embedded {
				named(n).SetAttributeString("data-block", strings.ToLower(id))
			}
		}
		switch n.Kind() {
		case ast.KindParagraph, ast.KindHeading, ast.KindListItem, extast.KindTable:
			if !embedded && n.Pos() >= 0 {
				n.SetAttributeString("data-line", strconv.Itoa(d.line(n)))
			}
		}
	}
}

// named returns the block that the ID at the end of n stands for.
func named(n ast.Node) ast.Node {
	if n.Kind() == ast.KindTextBlock {
		return n.Parent()
	}
	if last, ok := n.FirstChild().(*ast.Text); ok && n.ChildCount() == 1 && last.Segment.IsEmpty() && n.PreviousSibling() != nil {
		return n.PreviousSibling()
	}
	return n
}

func (d *document) cutBlockID(n ast.Node) string {
	last, isText := n.LastChild().(*ast.Text)
	if !isText || n.Lines().Len() == 0 {
		return ""
	}
	line := n.Lines().At(n.Lines().Len() - 1)
	if !bytes.Contains(d.source[line.Start:line.Stop], []byte("^")) {
		return ""
	}
	match := blockID.FindSubmatchIndex(d.source[line.Start:line.Stop])
	if match == nil {
		return ""
	}
	for end := line.Start + match[0]; isText && last.Segment.Stop > end; last, isText = last.PreviousSibling().(*ast.Text) {
		last.Segment.Stop = max(last.Segment.Start, end)
	}
	return string(d.source[line.Start+match[2] : line.Start+match[3]])
}

// callout replaces a quote that starts "[!type] Title".
func (d *document) callout(quote ast.Node) {
	first, ok := quote.FirstChild().(*ast.Paragraph)
	if !ok || first.Lines().Len() == 0 {
		return
	}
	line := first.Lines().At(0)
	match := calloutStart.FindSubmatch(d.source[line.Start:line.Stop])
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
	box := &element{open: fmt.Sprintf(`<%s class="md-callout" data-callout="%s"%s>`, outer, html.EscapeString(kind), opened), close: "</" + outer + ">"}
	title := &element{open: "<" + inner + ` class="md-callout-title">`, close: "</" + inner + ">"}
	titleStart := line.Start + len(match[0])
	if len(bytes.TrimSpace(d.source[titleStart:line.Stop])) == 0 {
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
	r.Register(kindWiki, whole(d.wikiLink))
	r.Register(kindFence, whole(func(n *fence) string {
		if n.mark[0] == '%' {
			return ""
		}
		return `<pre class="md-math">` + html.EscapeString(string(bytes.TrimSpace(n.inside))) + "</pre>"
	}))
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
			words.Write(util.UnescapePunctuations(t.Value(d.source)))
		} else if w, ok := n.(*wiki); ok && entering {
			words.WriteString(cmp.Or(w.text, w.target))
		}
		return ast.WalkContinue, nil
	})
	return words.String()
}
