package search

import (
	"context"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/syncd/syncd/engine/internal/analyze"
	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/query"
)

// A node is a part of a query, ready to run.
type node struct {
	*query.Node
	children []*node
	// partial is set below line:, task:, a property and the like, where being
	// somewhere in the note is not enough.
	partial bool

	// A leaf has one of these ways to match.
	phrase    *analyze.Phrase
	pattern   *pattern
	entryTest func(*catalog.Entry) bool
	nameTest  func(string) bool // of a tag or a category
	linkTest  func(*catalog.Entry, note.Link) bool
	operand   *operand // beside a phrase, or alone

	// A note that matches is in all of the lists of a phrase, and in one of the
	// lists of any other node that has some. With exact, that is also enough.
	lists []*list
	exact bool

	// The notes that match are all of sure, and some of maybe, which includes it.
	maybe, sure set
}

func (s *Search) compile(ctx context.Context, q *query.Node, partial bool) (n *node, err error) {
	n = &node{Node: q, partial: partial}
	for _, c := range q.Children {
		child, err := s.compile(ctx, c, partial || q.Op >= query.Line)
		if err != nil {
			return nil, err
		}
		n.children = append(n.children, child)
	}
	var keys []listKey
	switch q.Op {
	case query.Word, query.Phrase, query.Prefix, query.Fuzzy, query.Regex:
		if keys, err = s.compileText(ctx, n); err != nil {
			return nil, err
		}
	case query.Task:
		keys = exactTerms(todoTerm, doneTerm)
	case query.TaskTodo:
		keys = exactTerms(todoTerm)
	case query.TaskDone:
		keys = exactTerms(doneTerm)
	case query.TaskField:
		if q.Test.Present {
			keys = exactTerms(taskFieldTerm(q.Test.Key))
		}
	case query.InlineField:
		for _, c := range n.children {
			c.forgetLists() // they are of the words in properties
		}
		if keys = exactTerms(keyTerm(fieldKind, fieldName(q.Text))); q.Regexp != nil {
			keys = []listKey{{text: fieldKind, expand: termPrefix}}
		}
	case query.Property:
		if q.Regexp != nil {
			keys = []listKey{{text: propertyKind, expand: termPrefix}}
			break
		}
		key := name.Fold(q.Text)
		top, _, nested := strings.Cut(key, ".")
		keys = exactTerms(keyTerm(propertyKind, key), keyTerm(propertyKind, top))
		n.exact = !nested && len(key) < maxKey && len(q.Children) == 0
	case query.Compare:
		n.operand = operandFor(q)
	case query.Modified:
		n.entryTest = func(e *catalog.Entry) bool { return !e.Modified().Before(q.From) && e.Modified().Before(q.To) }
	}
	for _, key := range keys {
		l, err := s.list(ctx, key)
		if err != nil {
			return nil, err
		}
		if l.unbounded {
			n.lists, n.exact = nil, false
			break
		}
		n.lists = append(n.lists, l)
	}
	return n, s.spend(ctx, s.view.Index.Slots()/4)
}

// forgetLists leaves n and all below it to be checked against the note.
func (n *node) forgetLists() {
	n.lists, n.exact = nil, false
	for _, c := range n.children {
		c.forgetLists()
	}
}

func exactTerms(terms ...string) (keys []listKey) {
	for _, term := range terms {
		keys = append(keys, listKey{text: term, expand: exactTerm})
	}
	return keys
}

func (s *Search) compileText(ctx context.Context, n *node) (keys []listKey, err error) {
	switch n.Field {
	case query.File:
		n.entryTest = pathTest(n, name.Base)
	case query.Path:
		n.entryTest = pathTest(n, func(path string) string { return path })
	case query.Tag:
		return compileName(n, tagKind, strings.TrimPrefix(n.Text, "#")), nil
	case query.Category:
		return compileName(n, categoryKind, strings.Trim(n.Text, "[]")), nil
	case query.LinksTo:
		var terms []string
		n.linkTest, terms, err = s.linksTo(ctx, n.Text)
		return exactTerms(terms...), err
	case query.LinkedFrom:
		n.entryTest, err = s.linkedFrom(ctx, n.Text)
	default:
		if n.Op != query.Regex {
			return s.compileWords(ctx, n)
		}
		n.pattern, err = newPattern(n.Regexp)
	}
	return nil, err
}

