package render

import (
	"fmt"
	"html"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine"
	"github.com/syncd/syncd/engine/internal/name"
)

const (
	maxEmbedDepth = 4
	maxEmbeds     = 100      // of notes, in one page
	maxRead       = 32 << 20 // of whole notes, read for the parts that are embedded or linked to
)

// embed shows a file in place. What cannot be shown becomes a link to it.
func (p *page) embed(to, anchor, label, text string) string {
	switch extensionOf(to) {
	case ".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".svg":
		return image(p.fileAddress(to), path.Base(to), text)
	case ".mp3", ".wav", ".m4a", ".ogg", ".flac", ".opus":
		return fmt.Sprintf(`<audio controls src="%s"></audio>`, html.EscapeString(p.fileAddress(to)))
	case ".mp4", ".webm", ".mov", ".ogv":
		return fmt.Sprintf(`<video controls src="%s"></video>`, html.EscapeString(p.fileAddress(to)))
	case ".base":
		return p.base(to, anchor, p.link(to, anchor, label))
	}
	if name.IsNote(to) {
		if body, ok := p.embedNote(to, anchor); ok {
			return `<div class="md-embed"><div class="md-embed-title">` + p.link(to, anchor, label) + "</div>" + body + "</div>"
		}
	}
	return `<span class="md-attachment">` + p.link(to, anchor, label) + "</span>"
}

// fileAddress names the file's version, so that a browser loads each new one. A file that
// the first scan has not read yet has none.
func (p *page) fileAddress(path string) string {
	address := "/v1/files/" + escapePath(path) + "?vault=" + url.QueryEscape(p.vault)
	if at, err := p.view.Locate(p.ctx, engine.LocateRequest{ID: path}); err == nil && at.Hash != "" {
		address += fmt.Sprintf("&v=%.12s", at.Hash)
	}
	return address
}

// base marks where a base belongs: a file and one of its views, or with no file
// the YAML in inside. Whoever shows the page fills the rows in.
func (p *page) base(file, view, inside string) string {
	return fmt.Sprintf(`<div class="md-base" data-base="%s" data-view="%s" data-this="%s">%s</div>`,
		html.EscapeString(file), html.EscapeString(view), html.EscapeString(p.open[len(p.open)-1].path), inside)
}

func (p *page) embedNote(to, anchor string) (string, bool) {
	key := excerpt{to, anchor}
	if len(p.open) > maxEmbedDepth || p.embeds >= maxEmbeds || p.text > maxText || slices.Contains(p.open, key) {
		return "", false
	}
	p.embeds++
	s := p.load(to)
	if s == nil || p.scanned > maxRead {
		return "", false
	}
	p.scanned += len(s.Text)
	part, found := s.Find(anchor)
	if strings.HasPrefix(anchor, "^") { // a nested item would be read as code
		part.Span.Start = part.Span.End - len(strings.TrimLeft(s.Text[part.Span.Start:part.Span.End], " \t"))
	}
	if !found || p.text+part.Span.End-part.Span.Start > maxText {
		return "", false
	}
	p.open = append(p.open, key)
	body, _ := p.render(s, part)
	p.open = p.open[:len(p.open)-1]
	return body, true
}

// load returns the note at a path, or nil if it is no note, cannot be read, or
// is beyond the page's budget. It reads each note once.
func (p *page) load(path string) *source {
	s, known := p.sources[path]
	if known || !name.IsNote(path) || p.loaded > maxRead {
		return s
	}
	if n, err := p.view.Read(p.ctx, engine.ReadRequest{ID: path}); err == nil {
		p.loaded += n.Size
		s = newSource(n)
	}
	p.sources[path] = s
	return s
}
