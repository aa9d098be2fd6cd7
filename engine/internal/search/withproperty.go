package search

import (
	"slices"

	"github.com/syncd/syncd/engine/internal/analyze"
	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/view"
	"github.com/syncd/syncd/index"
)

// narrowingWords is how many words of a value are looked up. More seldom rule out more.
const narrowingWords = 4

// WithProperty returns the notes that have a property, in no order. It leaves out
// those that cannot have text as a value, since their properties lack one of its words.
func WithProperty(v *view.View, key, text string) ([]*catalog.Entry, error) {
	postings, err := v.Index.Postings(keyTerm(propertyKind, name.Fold(key)), nil)
	if err != nil {
		return nil, err
	}
	words := slices.DeleteFunc(analyze.Words(analyze.WordText(text)), func(w analyze.Word) bool { return w.Run })
	for _, word := range words[:min(len(words), narrowingWords)] {
		withWord, err := v.Index.Postings(wordTerm(word.Text), nil)
		if err != nil {
			return nil, err
		}
		postings = slices.DeleteFunc(postings, func(p index.Posting) bool {
			return !seek(&withWord, p.Slot) || withWord[0].Freq&inProperty == 0
		})
	}
	entries := make([]*catalog.Entry, len(postings))
	for i, p := range postings {
		if entries[i], err = entryOf(v, v.Index.Doc(p.Slot)); err != nil {
			return nil, err
		}
	}
	return entries, nil
}
