package index

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/RoaringBitmap/roaring"
	segment "github.com/blugelabs/bluge_segment_api"
	"github.com/blugelabs/ice"
)

func asBatch(docs []Document) (batch []segment.Document) {
	for i := range docs {
		batch = append(batch, (*document)(&docs[i]))
	}
	return batch
}

func noNorm(string, int) float32 { return 1 }

// dump lists a range of a segment through Bluge's interfaces.
func dump(t *testing.T, s segment.Segment, except *roaring.Bitmap) (lines []string) {
	dict, err := s.Dictionary(termField)
	must(t, err)
	terms := dict.Iterator(nil, []byte("w"), []byte("w5"))
	for {
		entry, err := terms.Next()
		if must(t, err); entry == nil {
			return lines
		}
		term := []byte(entry.Term())
		has, err := dict.Contains(term)
		must(t, err)
		list, err := dict.PostingsList(term, except, nil)
		must(t, err)
		lines = append(lines, fmt.Sprint(entry.Term(), has, entry.Count(), list.Count()))
		it, err := list.Iterator(true, true, false, nil)
		must(t, err)
		p, err := it.Advance(10)
		for ; err == nil && p != nil; p, err = it.Next() {
			lines = append(lines, fmt.Sprint(p.Number(), p.Frequency()))
		}
		must(t, err)
	}
}

func TestOurSegmentsReadLikeBlugesOwn(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	var docs []Document
	for doc := range uint32(300) {
		docs = append(docs, randomDocument(rng, doc))
	}
	ours, _, err := plugin(nil).New(asBatch(docs), noNorm)
	must(t, err)
	theirs, _, err := ice.New(asBatch(docs), noNorm)
	must(t, err)
	except := roaring.BitmapOf(11, 12, 200)
	if got, want := dump(t, ours, except), dump(t, theirs, except); len(want) < 500 || !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

// wildcard matches a pattern in which ? is any byte. Its state is a position.
type wildcard string

func (wildcard) Start() int            { return 0 }
func (w wildcard) IsMatch(at int) bool { return at == len(w) }
func (wildcard) CanMatch(at int) bool  { return at >= 0 }
func (w wildcard) Accept(at int, b byte) int {
	if at < len(w) && (w[at] == '?' || w[at] == b) {
		return at + 1
	}
	return -1
}

func TestTermsMatchingEqualsAScan(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	word := func(letters string) string {
		var b strings.Builder
		for range rng.IntN(6) {
			b.WriteByte(letters[rng.IntN(len(letters))])
		}
		return b.String()
	}
	var docs []Document
	for doc := range uint32(600) {
		docs = append(docs, Document{Doc: doc, Terms: []Term{{word("abc\xff"), 1}}})
	}
	x := mustOpen(t, t.TempDir())
	must(t, x.Apply(docs, nil))
	r := mustRead(t, x)
	for range 300 {
		w := wildcard(word("abc\xff??"))
		var got, want []string
		must(t, r.TermsMatching(w, func(term []byte) bool { got = append(got, string(term)); return true }))
		must(t, r.Terms("", func(term []byte) bool {
			at := 0
			for i := 0; i < len(term) && at >= 0; i++ {
				at = w.Accept(at, term[i])
			}
			if w.IsMatch(at) {
				want = append(want, string(term))
			}
			return true
		}))
		if !slices.Equal(got, want) {
			t.Fatalf("%q matches %q, want %q", w, got, want)
		}
	}
}

func TestReadersAreSharedWhileTheIndexChanges(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 12))
	dir, m := savedIndex(t)
	x := mustOpen(t, dir)
	r := mustRead(t, x)
	var wg sync.WaitGroup
	for range 3 {
		wg.Go(func() {
			for range 20 {
				if d := m.difference(r); d != "" {
					t.Error(d)
				}
			}
		})
	}
	for doc := range uint32(140) {
		must(t, x.Apply([]Document{randomDocument(rng, 1000+doc)}, []uint32{doc}))
		mustRead(t, x).Close()
	}
	wg.Wait()
}
