package merge

import (
	"slices"
	"strings"
)

const (
	// keptShare is how much of a line's weight another must have to be a rewording of it.
	keptShare = 0.6
	// akin is the likeness from which a line may be an edit of another.
	akin = 0.4
	// maxWordWork is how many words one save's judgement may compare. After that
	// only exact lines count, so that a doubt is reported and not passed over.
	maxWordWork = 2 << 20
	// mostMarks is how many lines of one write are looked for. A longer one is sampled evenly.
	mostMarks = 100
)

// A Loss is a write that a save no longer holds.
type Loss struct {
	Write int // its index
	// Within is the later write, lost too, that had rewritten all of its lines; else -1.
	Within int
}

// Lost returns the writes that a save no longer holds, oldest first. The writes
// were made in order, and left the text last.
//
// A write is lost if two thirds of what it added are gone, or if two thirds of the
// lines that it took out altogether are back. A line is not gone if it was reworded:
// if the save has a line that no version had, with most of the write's own words,
// and more like it than like any other. What a later write took away is no loss,
// unless that write is lost too.
//
// A canvas is judged by its nodes and edges, if every version of it can be read.
func Lost(writes []*Trace, last, save *Text) []Loss {
	if last.canvas != nil && save.canvas != nil && !slices.ContainsFunc(writes, func(w *Trace) bool { return !w.ofCanvas }) {
		return lostOfCanvas(writes, last.canvas, save.canvas)
	}
	j := judge{last: last, save: save, writes: writes, bags: map[string]bag{}}
	return j.losses()
}

// losses is [Lost] for lines.
func (j *judge) losses() []Loss {
	var losses []Loss
	rewrittenBy := map[string]int{} // the lines that lost writes replaced
	for i, w := range slices.Backward(j.writes) {
		counts := w.countsOf(j.last)
		standing := slices.DeleteFunc(slices.Clone(w.evidence()), func(m mark) bool { return !m.standsIn(counts) })
		loss := Loss{Write: i, Within: -1}
		if len(standing) == 0 {
			for _, m := range w.added {
				if later, ok := rewrittenBy[m.text]; ok {
					standing, loss.Within = append(standing, m), later
				}
			}
		}
		if !j.lost(w, standing) {
			if !w.removal.standingIn(j.last).undoneIn(j.save) {
				continue
			}
			loss.Within = -1
		}
		losses = append(losses, loss)
		for _, m := range w.removed {
			if len(w.added) > 0 {
				rewrittenBy[m.text] = i
			}
		}
	}
	slices.Reverse(losses)
	return losses
}

// A judge compares one save with the writes before it.
type judge struct {
	last, save *Text
	writes     []*Trace
	work       int
	bags       map[string]bag

	// These are worked out when a line is first missed.
	typed       []string // the lines of the save that no version had
	typedPhrase string
}

// lost weighs the marks of a write that the save has against those that it lacks.
func (j *judge) lost(w *Trace, marks []mark) bool {
	counts := w.countsOf(j.save)
	// Nobody rewords a write by putting back all that it replaced.
	exact := w.ofOrder || len(w.removed) > 0 && !slices.ContainsFunc(w.removed, func(m mark) bool { return m.standsIn(counts) })
	held, gone := 0, 0
	for i := 0; i < len(marks); i += 1 + len(marks)/mostMarks {
		m := marks[i]
		stands := m.standsIn(counts)
		switch {
		case exact:
		case m.after < m.before:
			stands = stands && !j.hasRewording(w, m.text) // the editor still had the line, and it was edited
		case !stands:
			stands = j.survives(w, m.text)
		}
		if stands {
			held += weightOf(m.text)
		} else {
			gone += weightOf(m.text)
		}
	}
	if w.ofOrder && len(w.added) > 0 { // typing between two lines parts them too, so the old order must be back
		return gone > held && slices.ContainsFunc(w.removed, func(m mark) bool { return !m.standsIn(counts) })
	}
	return gone > 0 && gone >= 2*held
}

