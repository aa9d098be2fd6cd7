package search

import "strings"

// SortKey parts an order such as "title", "-title" or "modified:asc" into its
// key, and whether it runs against that key's usual direction. Scores, times and
// sizes usually run from the largest. A leading "-" always means descending.
func SortKey(order string) (key string, reversed bool) {
	key, descending := strings.CutPrefix(order, "-")
	ascending := false
	if !descending {
		if key, descending = strings.CutSuffix(key, ":desc"); !descending {
			key, ascending = strings.CutSuffix(key, ":asc")
		}
	}
	if key == "score" || key == "modified" || key == "size" {
		return key, ascending
	}
	return key, descending
}
