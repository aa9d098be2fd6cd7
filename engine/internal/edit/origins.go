package edit

// This file works out which items of a list stay, which move and which are new.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/syncd/syncd/engine/internal/note"
)

// originsByValue returns for each item the index of an equal old one, or -1. None is given
// twice, and an item that equals the old one in its place has that.
func originsByValue(old, items []note.Value) []int {
	key := func(v note.Value) string {
		if f, ok := v.Float(); ok && v.Kind == note.Number && strings.ContainsAny(v.Text, ".eE") {
			return strconv.FormatFloat(f, 'f', -1, 64) // 1.10 is 1.1
		}
		text, _ := v.MarshalJSON() // it never fails
		return string(text)
	}
	origins, unused := slices.Repeat([]int{-1}, len(items)), map[string][]int{}
	for i, v := range old {
		if i < len(items) && sameValue(v, items[i]) {
			origins[i] = i
			continue
		}
		k := key(v)
		unused[k] = append(unused[k], i)
	}
	last := -1
	for i, v := range items {
		if k := key(v); origins[i] < 0 && len(unused[k]) > 0 {
			// Of several, the first after the last item's origin, which then need not move.
			at, _ := slices.BinarySearch(unused[k], last)
			at = min(at, len(unused[k])-1)
			origins[i] = unused[k][at]
			unused[k] = slices.Delete(unused[k], at, at+1)
		}
		last = max(last, origins[i])
	}
	return origins
}

// unmoved returns the indexes of as many items as possible whose origins are in order.
// Those that are in their old places win a tie.
func unmoved(origins []int) []int {
	var inPlace []int
	var ends []int                      // for each length, the item that ends a run so long with the lowest origin
	before := make([]int, len(origins)) // the item ahead of each in its run
	for i, origin := range origins {
		if origin < 0 {
			continue
		}
		if origin == i {
			inPlace = append(inPlace, i)
		}
		length, _ := slices.BinarySearchFunc(ends, origin, func(end, origin int) int { return origins[end] - origin })
		if length > 0 {
			before[i] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, i)
		}
		ends[length] = i
	}
	if len(inPlace) == len(ends) {
		return inPlace
	}
	for k := len(ends) - 1; k > 0; k-- {
		ends[k-1] = before[ends[k]]
	}
	return ends
}
