package search

import (
	"context"
	"slices"

	"github.com/syncd/syncd/engine/internal/query"
	"github.com/syncd/syncd/index"
)

// narrow sets maybe and sure in n and below it, from postings and the catalog
// alone. Only the notes in within matter, or with all, every note: that set is
// built only if a node needs it, so a rare word costs little in a large vault.
func (s *Search) narrow(ctx context.Context, n *node, within set, all bool) (err error) {
	if err := s.spend(ctx, 0); err != nil {
		return err
	}
	if len(n.lists) > 0 {
		if n.maybe = s.listed(n); !all {
			n.maybe = n.maybe.and(within)
		}
		within, all = n.maybe, false
	}
	if all && (len(n.children) == 0 || n.Op == query.Not) {
		within, all = s.everything(), false
	}
	switch {
	case n.Op == query.And:
		return s.narrowAnd(ctx, n, within, all)
	case n.entryTest != nil:
		n.maybe, err = s.where(ctx, within, n.entryTest)
		n.sure = n.maybe
		return err
	case len(n.children) == 0 && n.Op != query.Or:
		if n.maybe = within; n.exact && (!n.partial || n.Field == query.Title || n.Op == query.Property) {
			n.sure = within
		}
		return nil
	}
	n.maybe = nil
	for _, c := range n.children {
		if err := s.narrow(ctx, c, within, all); err != nil {
			return err
		}
		n.maybe, n.sure = n.maybe.or(c.maybe), n.sure.or(c.sure)
	}
	switch {
	case n.Op == query.Not:
		n.maybe, n.sure = within.without(n.sure), within.without(n.maybe)
	case n.Op >= query.Task && n.Op <= query.TaskDone && !n.partial:
		// The lists say that there is such a task, and the child holds in any.
	case n.Op != query.Or:
		n.sure = nil
	}
	return nil
}

func (s *Search) narrowAnd(ctx context.Context, n *node, within set, all bool) error {
	children := slices.Clone(n.children)
	slices.SortStableFunc(children, func(a, b *node) int { return a.cost() - b.cost() })
	n.sure = within
	for i, c := range children {
		if err := s.narrow(ctx, c, within, all); err != nil {
			return err
		}
		if i == 0 {
			n.sure = c.sure
		} else if n.sure.same(within) {
			n.sure = c.sure
		} else {
			n.sure = n.sure.and(c.sure)
		}
		within, all = c.maybe, false
	}
	n.maybe = within
	return nil
}

// cost orders the children of an And, so that postings narrow what the catalog is asked.
func (n *node) cost() int {
	switch {
	case len(n.lists) > 0:
		return 0
	case n.entryTest != nil:
		return 2
	case n.Op == query.Not:
		return 3
	}
	return 1
}

// places gives the bits of Freq of which a word in each field has one.
var places = [...]uint32{
	query.Anywhere: countMask | inTitle | inName,
	query.Content:  countMask,
	query.Title:    inTitle,
	query.Value:    inProperty,
}

// listed returns the notes that n's lists allow.
func (s *Search) listed(n *node) set {
	out := newSet(s.view.Index.Slots())
	if n.phrase == nil {
		for _, l := range n.lists {
			for _, p := range l.postings {
				out.add(p.Slot)
			}
		}
		return out
	}
	type word struct {
		postings       []index.Posting
		previous, next uint32 // the bits that its filter must have
	}
	words := make([]word, len(n.lists))
	for i, l := range n.lists {
		words[i] = word{l.postings, filterMask, filterMask}
		if l.expand >= exactTerm {
			continue
		}
		if i > 0 && n.lists[i-1].expand == exactWord {
			words[i].previous = asPrevious(hashWord(n.lists[i-1].text))
		}
		if i+1 < len(n.lists) && n.lists[i+1].expand == exactWord {
			words[i].next = asNext(hashWord(n.lists[i+1].text))
		}
	}
	slices.SortFunc(words, func(a, b word) int { return len(a.postings) - len(b.postings) })
	for _, p := range words[0].postings {
		common := places[n.Field]
		for i := 0; i < len(words) && common != 0; i++ {
			w := &words[i]
			if !seek(&w.postings, p.Slot) {
				common = 0
				break
			}
			freq := w.postings[0].Freq
			if freq&countMask != 0 {
				freq |= countMask
			}
			if common &= freq; !mayBeBeside(freq, w.previous) || !mayBeBeside(freq, w.next) {
				common = 0
			}
		}
		if common != 0 {
			out.add(p.Slot)
		}
	}
	return out
}
