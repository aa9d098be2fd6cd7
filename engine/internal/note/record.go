package note

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"
)

// RecordVersion changes with the record's layout, and with any rule of parsing:
// a stored record of another version is not what Parse would give.
const RecordVersion = 4

// A record is, with every number a uvarint:
//
//	version, encoding, kind            a byte each
//	search text, properties, outline   each after its length, so that it can be read alone
//	a canvas's own text
//	the facts, in the order of AppendRecord
//
// A string among the facts is its length and, unless that is 0, the offset in
// the record at which it already stands, or 0 and the string itself. A span is
// its start and its length.
//
// All that comes before the facts stays where it is in every version, and an
// encoding keeps its number, so that [RecordBytes] reads the records of any release.
const recordHeader = 3

// The kinds of record, besides a note's, which is 0.
const (
	kindCanvas = 1
	kindBase   = 2
)

// recordWriter appends to a record.
type recordWriter struct {
	buf    []byte
	base   int // where the record starts in buf
	text   string
	textAt int            // where the record holds text
	long   map[string]int // strings written so far: one definition may serve many links
}

// AppendRecord appends the note's text and facts to buf, for [FromRecord].
func (n *Note) AppendRecord(buf []byte) []byte {
	w := recordWriter{buf: slices.Grow(buf, n.recordSize()), base: len(buf), text: n.Text}
	w.buf = append(w.buf, RecordVersion, byte(n.Encoding), flag(n.Canvas)*kindCanvas|flag(n.Base)*kindBase)
	w.textAt = w.literal(n.SearchText())
	w.section(func() { w.properties(n.Properties) })
	w.section(func() { w.outline(n) })
	if n.Canvas {
		w.textAt = w.literal(n.Text)
	}

	w.strings(n.Title, n.Permalink)
	w.list(n.Aliases)
	w.list(n.Tags)
	w.int(len(n.Blocks))
	for _, b := range n.Blocks {
		w.place(b.Line, b.Span)
		w.strings(b.ID)
	}
	w.int(len(n.Links))
	for i := range n.Links {
		w.link(&n.Links[i])
	}
	w.int(len(n.BodyTags))
	for _, t := range n.BodyTags {
		w.place(t.Line, t.Span)
	}
	w.int(len(n.Tasks))
	for _, t := range n.Tasks {
		w.place(t.Line, t.Span)
		w.span(t.StatusSpan)
	}
	w.int(len(n.Observations))
	for _, o := range n.Observations {
		w.place(o.Line, o.Span)
		w.strings(o.Category, o.Text, o.Context)
		w.list(o.Tags)
	}
	w.int(len(n.Fields))
	for _, f := range n.Fields {
		w.place(f.Line, f.Span)
		w.strings(f.Key, f.Value)
	}
	w.int(len(n.Elements))
	for _, e := range n.Elements {
		w.place(e.Line, e.Span)
		w.strings(e.ID)
	}
	w.int(len(n.Problems))
	for _, p := range n.Problems {
		w.int(p.Line)
		w.strings(p.Kind, p.Message)
	}
	return w.buf
}

// recordSize estimates a record's size, seldom too low.
func (n *Note) recordSize() int {
	number := 1 + bits.Len(uint(len(n.Text)))/7 // the size of an offset
	size := len(n.Text) + len(n.canvasText) + 2*n.Frontmatter.End + 64 +
		len(n.Links)*(5*number+8) + len(n.Blocks)*(2*number+3) + len(n.BodyTags)*(2*number+1) +
		len(n.Tasks)*(3*number+2) + len(n.Observations)*(5*number+8) + len(n.Fields)*(3*number+2)
	for _, h := range n.Headings {
		size += len(h.Text) + 2*number + 3
	}
	for _, tag := range n.Tags {
		size += len(tag) + 2
	}
	return size
}

// section puts what write appends after its length. Strings in it must be literals.
func (w *recordWriter) section(write func()) {
	start := len(w.buf)
	write()
	var size [binary.MaxVarintLen64]byte
	w.buf = slices.Insert(w.buf, start, binary.AppendUvarint(size[:0], uint64(len(w.buf)-start))...)
}

func (w *recordWriter) outline(n *Note) {
	w.span(n.Frontmatter)
	w.int(len(n.Headings))
	for _, h := range n.Headings {
		w.int(h.Level)
		w.place(h.Line, h.Span)
		w.literal(h.Text)
	}
}

func flag(b bool) byte {
	if b {
		return 1
	}
	return 0
}

// The bits of a link's first number, above its form.
const (
	linkEmbed = 1 << (iota + 3)
	linkTyped
	linkCommented
	linkLoose
	linkOfBase
)

func (w *recordWriter) link(l *Link) {
	typed := l.Type != LinksTo
	w.int(int(l.Form) | int(flag(l.Embed))*linkEmbed | int(flag(typed))*linkTyped |
		int(flag(l.Commented))*linkCommented | int(flag(l.Loose))*linkLoose | int(flag(l.OfBase))*linkOfBase)
	w.place(l.Line, l.Span)
	w.span(l.TargetSpan)
	w.strings(l.Target, l.Anchor, l.Text)
	if l.Anchor != "" {
		w.span(l.AnchorSpan)
	}
	if typed {
		w.strings(l.Type)
	}
}

func (w *recordWriter) int(n int) { w.buf = binary.AppendUvarint(w.buf, uint64(n)) }

func (w *recordWriter) span(s Span) {
	w.int(s.Start)
	w.int(s.End - s.Start)
}

func (w *recordWriter) place(line int, s Span) {
	w.int(line)
	w.span(s)
}

// literal writes s after its length, and returns its offset in the record.
func (w *recordWriter) literal(s string) int {
	w.int(len(s))
	w.buf = append(w.buf, s...)
	return len(w.buf) - len(s) - w.base
}

func (w *recordWriter) list(list []string) {
	w.int(len(list))
	w.strings(list...)
}

func (w *recordWriter) strings(list ...string) {
	const long = 32
	for _, s := range list {
		if w.int(len(s)); s == "" {
			continue
		}
		if offset, ok := offsetIn(w.text, s); ok {
			w.int(w.textAt + offset)
			continue
		}
		at := w.long[s]
		if w.int(at); at > 0 {
			continue
		}
		if len(s) >= long {
			if w.long == nil {
				w.long = map[string]int{}
			}
			w.long[s] = len(w.buf) - w.base
		}
		w.buf = append(w.buf, s...)
	}
}

// offsetIn returns where part starts in text, if it was sliced from it. The
// addresses are only compared, so a miss costs space and nothing else.
func offsetIn(text, part string) (int, bool) {
	offset := uintptr(unsafe.Pointer(unsafe.StringData(part))) - uintptr(unsafe.Pointer(unsafe.StringData(text)))
	return int(offset), len(part) <= len(text) && offset <= uintptr(len(text)-len(part))
}

func (w *recordWriter) properties(properties Properties) {
	w.int(len(properties))
	for i := range properties {
		w.literal(properties[i].Key)
		w.int(properties[i].Line)
		w.value(&properties[i].Value)
	}
}

func (w *recordWriter) value(v *Value) {
	w.int(int(v.Kind))
	switch v.Kind {
	case List:
		w.int(len(v.Items))
		for i := range v.Items {
			w.value(&v.Items[i])
		}
	case Map:
		w.properties(v.Fields)
	default:
		w.literal(v.Text)
	}
}
