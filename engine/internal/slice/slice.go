// Package slice makes the lists of replies, which are never nil, so that an
// empty one is [] in JSON and not null.
package slice

// Map converts each item.
func Map[A, B any](items []A, convert func(A) B) []B {
	out := make([]B, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}

// OrEmpty returns items, or an empty list in place of nil.
func OrEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
