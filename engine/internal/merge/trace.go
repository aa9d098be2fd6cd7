package merge

import (
	"slices"
	"strings"
)

// A Text is a file as [Trace] compares it: without its encoding, its line ends, the
// white space before them or the style of its properties' lists, which editors change unasked.
type Text struct {
	places []string       // the lines where the file has them, for line numbers
	lines  []string       // see withPlainLists
	counts map[string]int // of each line that is not blank
	pairs  map[string]int // see neighbours
	canvas *canvas        // nil unless it is one; see NewCanvas
}

// NewText reads a file's raw bytes.
func NewText(file string) *Text {
	text, _ := unwrap(file, layout{})
	cut := split(asUTF8(text))
	places := make([]string, cut.count())
	for i := range places {
		places[i] = strings.TrimRight(cut.at(i), " \t\r\n")
	}
	for len(places) > 0 && places[len(places)-1] == "" {
		places = places[:len(places)-1]
	}
	t := &Text{places: places, lines: withPlainLists(places), counts: make(map[string]int, len(places))}
	for _, line := range t.lines {
		if line != "" {
			t.counts[line]++
		}
	}
	return t
}

// neighbours counts each line together with the one above it. That shows a change
// of order or of blank lines, which the lines alone do not.
func (t *Text) neighbours() map[string]int {
	if t.pairs == nil {
		t.pairs = make(map[string]int, len(t.lines))
		above := ""
		for _, line := range t.lines {
			t.pairs[above+"\n"+line]++
			above = line
		}
	}
	return t.pairs
}

// A Trace is what one write did to a text: the lines of which it left more, and
// those of which it left fewer. It goes by counts and not by places, so it is still
// found after a person has typed beside it, or has moved it.
type Trace struct {
	added, removed []mark
	removal        removal
	ofOrder        bool   // the write only moved lines or spaced them, so the marks are neighbours
	line           int    // of the first difference, from 1
	above          string // the last line before that which is not blank
	gap            int    // how many lines above it is

	ofCanvas bool // both texts were canvases, so changes says what the write did
	changes  []change
}

// A mark is a line, with how often the text had it before and after a write.
type mark struct {
	text          string
	before, after int
}

// NewTrace returns what a write did. It keeps neither text in memory.
func NewTrace(before, after *Text) *Trace {
	t := &Trace{ofCanvas: before.canvas != nil && after.canvas != nil}
	if t.ofCanvas {
		t.changes = changesOf(before.canvas, after.canvas)
	}
	t.added, t.removed = marks(before.counts, after.counts)
	t.removal = removalOf(t.added, t.removed)
	if len(t.added)+len(t.removed) == 0 {
		t.ofOrder = true
		t.added, t.removed = marks(before.neighbours(), after.neighbours())
	}
	same := 0
	for same < min(len(before.places), len(after.places)) && before.places[same] == after.places[same] {
		same++
	}
	t.line = same + 1
	for i := same - 1; i >= 0 && t.above == ""; i-- {
		t.above, t.gap = strings.Clone(after.places[i]), same-i
	}
	return t
}

func marks(before, after map[string]int) (added, removed []mark) {
	for text, n := range after {
		if n > before[text] {
			added = append(added, mark{strings.Clone(text), before[text], n})
		}
	}
	for text, n := range before {
		if n > after[text] {
			removed = append(removed, mark{strings.Clone(text), n, after[text]})
		}
	}
	byText := func(a, b mark) int { return strings.Compare(a.text, b.text) }
	slices.SortFunc(added, byText)
	slices.SortFunc(removed, byText)
	return added, removed
}

// standsIn reports whether what the write did to this line shows in counts.
func (m mark) standsIn(counts map[string]int) bool {
	if m.after > m.before {
		return counts[m.text] > m.before
	}
	return counts[m.text] < m.before
}

func (t *Trace) countsOf(text *Text) map[string]int {
	if t.ofOrder {
		return text.neighbours()
	}
	return text.counts
}

// evidence returns the marks that say whether a text holds the write: what it
// added, or, if it added nothing, what it removed. If it did both, see also [removal].
func (t *Trace) evidence() []mark {
	if len(t.added) > 0 {
		return t.added
	}
	return t.removed
}

// AddedTo reports whether the write added lines, and text has every one of them
// and has not undone its [removal].
func (t *Trace) AddedTo(text *Text) bool {
	if t.removal.undoneIn(text) {
		return false
	}
	counts := t.countsOf(text)
	return len(t.added) > 0 && !slices.ContainsFunc(t.added, func(m mark) bool { return !m.standsIn(counts) })
}

// Returns reports whether the change from one text to the next brings most of the
// write back, to the letter. A line that is only like it does not count: an agent's
// next entry in a log is much like the one that was lost.
func (t *Trace) Returns(from, to *Text) bool {
	if t.ofCanvas && from.canvas != nil && to.canvas != nil {
		return t.returnsToCanvas(from.canvas, to.canvas)
	}
	if t.removal.undoneIn(to) {
		return false
	}
	marks := t.evidence()
	if t.removal.undoneIn(from) {
		marks = slices.Concat(marks, t.removal.lines)
	}
	was, is := t.countsOf(from), t.countsOf(to)
	back, missing := 0, 0
	for _, m := range marks {
		switch moved := is[m.text] - was[m.text]; {
		case moved*(m.after-m.before) > 0:
			back += weightOf(m.text)
		case !m.standsIn(is):
			missing += weightOf(m.text)
		}
	}
	return back > missing
}

// LineIn returns the line of text, from 1, at which the write would be.
func (t *Trace) LineIn(text *Text) int {
	line, distance := t.line, len(text.places)+t.line
	for i, candidate := range text.places {
		at := i + 1 + t.gap
		if d := max(at-t.line, t.line-at); t.above != "" && candidate == t.above && d < distance {
			line, distance = at, d
		}
	}
	return max(1, min(line, len(text.places)))
}
