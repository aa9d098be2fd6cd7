package index

import (
	"bufio"
	"bytes"
	"io"
	"math"

	"github.com/RoaringBitmap/roaring"
	segment "github.com/blugelabs/bluge_segment_api"
)

// dropped is the new number, for Bluge, of a document that a merge leaves out.
const dropped = math.MaxInt64

// merger writes the live documents of several segments, in order, as one. Their
// postings stream through it, so only the new list of terms is in memory at once.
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
	window  window
}

func (m *merger) WriteTo(w io.Writer, cancel chan struct{}) (size int64, err error) {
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
			if postings, err = s.take(postings); err != nil {
				return 0, err
			}
		}
		if len(postings) > 0 {
			e.s.texts = append(e.s.texts, text...)
			e.endTerm(postings)
		}
		if len(e.s.postings) >= streamSize {
			if err := e.flush(w); err != nil {
				return 0, err
			}
		}
	}
	parts, err := e.finish()
	if err != nil {
		return 0, err
	}
	out, size := bufio.NewWriter(w), e.flushed
	for _, part := range parts {
		n, _ := out.Write(part) // Flush has the error
		size += int64(n)
	}
	return size, out.Flush()
}

// renumber gives the live documents to the encoder.
func (m *merger) renumber(e *encoder) []*mergeSource {
	var sources []*mergeSource
	m.numbers = nil
	texts, terms := 0, 0
	for i, seg := range m.segments {
		s := &mergeSource{flatSegment: seg.(*flatSegment), numbers: make([]uint64, seg.Count()), window: window{ahead: streamSize}}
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
		texts, terms = texts+len(s.texts), terms+s.terms()
	}
	e.s.texts = make([]byte, 0, texts)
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
func (s *mergeSource) take(buf []Posting) ([]Posting, error) {
	list, err := s.list(s.term, &s.window)
	if err != nil {
		return nil, err
	}
	n := len(buf)
	buf = appendPostings(buf, list, 0, nil)
	for _, p := range buf[n:] {
		if number := s.numbers[p.Slot]; number != dropped {
			buf[n] = Posting{uint32(number), p.Freq}
			n++
		}
	}
	if s.term++; s.term < s.terms() {
		s.current = s.text(s.term)
	}
	return buf[:n], nil
}
