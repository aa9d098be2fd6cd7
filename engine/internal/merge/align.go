package merge

import (
	"slices"
	"sort"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// A hunk replaces lines [a0, a1) of the old text with lines [b0, b1) of the new.
type hunk struct{ a0, a1, b0, b1 int }

func (h hunk) inserts() bool { return h.a0 == h.a1 }
func (h hunk) deletes() bool { return h.b0 == h.b1 }

func (h hunk) shifted(by int) hunk { return hunk{h.a0 + by, h.a1 + by, h.b0 + by, h.b1 + by} }

// maxWork is how many lines one comparison may search, a line counting again at
// each level. What is left over becomes one hunk: coarse, but still right.
const maxWork = 3 << 20

// aligner is a patience diff. Lines that occur once on each side are matched
// first, so blank lines and list markers do not pull unrelated text together,
// and lcs, which gives up after 100 differences, sees only the gaps.
type aligner struct {
	a, b  lines
	work  int
	hunks []hunk
}

// align returns the hunks that turn a into b, in order, none touching the next.
func align(a, b lines) []hunk {
	al := aligner{a: a, b: b}
	al.compare(hunk{0, a.count(), 0, b.count()})
	return al.settled()
}

func (al *aligner) compare(h hunk) {
	for !h.inserts() && !h.deletes() && al.a.at(h.a0) == al.b.at(h.b0) {
		h.a0, h.b0 = h.a0+1, h.b0+1
	}
	for !h.inserts() && !h.deletes() && al.a.at(h.a1-1) == al.b.at(h.b1-1) {
		h.a1, h.b1 = h.a1-1, h.b1-1
	}
	size := h.a1 - h.a0 + h.b1 - h.b0
	if size == 0 {
		return
	}
	if h.inserts() || h.deletes() || size == 2 || al.work+size > maxWork {
		al.hunks = append(al.hunks, h)
		return
	}
	al.work += size
	anchors, shared := al.anchors(h)
	switch {
	case !shared:
		al.hunks = append(al.hunks, h)
	case len(anchors) == 0:
		for _, d := range lcs.DiffLines(al.a.list(h.a0, h.a1), al.b.list(h.b0, h.b1)) {
			al.hunks = append(al.hunks, hunk{h.a0 + d.Start, h.a0 + d.End, h.b0 + d.ReplStart, h.b0 + d.ReplEnd})
		}
	default:
		for _, p := range anchors {
			al.compare(hunk{h.a0, int(p.a), h.b0, int(p.b)})
			h.a0, h.b0 = int(p.a)+1, int(p.b)+1
		}
		al.compare(h)
	}
}

// A pair is where one line is in each text.
type pair struct{ a, b int32 }

// anchors returns the longest ordered run of lines that occur once on each side
// of h, and whether the sides have any line in common.
func (al *aligner) anchors(h hunk) (run []pair, shared bool) {
	const absent, repeated = -1, -2
	index := make(map[string]int32, min(h.a1-h.a0, 1<<16))
	var pairs []pair
	for i := h.a0; i < h.a1; i++ {
		if k, ok := index[al.a.at(i)]; ok {
			pairs[k].a = repeated
			continue
		}
		index[al.a.at(i)] = int32(len(pairs))
		pairs = append(pairs, pair{int32(i), absent})
	}
	for j := h.b0; j < h.b1; j++ {
		if k, ok := index[al.b.at(j)]; ok {
			shared = true
			if pairs[k].b == absent {
				pairs[k].b = int32(j)
			} else {
				pairs[k].b = repeated
			}
		}
	}
	return longestRising(slices.DeleteFunc(pairs, func(p pair) bool { return p.a < 0 || p.b < 0 })), shared
}

// longestRising returns the longest subsequence of pairs in which b rises.
func longestRising(pairs []pair) []pair {
	if len(pairs) == 0 {
		return nil
	}
	var tails []int32
	before := make([]int32, len(pairs))
	for i, p := range pairs {
		k := sort.Search(len(tails), func(k int) bool { return pairs[tails[k]].b > p.b })
		if k > 0 {
			before[i] = tails[k-1]
		}
		if k == len(tails) {
			tails = append(tails, 0)
		}
		tails[k] = int32(i)
	}
	run := make([]pair, len(tails))
	for k, i := len(run)-1, tails[len(tails)-1]; k >= 0; k, i = k-1, before[i] {
		run[k] = pairs[i]
	}
	return run
}

// settled moves each insertion and deletion as far down as repeated lines let
// it go, so that the same change is the same hunk whatever else was edited.
func (al *aligner) settled() []hunk {
	out := al.hunks[:0]
	for i, h := range al.hunks {
		if n := len(out); n > 0 && out[n-1].a1 == h.a0 {
			h.a0, h.b0 = out[n-1].a0, out[n-1].b0
			out = out[:n-1]
		}
		limit := al.a.count()
		if i+1 < len(al.hunks) {
			limit = al.hunks[i+1].a0
		}
		for h.a1 < limit && (h.deletes() && al.a.at(h.a0) == al.a.at(h.a1) || h.inserts() && al.b.at(h.b0) == al.b.at(h.b1)) {
			h = h.shifted(1)
		}
		out = append(out, h)
	}
	return out
}
