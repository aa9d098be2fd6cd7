package render

import (
	"fmt"
	"html"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/syncd/syncd/engine"
)

const (
	maxEmbedDepth = 4
	maxEmbeds     = 100      // of notes, in one page
	maxRead       = 32 << 20 // of whole notes, read for the parts that are embedded
)

// embed shows a file in place. What cannot be shown becomes a link to it.
func (d *document) embed(to, anchor, label, text string) string {
	src := "/v1/files/" + escapePath(to) + "?vault=" + url.QueryEscape(d.page.vault.Name())
	switch extensionOf(to) {
	case ".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".svg":
		return image(src, path.Base(to), text)
	case ".mp3", ".wav", ".m4a", ".ogg", ".flac", ".opus":
		return fmt.Sprintf(`<audio controls src="%s"></audio>`, html.EscapeString(src))
	case ".mp4", ".webm", ".mov", ".ogv":
		return fmt.Sprintf(`<video controls src="%s"></video>`, html.EscapeString(src))
	}
	if isNote(to) {
		if body, ok := d.page.embedNote(to, anchor); ok {
			return `<div class="md-embed"><div class="md-embed-title">` + link(to, anchor, label) + "</div>" + body + "</div>"
		}
	}
	return `<span class="md-attachment">` + link(to, anchor, label) + "</span>"
}

func (p *page) embedNote(to, anchor string) (string, bool) {
	key := to + "#" + anchor
	if len(p.open) > maxEmbedDepth || p.embeds >= maxEmbeds || p.text > maxText || p.read > maxRead || slices.Contains(p.open, key) {
		return "", false
	}
	p.embeds++
	request := engine.ReadRequest{ID: to}
	if strings.HasPrefix(anchor, "^") {
		request.Section, request.Occurrence = anchor, 1
	}
	n, err := p.vault.Read(p.ctx, p.caller, request)
	if err != nil {
		return "", false
	}
	p.read += n.Size
	p.mixed = p.mixed || n.Revision != p.revision
	source, line := n.Body, n.BodyLine
	if request.Section != "" {
		source, line = strings.TrimLeft(n.Content, " \t"), n.ContentLine
	} else if anchor != "" {
		source, line = section(n, anchor)
	}
	if p.text+len(source) > maxText || line == 0 {
		return "", false
	}
	p.open = append(p.open, key)
	body, _ := p.render(n, source, line)
	p.open = p.open[:len(p.open)-1]
	return body, true
}

// section returns the heading that "Heading#Sub" names and the text under it,
// and their first line, which is 0 if there is no such heading.
func section(n engine.Note, anchor string) (string, int) {
	var found engine.Heading
	rest := n.Headings
	for part := range strings.FieldsFuncSeq(anchor, func(r rune) bool { return r == '#' }) {
		key := headingKey(part)
		i := slices.IndexFunc(rest, func(h engine.Heading) bool { return h.Level > found.Level && headingKey(h.Text) == key })
		if i < 0 {
			return "", 0
		}
		found, rest = rest[i], rest[i+1:]
	}
	next := slices.IndexFunc(rest, func(h engine.Heading) bool { return h.Level <= found.Level })
	var text strings.Builder
	number := 0
	for line := range strings.Lines(lineEnds.Replace(n.Content)) {
		if number++; next >= 0 && number == rest[next].Line {
			break
		}
		if number >= found.Line {
			text.WriteString(line)
		}
	}
	return text.String(), found.Line
}

// headingKey drops case, and the punctuation that Obsidian leaves out of a link.
func headingKey(text string) string {
	return cases.Fold().String(norm.NFC.String(strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("!\"#$%&()*+,./:;<=>?@[\\]^`{|}~", r)
	}), " ")))
}
