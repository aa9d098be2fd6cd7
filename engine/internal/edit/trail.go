package edit

import (
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/note"
)

// A Trail says what became of a note's headings and blocks in a refactoring, and so
// how each link to one must now be spelled. Headings keep their order: a stretch
// of them may have left for another note, and any of them may have new words.
type Trail struct {
	before, stayed, left *outline
	moved                note.Span         // of before
	first, count         int               // the headings in moved
	landed               int               // the place of the first of them among left's
	whole                bool              // the note itself is gone
	ids                  map[string]string // the new block IDs, by the old in lower case
}

// An outline is a note with its anchors worked out.
type outline struct {
	*note.Note
	anchors *note.Anchors
}

func outlineOf(n *note.Note) *outline { return &outline{n, n.Anchors()} }

// Reworded returns the trail between two versions of a note that have the same
// headings in other words, or nil if they differ in no heading's words or in more.
func Reworded(before, after *note.Note) *Trail {
	if before == nil || after == nil || len(before.Headings) != len(after.Headings) ||
		slices.EqualFunc(before.Headings, after.Headings, func(a, b note.Heading) bool { return a.Text == b.Text }) {
		return nil
	}
	return inPlace(before, after)
}

// inPlace returns the trail of a note that kept all of its headings, and may have gained some after them.
func inPlace(before, after *note.Note) *Trail {
	return &Trail{before: outlineOf(before), stayed: outlineOf(after)}
}

// Landing is where a link leads now.
type Landing struct {
	Anchor string
	Left   bool // it is in the other note
	// Shadowed is set if a heading of the same name comes first, and only GitHub's
	// numbering tells them apart, which Obsidian does not read. It counts from 1 among
	// the headings that the note had.
	Shadowed int
}

// Follow returns where a link into the note must lead, to reach the text that it
// reached. An anchor that was broken stays as it is.
func (t *Trail) Follow(link note.Link) (Landing, error) {
	if link.Anchor == "" || !t.before.anchors.Has(link.Anchor) {
		return Landing{Anchor: link.Anchor, Left: t.whole}, nil
	}
	id, isBlock := note.BlockAnchor(link.Anchor)
	if parts, _ := t.before.anchors.Follow(link.Anchor); len(parts) > 0 && !isBlock {
		return t.followHeadings(link, parts)
	}
	to := Landing{Anchor: link.Anchor, Left: t.whole}
	if t.left != nil && !t.whole && strings.Trim(link.Anchor, "#") != "" {
		place, _ := t.before.Find(link.Anchor)
		to.Left = holds(t.moved, place.Span.Start)
	}
	if renamed := t.ids[strings.ToLower(id)]; isBlock && renamed != "" {
		to.Anchor = strings.TrimSuffix(link.Anchor, id) + renamed
	}
	if !isBlock && to.Left && t.left.elements(link.Anchor) > t.before.elements(link.Anchor) {
		return to, invalid("both notes have an HTML element with the id %q, which a link leads to; rename one first", link.Anchor)
	}
	return to, nil
}

func holds(s note.Span, offset int) bool { return s.Start <= offset && offset < s.End }

func (o *outline) elements(id string) (count int) {
	for _, e := range o.Elements {
		if e.ID == id {
			count++
		}
	}
	return count
}

// heading returns the note that the i-th heading is in now, and its place there.
func (t *Trail) heading(i int) (*outline, int) {
	switch {
	case i < t.first:
		return t.stayed, i
	case i < t.first+t.count:
		return t.left, t.landed + i - t.first
	}
	return t.stayed, i - t.count
}

// followHeadings keeps as much of a link's spelling as still leads to its heading.
func (t *Trail) followHeadings(link note.Link, parts []note.AnchorPart) (Landing, error) {
	last := parts[len(parts)-1]
	home, want := t.heading(last.Heading)
	var spelled []string
	for _, part := range parts {
		if in, i := t.heading(part.Heading); in == home {
			typed := link.Anchor[part.Span.Start:part.Span.End]
			if home.Headings[i].Text != t.before.Headings[part.Heading].Text {
				typed = home.spell(i, t.styleOf(link, part))
			}
			spelled = append(spelled, typed)
		}
	}
	tries := []string{strings.Join(spelled, "#")}
	if len(parts) == len(spelled) && slices.EqualFunc(parts, spelled, func(p note.AnchorPart, s string) bool { return link.Anchor[p.Span.Start:p.Span.End] == s }) {
		tries[0] = link.Anchor // with its own spaces and marks
	}
	slugged := t.styleOf(link, last) == note.AsSlug
	if slugged {
		// GitHub reads only a slug, even where another spelling happens to lead there too.
		if slug := home.anchors.Slug(want); len(parts) == 1 && slug != t.before.anchors.Slug(last.Heading) {
			tries = nil
		}
		tries = append(tries, home.anchors.Slug(want))
	}
	to := Landing{Left: home == t.left}
	for _, to.Anchor = range append(tries, home.paths(want)...) {
		if home.leadsTo(to.Anchor, want) {
			return to, nil
		}
	}
	to.Anchor, to.Shadowed = home.anchors.Slug(want), last.Heading+1
	if !home.leadsTo(to.Anchor, want) {
		return to, invalid("no link could lead to the heading %.100q any more; rename it first", home.Headings[want].Text)
	}
	return to, nil
}

// styleOf tells GitHub's "setup" for "## Setup" from Obsidian's, which also finds it.
func (t *Trail) styleOf(link note.Link, part note.AnchorPart) note.AnchorStyle {
	typed := link.Anchor[part.Span.Start:part.Span.End]
	isAddress := link.Form != note.Wiki && link.Form != note.CanvasFile
	if isAddress && typed == t.before.anchors.Slug(part.Heading) && typed != t.before.Headings[part.Heading].Text {
		return note.AsSlug
	}
	return part.Style
}

func (o *outline) leadsTo(anchor string, heading int) bool {
	parts, _ := o.anchors.Follow(anchor)
	return len(parts) > 0 && parts[len(parts)-1].Heading == heading && !strings.HasPrefix(anchor, "^")
}

// unlinkable is what would end a wikilink's anchor, or start something else in it.
var unlinkable = strings.NewReplacer("[", " ", "]", " ", "#", " ", "|", " ", "^", " ", "\\", " ", "%%", " ", "`", " ")

func (o *outline) spell(heading int, style note.AnchorStyle) string {
	text := o.Headings[heading].Text
	switch style {
	case note.AsSlug:
		return o.anchors.Slug(heading)
	case note.AsShown:
		text = note.ShownText(text)
	case note.AsTyped:
	}
	return strings.Join(strings.Fields(unlinkable.Replace(text)), " ")
}

// paths returns the ways to name a heading by itself and by its parents, the shortest first.
func (o *outline) paths(heading int) []string {
	paths, level := []string{o.spell(heading, note.AsTyped)}, o.Headings[heading].Level
	for i := heading - 1; i >= 0 && level > 1; i-- {
		if o.Headings[i].Level < level {
			level = o.Headings[i].Level
			paths = append(paths, o.spell(i, note.AsTyped)+"#"+paths[len(paths)-1])
		}
	}
	return paths
}
