package edit

// This file finds where a renamed tag or property may still be named, in text that is
// not for syncd to change.

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/bases"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// UnsureTag returns a text in one of n's bases that may mean the tag, and that
// [BaseRenaming.Apply] leaves, or "" if there is none.
func (r BaseRenaming) UnsureTag(n *note.Note) string {
	if r.Kind != bases.RefTag {
		return ""
	}
	for _, base := range n.Bases() {
		b, err := bases.Parse(base.YAML)
		if err != nil {
			continue // Apply tells of that
		}
		for _, text := range b.PossibleTags() {
			if hasName(strings.ReplaceAll(strings.ReplaceAll(text, `\/`, "/"), `\b`, " "), r.From, func(string) bool { return true }) {
				return text
			}
		}
	}
	return ""
}

// NamedInQuery reports whether one of n's query blocks seems to name the tag or the property.
func (r BaseRenaming) NamedInQuery(n *note.Note) bool {
	return slices.ContainsFunc(n.QueryBlocks(), func(block note.QueryBlock) bool {
		fits := func(before string) bool {
			switch {
			case r.Kind == bases.RefTag && block.Language == "query":
				return strings.HasSuffix(before, "#") || strings.HasSuffix(before, "tag:")
			case r.Kind == bases.RefTag:
				return strings.HasSuffix(before, "#") || strings.Contains(before, "tag") && !strings.HasSuffix(before, "/")
			case block.Language == "query":
				return strings.LastIndexByte(before, '[') > strings.LastIndexByte(before, ']')
			case block.Language == "tasks":
				return strings.Contains(before, "property") || strings.Contains(before, "frontmatter")
			}
			return !strings.HasSuffix(before, "#")
		}
		// Dataview also knows "my score" as my-score.
		return hasName(block.Text, r.From, fits) || hasName(block.Text, strings.ReplaceAll(r.From, " ", "-"), fits)
	})
}

// hasName reports whether text has word as a whole, in any case, at a place that fits.
// fits is given the end of the line's text before it, folded.
func hasName(text, word string, fits func(before string) bool) bool {
	const context = 200 // bytes, so that a long line costs in proportion
	continues := func(r rune) bool { return r != '/' && note.TagLength("a"+string(r)) > 1 }
	word = name.Fold(word)
	for line := range strings.Lines(name.Fold(text)) {
		for at := 0; at < len(line); at++ {
			if !strings.HasPrefix(line[at:], word) {
				continue
			}
			last, _ := utf8.DecodeLastRuneInString(line[:at])
			next, _ := utf8.DecodeRuneInString(line[at+len(word):])
			if !continues(last) && !continues(next) && fits(line[max(0, at-context):at]) {
				return true
			}
		}
	}
	return false
}
