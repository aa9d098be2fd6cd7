package search

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// nearness is an automaton over terms that accepts the words within some edits
// of one word: characters added, dropped, changed, or swapped with the next.
// Its states are built as the dictionary reaches them. State 0 accepts nothing.
type nearness struct {
	text   string
	word   []rune
	edits  byte
	states []nearState
	ids    map[nearState]int
	next   [][256]int32 // 1 + a state, once known
}

type nearState struct {
	row, above string // the last two rows of the table of distances, capped at edits+1
	last       rune   // the last character, if the word has it
	begun      string // the bytes so far of an unfinished character, if the word has them
	missing    int    // how many more it needs
}

func newNearness(word string, edits int) *nearness {
	a := &nearness{text: word, word: []rune(word), edits: byte(edits), ids: map[nearState]int{}}
	row := make([]byte, len(a.word)+1)
	for i := range row {
		row[i] = min(byte(i), a.edits+1)
	}
	a.id(nearState{})
	a.id(nearState{row: string(row)})
	return a
}

func (a *nearness) id(s nearState) int {
	id, ok := a.ids[s]
	if !ok {
		id = len(a.states)
		a.ids[s], a.states, a.next = id, append(a.states, s), append(a.next, [256]int32{})
	}
	return id
}

func (a *nearness) Start() int              { return 1 }
func (a *nearness) CanMatch(state int) bool { return state != 0 }

func (a *nearness) IsMatch(state int) bool {
	s := &a.states[state]
	return state != 0 && s.missing == 0 && s.row[len(a.word)] <= a.edits
}

func (a *nearness) Accept(state int, b byte) int {
	if state != 0 && a.next[state][b] == 0 {
		to := a.id(a.follow(a.states[state], b))
		a.next[state][b] = int32(to + 1)
	}
	return max(0, int(a.next[state][b])-1)
}

func (a *nearness) follow(s nearState, b byte) nearState {
	switch {
	case b == rootMark[0]:
		return s
	case b < ' ': // a term of another kind
		return nearState{}
	case b < utf8.RuneSelf:
		return a.consume(s, rune(b))
	case s.missing > 0:
		if s.missing--; s.begun != "" {
			s.begun += string([]byte{b})
		}
	default:
		s.begun, s.missing = string([]byte{b}), max(1, int(b>>4)-12)
	}
	if !strings.Contains(a.text, s.begun) {
		s.begun = ""
	}
	if s.missing > 0 {
		return s
	}
	r, _ := utf8.DecodeRuneInString(s.begun)
	return a.consume(s, r)
}

func (a *nearness) consume(s nearState, r rune) nearState {
	row := make([]byte, len(s.row))
	row[0] = min(s.row[0]+1, a.edits+1)
	for i, c := range a.word {
		row[i+1] = min(row[i]+1, s.row[i+1]+1, s.row[i]+1, a.edits+1)
		if c == r {
			row[i+1] = min(row[i+1], s.row[i])
		}
		if i > 0 && c == s.last && a.word[i-1] == r {
			row[i+1] = min(row[i+1], s.above[i-1]+1)
		}
	}
	switch {
	case slices.Min(row) > a.edits:
		return nearState{}
	case slices.Contains(a.word, r):
		return nearState{row: string(row), above: s.row, last: r}
	}
	return nearState{row: string(row)}
}
