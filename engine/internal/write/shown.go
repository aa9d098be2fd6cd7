package write

import (
	"fmt"
	"slices"

	"github.com/syncd/syncd/engine/internal/bases"
	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/note"
)

// Text that moves to another note can show something else there, though each of its
// links leads where it led. This file words the warnings of that.

// selfEmbeds warns of each embed in the note at path that lies in what it shows.
func (p *plan) selfEmbeds(path string) (warnings []string) {
	n, e := p.files[path].note(), p.cat.Get(path)
	for _, link := range n.Links {
		if !link.Embed || link.Commented || p.cat.Resolve(e, link) != e {
			continue
		}
		if place, ok := n.Find(link.Anchor); ok && place.Span.Start <= link.Span.Start && link.Span.Start < place.Span.End {
			warnings = append(warnings, fmt.Sprintf("%q embeds itself at line %d; remove that embed, or put the text that it showed in its place", path, link.Line))
		}
	}
	return slices.Compact(warnings)
}

// basesWithThis warns of each base that uses "this" and that the note at path holds or
// embeds, from a line on. That text has come from the note at origin.
func (p *plan) basesWithThis(path string, firstLine int, origin string) (warnings []string, err error) {
	n, e := p.files[path].note(), p.cat.Get(path)
	check := func(yaml string, line int) {
		if b, err := bases.Parse(yaml); err == nil && line >= firstLine && b.UsesThis() {
			warnings = append(warnings, fmt.Sprintf(`the base at line %d of %q uses "this", which now means that note and not %q; check its rows`, line, path, origin))
		}
	}
	for _, text := range n.Bases() {
		check(text.YAML, note.LineAt(n.Text, text.Offset(0)))
	}
	for _, link := range n.Links {
		to := p.cat.Resolve(e, link)
		if !link.Embed || link.Commented || to == nil || to.Kind != catalog.Base || !to.HasRecord() || !p.scope.Sees(to) {
			continue
		}
		saved, err := p.peekIn(p.view, to.Path)
		if err != nil {
			return nil, err
		}
		if saved != nil {
			check(saved.Text, link.Line)
		}
	}
	return slices.Compact(warnings), nil
}
