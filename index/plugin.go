package index

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/RoaringBitmap/roaring"
	bluge "github.com/blugelabs/bluge/index"
	segment "github.com/blugelabs/bluge_segment_api"
)

// plugin presents flatSegment to Bluge as a segment format with one indexed
// field, and no stored fields, document values, norms or positions.
func plugin(dir *directory) *bluge.SegmentPlugin {
	return &bluge.SegmentPlugin{
		Type:    segmentType,
		Version: segmentVersion,
		New: func(batch []segment.Document, _ func(string, int) float32) (segment.Segment, uint64, error) {
			docs := make([]*document, len(batch))
			for i, d := range batch {
				docs[i] = d.(*document)
			}
			s, err := buildSegment(docs)
			if err != nil {
				return nil, 0, err
			}
			return s, uint64(s.Size()), nil
		},
		Load: dir.loaded,
		Merge: func(segments []segment.Segment, drops []*roaring.Bitmap, _ int) segment.Merger {
			return &merger{segments: segments, drops: drops}
		},
	}
}

func (*flatSegment) Type() string     { return segmentType }
func (*flatSegment) Version() uint32  { return segmentVersion }
func (*flatSegment) Fields() []string { return []string{termField} }
func (s *flatSegment) Count() uint64  { return uint64(s.docs.len()) }
func (s *flatSegment) Size() int      { return len(s.file) }

// WriteTo is called only for a segment that was built in memory.
func (s *flatSegment) WriteTo(w io.Writer, _ chan struct{}) (int64, error) {
	n, err := w.Write(s.file)
	return int64(n), err
}

// DocsMatchingTerms is how Bluge finds the documents that a batch deletes.
func (s *flatSegment) DocsMatchingTerms(ids []segment.Term) (*roaring.Bitmap, error) {
	found := roaring.New()
	for _, id := range ids {
		if number, ok := s.find(uint32(id.(docID))); ok {
			found.Add(number)
		}
	}
	return found, nil
}

func (*flatSegment) VisitStoredFields(uint64, segment.StoredFieldVisitor) error { return nil }

func (*flatSegment) DocumentValueReader([]string) (segment.DocumentValueReader, error) {
	return nil, errors.ErrUnsupported
}

// CollectionStats would count deleted documents. A Reader's counts are exact.
func (*flatSegment) CollectionStats(string) (segment.CollectionStats, error) {
	return nil, errors.ErrUnsupported
}

func (s *flatSegment) Dictionary(field string) (segment.Dictionary, error) {
	if field != termField {
		return dictionary{&flatSegment{}}, nil
	}
	return dictionary{s}, nil
}

type dictionary struct{ s *flatSegment }

func (dictionary) Close() error { return nil }

func (d dictionary) Contains(term []byte) (bool, error) {
	_, found := d.s.seek(term)
	return found, nil
}

func (d dictionary) PostingsList(term []byte, except *roaring.Bitmap, _ segment.PostingsList) (segment.PostingsList, error) {
	var list []Posting
	if i, found := d.s.seek(term); found {
		data, err := d.s.list(i, new(window))
		if err != nil {
			return nil, err
		}
		list = appendPostings(nil, data, 0, nil)
	}
	if except != nil {
		list = slices.DeleteFunc(list, func(p Posting) bool { return except.Contains(p.Slot) })
	}
	return &postingCursor{rest: list}, nil
}

func (d dictionary) Iterator(a segment.Automaton, start, end []byte) segment.DictionaryIterator {
	first, _ := d.s.seek(start)
	if a == nil {
		return &termCursor{newWalk(d.s, anyTerm{}, first), end}
	}
	return &termCursor{newWalk(d.s, a, first), end}
}

type anyTerm struct{}

func (anyTerm) Start() int           { return 0 }
func (anyTerm) Accept(int, byte) int { return 0 }
func (anyTerm) IsMatch(int) bool     { return true }
func (anyTerm) CanMatch(int) bool    { return true }

// termCursor goes through the terms before end, or all if that is nil.
type termCursor struct {
	*walk
	end []byte
}

func (*termCursor) Close() error { return nil }

func (c *termCursor) Next() (segment.DictionaryEntry, error) {
	i, ok := c.next()
	if !ok || c.end != nil && bytes.Compare(c.s.text(i), c.end) >= 0 {
		return nil, nil
	}
	data, err := c.s.list(i, new(window))
	if err != nil {
		return nil, err
	}
	count, _ := uvarint(data, 0)
	return termEntry{string(c.s.text(i)), uint64(count)}, nil
}

type termEntry struct {
	term  string
	count uint64
}

func (t termEntry) Term() string  { return t.term }
func (t termEntry) Count() uint64 { return t.count }

// postingCursor is a list of postings, an iterator over it, and the posting that
// the iterator is at.
type postingCursor struct {
	rest []Posting
	at   Posting
}

func (c *postingCursor) Iterator(_, _, _ bool, _ segment.PostingsIterator) (segment.PostingsIterator, error) {
	return &postingCursor{rest: c.rest}, nil
}

func (c *postingCursor) Next() (segment.Posting, error) { return c.Advance(0) }

func (c *postingCursor) Advance(number uint64) (segment.Posting, error) {
	for len(c.rest) > 0 {
		if c.at, c.rest = c.rest[0], c.rest[1:]; c.Number() >= number {
			return c, nil
		}
	}
	return nil, nil
}

func (c *postingCursor) Count() uint64               { return uint64(len(c.rest)) }
func (c *postingCursor) Empty() bool                 { return len(c.rest) == 0 }
func (c *postingCursor) Size() int                   { return 8 * len(c.rest) }
func (*postingCursor) Close() error                  { return nil }
func (c *postingCursor) Number() uint64              { return uint64(c.at.Slot) }
func (c *postingCursor) SetNumber(n uint64)          { c.at.Slot = uint32(n) }
func (c *postingCursor) Frequency() int              { return int(c.at.Freq) }
func (*postingCursor) Norm() float64                 { return 1 }
func (*postingCursor) Locations() []segment.Location { return nil }
