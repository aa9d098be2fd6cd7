package merge

import (
	"slices"
	"strings"
)

// A removal is what a write took out altogether while it also added or edited other
// lines. It is judged apart from those: an editor that sets "updated:" to today's
// date has the write's one new line even when it saves an old buffer.
type removal struct {
	lines []mark // removed, and not edited into an added line
	fresh int    // the weight of the added lines that are no edit of a removed one
}

func removalOf(added, removed []mark) removal {
	if len(added) == 0 || len(removed) == 0 {
		return removal{}
	}
	added, removed = withoutKeysOf(added, removed), withoutKeysOf(removed, added)
	r := removal{lines: withoutWordsOf(removed, added)}
	for _, m := range withoutWordsOf(added, removed) {
		r.fresh += weightOf(m.text)
	}
	return r
}

// withoutKeysOf leaves out each line such as "key: value" whose key is among the others.
func withoutKeysOf(lines, others []mark) []mark {
	keys := map[string]bool{}
	for _, m := range others {
		if key, _, found := strings.Cut(m.text, ": "); found && !strings.Contains(key, " ") {
			keys[key] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(lines), func(m mark) bool {
		key, _, found := strings.Cut(m.text, ": ")
		return found && keys[key]
	})
}

// withoutWordsOf leaves out each line of which the others have enough words for it to
// have been edited into them. Each of their words is used once.
func withoutWordsOf(lines, others []mark) (rest []mark) {
	spare := map[string]int{}
	for _, m := range others {
		for _, word := range wordsOf(m.text) {
			spare[word]++
		}
	}
	for _, m := range lines {
		shared := 0
		for _, word := range wordsOf(m.text) {
			if spare[word] > 0 {
				spare[word]--
				shared += wordWeight(word)
			}
		}
		if float64(shared) < akin*float64(weightOf(m.text)) {
			rest = append(rest, m)
		}
	}
	return rest
}

// standingIn returns the part of the removal that no later write has put back in a text.
func (r removal) standingIn(text *Text) removal {
	r.lines = slices.DeleteFunc(slices.Clone(r.lines), func(m mark) bool { return !m.standsIn(text.counts) })
	return r
}

// undoneIn reports whether two thirds of the lines are back in a text, to the letter.
// They must also outweigh what was new in the write: a person who has its new
// paragraph, and types a heading that it removed, has overwritten nothing.
func (r removal) undoneIn(text *Text) bool {
	back, away := 0, 0
	for _, m := range r.lines {
		if m.standsIn(text.counts) {
			away += weightOf(m.text)
		} else {
			back += weightOf(m.text)
		}
	}
	return back > r.fresh && back >= 2*away
}
