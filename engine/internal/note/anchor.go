package note

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/syncd/syncd/engine/internal/name"
)

// Anchors answers which anchors a note has. It is worth making once for many
// links, and does not keep the note's text alive.
type Anchors struct {
	blocks, elements map[string]bool
	headings         []anchorHeading  // as the note's Headings
	typed, shown     map[string][]int // positions in headings, by HeadingKey
	slugs            map[string]int   // by the folded slug
}

type anchorHeading struct {
	level      int
	text, slug string
}

// AnchorStyle is the way in which an anchor names a heading.
type AnchorStyle uint8

// The styles, in the order in which they are tried. The examples name
// "## Seed [list](https://example.com)".
const (
	AsTyped AnchorStyle = iota // "Seed list https example com", as Obsidian writes it
	AsShown                    // "Seed list": see [ShownText]
	AsSlug                     // "seed-list", as on GitHub: see [Anchors.Slug]
)

// AnchorPart is one heading of an anchor such as "Heading#Sub".
type AnchorPart struct {
	Span    Span // in the anchor
	Heading int  // its position in the note's Headings
	Style   AnchorStyle
}

// Anchors returns the note's headings, block IDs and elements' IDs.
func (n *Note) Anchors() *Anchors {
	a := &Anchors{
		blocks: map[string]bool{}, elements: map[string]bool{}, shown: map[string][]int{},
		typed: make(map[string][]int, len(n.Headings)), slugs: make(map[string]int, len(n.Headings)),
	}
	for _, b := range n.Blocks {
		if b.ID != "" {
			a.blocks[strings.Clone(strings.ToLower(b.ID))] = true
		}
	}
	for _, e := range n.Elements {
		a.elements[strings.Clone(e.ID)] = true
	}
	repeats := map[string]int{}
	for i, h := range n.Headings {
		text := strings.Clone(h.Text)
		key := HeadingKey(text)
		a.typed[key] = append(a.typed[key], i)
		if shown := ShownText(text); shown != text {
			key = HeadingKey(shown)
			a.shown[key] = append(a.shown[key], i)
		}
		plain := headingSlug(text)
		slug := plain
		for _, taken := a.slugs[name.Fold(slug)]; taken; _, taken = a.slugs[name.Fold(slug)] {
			repeats[plain]++
			slug = plain + "-" + strconv.Itoa(repeats[plain])
		}
		a.slugs[name.Fold(slug)] = i
		a.headings = append(a.headings, anchorHeading{level: h.Level, text: text, slug: slug})
	}
	return a
}

// Slug returns GitHub's anchor for the i-th heading, with the "-1" of a repeat.
func (a *Anchors) Slug(i int) string { return a.headings[i].slug }

// BlockAnchor returns the ID that an anchor such as "^id" names. Excalidraw puts
// before it how much of the drawing to show, as in "^group=id". The ID always
// ends the anchor.
func BlockAnchor(anchor string) (id string, ok bool) {
	if id, ok = strings.CutPrefix(anchor, "^"); ok {
		if view, rest, cut := strings.Cut(id, "="); cut && slices.Contains([]string{"group", "area", "frame", "clippedframe"}, view) {
			id = rest
		}
	}
	return id, ok
}

// Has reports whether a link's anchor leads somewhere in the note: to a heading,
// a block or an HTML element.
func (a *Anchors) Has(anchor string) bool {
	if id, ok := BlockAnchor(anchor); ok {
		return a.blocks[strings.ToLower(id)]
	}
	_, ok := a.Follow(anchor)
	return ok || a.elements[anchor]
}

// Follow returns the headings that an anchor names. As in Obsidian, each part is
// the first heading of that name that is later and deeper than the part before.
// Of last parts that share a key, as "C" and "C++" do, the one that the anchor
// spells out comes first.
func (a *Anchors) Follow(anchor string) (parts []AnchorPart, ok bool) {
	anchor = strings.TrimRight(anchor, "#")
	after, start := -1, 0
	for text := range strings.SplitSeq(anchor, "#") {
		span := Span{start, start + len(text)}
		if start = span.End + 1; text == "" {
			continue
		}
		part, ok := a.find(text, after, span.End == len(anchor))
		if !ok {
			return nil, false
		}
		part.Span = span.trim(anchor)
		parts, after = append(parts, part), part.Heading
	}
	return parts, true
}

// find returns the heading that one part of an anchor names, under the one at
// position after, or anywhere if that is -1.
func (a *Anchors) find(text string, after int, last bool) (AnchorPart, bool) {
	fits := func(i int) bool { return after < 0 || i > after && a.headings[i].level > a.headings[after].level }
	text = strings.TrimSpace(text)
	key := HeadingKey(text)
	for style, candidates := range [...][]int{AsTyped: a.typed[key], AsShown: a.shown[key]} {
		i := -1
		if last {
			i = slices.IndexFunc(candidates, func(i int) bool { return fits(i) && strings.EqualFold(a.headings[i].text, text) })
		}
		if i < 0 {
			i = slices.IndexFunc(candidates, fits)
		}
		if i >= 0 {
			return AnchorPart{Heading: candidates[i], Style: AnchorStyle(style)}, true
		}
	}
	i, ok := a.slugs[name.Fold(text)]
	return AnchorPart{Heading: i, Style: AsSlug}, ok && fits(i)
}

// HeadingKey returns the form in which a heading and an anchor compare: without
// case, and without the punctuation that Obsidian leaves out of a link.
func HeadingKey(text string) string {
	return name.Fold(strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("!\"#$%&()*+,./:;<=>?@[\\]^`{|}~", r)
	}), " "))
}
