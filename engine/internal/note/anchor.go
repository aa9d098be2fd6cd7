package note

import (
	"strings"
	"unicode"

	"github.com/syncd/syncd/engine/internal/name"
)

// Anchors answers which anchors a note has. It is worth making once for many
// links, and does not keep the note's text alive.
type Anchors struct {
	blocks   map[string]bool
	headings map[string][]int // positions in levels, by HeadingKey
	levels   []int
}

// Anchors returns the note's headings and block IDs.
func (n *Note) Anchors() *Anchors {
	a := &Anchors{blocks: map[string]bool{}, headings: make(map[string][]int, len(n.Headings))}
	for _, b := range n.Blocks {
		if b.ID != "" {
			a.blocks[strings.Clone(strings.ToLower(b.ID))] = true
		}
	}
	for i, h := range n.Headings {
		key := strings.Clone(HeadingKey(h.Text))
		a.headings[key] = append(a.headings[key], i)
		a.levels = append(a.levels, h.Level)
	}
	return a
}

// Has reports whether a link's anchor, "Heading#Sub" or "^block", leads somewhere
// in the note. As in Obsidian, each part of a heading path is the
// first heading of that name that is later and deeper than the part before.
func (a *Anchors) Has(anchor string) bool {
	if id, ok := strings.CutPrefix(anchor, "^"); ok {
		return a.blocks[strings.ToLower(id)]
	}
	_, _, ok := a.follow(anchor)
	return ok
}

// follow returns the position and level of the heading that a path of headings
// leads to. For an empty path they are -1 and 0.
func (a *Anchors) follow(path string) (position, level int, ok bool) {
	position = -1
parts:
	for part := range strings.SplitSeq(path, "#") {
		if part == "" {
			continue
		}
		for _, i := range a.headings[HeadingKey(part)] {
			if i > position && a.levels[i] > level {
				position, level = i, a.levels[i]
				continue parts
			}
		}
		return 0, 0, false
	}
	return position, level, true
}

// HeadingKey returns the form in which a heading and an anchor compare: without
// case, and without the punctuation that Obsidian leaves out of a link.
func HeadingKey(text string) string {
	return name.Fold(strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("!\"#$%&()*+,./:;<=>?@[\\]^`{|}~", r)
	}), " "))
}
