package index

import (
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// A builder has the memory that building a segment needs, which is many times the
// segment's size. A scan builds one after another with the same memory.
type builder struct {
	terms    termTable
	ids      []uint32
	postings []Posting
	encoded  []byte
}

// spare is the builder that was used last, for spareFor. A sync.Pool would keep one for
// each core, and lose them to the collections of a scan.
var spare atomic.Pointer[builder]

const spareFor = 2 * time.Second

// takeBuilder copies the spare, so that the timer of its last use does not drop the next.
func takeBuilder() builder {
	if b := spare.Swap(nil); b != nil {
		return *b
	}
	return builder{terms: termTable{seed: maphash.MakeSeed()}}
}

func (b *builder) putBack() {
	spare.Store(b)
	time.AfterFunc(spareFor, func() { spare.CompareAndSwap(b, nil) })
}

// buildSegment inverts documents: it numbers their terms, sorts those, and deals
// the postings out to them.
func buildSegment(docs []*document) (*flatSegment, error) {
	total, longest := 0, 0
	for _, d := range docs {
		total, longest = total+len(d.Terms), max(longest, len(d.Terms))
	}
	b := takeBuilder()
	defer b.putBack()
	b.ids, b.postings = slices.Grow(b.ids[:0], total), slices.Grow(b.postings[:0], total)
	var e encoder
	terms, ids, postings := &b.terms, b.ids, b.postings[:total]
	terms.reset(max(longest, min(total, 1<<14)))
	defer func() { clear(terms.terms) }() // lets go of their texts
	for _, d := range docs {
		e.addDocument(d.Doc, d.Length)
		for _, t := range d.Terms {
			ids = append(ids, terms.count(t.Text))
		}
	}

	order, textSize := terms.sorted(), 0
	next := make([]uint32, len(order)) // by term, where its next posting goes
	var start uint32
	for _, o := range order {
		t := &terms.terms[o.id]
		next[o.id] = start
		start += t.count
		textSize += len(t.text)
	}
	for number, d := range docs {
		for i, t := range d.Terms {
			postings[next[ids[i]]] = Posting{uint32(number), t.Freq}
			next[ids[i]]++
		}
		ids = ids[len(d.Terms):]
	}

	e.s.postings = slices.Grow(b.encoded[:0], 6*total+len(order))
	e.s.texts = make([]byte, 0, textSize)
	e.s.postingEnds, e.s.textEnds = make(column, 0, 4*len(order)), make(column, 0, 4*len(order))
	for _, o := range order {
		t := &terms.terms[o.id]
		e.s.texts = append(e.s.texts, t.text...)
		e.endTerm(postings[:t.count])
		postings = postings[t.count:]
	}
	b.encoded = e.s.postings
	parts, err := e.finish()
	if err != nil {
		return nil, err
	}
	return parseSegment(slices.Concat(parts...), nil)
}

// termTable numbers and counts terms, in about half the time that a map takes.
type termTable struct {
	seed  maphash.Seed
	cells []uint32 // a term's number plus one, at or after its hash
	terms []tableTerm
}

type tableTerm struct {
	text        string
	hash, count uint32
}

func (t *termTable) reset(expect int) {
	t.terms = slices.Grow(t.terms[:0], expect)
	t.emptyCells(2 << bits.Len(uint(expect)))
}

func (t *termTable) emptyCells(n int) {
	t.cells = slices.Grow(t.cells[:0], n)[:n]
	clear(t.cells)
}

func (t *termTable) count(text string) uint32 {
	hash, mask := uint32(maphash.String(t.seed, text)), uint32(len(t.cells)-1)
	at := hash & mask
	for ; t.cells[at] != 0; at = (at + 1) & mask {
		id := t.cells[at] - 1
		if term := &t.terms[id]; term.hash == hash && term.text == text {
			term.count++
			return id
		}
	}
	if len(t.terms) == cap(t.terms) { // append would add only a quarter
		t.terms = slices.Grow(t.terms, len(t.terms))
	}
	t.terms = append(t.terms, tableTerm{text, hash, 1})
	t.cells[at] = uint32(len(t.terms))
	if 2*len(t.terms) > len(t.cells) {
		t.grow()
	}
	return uint32(len(t.terms) - 1)
}

func (t *termTable) grow() {
	t.emptyCells(4 * len(t.cells))
	mask := uint32(len(t.cells) - 1)
	for id, term := range t.terms {
		at := term.hash & mask
		for t.cells[at] != 0 {
			at = (at + 1) & mask
		}
		t.cells[at] = uint32(id + 1)
	}
}

// sortKey lets most comparisons do without the text.
type sortKey struct {
	head uint64
	id   uint32
}

func (t *termTable) sorted() []sortKey {
	keys := make([]sortKey, len(t.terms))
	for id, term := range t.terms {
		var head [8]byte
		copy(head[:], term.text)
		keys[id] = sortKey{binary.BigEndian.Uint64(head[:]), uint32(id)}
	}
	slices.SortFunc(keys, func(a, b sortKey) int {
		if a.head != b.head {
			return cmp.Compare(a.head, b.head)
		}
		return strings.Compare(t.terms[a.id].text, t.terms[b.id].text)
	})
	return keys
}
