package note

import (
	"slices"
	"strings"
)

// looseLinks records the links in the parts of the frontmatter that gave no
// property, such as "with: [[A]], [[B]]". Such a part is read as plain lines.
func (p *parser) looseLinks() {
	n := p.note
	if !slices.ContainsFunc(n.Problems, func(p Problem) bool { return p.Kind == "frontmatter" }) || n.FrontmatterTooLarge() {
		return
	}
	startsKey, separator := startsYAMLKey, ":"
	if p.text[0] == '+' {
		startsKey, separator = startsTOMLKey, "="
	}
	parsed := make(map[int]bool, len(n.Properties))
	for _, property := range n.Properties {
		parsed[property.Line] = true
	}
	for _, link := range n.Links {
		parsed[link.Line] = true
	}
	opening, linkType, sound := "", LinksTo, false
	for number, closing := 2, p.lines.at(n.Frontmatter.End-1); number < closing; number++ {
		line := p.lines.content(p.text, number)
		text := line.of(p.text)
		if number == 2 || startsKey(text, opening) {
			opening, linkType, sound = text, LinksTo, false
			if key, _, ok := strings.Cut(text, separator); ok && !strings.ContainsAny(key, "[<") {
				linkType = strings.Trim(key, " \t\"'")
			}
		}
		if sound = sound || parsed[number]; sound || strings.HasPrefix(strings.TrimSpace(text), "#") {
			continue
		}
		first := len(n.Links)
		p.addLinksIn(quoted{value: text, start: line.Start}, linkType, scanAllInline)
		for i := range n.Links[first:] {
			n.Links[first+i].Loose = true
		}
	}
}
