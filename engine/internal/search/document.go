package search

import (
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/analyze"
	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/index"
)

// Document returns the terms that a note is found by. With a nil n, those are
// the words of its name. It is safe for concurrent use.
func Document(e *catalog.Entry, n *note.Note) index.Document {
	b := spares.take()
	defer spares.put(b)
	b.terms = b.terms[:0]
	b.vocabulary.nextDocument()

	if e.Kind == catalog.Base {
		if b.addKey(baseTerm, ""); n != nil {
			b.addLinks(n)
		}
		return index.Document{Terms: slices.Clone(b.terms), Length: 1}
	}
	if e.OwnTitle == "" {
		b.addText(fileName(e), inName|inTitle, nil)
	} else {
		b.addText(fileName(e), inName, nil)
		b.addText(e.OwnTitle, inTitle, nil)
	}
	length := 0
	if n != nil {
		length = b.addText(analyze.WordText(n.SearchText()), 0, n.Headings)
		b.addFacts(n)
	}
	b.scan.Reset("")
	for i := range b.terms {
		if t := &b.terms[i]; t.Freq&filterMask == filterMask {
			t.Freq &^= filterMask // says as little, and is shorter on disk
		}
	}
	return index.Document{Terms: slices.Clone(b.terms), Length: uint32(max(1, length))}
}

func fileName(e *catalog.Entry) string { return name.TrimNote(name.Base(e.Path)) }

type builder struct {
	vocabulary *vocabulary
	scan       analyze.Scanner
	terms      []index.Term
	key        []byte
}

// edge is the terms that end at one place: a word, and its last part.
type edge struct {
	whole, part int    // indexes into terms; whole is -1 where there is no word
	bits        uint32 // what they set in the filter of the word after them
}

// addText adds the words of text, counting them if place is 0, and returns
// how many there are.
func (b *builder) addText(text string, place uint32, headings []note.Heading) (length int) {
	s, last := &b.scan, edge{whole: -1}
	for s.Reset(text); s.Next(); length++ {
		for len(headings) > 0 && headings[0].Span.End <= s.Start {
			headings = headings[1:]
		}
		at := place
		if len(headings) > 0 && headings[0].Span.Start <= s.Start {
			at = inHeading
		}
		if s.Run {
			length += b.addRun(at) / 2
			last.whole = -1
			continue
		}
		whole := b.addWord(s.Folded, at, last)
		for i := range len(s.Cuts) - 1 {
			last = b.addWord(s.Part(i), at, last)
			whole.part = last.whole
		}
		if len(s.Cuts) > 0 {
			whole.bits |= last.bits
		}
		last = whole
	}
	return length
}

func (b *builder) addWord(word []byte, place uint32, before edge) edge {
	hash := hashWord(word)
	i := b.add(word, hash, place)
	if before.whole >= 0 {
		b.terms[i].Freq |= before.bits
		b.terms[before.whole].Freq |= asNext(hash)
		b.terms[before.part].Freq |= asNext(hash)
	}
	return edge{i, i, asPrevious(hash)}
}

func (b *builder) addRun(place uint32) (characters int) {
	cuts := b.scan.Cuts
	for i := range len(cuts) - 1 {
		b.key = append(append(b.key[:0], runKind...), b.scan.Folded[cuts[i].Folded:cuts[min(i+2, len(cuts)-1)].Folded]...)
		b.add(b.key, hashWord(b.key), place)
	}
	return len(cuts) - 1
}

// add notes one occurrence, and returns the index of its term.
func (b *builder) add(key []byte, hash, place uint32) int {
	known := b.vocabulary.find(key, hash)
	if known.document != b.vocabulary.document {
		known.document, known.index = b.vocabulary.document, int32(len(b.terms))
		if len(b.terms) == cap(b.terms) { // append would add only a quarter
			b.terms = slices.Grow(b.terms, len(b.terms))
		}
		b.terms = append(b.terms, index.Term{Text: known.term()})
	}
	t := &b.terms[known.index]
	if place&^inHeading == 0 && t.Freq&countMask < countMask {
		t.Freq++
	}
	t.Freq |= place
	return int(known.index)
}

// addKey returns the index of its term.
func (b *builder) addKey(kind, key string) int {
	b.key = append(append(b.key[:0], kind...), key[:min(len(key), maxKey)]...)
	return b.add(b.key, hashWord(b.key), 0)
}

func (b *builder) addLinks(n *note.Note) {
	for _, link := range n.Links {
		if link.Target == "" {
			continue
		}
		key := catalog.LinkKey(link.Target)
		if i := b.addKey(linkKind, key); isByName(link, key) {
			b.terms[i].Freq |= byName
		}
	}
}

func (b *builder) addFacts(n *note.Note) {
	for _, alias := range n.Aliases {
		b.addText(alias, inAlias, nil)
	}
	for _, p := range n.Properties {
		b.addKey(propertyKind, name.Fold(p.Key))
		anyScalar(p.Value, func(v note.Value) bool {
			b.addText(analyze.WordText(v.Text), inProperty, nil)
			return false
		})
	}
	for _, tag := range n.Tags {
		b.addKey(tagKind, analyze.Fold(tag))
	}
	b.addLinks(n)
	for _, f := range n.Fields {
		b.addKey(fieldKind, fieldName(f.Key))
	}
	for _, o := range n.Observations {
		b.addKey(categoryKind, name.Fold(strings.TrimSpace(o.Category)))
	}
	for _, task := range n.Tasks {
		b.addTaskFields(task.Text)
		if task.Status == " " {
			b.addKey(todoTerm, "")
		} else {
			b.addKey(doneTerm, "")
		}
	}
}
