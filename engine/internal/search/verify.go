package search

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/analyze"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/query"
)

// verify reads the notes that narrowing left in doubt, and returns all that match.
func (s *Search) verify(ctx context.Context, n *node) (set, error) {
	doubtful := slices.Collect(n.maybe.without(n.sure).all())
	if len(doubtful) == 0 {
		return n.sure, nil
	}
	matched := make([]bool, len(doubtful))
	err := s.read(ctx, len(doubtful), func(i int) uint32 { return s.view.Index.Doc(doubtful[i]) }, func(i int, r *reader) {
		r.slot = doubtful[i]
		matched[i] = r.holds(n, r.whole(), nil)
	})
	if err != nil {
		return nil, err
	}
	found := newSet(s.view.Index.Slots())
	for i, slot := range doubtful {
		if matched[i] {
			found.add(slot)
		}
	}
	return found.or(n.sure), nil
}

// noSlot stands for a note that is read without the help of narrowing.
const noSlot = ^uint32(0)

// holds reports whether n is true of a stretch of the note, or below a
// Property, of the values given.
func (r *reader) holds(n *node, in note.Span, values []note.Value) bool {
	if r.slot != noSlot && (!n.maybe.has(r.slot) || n.sure.has(r.slot)) {
		return n.sure.has(r.slot)
	}
	switch n.Op {
	case query.And, query.Or:
		for _, c := range n.children {
			if r.holds(c, in, values) == (n.Op == query.Or) {
				return n.Op == query.Or
			}
		}
		return n.Op == query.And
	case query.Not:
		return !r.holds(n.children[0], in, values)
	case query.Property:
		values = valuesOf(r.properties(), n.Node)
		return len(values) > 0 && (len(n.children) == 0 || r.holds(n.children[0], in, values))
	case query.InlineField:
		values = nil
		for _, f := range r.fields(n, in) {
			values = append(values, f.Typed())
		}
		return len(values) > 0 && (len(n.children) == 0 || r.holds(n.children[0], in, values))
	case query.TaskField:
		return r.taskFieldHolds(n, in)
	case query.Line, query.Block, query.Section, query.Task, query.TaskTodo, query.TaskDone:
		for part := range r.parts(n.Op, in) {
			if r.holds(n.children[0], part, nil) {
				return true
			}
		}
		return false
	}
	switch {
	case n.entryTest != nil:
		return n.entryTest(r.entry)
	case n.Field == query.Value:
		return slices.ContainsFunc(values, func(v note.Value) bool { return r.valueHolds(n, v) })
	case n.Field == query.Title:
		return r.contains(n, r.entry.Title())
	case n.Field == query.Tag && !n.partial:
		return slices.ContainsFunc(r.note().Tags, n.nameTest)
	case n.Field.HasWords():
		return r.contains(n, r.textFor(n)[in.Start:in.End]) ||
			n.Field == query.Anywhere && (r.contains(n, fileName(r.entry)) || r.entry.OwnTitle != "" && r.contains(n, r.entry.OwnTitle))
	}
	for range r.facts(n, in) {
		return true
	}
	return false
}

// searchable returns text without what n does not look at.
func (n *node) searchable(text string) string {
	if n.pattern != nil {
		return analyze.WithoutBlobs(text)
	}
	return analyze.WordText(text)
}

func (r *reader) contains(n *node, text string) bool {
	if n.pattern != nil {
		return r.machine(n.pattern).firstEnd(r.ctx, text) >= 0
	}
	return r.finder.Has(r.ctx, n.phrase, text)
}

func (r *reader) valueHolds(n *node, value note.Value) bool {
	if n.Op == query.Null {
		return value.Kind == note.Null
	}
	return anyScalar(value, func(v note.Value) bool {
		if n.operand != nil {
			if holds, comparable := n.operand.relates(v, n.Relation); comparable || n.Op == query.Compare {
				return holds
			}
		}
		return r.contains(n, n.searchable(v.Text))
	})
}

// fields returns the inline fields that n names, in a stretch of the note.
func (r *reader) fields(n *node, in note.Span) (found []note.Field) {
	all, key := r.note().Fields, fieldName(n.Text)
	first, _ := slices.BinarySearchFunc(all, in.Start, func(f note.Field, at int) int { return f.Span.Start - at })
	for _, f := range all[first:] {
		if f.Span.Start >= in.End {
			break
		}
		if n.Regexp == nil && fieldName(f.Key) == key || n.Regexp != nil && n.Regexp.MatchString(f.Key) {
			found = append(found, f)
		}
	}
	return found
}

// facts yields the tags, observations or links that n asks for and that start
// in a stretch of the note.
func (r *reader) facts(n *node, in note.Span) iter.Seq[note.Span] {
	return func(yield func(note.Span) bool) {
		starts := func(s note.Span) bool { return in.Start <= s.Start && s.Start < in.End && r.ctx.Err() == nil }
		switch parsed := r.note(); n.Field {
		case query.Tag:
			for _, tag := range parsed.BodyTags {
				if starts(tag.Span) && n.nameTest(tag.Name) && !yield(tag.Span) {
					return
				}
			}
		case query.Category:
			for _, o := range parsed.Observations {
				if starts(o.Span) && n.nameTest(strings.TrimSpace(o.Category)) && !yield(o.Span) {
					return
				}
			}
		case query.LinksTo:
			for _, link := range parsed.Links {
				if starts(link.Span) && n.linkTest(r.entry, link) && !yield(link.Span) {
					return
				}
			}
		}
	}
}
