// Package render turns a note into HTML that is safe to put in a page: it holds
// no script or style, and loads nothing but the vault's own files. It shows only
// what the caller may read, and its work is bounded whatever the notes hold.
package render

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"html"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/syncd/syncd/engine"
)

// maxText bounds the Markdown of one page, with all that it embeds.
const maxText = 2 << 20

// RenderedNote is a note, ready to be shown.
type RenderedNote struct {
	engine.Snapshot
	engine.Summary
	HTML       string           `json:"html" doc:"The body, sanitised. Its links are the web page's addresses"`
	Notice     string           `json:"notice,omitempty" doc:"Why the body is plain text"`
	Properties json.RawMessage  `json:"properties"`
	Headings   []engine.Heading `json:"headings"`
	Links      []engine.Link    `json:"links"`
	Problems   []engine.Problem `json:"problems"`
}

// A page is one note being rendered, with the budgets that its embeds share.
type page struct {
	ctx      context.Context
	vault    *engine.Engine
	caller   engine.Caller
	revision uint64
	mixed    bool     // an embed came from another revision
	open     []string // the embeds being rendered, outermost first
	embeds   int
	text     int
	read     int64
	work     int64
}

// Note renders the note that id names.
func Note(ctx context.Context, vault *engine.Engine, caller engine.Caller, id string) (RenderedNote, error) {
	const tries = 3 // at getting the note and its embeds from one revision
	for try := 1; ; try++ {
		n, err := vault.Read(ctx, caller, engine.ReadRequest{ID: id})
		if err != nil {
			return RenderedNote{}, err
		}
		p := &page{ctx: ctx, vault: vault, caller: caller, revision: n.Revision, open: []string{n.Path + "#"}}
		body, notice := p.render(n, n.Body, n.BodyLine)
		if err := ctx.Err(); err != nil {
			return RenderedNote{}, err
		}
		if !p.mixed || n.Stale || try == tries {
			n.Stale = n.Stale || p.mixed
			return RenderedNote{n.Snapshot, n.Summary, sanitise(body), notice, n.Properties, n.Headings, n.Links, n.Problems}, nil
		}
	}
}

// render returns unsanitised HTML for a part of a note that starts on a line. If
// that has to be plain text, notice says why.
func (p *page) render(n engine.Note, source string, line int) (body, notice string) {
	if len(source) > maxText {
		return plain(source[:maxText]), "This note is too long to format, so its first 2 MiB are shown as plain text."
	}
	p.text += len(source)
	body, err := newDocument(p, n, source, line).convert()
	if err != nil {
		return plain(source), "This note's Markdown is too tangled to format, so it is shown as plain text."
	}
	return body, ""
}

func plain(source string) string {
	return `<pre class="md-plain">` + html.EscapeString(strings.ToValidUTF8(source, "")) + "</pre>"
}

// convert runs goldmark, which only a panic can stop: see [meter].
func (d *document) convert() (body string, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("the Markdown was not formatted")
		}
	}()
	m := newMeter(d.page, d.source)
	markdown := goldmark.New(
		goldmark.WithExtensions(
			extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
			extension.Strikethrough, extension.Linkify, extension.Footnote,
		),
		goldmark.WithParserOptions(
			parser.WithBlockParsers(util.Prioritized(blockMeter{m}, 0), util.Prioritized(fenceParser{}, 750)),
			parser.WithParagraphTransformers(util.Prioritized(m, 0)),
			parser.WithInlineParsers(
				util.Prioritized(m, 0), util.Prioritized(taskParser{}, 10), util.Prioritized(wikiParser{}, 20),
				util.Prioritized(spanParser{}, 500), util.Prioritized(highlightParser{}, 500), util.Prioritized(tagParser{}, 500),
			),
		),
		goldmark.WithRendererOptions(goldhtml.WithUnsafe(), goldhtml.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(d, 0))),
	)
	root := markdown.Parser().Parse(text.NewReader(d.source))
	d.decorate(root)
	var out bytes.Buffer
	err = markdown.Renderer().Render(&out, d.source, root)
	return out.String(), err
}
