package catalog

import (
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// Spell returns the target for a new link in from that leads to want, and false if
// there is none. A wikilink gets the shortest that rests on no tie between namesakes.
// A Markdown link gets the relative path, which any renderer follows.
func (c *Catalog) Spell(from, want *Entry, form note.LinkForm) (string, bool) {
	link := note.Link{Form: form, Target: "note"}
	if isMarkdown(form) {
		link.Target = "note.md"
	}
	spellings := c.spellings(from, want, link, isMarkdown(form))
	if name.Dir(from.Path) == name.Dir(want.Path) {
		spellings = append([]string{name.Base(want.Path)}, spellings...)
	}
	for _, spelling := range spellings {
		for _, target := range []string{withoutExtension(spelling, link), spelling} {
			if e, r := c.resolve(from, target, form); e == want && r != byPermalinkOrTitle {
				return target, true
			}
		}
	}
	return "", false
}
