package analyze

import "strings"

// Literal finds a string without regard to ASCII case, by jumping between the
// places where its rarest byte stands.
type Literal struct {
	text string // in lower case
	rare int
}

// byCommonness lists the bytes that are frequent in notes, the most first.
const byCommonness = " etaoinsrlcdhmpu\n.-/gfb0y1w:,2v`k"

// NewLiteral returns the Literal of s, which must have no ASCII capitals.
func NewLiteral(s string) Literal {
	l, best := Literal{text: s}, -1
	for i := range len(s) {
		rank := strings.IndexByte(byCommonness, s[i])
		if rank < 0 {
			rank = len(byCommonness)
		}
		if rank >= best {
			l.rare, best = i, rank
		}
	}
	return l
}

// Occurrences is a search for a Literal in one text.
type Occurrences struct {
	Literal
	in           string
	lower, upper int // where the rare byte next stands, in each case
}

// In starts a search of text.
func (l Literal) In(text string) Occurrences { return Occurrences{l, text, -1, -1} }

// Next returns the first occurrence at or after from, or the text's length.
// From must not decrease between calls.
func (o *Occurrences) Next(from int) int {
	if o.text == "" {
		return from
	}
	b := o.text[o.rare]
	if b-'a' >= 26 {
		o.upper = len(o.in)
	}
	for at := from + o.rare; ; at++ {
		if o.lower < at {
			o.lower = indexFrom(o.in, b, at)
		}
		if o.upper < at {
			o.upper = indexFrom(o.in, b-0x20, at)
		}
		at = min(o.lower, o.upper)
		start := at - o.rare
		if start+len(o.text) > len(o.in) {
			return len(o.in)
		}
		if hasLowerPrefix(o.in[start:], o.text) {
			return start
		}
	}
}

func indexFrom(s string, b byte, from int) int {
	if from < len(s) {
		if n := strings.IndexByte(s[from:], b); n >= 0 {
			return from + n
		}
	}
	return len(s)
}

func hasLowerPrefix(s, prefix string) bool {
	for i := range len(prefix) {
		b := s[i]
		if b-'A' < 26 {
			b |= 0x20
		}
		if b != prefix[i] {
			return false
		}
	}
	return true
}
