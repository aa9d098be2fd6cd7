package index

import (
	"encoding/binary"

	segment "github.com/blugelabs/bluge_segment_api"
)

// Term is a term of a document and its weight there, which must be below 2^31.
// There is one space of terms: the caller prefixes their kinds, and may pack
// several counts into Freq.
type Term struct {
	Text string
	Freq uint32
}

// Document is what to index for a doc. No two of its terms have the same text.
type Document struct {
	Doc    uint32
	Terms  []Term
	Length uint32
}

// The fields that Bluge knows a document by.
const (
	idField   = "_id"
	termField = "terms"
)

// docID is a doc as Bluge's identifying term.
type docID uint32

func (docID) Field() string  { return idField }
func (d docID) Term() []byte { return binary.BigEndian.AppendUint32(nil, uint32(d)) }

// document is a Document as Bluge takes it.
type document Document

func (*document) Analyze()                             {}
func (d *document) EachField(visit segment.VisitField) { visit(field{d}) }

type field struct{ d *document }

func (field) Name() string         { return termField }
func (f field) Length() int        { return int(f.d.Length) }
func (field) Value() []byte        { return nil }
func (field) Index() bool          { return true }
func (field) Store() bool          { return false }
func (field) IndexDocValues() bool { return false }

func (f field) EachTerm(visit segment.VisitTerm) {
	for i := range f.d.Terms {
		visit((*fieldTerm)(&f.d.Terms[i]))
	}
}

type fieldTerm Term

func (t *fieldTerm) Term() []byte                     { return []byte(t.Text) }
func (t *fieldTerm) Frequency() int                   { return int(t.Freq) }
func (*fieldTerm) EachLocation(segment.VisitLocation) {}
