package write

import (
	"strings"
	"unicode"

	"github.com/syncd/syncd/engine/internal/lazy"
)

// A merge, an extraction or a batch can take text out of one file and put it in
// another. Half of such a call would leave that text nowhere, so an undo and a
// proposal must know of it. They know steps and no verbs, and so tell by the lines.

// linkTargets matches the parts of a line that are spelled anew when it moves.
var linkTargets = lazy.Regexp(`\[\[.*?\]\]|\]\(.*?\)`)

// passage is some lines that have words, without their links' targets.
type passage map[string]bool

// passageOnlyIn returns the lines that f has and other lacks.
func passageOnlyIn(f, other *file) passage {
	lines := passage{}
	for line := range linesOnlyIn(f, other) {
		if strings.ContainsFunc(line, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }) {
			lines[strings.TrimSpace(linkTargets().ReplaceAllString(line, "]"))] = true
		}
	}
	return lines
}

func (p passage) size() (size int) {
	for line := range p {
		size += len(line)
	}
	return size
}

// A turnover is what one file loses and gains.
type turnover struct{ lost, gained passage }

func turnoverOf(before, after *file) turnover {
	return turnover{lost: passageOnlyIn(before, after), gained: passageOnlyIn(after, before)}
}

// movedText calls found with the places in files of each two that text moves between:
// at least half of what the one loses, or of what the other gains. A line that several
// gain counts for the last of them.
func movedText(files []turnover, found func(from, to int)) {
	gainer, gained := map[string]int{}, make([]int, len(files))
	for i, f := range files {
		gained[i] = f.gained.size()
		for line := range f.gained {
			if !f.lost[line] { // else only its links changed
				gainer[line] = i
			}
		}
	}
	for from, f := range files {
		shared, lost := map[int]int{}, f.lost.size()
		for line := range f.lost {
			if to, ok := gainer[line]; ok && !f.gained[line] {
				shared[to] += len(line)
			}
		}
		for to, size := range shared {
			if 2*size >= min(lost, gained[to]) {
				found(from, to)
			}
		}
	}
}
