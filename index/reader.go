package index

import (
	"bytes"

	"github.com/RoaringBitmap/roaring"
	bluge "github.com/blugelabs/bluge/index"
	segment "github.com/blugelabs/bluge_segment_api"
)

// Posting says that the document in a slot has a term. A slot is a number below
// [Reader.Slots], and means nothing to another reader.
type Posting struct{ Slot, Freq uint32 }

// Reader is the index as it was at one moment. It is safe for concurrent use.
//
// It reads whole lists of postings from the segments of a Bluge snapshot. Bluge's
// iterators are not used: after a backward seek they corrupt one another.
type Reader struct {
	parts       []part
	firstPart   []uint32 // for each block of slots, the part that it starts in
	slots       int
	count       int
	totalLength uint64
}

const blockBits = 8

// part is a segment, in the slots from base up to end.
type part struct {
	base, end uint32
	segment   *flatSegment
	dead      bitset
}

// liveDocs is what is left of a segment after some deletions. It is immutable,
// and shared by readers until the segment loses another document.
type liveDocs struct {
	deleted *roaring.Bitmap
	dead    bitset
	count   int
	length  uint64
}

// Reader returns the current state, which must be closed. Its cost depends on what
// has changed since the last one, not on the size of the index.
func (x *Index) Reader() (*Reader, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.closed {
		return nil, errClosed
	}
	snapshot, err := x.writer.Reader()
	if err != nil {
		return nil, err
	}
	// A reader has the files open that it needs, and so outlives their names.
	defer snapshot.Close()
	segments := snapshot.Segments()
	r := &Reader{parts: make([]part, len(segments))}
	known := make(map[uint64]*liveDocs, len(segments))
	for i, s := range segments {
		flat, err := unwrap(s)
		if err != nil {
			return nil, err
		}
		live := x.live[s.ID()].update(flat, s.Deleted())
		known[s.ID()] = live
		base := r.slots
		r.slots += flat.docs.len()
		r.count += live.count
		r.totalLength += live.length
		r.parts[i] = part{uint32(base), uint32(r.slots), flat, live.dead}
	}
	x.live = known
	r.firstPart = make([]uint32, 0, r.slots>>blockBits+1)
	for i, p := range r.parts {
		p.segment.onDisk.hold()
		for len(r.firstPart)<<blockBits < int(p.end) {
			r.firstPart = append(r.firstPart, uint32(i))
		}
	}
	return r, nil
}

// unwrap gets at our segment, which Bluge keeps inside a type of its own.
func unwrap(s bluge.SegmentSnapshot) (*flatSegment, error) {
	d, err := s.(interface{ Segment() segment.Segment }).Segment().Dictionary(termField)
	if err != nil {
		return nil, err
	}
	ours, ok := d.(dictionary)
	if !ok {
		return nil, ErrDamaged
	}
	return ours.s, nil
}

// update returns what is live now, given what was (l, or nil). Deletions from a
// segment only grow.
func (l *liveDocs) update(s *flatSegment, deleted *roaring.Bitmap) *liveDocs {
	n := s.docs.len()
	if l == nil {
		l = &liveDocs{deleted: roaring.New(), count: n}
		for i := range n {
			l.length += uint64(s.lengths.at(i))
		}
	}
	if deleted == nil || int(deleted.GetCardinality()) == n-l.count {
		return l
	}
	next := &liveDocs{deleted, make(bitset, (n+63)/64), l.count, l.length}
	copy(next.dead, l.dead)
	for it := roaring.AndNot(deleted, l.deleted).Iterator(); it.HasNext(); {
		number := it.Next()
		next.dead[number>>6] |= 1 << (number & 63)
		next.count--
		next.length -= uint64(s.lengths.at(int(number)))
	}
	return next
}

// Postings appends a term's postings to buf, by ascending slot.
func (r *Reader) Postings(term string, buf []Posting) ([]Posting, error) {
	text, w := []byte(term), windows.Get().(*window)
	defer windows.Put(w)
	for _, p := range r.parts {
		i, found := p.segment.seek(text)
		if !found {
			continue
		}
		list, err := p.segment.list(i, w)
		if err != nil {
			return nil, err
		}
		buf = appendPostings(buf, list, p.base, p.dead)
	}
	return buf, nil
}

// Terms calls fn for the terms with a prefix, until it returns false. They come
// in no order, may repeat, and may have no postings left. fn must not change the
// slice.
func (r *Reader) Terms(prefix string, fn func(term []byte) bool) error {
	start := []byte(prefix)
	for _, p := range r.parts {
		s := p.segment
		for i, _ := s.seek(start); i < s.terms() && bytes.HasPrefix(s.text(i), start); i++ {
			if !fn(s.text(i)) {
				return nil
			}
		}
	}
	return nil
}

func (r *Reader) partOf(slot uint32) *part {
	i := r.firstPart[slot>>blockBits]
	for slot >= r.parts[i].end {
		i++
	}
	return &r.parts[i]
}

// Doc returns the doc in a slot.
func (r *Reader) Doc(slot uint32) uint32 {
	p := r.partOf(slot)
	return p.segment.docs.at(int(slot - p.base))
}

// Length returns the length of the document in a slot.
func (r *Reader) Length(slot uint32) uint32 {
	p := r.partOf(slot)
	return p.segment.lengths.at(int(slot - p.base))
}

// Slots returns the number of slots. Some belong to removed documents.
func (r *Reader) Slots() int { return r.slots }

// Count returns the number of documents.
func (r *Reader) Count() int { return r.count }

// TotalLength returns the sum of the documents' lengths.
func (r *Reader) TotalLength() uint64 { return r.totalLength }

// Each calls fn for every document, by ascending slot.
func (r *Reader) Each(fn func(slot, doc uint32)) {
	for _, p := range r.parts {
		for n := range p.end - p.base {
			if !p.dead.has(n) {
				fn(p.base+n, p.segment.docs.at(int(n)))
			}
		}
	}
}

// Close lets go of the reader's memory and files. It must not be used afterwards.
func (r *Reader) Close() {
	for _, p := range r.parts {
		p.segment.onDisk.release()
	}
	r.parts = nil
}
