package render

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"html"
	"strings"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/syncd/syncd/engine"
	"github.com/syncd/syncd/engine/internal/note"
)

// maxText bounds the Markdown of one page, with all that it embeds.
const maxText = 2 << 20

// Request asks for a note to be rendered.
type Request struct {
	ID     string // a path with or without ".md", a permalink, or a title
	Anchor string // "Heading", "Parent#Child" or "^block-id", to learn its line; optional
	Vault  string // the vault's name in the addresses of images and other files; optional
}

// RenderedNote is a note, ready to be shown.
type RenderedNote struct {
	engine.Snapshot
	engine.Summary
	HTML        string           `json:"html" doc:"The body, sanitised. Its links are the web page's addresses"`
	Notice      string           `json:"notice,omitempty" doc:"Why the body is plain text"`
	AnchorLine  int              `json:"anchor_line,omitempty" doc:"The line that the anchor asked for leads to, if it leads anywhere"`
	Properties  json.RawMessage  `json:"properties"`
	Shown       []Property       `json:"shown_properties" doc:"The same, ready to be shown"`
	Frontmatter string           `json:"frontmatter,omitempty" doc:"As it was typed, if it has a problem"`
	Headings    []engine.Heading `json:"headings"`
	Links       []engine.Link    `json:"links"`
	Problems    []engine.Problem `json:"problems"`
}

// A page is one note being rendered, with the budgets that its embeds share.
type page struct {
	ctx     context.Context
	view    *engine.View
	vault   string             // its name
	sources map[string]*source // by path; nil for one that cannot be read
	open    []excerpt          // the embeds being rendered, outermost first

	embeds  int
	text    int   // bytes rendered
	scanned int   // bytes of notes searched for the part to embed
	loaded  int64 // bytes of other notes read
	work    int64 // see meter

	coloured   int // bytes of code
	colourTime time.Duration
}

// An excerpt is a note, or the part of one that an anchor names.
type excerpt struct{ path, anchor string }

// Note renders a note. The note, all that it embeds and where its links lead
// come from the view's one revision, as far as the view's caller may see.
func Note(ctx context.Context, v *engine.View, req Request) (RenderedNote, error) {
	n, err := v.Read(ctx, engine.ReadRequest{ID: req.ID})
	if err != nil {
		return RenderedNote{}, err
	}
	p := &page{ctx: ctx, view: v, vault: req.Vault}
	out := p.renderNote(n, req.Anchor)
	if err := ctx.Err(); err != nil {
		return RenderedNote{}, err
	}
	return out, nil
}

func (p *page) renderNote(n engine.Note, anchor string) RenderedNote {
	s := newSource(n)
	p.sources, p.open = map[string]*source{n.Path: s}, []excerpt{{path: n.Path}}
	all, _ := s.Find("")
	body, notice := p.render(s, all)
	out := RenderedNote{
		Snapshot: n.Snapshot, Summary: n.Summary, HTML: sanitise(body), Notice: notice,
		Properties: n.Properties, Shown: p.properties(s), Frontmatter: s.brokenFrontmatter(),
		Headings: n.Headings, Links: n.Links, Problems: n.Problems,
	}
	if anchor != "" {
		place, _ := s.Find(anchor)
		out.AnchorLine = place.Line
	}
	return out
}

// render returns unsanitised HTML for a part of a note. If that has to be plain
// text, notice says why.
func (p *page) render(s *source, part note.Place) (body, notice string) {
	markdown := s.Text[part.Span.Start:part.Span.End]
	if len(markdown) > maxText {
		return plain(markdown[:maxText]), "This note is too long to format, so its first 2 MiB are shown as plain text."
	}
	p.text += len(markdown)
	body, err := newDocument(p, s, part).convert()
	if err != nil {
		return plain(markdown), "This note's Markdown is too tangled to format, so it is shown as plain text."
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
	input := masked(d.text, d.marks)
	m, notes := newMeter(d.page, input), new(inlineNotes)
	markdown := goldmark.New(
		goldmark.WithExtensions(
			extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
			extension.Strikethrough, extension.Linkify, extension.Footnote,
		),
		goldmark.WithParserOptions(
			parser.WithBlockParsers(util.Prioritized(blockMeter{m}, 0), util.Prioritized(fenceParser{d}, 750)),
			parser.WithParagraphTransformers(util.Prioritized(m, 0)),
			parser.WithInlineParsers(
				util.Prioritized(m, 0), util.Prioritized(taskParser{}, 10), util.Prioritized(markParser{d}, 20),
				util.Prioritized(notes, 30), util.Prioritized(highlightParser{}, 500),
			),
		),
		goldmark.WithRendererOptions(goldhtml.WithUnsafe(), goldhtml.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(d, 0))),
	)
	root := markdown.Parser().Parse(text.NewReader(input))
	notes.moveToFoot(root)
	d.decorate(root)
	var out bytes.Buffer
	err = markdown.Renderer().Render(&out, d.text, root)
	return out.String(), err
}
