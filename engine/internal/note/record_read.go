package note

import (
	"encoding/binary"
	"errors"
)

// ErrRecord means that bytes are not a record of this version.
var ErrRecord = errors.New("a note's stored record is damaged or of another version")

// RecordText returns a record's [Note.SearchText], as a part of rec.
func RecordText(rec []byte) ([]byte, error) {
	text, _, err := cutText(rec)
	return text, err
}

// RecordProperties returns a record's properties, without reading its text.
func RecordProperties(rec []byte) (Properties, error) {
	_, rest, err := cutText(rec)
	if err != nil {
		return nil, err
	}
	section, _, err := cutSection(rest)
	if err != nil {
		return nil, err
	}
	r := recordReader{rec: string(section)}
	properties := r.properties(0)
	return properties, r.finish()
}

// RecordOutline returns a record's frontmatter span and headings, without
// reading its text.
func RecordOutline(rec []byte) (Span, []Heading, error) {
	text, rest, err := cutText(rec)
	var section []byte
	for i := 0; i < 2 && err == nil; i++ {
		section, rest, err = cutSection(rest)
	}
	if err != nil {
		return Span{}, nil, err
	}
	r := &recordReader{rec: string(section), textLength: len(text)}
	frontmatter, headings := r.outline()
	return frontmatter, headings, r.finish()
}

// RecordBytes returns the file that a record of any version was made from. It cannot
// tell a layout that it does not know, so check the result against the file's hash.
func RecordBytes(rec []byte) ([]byte, error) {
	if len(rec) < recordHeader {
		return nil, ErrRecord
	}
	text, rest, err := cutSection(rec[recordHeader:])
	if rec[2] == kindCanvas { // its own text follows the properties and the outline
		for i := 0; i < 3 && err == nil; i++ {
			text, rest, err = cutSection(rest)
		}
	}
	if err != nil {
		return nil, err
	}
	return Encode(string(text), Encoding(rec[1]))
}

func cutText(rec []byte) (text, rest []byte, err error) {
	if len(rec) < recordHeader || rec[0] != RecordVersion {
		return nil, nil, ErrRecord
	}
	return cutSection(rec[recordHeader:])
}

func cutSection(b []byte) (section, rest []byte, err error) {
	length, n := binary.Uvarint(b)
	if n <= 0 || length > uint64(len(b)-n) {
		return nil, nil, ErrRecord
	}
	end := n + int(length)
	return b[n:end:end], b[end:], nil
}

// FromRecord returns the note that [Note.AppendRecord] wrote. It does not share
// memory with rec.
func FromRecord(rec []byte) (*Note, error) {
	if _, _, err := cutText(rec); err != nil {
		return nil, err
	}
	r := &recordReader{rec: string(rec), at: recordHeader}
	n := &Note{Encoding: Encoding(rec[1]), Canvas: rec[2] == kindCanvas, Base: rec[2] == kindBase}
	n.Text = r.literal()
	r.int() // the length of the properties
	n.Properties = r.properties(0)
	r.int() // of the outline
	r.textLength = len(n.Text)
	n.Frontmatter, n.Headings = r.outline()
	if n.Canvas {
		n.canvasText, n.Text = n.Text, r.literal()
		r.textLength = len(n.Text)
	}

	n.Title, n.Permalink, n.Aliases, n.Tags = r.string(), r.string(), r.list(), r.list()
	n.Blocks = makeList[Block](r)
	for i := range n.Blocks {
		n.Blocks[i] = Block{Line: r.int(), Span: r.span(), ID: r.string()}
	}
	n.Links = makeList[Link](r)
	for i := range n.Links {
		r.link(&n.Links[i])
	}
	n.BodyTags = makeList[Tag](r)
	for i := range n.BodyTags {
		t := &n.BodyTags[i]
		t.Line, t.Span = r.int(), r.span()
		t.Name = t.Span.of(n.Text)
	}
	n.Tasks = makeList[Task](r)
	for i := range n.Tasks {
		t := &n.Tasks[i]
		t.Line, t.Span, t.StatusSpan = r.int(), r.span(), r.span()
		t.Text, t.Status = t.Span.of(n.Text), t.StatusSpan.of(n.Text)
	}
	n.Observations = makeList[Observation](r)
	for i := range n.Observations {
		n.Observations[i] = Observation{Line: r.int(), Span: r.span(), Category: r.string(), Text: r.string(), Context: r.string(), Tags: r.list()}
	}
	n.Fields = makeList[Field](r)
	for i := range n.Fields {
		n.Fields[i] = Field{Line: r.int(), Span: r.span(), Key: r.string(), Value: r.string()}
	}
	n.Elements = makeList[Element](r)
	for i := range n.Elements {
		n.Elements[i] = Element{Line: r.int(), Span: r.span(), ID: r.string()}
	}
	n.Problems = makeList[Problem](r)
	for i := range n.Problems {
		n.Problems[i] = Problem{Line: r.int(), Kind: r.string(), Message: r.string()}
	}
	if err := r.finish(); err != nil {
		return nil, err
	}
	return n, nil
}

