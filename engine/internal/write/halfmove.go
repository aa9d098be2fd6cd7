package write

import (
	"fmt"
	"slices"
)

// A partChoice is some of the hunks of a proposal or a review. It tells when they
// take out text that the rest would have put somewhere else, as half of a merge does.
type partChoice struct {
	paths      []string
	made, left []turnover // by path: what the chosen hunks do, and what the rest would gain
}

// add notes a file's bytes as they are, with the chosen hunks, and with all of them.
func (c *partChoice) add(path string, now, chosen, all []byte) {
	part := newFile(path, chosen)
	var made, left turnover
	if !slices.Equal(now, chosen) {
		made = turnoverOf(newFile(path, now), part)
	}
	if !slices.Equal(chosen, all) {
		left.gained = passageOnlyIn(newFile(path, all), part)
	}
	c.paths, c.made, c.left = append(c.paths, path), append(c.made, made), append(c.left, left)
}

func (c *partChoice) warnings() (warnings []string) {
	// The chosen hunks come last, so text that they put anywhere counts as placed.
	movedText(slices.Concat(c.left, c.made), func(from, to int) {
		if n := len(c.paths); to < n {
			warnings = append(warnings, fmt.Sprintf("this takes text out of %q without the hunk that puts it in %q, so only history keeps that text",
				c.paths[from-n], c.paths[to]))
		}
	})
	slices.Sort(warnings)
	return warnings
}