// survives reports whether the person started from a line that the write added,
// although the save does not have it to the letter.
func (j *judge) survives(w *Trace, line string) bool {
	words := j.bag(line)
	old, found := j.closest(words, len(w.removed), func(i int) string { return w.removed[i].text })
	if !found {
		return j.hasRewording(w, line)
	}
	// The write changed a part of a line, so only that part tells the two apart.
	if i := slices.IndexFunc(w.removed, func(m mark) bool { return m.text == old }); !w.removed[i].standsIn(j.save.counts) {
		return false
	}
	put, taken := words.without(j.bag(old)), j.bag(old).without(words)
	typed := j.typedLines()
	now, found := j.closest(words, len(typed), func(i int) string { return typed[i] })
	if !found {
		// If the line was mostly the person's own, they would have deleted it either way.
		return 2*put.weight() < words.weight() || j.hasRewording(w, line)
	}
	hasPut := put.shareIn(j.bag(now).without(j.bag(old)))
	hasTaken := taken.shareIn(j.bag(now).without(words))
	switch {
	case len(put) == 0:
		return len(taken) == 0 || hasTaken < keptShare
	case len(taken) == 0:
		return hasPut >= akin
	}
	return hasPut >= keptShare || hasPut >= akin && hasPut > hasTaken || hasTaken == 0 && strings.Contains(j.typedPhrase, phrase(line))
}

// hasRewording reports whether the person typed something that is this line, edited.
func (j *judge) hasRewording(w *Trace, line string) bool {
	words, typed := j.bag(line), j.typedLines()
	if len(words) == 0 || len(typed) == 0 {
		return false
	}
	// Wrapped, joined or marked up anew, it has the same words in the same order.
	if whole := phrase(line); len(words) > 3 && j.afford(len(j.typedPhrase)/64) && strings.Contains(j.typedPhrase, whole) && !j.wasElsewhere(w, whole) {
		return true
	}
	for _, candidate := range typed {
		other := j.bag(candidate)
		if !j.afford(len(words) + len(other)) {
			return false
		}
		if words.shareIn(other) >= keptShare && !j.hasRival(w, other, max(akin, likeness(words, other))) {
			return true
		}
	}
	return false
}

// wasElsewhere reports whether a phrase was in a line that the person edited, and the write did not.
func (j *judge) wasElsewhere(w *Trace, whole string) bool {
	return !j.afford(len(j.last.lines)) || slices.ContainsFunc(j.last.lines, func(line string) bool {
		return j.save.counts[line] == 0 && !w.adds(line) && j.afford(len(line)/4) && strings.Contains(phrase(line), whole)
	})
}

// hasRival reports whether a typed line is as much like some line that the write
// did not add. Then it is an edit of that one, or one more of a list's kind.
func (j *judge) hasRival(w *Trace, typed bag, least float64) bool {
	return slices.ContainsFunc(j.last.lines, func(line string) bool {
		other := j.bag(line)
		return !j.afford(len(typed)+len(other)) || likeness(typed, other) >= least && !w.adds(line)
	})
}

func (t *Trace) adds(line string) bool {
	_, found := slices.BinarySearchFunc(t.added, line, func(m mark, line string) int { return strings.Compare(m.text, line) })
	return found
}

// closest returns the one of n lines that is most like words, if any is akin.
func (j *judge) closest(words bag, n int, line func(int) string) (best string, found bool) {
	most := akin
	for i := range n {
		other := j.bag(line(i))
		if !j.afford(len(words) + len(other)) {
			break
		}
		if like := likeness(words, other); like >= most {
			best, most, found = line(i), like, true
		}
	}
	return best, found
}

func (j *judge) typedLines() []string {
	if j.typedPhrase != "" {
		return j.typed
	}
	former := map[string]bool{}
	for _, w := range j.writes {
		for _, m := range w.removed {
			former[m.text] = true
		}
	}
	for _, line := range j.save.lines {
		if line != "" && j.last.counts[line] == 0 && !former[line] {
			j.typed = append(j.typed, line)
		}
	}
	j.typedPhrase = phrase(j.typed...)
	return j.typed
}

func (j *judge) bag(line string) bag {
	words, known := j.bags[line]
	if !known {
		words = bagOf(line)
		j.bags[line] = words
	}
	return words
}

func (j *judge) afford(words int) bool {
	j.work += words + 1
	return j.work <= maxWordWork
}