// recordReader reads a record. After a fault it gives zeros, and finish tells.
type recordReader struct {
	rec        string
	at         int
	textLength int
	failed     bool
}

func (r *recordReader) fail() { r.failed, r.at = true, len(r.rec) }

func (r *recordReader) finish() error {
	if r.failed || r.at != len(r.rec) {
		return ErrRecord
	}
	return nil
}

func (r *recordReader) int() int {
	var n uint64
	for shift := 0; r.at < len(r.rec) && shift < 35; shift += 7 {
		c := r.rec[r.at]
		r.at++
		if n |= uint64(c&0x7f) << shift; c < 0x80 && n < 1<<30 {
			return int(n)
		}
	}
	r.fail()
	return 0
}

// makeList reads a list's length, and makes room for it.
func makeList[T any](r *recordReader) []T {
	n := r.int()
	if n > len(r.rec)-r.at {
		r.fail()
	}
	if n == 0 || r.failed {
		return nil
	}
	return make([]T, n)
}

func (r *recordReader) span() Span {
	start := r.int()
	end := start + r.int()
	if end > r.textLength {
		r.fail()
		return Span{}
	}
	return Span{start, end}
}

func (r *recordReader) slice(start, length int) string {
	if start+length > len(r.rec) {
		r.fail()
		return ""
	}
	return r.rec[start : start+length]
}

func (r *recordReader) take(length int) string {
	s := r.slice(r.at, length)
	r.at += len(s)
	return s
}

func (r *recordReader) literal() string { return r.take(r.int()) }

func (r *recordReader) string() string {
	length := r.int()
	if length == 0 {
		return ""
	}
	if start := r.int(); start > 0 {
		return r.slice(start, length)
	}
	return r.take(length)
}

func (r *recordReader) list() []string {
	list := makeList[string](r)
	for i := range list {
		list[i] = r.string()
	}
	return list
}

func (r *recordReader) outline() (Span, []Heading) {
	frontmatter, headings := r.span(), makeList[Heading](r)
	for i := range headings {
		headings[i] = Heading{Level: r.int(), Line: r.int(), Span: r.span(), Text: r.literal()}
	}
	return frontmatter, headings
}

func (r *recordReader) link(l *Link) {
	bits := r.int()
	l.Form, l.Embed, l.Type = LinkForm(bits&(linkEmbed-1)), bits&linkEmbed != 0, LinksTo
	l.Line, l.Span, l.TargetSpan = r.int(), r.span(), r.span()
	l.Target, l.Anchor, l.Text = r.string(), r.string(), r.string()
	l.Commented, l.Loose, l.OfBase = bits&linkCommented != 0, bits&linkLoose != 0, bits&linkOfBase != 0
	if l.AnchorSpan = (Span{l.TargetSpan.End, l.TargetSpan.End}); l.Anchor != "" {
		l.AnchorSpan = r.span()
	}
	if bits&linkTyped != 0 {
		l.Type = r.string()
	}
}

func (r *recordReader) properties(depth int) Properties {
	properties := makeList[Property](r)
	for i := range properties {
		properties[i] = Property{Key: r.literal(), Line: r.int(), Value: r.value(depth + 1)}
	}
	return properties
}

func (r *recordReader) value(depth int) Value {
	if depth > maxValueDepth {
		r.fail()
	}
	v := Value{Kind: Kind(r.int())}
	switch v.Kind {
	case List:
		v.Items = makeList[Value](r)
		for i := range v.Items {
			v.Items[i] = r.value(depth + 1)
		}
	case Map:
		v.Fields = r.properties(depth)
	default:
		v.Text = r.literal()
	}
	return v
}
