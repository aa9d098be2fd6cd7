package render

import (
	"cmp"
	"fmt"
	"html"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/util"

	"github.com/syncd/syncd/engine"
)

var (
	outside   = regexp.MustCompile(`^(?:[A-Za-z][A-Za-z0-9+.-]{0,31}:|//)`)
	imageSize = regexp.MustCompile(`(?:^|\|)\s*(\d{1,4})(?:x(\d{1,4}))?\s*$`)
	percent   = regexp.MustCompile(`(?:%[0-9A-Fa-f]{2})+`)
)

// A linkKey finds one of the engine's links. The line tells apart a wikilink and
// a Markdown link that share a target but not a file; line 0 is any.
type linkKey struct {
	target string
	line   int
}

func resolutions(links []engine.Link) map[linkKey]string {
	paths := map[linkKey]string{}
	for _, l := range links {
		if l.Resolved != nil {
			paths[linkKey{l.Target, l.Line}], paths[linkKey{l.Target, 0}] = *l.Resolved, *l.Resolved
		}
	}
	return paths
}

// resolve returns the path that a link leads to, or "".
func (d *document) resolve(n ast.Node, target string) string {
	if target == "" {
		return d.path
	}
	return cmp.Or(d.links[linkKey{target, d.line(n)}], d.links[linkKey{target, 0}])
}

func (d *document) wikiLink(n *wiki) string {
	to, label := d.resolve(n, n.target), n.target
	if n.anchor != "" {
		label = strings.TrimPrefix(label+" › "+strings.ReplaceAll(n.anchor, "#", " › "), " › ")
	}
	if n.embed {
		return d.embed(to, n.anchor, label, n.text)
	}
	return link(to, n.anchor, cmp.Or(n.text, label))
}

func (d *document) markdownLink(n *ast.Link) (string, string) {
	if outside.Match(n.Destination) {
		return fmt.Sprintf(`<a href="%s" title="%s">`, address(n.Destination), html.EscapeString(string(n.Title))), "</a>"
	}
	target, anchor := splitDestination(n.Destination)
	return linkTags(d.resolve(n, target), anchor)
}

func (d *document) markdownImage(n *ast.Image) string {
	text := d.words(n)
	switch {
	case inlineImage.Match(n.Destination):
		return image(string(n.Destination), "", text)
	case outside.Match(n.Destination): // fetching it would tell its host who reads what
		label := html.EscapeString(cmp.Or(imageSize.ReplaceAllString(text, ""), "Remote image"))
		if n.Parent().Kind() == ast.KindLink {
			return `<span class="md-remote">` + label + "</span>"
		}
		return fmt.Sprintf(`<a class="md-remote" href="%s" title="Remote images are not loaded">%s</a>`, address(n.Destination), label)
	}
	target, anchor := splitDestination(n.Destination)
	return d.embed(d.resolve(n, target), anchor, target, text)
}

func address(destination []byte) string {
	return html.EscapeString(string(util.URLEscape(destination, true)))
}

// splitDestination decodes as the engine does: a "%" that starts no escape stays.
func splitDestination(destination []byte) (target, anchor string) {
	decode := func(s string) string {
		return percent.ReplaceAllStringFunc(strings.TrimSpace(s), func(escapes string) string {
			decoded, _ := url.PathUnescape(escapes) // the pattern admits only good ones
			return decoded
		})
	}
	target, anchor, _ = strings.Cut(string(util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(destination)))), "#")
	return decode(target), decode(anchor)
}

func link(to, anchor, label string) string {
	start, end := linkTags(to, anchor)
	return start + html.EscapeString(label) + end
}

func linkTags(to, anchor string) (string, string) {
	if to == "" {
		return `<span class="md-missing" title="This link leads nowhere">`, "</span>"
	}
	href := "#/file/" + escapePath(to)
	if isNote(to) {
		href = "#/note/" + escapePath(to)
	}
	if anchor != "" {
		href += "?at=" + url.QueryEscape(anchor)
	}
	return `<a href="` + html.EscapeString(href) + `">`, "</a>"
}

// image takes Obsidian's "alt|300" and "300x200" for its text.
func image(src, name, text string) string {
	size := ""
	if match := imageSize.FindStringSubmatch(text); match != nil {
		text, size = strings.TrimSuffix(text, match[0]), ` width="`+match[1]+`"`
		if match[2] != "" {
			size += ` height="` + match[2] + `"`
		}
	}
	return fmt.Sprintf(`<img src="%s" alt="%s"%s>`, html.EscapeString(src), html.EscapeString(cmp.Or(text, name)), size)
}

func escapePath(p string) string { return strings.ReplaceAll(url.PathEscape(p), "%2F", "/") }

func extensionOf(p string) string { return strings.ToLower(path.Ext(p)) }

func isNote(p string) bool { return extensionOf(p) == ".md" || extensionOf(p) == ".markdown" }
