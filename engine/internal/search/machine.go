package search

import (
	"context"
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// A machine runs the standard library's compiled program as a DFA that is
// built as the text needs it. Package regexp has none: it is some twenty times
// slower on a whole vault, and cannot be cancelled. A machine is for one goroutine.
type machine struct {
	*pattern
	states []machineState
	ids    map[machineState]int32
	// A state's id is the offset of its row in ascii, which holds ids too.
	ascii []int32
	wide  []wideStep // a direct-mapped cache of the other transitions
	size  int        // of the states, in bytes
	built int        // transitions, ever
	seen  []int      // by instruction, the last transition that reached it
}

type machineState struct {
	threads  string // the instructions that wait for the next character
	previous rune   // -1, or a character of the same kind as the last one
}

type wideStep struct {
	from, to int32
	r        rune
}

const (
	unbuilt    = 0
	accepted   = -1
	startState = utf8.RuneSelf
	maxSize    = 1 << 20 // after which the states are forgotten and built again
	maxKept    = 32      // machines that one reader keeps
)

func (r *reader) machine(p *pattern) *machine {
	m := r.machines[p]
	if m == nil {
		if r.machines == nil || len(r.machines) == maxKept {
			r.machines = map[*pattern]*machine{}
		}
		m = &machine{pattern: p}
		r.machines[p] = m
	}
	return m
}

func (m *machine) reset() {
	m.states, m.ids = append(m.states[:0], machineState{}), map[machineState]int32{}
	m.ascii = append(m.ascii[:0], make([]int32, utf8.RuneSelf)...)
	m.wide, m.seen = make([]wideStep, 1<<12), make([]int, len(m.program.Inst))
	m.size = 0
	m.id(machineState{previous: -1})
}

func (m *machine) id(s machineState) int32 {
	id, ok := m.ids[s]
	if !ok {
		id = int32(len(m.ascii))
		m.size += len(s.threads) + 4*utf8.RuneSelf
		m.ids[s], m.states = id, append(m.states, s)
		m.ascii = append(m.ascii, make([]int32, utf8.RuneSelf)...)
	}
	return id
}

// firstEnd returns the first offset at which a match ends, or -1. It gives up
// with -1 if ctx is cancelled.
func (m *machine) firstEnd(ctx context.Context, text string) int {
	if !m.mayMatch(text) {
		return -1
	}
	if m.states == nil {
		m.reset()
	}
	state := int32(startState)
	for i := 0; ; {
		for table := m.ascii; i < len(text) && text[i] < utf8.RuneSelf; i++ {
			next := table[state+int32(text[i])]
			if next <= unbuilt {
				break
			}
			state = next
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if size == 0 {
			r = -1
		}
		next := m.step(state, r)
		if next == accepted {
			return i
		}
		if size == 0 || m.built%64 == 0 && ctx.Err() != nil {
			return -1
		}
		state, i = next, i+size
	}
}

// step follows one character, or with -1 the end of the text.
func (m *machine) step(from int32, r rune) int32 {
	isASCII, slot := r >= 0 && r < utf8.RuneSelf, uint32(r+from*3)%uint32(len(m.wide))
	if isASCII && m.ascii[from+r] != unbuilt {
		return m.ascii[from+r]
	}
	if w := m.wide[slot]; w.from == from && w.r == r {
		return w.to
	}
	to := int32(accepted)
	if next, matched := m.follow(m.states[from/utf8.RuneSelf], r); !matched {
		if m.size >= maxSize {
			m.reset()
			return m.id(next)
		}
		to = m.id(next)
	}
	if isASCII {
		m.ascii[from+r] = to
	} else {
		m.wide[slot] = wideStep{from, to, r}
	}
	return to
}

// follow runs every thread of s, and a new one, up to and over r.
func (m *machine) follow(s machineState, r rune) (next machineState, matched bool) {
	m.built++
	stack, around := []uint32{uint32(m.program.Start)}, syntax.EmptyOpContext(s.previous, r)
	for threads := []byte(s.threads); len(threads) > 0; threads = threads[4:] {
		stack = append(stack, binary.LittleEndian.Uint32(threads))
	}
	var waiting []uint32
	for len(stack) > 0 {
		pc := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; m.seen[pc] == m.built {
			continue
		}
		m.seen[pc] = m.built
		switch inst := &m.program.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return next, true
		case syntax.InstAlt, syntax.InstAltMatch:
			stack = append(stack, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			stack = append(stack, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^around == 0 {
				stack = append(stack, inst.Out)
			}
		case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
			if r >= 0 && inst.MatchRune(r) {
				waiting = append(waiting, inst.Out)
			}
		}
	}
	slices.Sort(waiting)
	var threads []byte
	for _, pc := range slices.Compact(waiting) {
		threads = binary.LittleEndian.AppendUint32(threads, pc)
	}
	next = machineState{string(threads), ' '}
	if r == '\n' {
		next.previous = r
	} else if syntax.IsWordChar(r) {
		next.previous = 'a'
	}
	return next, false
}
