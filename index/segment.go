package index

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"sort"
)

const (
	// segmentType has at most five bytes: Bluge misreads a longer one where it
	// crosses the end of a buffer.
	segmentType    = "syncd"
	segmentVersion = 1
)

// A flatSegment is an immutable set of documents, numbered from 0. Its file is
// the fields from postings to byDoc, then the lengths in bytes of postings,
// texts, textEnds and docs, then a big-endian CRC-32 of all that.
//
// A term's postings are their count and then, for each document, the gap from
// the one before, doubled, plus one if the frequency is not 1 and so follows.
// All of those are varints.
type flatSegment struct {
	file   []byte        // without the postings, if they are onDisk
	onDisk *postingsFile // or nil

	postings    []byte
	texts       []byte // the terms, sorted
	postingEnds column // by term
	textEnds    column
	docs        column // by document
	lengths     column
	byDoc       column // the documents, sorted by doc
}

const footerSize = 4*4 + crc32.Size

// column is an array of little-endian uint32.
type column []byte

func (c column) len() int        { return len(c) / 4 }
func (c column) at(i int) uint32 { return binary.LittleEndian.Uint32(c[4*i:]) }
func (c *column) add(v uint32)   { *c = binary.LittleEndian.AppendUint32(*c, v) }

// span returns where part i starts and ends, if c has the ends of the parts.
func (c column) span(i int) (start, end int) {
	if i > 0 {
		start = int(c.at(i - 1))
	}
	return start, int(c.at(i))
}

// parseSegment takes a file whose checksum is right. If onDisk is set, the file
// lacks its postings.
func parseSegment(file []byte, onDisk *postingsFile) (*flatSegment, error) {
	errSize := errors.New("a segment's parts do not add up to its size")
	if len(file) < footerSize {
		return nil, errSize
	}
	rest, sizes := file[:len(file)-footerSize], column(file[len(file)-footerSize:])
	postings, texts, terms, docs := int(sizes.at(0)), int(sizes.at(1)), int(sizes.at(2)), int(sizes.at(3))
	if onDisk != nil {
		postings -= onDisk.size
	}
	if postings < 0 || postings+texts+2*terms+3*docs != len(rest) {
		return nil, errSize
	}
	cut := func(n int) (part []byte) {
		part, rest = rest[:n], rest[n:]
		return part
	}
	return &flatSegment{file: file, onDisk: onDisk, postings: cut(postings), texts: cut(texts), postingEnds: cut(terms),
		textEnds: cut(terms), docs: cut(docs), lengths: cut(docs), byDoc: cut(docs)}, nil
}

func (s *flatSegment) terms() int { return s.textEnds.len() }

func (s *flatSegment) text(i int) []byte {
	start, end := s.textEnds.span(i)
	return s.texts[start:end:end]
}

// seek returns the first term that is not before text.
func (s *flatSegment) seek(text []byte) (i int, found bool) {
	return sort.Find(s.terms(), func(i int) int { return bytes.Compare(text, s.text(i)) })
}

// find returns the document that has a doc.
func (s *flatSegment) find(doc uint32) (uint32, bool) {
	n := s.byDoc.len()
	if n == 0 || doc > s.docs.at(int(s.byDoc.at(n-1))) {
		return 0, false // a new doc, most often
	}
	i, found := sort.Find(n, func(i int) int { return cmp.Compare(doc, s.docs.at(int(s.byDoc.at(i)))) })
	return s.byDoc.at(i), found
}

// list returns the postings of term i as they are stored. They are valid until w is next used.
func (s *flatSegment) list(i int, w *window) ([]byte, error) {
	start, end := s.postingEnds.span(i)
	if s.onDisk != nil {
		return w.read(s.onDisk, start, end)
	}
	return s.postings[start:end], nil
}

// appendPostings appends those of a stored list, numbered from base, leaving out
// the documents in dead.
func appendPostings(buf []Posting, data []byte, base uint32, dead bitset) []Posting {
	count, at := uvarint(data, 0)
	n := len(buf)
	buf = slices.Grow(buf, int(count))[:n+int(count)]
	var number uint32
	for range count {
		code, freq := uint32(data[at]), uint32(1)
		if at++; code >= 0x80 {
			code, at = uvarint(data, at-1)
		}
		if code&1 != 0 {
			freq, at = uvarint(data, at)
		}
		if number += code >> 1; !dead.has(number) {
			buf[n] = Posting{base + number, freq}
			n++
		}
	}
	return buf[:n]
}

func uvarint(data []byte, at int) (v uint32, next int) {
	for shift := 0; ; shift += 7 {
		b := data[at]
		at++
		if v |= uint32(b&0x7f) << (shift & 31); b < 0x80 {
			return v, at
		}
	}
}

// bitset is a set of small numbers. The nil one is empty.
type bitset []uint64

func (b bitset) has(n uint32) bool { return int(n>>6) < len(b) && b[n>>6]&(1<<(n&63)) != 0 }

// encoder makes a segment from its documents, and its terms in order.
type encoder struct {
	s flatSegment // without the postings that have been flushed

	flushed int64
	sum     uint32 // of those
}

func (e *encoder) addDocument(doc, length uint32) {
	e.s.docs.add(doc)
	e.s.lengths.add(length)
}

// endTerm takes the postings of the term that was just appended to s.texts.
func (e *encoder) endTerm(postings []Posting) {
	out := binary.AppendUvarint(e.s.postings, uint64(len(postings)))
	var last uint32
	for _, p := range postings {
		code := uint64(p.Slot-last) << 1
		if last = p.Slot; p.Freq == 1 {
			out = binary.AppendUvarint(out, code)
		} else {
			out = binary.AppendUvarint(binary.AppendUvarint(out, code|1), uint64(p.Freq))
		}
	}
	e.s.postings = out
	e.s.postingEnds.add(uint32(e.flushed) + uint32(len(out)))
	e.s.textEnds.add(uint32(len(e.s.texts)))
}

// flush writes the postings so far, and forgets them.
func (e *encoder) flush(w io.Writer) error {
	n, err := w.Write(e.s.postings)
	e.flushed += int64(n)
	e.sum = crc32.Update(e.sum, crc32.IEEETable, e.s.postings)
	e.s.postings = e.s.postings[:0]
	return err
}

// finish returns the parts of the file that have not been flushed.
func (e *encoder) finish() ([][]byte, error) {
	s := &e.s
	postings := e.flushed + int64(len(s.postings))
	if max(postings, int64(len(s.texts))) > math.MaxUint32 {
		return nil, errors.New("a segment would be larger than 4 GiB")
	}
	order := make([]uint64, s.docs.len())
	for i := range order {
		order[i] = uint64(s.docs.at(i))<<32 | uint64(i)
	}
	slices.Sort(order)
	for _, o := range order {
		s.byDoc.add(uint32(o))
	}
	var footer column
	for _, n := range []int{int(postings), len(s.texts), len(s.textEnds), len(s.docs)} {
		footer.add(uint32(n))
	}
	parts, sum := [][]byte{s.postings, s.texts, s.postingEnds, s.textEnds, s.docs, s.lengths, s.byDoc, footer}, e.sum
	for _, part := range parts {
		sum = crc32.Update(sum, crc32.IEEETable, part)
	}
	return append(parts, binary.BigEndian.AppendUint32(nil, sum)), nil
}
