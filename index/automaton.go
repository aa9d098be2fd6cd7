package index

import (
	"bytes"
	"sort"
)

// Automaton is a deterministic automaton over the bytes of a term.
type Automaton interface {
	Start() int
	Accept(state int, b byte) int
	IsMatch(state int) bool
	// CanMatch reports whether any further bytes, or none, could lead to a match.
	CanMatch(state int) bool
}

// TermsMatching is like [Reader.Terms], for the terms that a matches.
func (r *Reader) TermsMatching(a Automaton, fn func(term []byte) bool) error {
	for _, p := range r.parts {
		w := newWalk(p.segment, a, 0)
		for i, ok := w.next(); ok; i, ok = w.next() {
			if !fn(p.segment.text(i)) {
				return nil
			}
		}
	}
	return nil
}

// walk runs an automaton over sorted terms as if they were a trie: it keeps the
// states of a shared prefix, and leaps over all terms with a hopeless one.
type walk struct {
	s      *flatSegment
	a      Automaton
	at     int
	prefix []byte
	states []int // after each of the first 0, 1, ... bytes of prefix
}

func newWalk(s *flatSegment, a Automaton, from int) *walk {
	return &walk{s: s, a: a, at: from, states: append(make([]int, 0, 32), a.Start())}
}

// next returns the next term that matches.
func (w *walk) next() (int, bool) {
	for w.at < w.s.terms() {
		text := w.s.text(w.at)
		n := 0
		for n < len(w.prefix) && n < len(text) && text[n] == w.prefix[n] {
			n++
		}
		w.states = w.states[:n+1]
		for ; n < len(text); n++ {
			state := w.a.Accept(w.states[n], text[n])
			if !w.a.CanMatch(state) {
				break
			}
			w.states = append(w.states, state)
		}
		w.prefix = text[:n]
		if n < len(text) {
			w.leap(text[:n+1])
		} else if w.at++; w.a.IsMatch(w.states[n]) {
			return w.at - 1, true
		}
	}
	return 0, false
}

// leap moves past the terms with a prefix. They are usually few, so it searches
// outwards from the first.
func (w *walk) leap(prefix []byte) {
	beyond := func(i int) bool { return i >= w.s.terms() || !bytes.HasPrefix(w.s.text(i), prefix) }
	step := 1
	for !beyond(w.at + step) {
		w.at += step
		step *= 2
	}
	w.at += 1 + sort.Search(step-1, func(i int) bool { return beyond(w.at + 1 + i) })
}
