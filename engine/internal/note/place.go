package note

import "strings"

// Place is the part of a note that an anchor names.
type Place struct {
	Line int
	Span Span // a block, or a heading with its section
}

// Find returns where a link's anchor leads. It succeeds exactly when
// [Anchors.Has] does, and an anchor that names nothing leads to the whole body.
// Of headings that share a key, as "C" and "C++" do, the one that the anchor
// spells out comes first.
func (n *Note) Find(anchor string) (Place, bool) {
	if id, ok := strings.CutPrefix(anchor, "^"); ok {
		id = strings.ToLower(id)
		for _, b := range n.Blocks {
			if b.ID != "" && strings.ToLower(b.ID) == id {
				return Place{b.Line, b.Span}, true
			}
		}
		return Place{}, false
	}
	anchor = strings.TrimRight(anchor, "#")
	if anchor == "" {
		return Place{LineAt(n.Text, n.Frontmatter.End), Span{n.Frontmatter.End, len(n.Text)}}, true
	}
	cut := strings.LastIndexByte(anchor, '#') + 1
	anchors := n.Anchors()
	parent, level, ok := anchors.follow(anchor[:cut])
	if !ok {
		return Place{}, false
	}
	found, last := -1, strings.TrimSpace(anchor[cut:])
	for _, i := range anchors.headings[HeadingKey(last)] {
		if i <= parent || n.Headings[i].Level <= level {
			continue
		}
		if strings.EqualFold(n.Headings[i].Text, last) {
			found = i
			break
		}
		if found < 0 {
			found = i
		}
	}
	if found < 0 {
		return Place{}, false
	}
	return Place{n.Headings[found].Line, n.SectionOf(found)}, true
}

// SectionOf returns the i-th heading with all under it, up to the next heading
// of its level or higher.
func (n *Note) SectionOf(i int) Span {
	h := n.Headings[i]
	for _, next := range n.Headings[i+1:] {
		if next.Level <= h.Level {
			return Span{h.Span.Start, next.Span.Start}
		}
	}
	return Span{h.Span.Start, len(n.Text)}
}
