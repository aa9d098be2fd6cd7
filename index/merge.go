package index

import (
	"bytes"
	"io"
	"math"

	"github.com/RoaringBitmap/roaring"
	segment "github.com/blugelabs/bluge_segment_api"
)

// dropped is the new number, for Bluge, of a document that a merge leaves out.
const dropped = math.MaxInt64

// merger writes the live documents of several segments, in order, as one.
type merger struct {
	segments []segment.Segment
	drops    []*roaring.Bitmap
	numbers  [][]uint64
}

// DocumentNumbers returns the new number of each document of each segment.
func (m *merger) DocumentNumbers() [][]uint64 { return m.numbers }

// mergeSource is a segment and its next term.
type mergeSource struct {
	*flatSegment
	numbers []uint64
	term    int
	current []byte
}

func (m *merger) WriteTo(w io.Writer, cancel chan struct{}) (int64, error) {
	var e encoder
	sources := m.renumber(&e)
	var postings []Posting
	var least []*mergeSource
	for step := 0; ; step++ {
		if step%4096 == 0 {
			select {
			case <-cancel:
				return 0, segment.ErrClosed
			default:
			}
		}
		if least = leastSources(least[:0], sources); len(least) == 0 {
			break
		}
		text := least[0].current
		postings = postings[:0]
		for _, s := range least {
			postings = s.take(postings)
		}
		if len(postings) > 0 {
			e.s.texts = append(e.s.texts, text...)
			e.endTerm(postings)
		}
	}
	merged, err := e.finish()
	if err != nil {
		return 0, err
	}
	return merged.WriteTo(w, cancel)
}

// renumber gives the live documents to the encoder.
func (m *merger) renumber(e *encoder) []*mergeSource {
	var sources []*mergeSource
	m.numbers = nil
	postings, texts, terms := 0, 0, 0
	for i, seg := range m.segments {
		s := &mergeSource{flatSegment: seg.(*flatSegment), numbers: make([]uint64, seg.Count())}
		for n := range s.numbers {
			s.numbers[n] = dropped
			if m.drops[i] == nil || !m.drops[i].Contains(uint32(n)) {
				s.numbers[n] = uint64(e.s.docs.len())
				e.addDocument(s.docs.at(n), s.lengths.at(n))
			}
		}
		m.numbers = append(m.numbers, s.numbers)
		if s.terms() > 0 {
			s.current = s.text(0)
			sources = append(sources, s)
		}
		postings, texts, terms = postings+len(s.postings), texts+len(s.texts), terms+s.terms()
	}
	e.s.postings, e.s.texts = make([]byte, 0, postings+postings/8), make([]byte, 0, texts)
	e.s.postingEnds, e.s.textEnds = make(column, 0, 4*terms), make(column, 0, 4*terms)
	return sources
}

// leastSources appends the sources whose next term is the first of all.
func leastSources(least, sources []*mergeSource) []*mergeSource {
	for _, s := range sources {
		if s.term == s.terms() {
			continue
		}
		if len(least) > 0 {
			if c := bytes.Compare(s.current, least[0].current); c > 0 {
				continue
			} else if c < 0 {
				least = least[:0]
			}
		}
		least = append(least, s)
	}
	return least
}

// take appends the live postings of the next term, renumbered, and moves on.
func (s *mergeSource) take(buf []Posting) []Posting {
	n := len(buf)
	buf = s.appendPostings(buf, s.term, 0, nil)
	for _, p := range buf[n:] {
		if number := s.numbers[p.Slot]; number != dropped {
			buf[n] = Posting{uint32(number), p.Freq}
			n++
		}
	}
	if s.term++; s.term < s.terms() {
		s.current = s.text(s.term)
	}
	return buf[:n]
}
