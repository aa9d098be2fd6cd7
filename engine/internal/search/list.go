package search

import (
	"context"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/analyze"
	"github.com/syncd/syncd/index"
)

// maxExpansion is how many terms one word of a query may stand for. Past it,
// reading the notes is cheaper than reading the postings.
const maxExpansion = 4096

// A list is the postings in scope of one word of a query, whichever terms it
// stands for.
type list struct {
	listKey
	postings []index.Posting
	forms    []string // the other words that it stands for
	idf      float64
	// unbounded means that it stands for too many terms, and has no postings.
	unbounded bool
}

type listKey struct {
	text   string
	expand expansion
	edits  int
}

type expansion uint8

const (
	exactWord expansion = iota
	englishForms
	wordPrefix
	nearWords
	exactTerm
	termPrefix
)

func (s *Search) list(ctx context.Context, key listKey) (*list, error) {
	if l := s.lists[key]; l != nil {
		return l, nil
	}
	l := &list{listKey: key}
	s.lists[key] = l
	terms, err := s.expand(key)
	if err != nil {
		return nil, err
	}
	if l.unbounded = len(terms) > maxExpansion; l.unbounded {
		return l, nil
	}
	var ends []int
	for _, term := range terms {
		start := len(l.postings)
		if l.postings, err = s.view.Index.Postings(term, l.postings); err != nil {
			return nil, err
		}
		if err := s.spend(ctx, 8*(len(l.postings)-start)); err != nil {
			return nil, err
		}
		if len(l.postings) == start {
			continue
		}
		ends = append(ends, len(l.postings))
		if word := termWord(term); word == key.text || key.expand == termPrefix {
			for i := start; i < len(l.postings); i++ {
				l.postings[i].Freq |= asTyped
			}
		} else if key.expand != wordPrefix {
			l.forms = append(l.forms, word)
		}
	}
	l.postings = mergeRuns(l.postings, ends)
	if s.req.Sees != nil {
		l.postings = slices.DeleteFunc(l.postings, func(p index.Posting) bool { return !s.scope.has(p.Slot) })
	}
	n := float64(len(l.postings))
	l.idf = math.Log(1 + (float64(s.notes)-n+0.5)/(n+0.5))
	return l, nil
}

// expand returns the terms that key stands for, or more than maxExpansion of them.
func (s *Search) expand(key listKey) (terms []string, err error) {
	seen := map[string]bool{}
	collect := func(term []byte) bool {
		if !seen[string(term)] {
			terms = append(terms, string(term))
			seen[terms[len(terms)-1]] = true
		}
		return len(terms) <= maxExpansion
	}
	x, english := s.view.Index, analyze.IsEnglish(key.text)
	switch {
	case key.expand == exactTerm:
		return []string{key.text}, nil
	case key.expand == englishForms && english:
		stem := analyze.Stem(key.text)
		err = x.Terms(analyze.Root(stem)+rootMark, collect)
		return slices.DeleteFunc(terms, func(term string) bool { return analyze.Stem(termWord(term)) != stem }), err
	case key.expand == nearWords:
		err = x.TermsMatching(newNearness(key.text, key.edits), collect)
	case key.expand == wordPrefix || key.expand == termPrefix:
		err = x.Terms(key.text, collect)
		for i := 1; english && i < len(key.text) && err == nil; i++ {
			err = x.Terms(key.text[:i]+rootMark+key.text[i:], collect)
		}
	default:
		return []string{wordTerm(key.text)}, nil
	}
	return terms, err
}

// mergeRuns merges the sorted runs of postings that end at ends, two at a time.
func mergeRuns(postings []index.Posting, ends []int) []index.Posting {
	var spare []index.Posting
	for len(ends) > 1 {
		out, start := slices.Grow(spare[:0], len(postings)), 0
		for i := 0; i < len(ends); i += 2 {
			middle, end := ends[i], ends[min(i+1, len(ends)-1)]
			out = mergeTwo(out, postings[start:middle], postings[middle:end])
			ends[i/2], start = len(out), end
		}
		postings, spare, ends = out, postings, ends[:(len(ends)+1)/2]
	}
	return postings
}

func mergeTwo(out, a, b []index.Posting) []index.Posting {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].Slot < b[0].Slot:
			out, a = append(out, a[0]), a[1:]
		case a[0].Slot > b[0].Slot:
			out, b = append(out, b[0]), b[1:]
		default:
			out = append(out, index.Posting{Slot: a[0].Slot, Freq: mergeFreq(a[0].Freq, b[0].Freq)})
			a, b = a[1:], b[1:]
		}
	}
	return append(append(out, a...), b...)
}

// pairs returns each two adjacent characters of a run, or its only one.
func pairs(run string) []string {
	characters := strings.Split(run, "")
	for i := 1; i < len(characters); i++ {
		characters[i-1] += characters[i]
	}
	return characters[:max(1, len(characters)-1)]
}

// keysOf returns the lists that a note with this word is in.
func keysOf(w analyze.Word, expand expansion, edits int) []listKey {
	if !w.Run {
		return []listKey{{w.Text, expand, edits}}
	}
	if utf8.RuneCountInString(w.Text) == 1 {
		return []listKey{{text: runKind + w.Text, expand: termPrefix}}
	}
	var keys []listKey
	for _, pair := range pairs(w.Text) {
		keys = append(keys, listKey{text: runKind + pair, expand: exactTerm})
	}
	return keys
}

// seek drops the postings before slot, galloping, and reports whether the
// first that is left is slot's.
func seek(postings *[]index.Posting, slot uint32) bool {
	p := *postings
	for len(p) > 0 && p[0].Slot < slot {
		step := 1
		for 2*step < len(p) && p[2*step].Slot <= slot {
			step *= 2
		}
		p = p[step:]
	}
	*postings = p
	return len(p) > 0 && p[0].Slot == slot
}
