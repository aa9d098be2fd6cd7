package search

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/analyze"
	"github.com/syncd/syncd/engine/internal/query"
)

// maxCorrections is how many unknown words are worth a look in the dictionary.
const maxCorrections = 4

// Suggestion returns the query with its unknown words respelled as words of
// notes in scope, or "" if there is nothing to respell.
func (s *Search) Suggestion(ctx context.Context) (string, error) {
	free, _ := s.parsed.Split()
	text, tries := s.req.Query, 0
	for _, leaf := range slices.Backward(query.Leaves(free...)) {
		typed := text[leaf.Start:leaf.End]
		words := analyze.Words(typed)
		if leaf.Op != query.Word && leaf.Op != query.Phrase {
			continue
		}
		var respelled strings.Builder
		for _, w := range words {
			before, after, _ := strings.Cut(typed, w.Typed)
			better, err := s.respell(ctx, w, leaf.Op == query.Word && len(words) == 1, &tries)
			if err != nil {
				return "", err
			}
			respelled.WriteString(before + better)
			typed = after
		}
		text = text[:leaf.Start] + respelled.String() + typed + text[leaf.End:]
	}
	if text == s.req.Query {
		return "", nil
	}
	return text, nil
}

// respell returns the commonest of the nearest words, w as a prefix*, or w as typed.
func (s *Search) respell(ctx context.Context, w analyze.Word, withForms bool, tries *int) (string, error) {
	if w.Run || utf8.RuneCountInString(w.Text) < 3 || *tries == maxCorrections {
		return w.Typed, nil
	}
	key := listKey{text: w.Text}
	if withForms {
		key.expand = englishForms
	}
	if l, err := s.list(ctx, key); err != nil || len(l.postings) > 0 {
		return w.Typed, err
	}
	*tries++
	best, notes := w.Typed, 0
	// A word that begins others is likelier unfinished than misspelled.
	unfinished, most := false, query.DefaultEdits(w.Text)
	if withForms {
		l, err := s.list(ctx, listKey{text: w.Text, expand: wordPrefix})
		if err != nil {
			return "", err
		}
		if unfinished = len(l.postings) > 0; unfinished {
			best, most = w.Typed+"*", 1
		}
	}
	for edits := 1; edits <= most && notes == 0; edits++ {
		terms, err := s.expand(listKey{w.Text, nearWords, edits})
		if err != nil {
			return "", err
		}
		slices.Sort(terms)
		for _, term := range terms {
			l, err := s.list(ctx, listKey{text: term, expand: exactTerm})
			if err != nil {
				return "", err
			}
			if len(l.postings) > notes && (!unfinished || strings.HasPrefix(termWord(term), w.Text)) {
				best, notes = termWord(term), len(l.postings)
			}
		}
	}
	return best, nil
}
