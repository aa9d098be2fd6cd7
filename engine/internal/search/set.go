package search

import (
	"iter"
	"math/bits"
)

// A set holds slots of the view's index. The nil set is empty, and a set is
// not changed once it is built, so sets may be shared.
type set []uint64

func newSet(slots int) set { return make(set, (slots+63)/64) }

func (s set) add(slot uint32) { s[slot/64] |= 1 << (slot % 64) }

func (s set) has(slot uint32) bool { return int(slot/64) < len(s) && s[slot/64]&(1<<(slot%64)) != 0 }

func (s set) count() (n int) {
	for _, w := range s {
		n += bits.OnesCount64(w)
	}
	return n
}

func (s set) all() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for i, w := range s {
			for ; w != 0; w &= w - 1 {
				if !yield(uint32(i*64 + bits.TrailingZeros64(w))) {
					return
				}
			}
		}
	}
}

func (s set) same(t set) bool { return len(s) > 0 && len(t) > 0 && &s[0] == &t[0] }

func (s set) and(t set) set {
	if s == nil || t == nil {
		return nil
	}
	if s.same(t) {
		return s
	}
	out := make(set, len(s))
	for i, w := range s {
		out[i] = w & t[i]
	}
	return out
}

func (s set) or(t set) set {
	if s == nil || s.same(t) {
		return t
	}
	if t == nil {
		return s
	}
	out := make(set, len(s))
	for i, w := range s {
		out[i] = w | t[i]
	}
	return out
}

func (s set) without(t set) set {
	if s == nil || s.same(t) {
		return nil
	}
	if t == nil {
		return s
	}
	out := make(set, len(s))
	for i, w := range s {
		out[i] = w &^ t[i]
	}
	return out
}
