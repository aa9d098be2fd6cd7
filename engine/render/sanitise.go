package render

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/microcosm-cc/bluemonday"

	"github.com/syncd/syncd/engine/internal/lazy"
)

const (
	inlineImagePattern = `^data:image/(?:png|jpeg|gif|webp|avif);base64,`
	// No part may start with a dot, by which a path could climb to another route.
	vaultFilePattern = `^/v1/files(?:/(?:[^./\\%?\s]|%[^2]|%2[^eE])[^/\\?\s]*)+\?vault=[^&\s]*(?:&v=[0-9a-f]*)?$`
)

var inlineImage = lazy.Regexp(inlineImagePattern)

// sanitise is the last thing done to all HTML, ours and a note's own alike.
func sanitise(markup string) string { return policy().Sanitize(escapeUnclosed(markup)) }

var (
	anyTag = lazy.Regexp(`<(/?)([a-zA-Z][^\s/<>]*)([\s/>])`)
	// swallowing are the tags whose content is dropped, or is not read as HTML.
	swallowing = strings.Fields("script style title textarea iframe frame frameset object noembed noframes noscript nostyle xmp plaintext")
	allowed    = strings.Fields(`h1 h2 h3 h4 h5 h6 p div span br wbr hr blockquote pre code kbd samp var em strong b i u s del ins mark
		sub sup small abbr cite q ul ol li dl dt dd table caption thead tbody tfoot tr th td details summary figure figcaption ruby rt rp`)
)

// escapeUnclosed makes text of what only looks like a tag, as it is never closed:
// the "<String>" of "List<String>", which would be dropped, and a "<title>", which
// would take the rest of the note with it.
func escapeUnclosed(markup string) string {
	tags := anyTag().FindAllStringSubmatchIndex(markup, -1)
	nameOf := func(tag []int) string { return strings.ToLower(markup[tag[4]:tag[5]]) }
	lastClosed := map[string]int{}
	for _, tag := range tags {
		if tag[3] > tag[2] {
			lastClosed[nameOf(tag)] = tag[1]
		}
	}
	var out strings.Builder
	at := 0
	for _, tag := range tags {
		name, typed := nameOf(tag), markup[tag[4]:tag[5]]
		bare := markup[tag[6]] == '>' || strings.HasSuffix(name, ",") // as in "Map<K, V>"
		isWord := bare && (!slices.Contains(allowed, name) || len(typed) == 1 && typed != name)
		if tag[0] >= lastClosed[name] && (isWord || slices.Contains(swallowing, name)) {
			out.WriteString(markup[at:tag[0]] + "&lt;")
			at = tag[0] + 1
		}
	}
	return out.String() + markup[at:]
}

// Classes and IDs are confined to prefixes that the page itself never uses, so
// that a note cannot pose as one of its controls.
var policy = sync.OnceValue(func() *bluemonday.Policy {
	match := regexp.MustCompile
	p := bluemonday.NewPolicy()
	p.AllowElements(allowed...)
	p.AllowAttrs("class").Matching(match(`^(?:md-[a-z-]+(?: md-[a-z-]+)*|footnotes|footnote-ref|footnote-backref)$`)).Globally()
	p.AllowAttrs("id").Matching(match(`^fn(?:ref\d*)?:\d+$`)).OnElements("li", "sup")
	p.AllowAttrs("data-line", "data-block", "data-callout").Matching(match(`^[a-z0-9-]+$`)).Globally()
	p.AllowAttrs("data-base", "data-view", "data-this").OnElements("div")
	p.AllowAttrs("title").Matching(match(`.`)).Globally()
	p.AllowAttrs("role").Matching(match(`^img$`)).OnElements("span")
	p.AllowAttrs("aria-label").Matching(match(`^(?:to do|done)$`)).OnElements("span")
	p.AllowAttrs("align").Matching(bluemonday.CellAlign).OnElements("th", "td", "p", "div")
	p.AllowAttrs("start", "colspan", "rowspan", "width", "height").Matching(match(`^\d{1,9}$`)).OnElements("ol", "th", "td", "img", "video")
	p.AllowAttrs("open").OnElements("details")
	p.AllowAttrs("alt").OnElements("img")
	p.AllowAttrs("controls").OnElements("audio", "video")
	p.AllowAttrs("src").Matching(match(vaultFilePattern+"|"+inlineImagePattern)).OnElements("img", "audio", "video", "source")
	p.AllowAttrs("href").Matching(match(`^(?:#|(?i:https?://|mailto:|tel:|obsidian://))`)).OnElements("a")

	p.AllowRelativeURLs(true)
	p.AllowURLSchemes("http", "https", "mailto", "tel", "obsidian")
	p.AllowURLSchemeWithCustomPolicy("data", func(u *url.URL) bool { return inlineImage().MatchString("data:" + u.Opaque) })
	p.RequireNoReferrerOnFullyQualifiedLinks(true)
	p.AddTargetBlankToFullyQualifiedLinks(true)
	return p
})
