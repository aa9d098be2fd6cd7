package read

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/lazy"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// This file completes the words that a vault has in use: tags, and properties with their values.

// A word is a tag, a key or a value, and usage is how many notes have each.
type (
	word struct {
		kind note.Kind
		text string
	}
	usage map[word]int
)

// ranked returns the words that fit, the best and then the most used first. Spellings
// that differ only in case count as the commonest of them.
func (u usage) ranked(kind, typed string, spell func(word) string) (candidates []Candidate) {
	type match struct {
		word
		fit   fit
		count int
	}
	typed = name.Fold(typed)
	byKey := map[string]match{}
	for w, count := range u {
		key := name.Fold(w.text)
		if f := fitOf(key, typed); f != fitsNot && count > 0 {
			m := byKey[key]
			if cmp.Or(cmp.Compare(u[m.word], count), strings.Compare(w.text, m.text)) < 0 {
				m.word = w
			}
			m.fit, m.count = f, m.count+count
			byKey[key] = m
		}
	}
	matches := slices.SortedFunc(maps.Values(byKey), func(a, b match) int {
		return cmp.Or(cmp.Compare(a.fit, b.fit), cmp.Compare(b.count, a.count), strings.Compare(a.text, b.text))
	})
	for _, m := range matches[:min(len(matches), maxCandidates+1)] {
		detail := fmt.Sprintf("%d notes", m.count)
		if m.count == 1 {
			detail = "1 note"
		}
		candidates = append(candidates, Candidate{Kind: kind, Label: m.text, Detail: detail, Text: spell(m.word)})
	}
	return candidates
}

// tagsFor returns the tags that could take the place of span, which does not count itself.
func (e *editorReading) tagsFor(span note.Span) []Candidate {
	tags, held := usage{}, map[*catalog.Entry]bool{}
	for _, entry := range e.withUnsaved(nil) {
		held[entry] = true
		s := e.unsavedSheet(entry)
		for _, tag := range s.Tags {
			if s != e.here || tag != s.slice(span) {
				tags[word{note.String, tag}]++
			}
		}
	}
	for entry := range e.Catalog.All() {
		if len(entry.Tags) > 0 && !held[entry] && e.scope.Sees(entry) {
			for _, tag := range entry.Tags {
				tags[word{note.String, tag}]++
			}
		}
	}
	inBody := span.Start >= e.here.Frontmatter.End
	maps.DeleteFunc(tags, func(tag word, _ int) bool { return inBody && note.TagLength(tag.text) < len(tag.text) })
	return tags.ranked(kindTag, e.here.Text[span.Start:e.cursor], func(tag word) string { return tag.text })
}

// Frontmatter that is being typed seldom parses, so its lines are read by their look.
var (
	keyTyped  = lazy.Regexp(`^(?:[^\s#:="'\[+-][^:=]*)?$`)
	keyLine   = lazy.Regexp(`^["']?([^\s#"'-][^:="']*?)["']?(?::\s+|:$|\s*=\s*)`)
	itemLine  = lazy.Regexp(`^\s*-\s+`)
	valueRest = lazy.Regexp(`^[^\s,\]"']*`)
)

func (e *editorReading) completeProperty(ctx context.Context) (note.Span, []Candidate, error) {
	s, nothing := e.here, note.Span{Start: e.cursor, End: e.cursor}
	line, toml := s.lineAround(e.cursor), s.Text[0] == '+'
	before, after := s.Text[line.Start:e.cursor], s.Text[e.cursor:line.End]
	if line.Start == 0 || strings.TrimSpace(s.Text[line.End:s.Frontmatter.End]) == "" { // a fence
		return nothing, nil, nil
	}
	if keyTyped().MatchString(before) {
		span := line
		if m := keyLine().FindString(before + after); len(m) >= len(before) && m != "" {
			span.End = line.Start + len(m)
		}
		keys, err := e.propertyUsage(ctx, "")
		candidates := keys.ranked(kindProperty, before, func(key word) string { return edit.SpellKey(key.text, toml) })
		return span, slices.DeleteFunc(candidates, func(c Candidate) bool {
			return slices.ContainsFunc(s.marks().Keys, func(k note.Key) bool { return strings.EqualFold(k.Name, c.Label) && !touches(line, k.Span.Start) })
		}), err
	}

	key, lead := "", itemLine().FindString(before)
	if m := keyLine().FindStringSubmatch(before); m != nil {
		key, lead = m[1], m[0]
	}
	for above := line; key == "" && lead != "" && above.Start > 0; {
		above = s.lineAround(above.Start - 1)
		if m := keyLine().FindStringSubmatch(s.slice(above)); m != nil {
			key = m[1]
		}
	}
	if key == "" || strings.HasSuffix(lead, ":") {
		return nothing, nil, nil
	}
	typed := before[len(lead):]
	inBrackets := strings.HasPrefix(typed, "[")
	if inBrackets {
		typed = strings.TrimLeft(typed[strings.LastIndexAny(typed, "[,")+1:], " ")
	}
	span := note.Span{Start: e.cursor - len(typed), End: e.cursor + len(valueRest().FindString(after))}
	if edit.IsTagsKey(key) {
		span.Start += strings.LastIndexAny(typed, `, #"'`) + 1
		return span, e.tagsFor(span), nil
	}
	if bare := strings.TrimLeft(typed, `"'`); bare != typed { // a candidate brings its own quotes
		if strings.HasPrefix(s.Text[span.End:], typed[:1]) {
			span.End++
		}
		typed = bare
	}
	values, err := e.propertyUsage(ctx, key)
	return span, values.ranked(kindValue, typed, func(v word) string {
		return edit.SpellValue(note.Value{Kind: v.kind, Text: v.text}, toml, inBrackets)
	}), err
}

// lastUsage keeps the last count of keys or values, which reads the properties of
// every note, for the keystrokes that follow it.
type lastUsage struct {
	mu    sync.Mutex
	of    string // the view, the scope and the key
	usage usage
}

// propertyUsage counts the values of a key in the saved notes, or the keys if key
// is "". The result is shared, and must not be changed.
func (e *editorReading) propertyUsage(ctx context.Context, key string) (usage, error) {
	const longestValue = 200 // bytes; longer ones are prose, which nobody types twice
	last, of := &e.lastUsage, fmt.Sprintf("%d %q %q", e.Serial, e.list, key)
	last.mu.Lock()
	known, counts := last.of == of, last.usage
	last.mu.Unlock()
	if known {
		return counts, nil
	}
	counts = usage{}
	count := func(w word) {
		if w.text == "" || len(w.text) > longestValue {
			return
		}
		w.text = strings.Clone(w.text) // a map keeps the latest key, and that would keep its note
		counts[w]++
	}
	for _, entry := range e.entriesWith(catalog.HasProperties) {
		properties, err := e.propertiesOf(ctx, entry)
		if err != nil {
			return nil, err
		}
		for _, p := range properties {
			if key == "" {
				count(word{note.String, p.Key})
			} else if strings.EqualFold(p.Key, key) {
				count(word{p.Value.Kind, p.Value.Text})
				for _, item := range p.Value.Items {
					count(word{item.Kind, item.Text})
				}
			}
		}
	}
	last.mu.Lock()
	defer last.mu.Unlock()
	last.of, last.usage = of, counts
	return counts, nil
}