func pathTest(n *node, part func(string) string) func(*catalog.Entry) bool {
	switch {
	case n.Op == query.Regex:
		return func(e *catalog.Entry) bool { return n.Regexp.MatchString(part(norm.NFC.String(e.Path))) }
	case n.Cased:
		want := norm.NFC.String(n.Text)
		return func(e *catalog.Entry) bool { return strings.Contains(part(norm.NFC.String(e.Path)), want) }
	}
	want := analyze.Fold(n.Text)
	return func(e *catalog.Entry) bool { return strings.Contains(analyze.Fold(part(e.Key())), want) }
}

func compileName(n *node, kind, text string) []listKey {
	fold := name.Fold
	if kind == tagKind {
		fold = analyze.Fold // as words do
	}
	want := fold(text)
	if n.Op == query.Regex {
		n.nameTest = n.Regexp.MatchString
		return []listKey{{text: kind, expand: termPrefix}}
	}
	n.exact = len(want) < maxKey-1
	if n.Op == query.Prefix {
		n.nameTest = func(have string) bool { return strings.HasPrefix(fold(have), want) }
		return []listKey{{text: keyTerm(kind, want), expand: termPrefix}}
	}
	if kind == categoryKind {
		n.nameTest = func(have string) bool { return fold(have) == want }
		return exactTerms(keyTerm(kind, want))
	}
	want = strings.TrimSuffix(want, "/")
	n.nameTest = func(have string) bool { return strings.HasPrefix(fold(have)+"/", want+"/") }
	return append(exactTerms(keyTerm(kind, want)), listKey{text: keyTerm(kind, want+"/"), expand: termPrefix})
}

func (s *Search) compileWords(ctx context.Context, n *node) (keys []listKey, err error) {
	words := analyze.Words(n.Text)
	for i := range words {
		w, expand := &words[i], exactWord
		w.Cased = n.Cased
		switch {
		case w.Run:
		case n.Op == query.Prefix && i == len(words)-1:
			w.Prefix, expand = true, wordPrefix
		case n.Op == query.Fuzzy:
			expand = nearWords
		case n.Op == query.Word && len(words) == 1 && !n.Cased && n.Field != query.Value:
			expand = englishForms
		}
		keys = append(keys, keysOf(*w, expand, n.Edits)...)
		if expand == nearWords || expand == englishForms {
			l, err := s.list(ctx, keys[0])
			if err != nil {
				return nil, err
			}
			if w.Forms = l.forms; l.unbounded {
				return nil, ErrTooCostly
			}
		}
	}
	n.phrase, n.exact = analyze.NewPhrase(words), len(keys) == 1 && !n.Cased
	if n.Field == query.Value && (n.Op == query.Word || n.Dated) {
		// 7 equals 7.0, which has other words.
		if o := operandFor(n.Node); o.typed() {
			n.operand, keys = o, nil
		}
	}
	return keys, nil
}

// anyWord rewrites q so that one of its free words is enough.
func anyWord(q *query.Node) *query.Node {
	free, filters := q.Split()
	if len(free) == 0 {
		return q
	}
	either, seen := &query.Node{Op: query.Or}, map[string]bool{}
	add := func(leaf query.Node, text string) {
		if key := analyze.Fold(text); leaf.Op != query.Word || !seen[key] {
			seen[key], leaf.Text = leaf.Op == query.Word, text
			either.Children = append(either.Children, &leaf)
		}
	}
	for _, leaf := range query.Leaves(free...) {
		words := analyze.Words(leaf.Text)
		// A sentence without spaces, or "miller's", holds words that may match alone.
		apart := strings.ContainsAny(leaf.Text, "'’")
		for _, w := range words {
			apart = apart || w.Run
		}
		if leaf.Op != query.Word || !apart {
			add(*leaf, leaf.Text)
			continue
		}
		for _, w := range words {
			if !w.Run {
				add(*leaf, w.Typed)
				continue
			}
			for _, pair := range pairs(w.Text) {
				add(*leaf, pair)
			}
		}
	}
	return &query.Node{Op: query.And, Children: append(filters, either)}
}
