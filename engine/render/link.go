package render

import (
	"cmp"
	"fmt"
	"html"
	"net/url"
	"path"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/util"

	"github.com/syncd/syncd/engine/internal/lazy"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

var imageSize = lazy.Regexp(`(?:^|\|)\s*(\d{1,4})(?:x(\d{1,4}))?\s*$`)

// wholeLink shows the source's i-th link, with its text as it was typed.
func (d *document) wholeLink(i int) string {
	l, to := d.source.Links[i], d.source.leadsTo[i]
	if l.Embed {
		return d.page.embed(to, l.Anchor, labelOf(l), l.Text)
	}
	return d.page.link(to, l.Anchor, cmp.Or(l.Text, labelOf(l)))
}

// labelOf returns the words of a link that has no text of its own.
func labelOf(l note.Link) string {
	if l.Anchor == "" {
		return l.Target
	}
	return strings.TrimPrefix(l.Target+" › "+strings.ReplaceAll(l.Anchor, "#", " › "), " › ")
}

func tagLink(tag string) string {
	return `<a class="md-tag" href="#/search?tag=` + url.QueryEscape(tag) + `">#` + html.EscapeString(tag) + "</a>"
}

// indexed returns the link that the index has where goldmark found one, and the
// path that it leads to. What the index does not have, such as "[text]()", is no link.
func (d *document) indexed(n ast.Node) (l note.Link, to string, ok bool) {
	if m, ok := d.markAt(n.Pos()); ok && m.kind == markdownMark {
		return d.source.Links[m.index], d.source.leadsTo[m.index], true
	}
	return note.Link{}, "", false
}

func (d *document) markdownLink(n *ast.Link) (string, string) {
	if note.IsURL(string(n.Destination)) {
		return fmt.Sprintf(`<a href="%s" title="%s">`, address(n.Destination), html.EscapeString(string(n.Title))), "</a>"
	}
	l, to, ok := d.indexed(n)
	if !ok {
		return "", ""
	}
	return d.page.linkTags(to, l.Anchor)
}

func (d *document) markdownImage(n *ast.Image) string {
	text := d.words(n)
	switch {
	case inlineImage().Match(n.Destination):
		return image(string(n.Destination), "", text)
	case note.IsURL(string(n.Destination)): // fetching it would tell its host who reads what
		label := html.EscapeString(cmp.Or(imageSize().ReplaceAllString(text, ""), "Remote image"))
		if n.Parent().Kind() == ast.KindLink {
			return `<span class="md-remote">` + label + "</span>"
		}
		return fmt.Sprintf(`<a class="md-remote" href="%s" title="Remote images are not loaded">%s</a>`, address(n.Destination), label)
	}
	l, to, ok := d.indexed(n)
	if !ok {
		return html.EscapeString(text)
	}
	return d.page.embed(to, l.Anchor, cmp.Or(l.Target, text), text)
}

func address(destination []byte) string {
	return html.EscapeString(string(util.URLEscape(destination, true)))
}

func (p *page) link(to, anchor, label string) string {
	start, end := p.linkTags(to, anchor)
	return start + html.EscapeString(label) + end
}

func (p *page) linkTags(to, anchor string) (string, string) {
	if to == "" {
		return "<span " + leadsNowhere + ">", "</span>"
	}
	return "<a " + p.linkAttributes(to, anchor) + ">", "</a>"
}

const leadsNowhere = `class="md-missing" title="This link leads nowhere"`

// shownAttribute reports whether a link is the href of an "a", or the src of an
// element that the page shows. The sanitiser drops any other.
func shownAttribute(n *note.Note, l note.Link) bool {
	if l.Form != note.HTML {
		return false
	}
	const reach = 4096 // back to the tag's start, which keeps a huge tag linear
	before := n.Text[max(0, l.Span.Start-reach):l.TargetSpan.Start]
	return shownTag().MatchString(before[strings.LastIndexByte(before, '<')+1:])
}

var shownTag = lazy.Regexp(`(?is)^(?:a\s(?:.*\s)?href|(?:img|audio|video|source)\s(?:.*\s)?src)\s*=\s*["']?\s*$`)

// attribute returns what stands for the source's i-th link, a src or an href.
func (d *document) attribute(i int) string {
	l, to := d.source.Links[i], d.source.leadsTo[i]
	switch {
	case to == "":
		return leadsNowhere
	case l.Embed:
		return `src="` + html.EscapeString(d.page.fileAddress(to)) + `"`
	}
	return d.page.linkAttributes(to, l.Anchor)
}

// linkAttributes marks a link as broken if its heading or block is missing. It
// still opens the note.
func (p *page) linkAttributes(to, anchor string) string {
	href, broken := "#/file/"+escapePath(to), ""
	if name.IsNote(to) {
		href = "#/note/" + escapePath(to)
	}
	if anchor != "" {
		href += "?at=" + url.QueryEscape(anchor)
		if s := p.load(to); s != nil && !s.anchors.Has(anchor) {
			broken = ` class="md-missing" title="The note has no such heading or block"`
		}
	}
	return `href="` + html.EscapeString(href) + `"` + broken
}

// image takes Obsidian's "alt|300" and "300x200" for its text.
func image(src, file, text string) string {
	size := ""
	if match := imageSize().FindStringSubmatch(text); match != nil {
		text, size = strings.TrimSuffix(text, match[0]), ` width="`+match[1]+`"`
		if match[2] != "" {
			size += ` height="` + match[2] + `"`
		}
	}
	return fmt.Sprintf(`<img src="%s" alt="%s"%s>`, html.EscapeString(src), html.EscapeString(cmp.Or(text, file)), size)
}

func escapePath(p string) string { return strings.ReplaceAll(url.PathEscape(p), "%2F", "/") }

func extensionOf(p string) string { return strings.ToLower(path.Ext(p)) }
