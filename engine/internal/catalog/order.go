package catalog

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
)

// An order is one sorted list of the entries that it holds.
type order struct {
	holds   func(*Entry) bool
	compare func(a, b *Entry) int
	// digit returns the nth eight bytes of what compare looks at first, and zero
	// past their end.
	digit func(e *Entry, n int) uint64
}

const (
	byPath = iota
	byID
	byName
	byPermalink
	bySlug
	byTitle
	byHash
	orderCount
)

var orders = [orderCount]order{
	byPath: {
		func(*Entry) bool { return true },
		ComparePaths,
		func(e *Entry, n int) uint64 { return digitOf(e.key, n) },
	},
	byID: {
		func(e *Entry) bool { return e.ID != 0 },
		func(a, b *Entry) int { return thenPath(cmp.Compare(a.ID, b.ID), a, b) },
		func(e *Entry, n int) uint64 { return e.ID >> (64 * n) },
	},
	byName: {
		(*Entry).IsFile,
		compareNames,
		func(e *Entry, n int) uint64 { return digitOf(e.nameKey, n) },
	},
	byPermalink: {
		func(e *Entry) bool { return e.Kind == Note },
		compareClaims,
		func(e *Entry, n int) uint64 { return digitOf(e.wantedKey, n) },
	},
	bySlug: {
		func(e *Entry) bool { return e.slugKey != "" && e.Kind == Note && !e.conflict },
		func(a, b *Entry) int { return thenPath(strings.Compare(a.slugKey, b.slugKey), a, b) },
		func(e *Entry, n int) uint64 { return digitOf(e.slugKey, n) },
	},
	byTitle: {
		func(e *Entry) bool { return e.titleKey != "" },
		func(a, b *Entry) int { return thenPath(strings.Compare(a.titleKey, b.titleKey), a, b) },
		func(e *Entry, n int) uint64 { return digitOf(e.titleKey, n) },
	},
	byHash: {
		(*Entry).IsFile,
		func(a, b *Entry) int {
			if c := bytes.Compare(a.Hash[:], b.Hash[:]); c != 0 {
				return c
			}
			return thenPath(cmp.Compare(a.Stat.Inode, b.Stat.Inode), a, b)
		},
		func(e *Entry, n int) uint64 { return digitOf(e.Hash[:], n) },
	},
}

// ComparePaths is the order of [Catalog.All].
func ComparePaths(a, b *Entry) int { return thenPath(strings.Compare(a.key, b.key), a, b) }

func thenPath(c int, a, b *Entry) int {
	if c != 0 {
		return c
	}
	return strings.Compare(a.Path, b.Path)
}

func digitOf[T string | []byte](key T, n int) uint64 {
	var digit [8]byte
	copy(digit[:], key[min(8*n, len(key)):])
	return binary.BigEndian.Uint64(digit[:])
}

// A rank is an index into a list of entries, and the digit that it is being sorted by.
type rank struct {
	digit uint64
	index int
}

// sorted returns the entries that o holds, in order. Sorting by one digit at a
// time visits an entry a few times, where comparing entries would miss the
// cache at every step, and that was most of a restart.
func (o order) sorted(entries []*Entry) []rank {
	ranks := make([]rank, 0, len(entries))
	for i, e := range entries {
		if o.holds(e) {
			ranks = append(ranks, rank{index: i})
		}
	}
	o.sortFrom(0, ranks, entries)
	return ranks
}

// sortFrom sorts ranks that agree in all digits before the nth.
func (o order) sortFrom(n int, ranks []rank, entries []*Entry) {
	for i := range ranks {
		ranks[i].digit = o.digit(entries[ranks[i].index], n)
	}
	slices.SortFunc(ranks, func(a, b rank) int { return cmp.Compare(a.digit, b.digit) })
	for len(ranks) > 0 {
		tied := 1
		for tied < len(ranks) && ranks[tied].digit == ranks[0].digit {
			tied++
		}
		if tied > 8 && ranks[0].digit != 0 {
			o.sortFrom(n+1, ranks[:tied], entries)
		} else {
			slices.SortFunc(ranks[:tied], func(a, b rank) int { return o.compare(entries[a.index], entries[b.index]) })
		}
		ranks = ranks[tied:]
	}
}
