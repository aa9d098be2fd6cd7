package note

import "strings"

// Place is the part of a note that an anchor names.
type Place struct {
	Line int
	Span Span // a block, a heading with its section, or an element's tag
}

// Find returns where a link's anchor leads. It succeeds exactly when
// [Anchors.Has] does, and an anchor that names nothing leads to the whole body.
func (n *Note) Find(anchor string) (Place, bool) {
	if id, ok := BlockAnchor(anchor); ok {
		id = strings.ToLower(id)
		for _, b := range n.Blocks {
			if b.ID != "" && strings.ToLower(b.ID) == id {
				return Place{b.Line, b.Span}, true
			}
		}
		return Place{}, false
	}
	parts, ok := n.Anchors().Follow(anchor)
	switch {
	case len(parts) > 0:
		i := parts[len(parts)-1].Heading
		return Place{n.Headings[i].Line, n.SectionOf(i)}, true
	case ok:
		return Place{LineAt(n.Text, n.Frontmatter.End), Span{n.Frontmatter.End, len(n.Text)}}, true
	}
	for _, e := range n.Elements {
		if e.ID == anchor {
			return Place{e.Line, e.Span}, true
		}
	}
	return Place{}, false
}

// SectionOf returns the i-th of [Note.Sections].
func (n *Note) SectionOf(i int) Span { return n.Sections()[i].Span }
