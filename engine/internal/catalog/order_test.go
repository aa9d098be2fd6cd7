package catalog

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestSortingByDigitsAgreesWithCompare(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	text := func() (s string) {
		for range r.IntN(5) {
			s += []string{"a", "B", "folder-7/", "\x00\x00\x00\x00\x00\x00\x00\x00", "é"}[r.IntN(5)]
		}
		return s
	}
	entries := make([]*Entry, 2000)
	for i := range entries {
		e := &Entry{Path: text() + strconv.Itoa(i) + "/" + text() + ".md", ID: r.Uint64N(50) << r.IntN(60), OwnTitle: text(), Wanted: text(), Declared: i%2 == 0}
		e.Hash[r.IntN(len(e.Hash))], e.Hash[0] = byte(r.IntN(3)), 1
		entries[i] = e.Seal()
	}
	for i, o := range orders {
		var got []*Entry
		for _, r := range o.sorted(entries) {
			got = append(got, entries[r.index])
		}
		want := slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool { return !o.holds(e) })
		if slices.SortFunc(want, o.compare); !slices.Equal(got, want) {
			t.Errorf("order %d differs", i)
		}
	}
}
