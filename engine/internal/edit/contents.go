package edit

import (
	"slices"

	"github.com/syncd/syncd/engine/internal/note"
)

// contents is what text must still say after a refactoring has moved it.
type contents struct {
	headings          []string // in order
	links, ids, tasks []string // in any order
	comments          int
}

// contentsOf reads a note's body.
func contentsOf(text string) contents {
	n, markup := note.ParseMarkup(text)
	c := contentsIn(n, func(offset int) bool { return offset >= n.Frontmatter.End })
	c.comments = len(markup.Comments)
	return c
}

// contentsIn reads the part of a note that holds some offsets, but for its comments.
func contentsIn(n *note.Note, has func(offset int) bool) (c contents) {
	for _, h := range n.Headings {
		if has(h.Span.Start) {
			c.headings = append(c.headings, h.Text)
		}
	}
	for _, l := range n.Links {
		if has(l.Span.Start) && !l.OfBase { // contentsOf does not read bases
			c.links = append(c.links, l.Target+"#"+l.Anchor)
		}
	}
	for _, b := range n.Blocks {
		if b.ID != "" && has(b.Span.Start) {
			c.ids = append(c.ids, b.ID)
		}
	}
	for _, t := range n.Tasks {
		if has(t.Span.Start) {
			c.tasks = append(c.tasks, t.Status+t.Text)
		}
	}
	return c
}

func (c contents) plus(d contents) contents {
	return contents{
		headings: slices.Concat(c.headings, d.headings), links: slices.Concat(c.links, d.links),
		ids: slices.Concat(c.ids, d.ids), tasks: slices.Concat(c.tasks, d.tasks), comments: c.comments + d.comments,
	}
}

func (c contents) equal(d contents) bool {
	sameSet := func(a, b []string) bool {
		return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
	}
	return slices.Equal(c.headings, d.headings) && sameSet(c.links, d.links) && sameSet(c.ids, d.ids) && sameSet(c.tasks, d.tasks) && c.comments == d.comments
}

// lineKinds counts the lines of some notes' bodies by how each is read.
func lineKinds(texts ...string) map[string]int {
	counts := map[string]int{}
	for _, text := range texts {
		for _, l := range note.ShapeOf(text, note.Span{End: len(text)}).Lines {
			counts[describe(l)]++
		}
	}
	return counts
}
