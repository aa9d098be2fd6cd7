package edit

import (
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/note"
)

// An Extraction divides a note into a section and the rest. A footnote or a link
// definition goes to the side that uses it, and to both if both do.
//
// It divides by lines of the body, so it also fits a version of the note whose links
// have been retargeted. That is how each side gets its own spelling of them.
type Extraction struct {
	n              *note.Note
	starts         []int // of the body's lines
	section        note.Span
	leaving, stays side

	// A section in a list or a quote leaves its margin behind, and its link takes its
	// first line's markers.
	margin  margin
	markers string
}

// A side is what one of the two notes gets.
type side struct {
	own     []bool // by line: those that it keeps in place
	brought []bool // and the definitions that it takes from the other side
}

// Extract plans the division of n. section is as for [Section].
func Extract(n *note.Note, section string, occurrence int) (*Extraction, error) {
	p, err := locate(n, section, occurrence)
	if err != nil {
		return nil, err
	}
	x := &Extraction{n: n, starts: bodyLines(n), section: note.Span{Start: p.heading.Span.Start, End: p.end}}
	x.findMargin(p)
	lines := len(x.starts) - 1
	x.leaving, x.stays = side{make([]bool, lines), make([]bool, lines)}, side{make([]bool, lines), make([]bool, lines)}
	for i := range lines {
		x.leaving.own[i] = holds(x.section, x.starts[i])
		x.stays.own[i] = !x.leaving.own[i]
	}
	return x, x.shareDefinitions()
}

func (x *Extraction) findMargin(p place) {
	r := newDrafter(x.n, x.section, "")
	top := r.shape.Lines[r.shape.From(x.section.Start)]
	if top.Depth == 0 || p.blockID != "" && r.findBlock(p.text, p.blockID).isWhole {
		return
	}
	x.markers = x.n.Text[top.Start:top.Text]
	x.margin = marginOf(x.markers)
	if p.blockID != "" {
		x.margin = r.outerMargin(top)
	}
}

// bodyLines returns where each line of the body starts, and then where the text ends.
func bodyLines(n *note.Note) (starts []int) {
	for at := n.Frontmatter.End; at < len(n.Text); at = nextLine(n.Text, at) {
		starts = append(starts, at)
	}
	return append(starts, len(n.Text))
}

// line returns the line of the body that holds an offset, or -1.
func (x *Extraction) line(offset int) int {
	i, _ := slices.BinarySearch(x.starts, offset+1)
	return i - 1
}

func (x *Extraction) sideAt(offset int) (home, other *side) {
	if holds(x.section, offset) {
		return &x.leaving, &x.stays
	}
	return &x.stays, &x.leaving
}

// shareDefinitions gives each side the definitions that it uses, even by way of a footnote.
func (x *Extraction) shareDefinitions() error {
	var definitions []note.Label
	within, needs := map[string][]string{}, map[*side]map[string]bool{&x.leaving: {}, &x.stays: {}}
	var need func(s *side, key string)
	need = func(s *side, key string) {
		if !needs[s][key] {
			needs[s][key] = true
			for _, inner := range within[key] {
				need(s, inner)
			}
		}
	}
	var uses []note.Label
	for _, l := range note.Labels(x.n.Text) {
		switch last := len(definitions) - 1; {
		case last >= 0 && holds(definitions[last].Defines, l.Span.Start):
			within[definitions[last].Key] = append(within[definitions[last].Key], l.Key)
		case l.Defines.End > 0:
			definitions = append(definitions, l)
		default:
			uses = append(uses, l)
		}
	}
	for _, l := range uses {
		home, _ := x.sideAt(l.Span.Start)
		need(home, l.Key)
	}
	first := map[string]*side{}
	for _, d := range definitions {
		home, other := x.sideAt(d.Span.Start)
		if first[d.Key] == other && needs[home][d.Key] {
			return invalid("[%s] is defined both inside the section and outside it; remove one of the two first", d.Key)
		} else if first[d.Key] == nil {
			first[d.Key] = home
		}
		if !needs[other][d.Key] {
			need(home, d.Key) // one that nobody uses stays where it is
		}
	}
	for _, d := range definitions {
		home, other := x.sideAt(d.Span.Start)
		if first[d.Key] != home {
			continue
		}
		for i := x.line(d.Defines.Start); x.starts[i] < d.Defines.End; i++ {
			home.own[i], other.brought[i] = needs[home][d.Key], needs[other][d.Key]
		}
	}
	return nil
}

// Leaves reports whether the new note gets the text at an offset of the old.
func (x *Extraction) Leaves(offset int) bool {
	i := x.line(offset)
	return i >= 0 && (x.leaving.own[i] || x.leaving.brought[i])
}

// Stays reports whether the old note keeps the text at an offset.
func (x *Extraction) Stays(offset int) bool {
	i := x.line(offset)
	return i < 0 || x.stays.own[i] || x.stays.brought[i]
}

// Section returns the new note's text, taken from a version of the note.
func (x *Extraction) Section(version *note.Note) (string, error) {
	return x.assemble(version, &x.leaving, "", "")
}

// Rest returns the bytes of a version of the note without the section, and with
// link, unless that is "", as a paragraph in its place.
func (x *Extraction) Rest(version *note.Note, link string) ([]byte, error) {
	text, err := x.assemble(version, &x.stays, version.Text[:version.Frontmatter.End], link)
	if err != nil {
		return nil, err
	}
	return encode(text, version.Encoding)
}

// assemble puts one side's lines together, and refuses them if they would be read otherwise there.
func (x *Extraction) assemble(version *note.Note, s *side, front, link string) (string, error) {
	starts := bodyLines(version)
	if len(starts) != len(x.starts) {
		return "", invalid("a link in the note runs over several lines; put it on one first")
	}
	b := paragraphs{eol: note.LineEnd(version.Text)}
	gap, cut := x.line(x.section.Start), false
	for i, own := range s.own {
		line := version.Text[starts[i]:starts[i+1]]
		if s == &x.leaving && own && i == gap {
			line = strings.TrimPrefix(line, x.margin.first)
		} else if s == &x.leaving && own && x.margin.rest != "" {
			line = withLineEnd(without(x.margin.rest, line), b.eol)
		}
		switch {
		case i == gap && link != "" && x.markers != "":
			b.add(x.markers + link + b.eol)
		case !own && x.markers != "" && s == &x.stays && holds(x.section, x.starts[i]):
		case i == gap && link != "":
			b.separate()
			b.add(link + b.eol)
			cut = true
		case !own:
			cut = true
		case cut && blank(line):
			b.separate()
		case cut && (link != "" && i == x.line(x.section.End) || slices.ContainsFunc(version.Headings, func(h note.Heading) bool { return h.Span.Start == starts[i] })):
			b.separate()
			fallthrough
		default:
			b.add(line)
			cut = false
		}
	}
	if cut || s == &x.leaving {
		b.trim()
	}
	for i, brought := range s.brought {
		if brought && (i == 0 || !s.brought[i-1]) {
			b.separate()
		}
		if brought {
			b.add(version.Text[starts[i]:starts[i+1]])
		}
	}
	text := front + string(b.text)
	want := contentsIn(version, func(offset int) bool {
		i, _ := slices.BinarySearch(starts, offset+1)
		return i > 0 && (s.own[i-1] || s.brought[i-1])
	}).plus(contentsOf(link))
	got := contentsOf(text)
	got.comments = 0
	if !want.equal(got) {
		return "", invalid("the section cannot be parted from the text around it, as when it lies in a comment; extract a section that holds all of that")
	}
	return text, nil
}

// Trail returns the trail from the note to its two parts.
func (x *Extraction) Trail(rest, section *note.Note) *Trail {
	t := &Trail{before: outlineOf(x.n), stayed: outlineOf(rest), left: outlineOf(section), moved: x.section, count: len(section.Headings)}
	for _, h := range x.n.Headings {
		if h.Span.Start < x.section.Start {
			t.first++
		}
	}
	return t
}

// paragraphs gathers whole lines.
type paragraphs struct {
	text []byte
	eol  string
}

func (p *paragraphs) add(line string) { p.text = append(p.text, line...) }

// trim drops the blank lines at the end, and ends the last line.
func (p *paragraphs) trim() {
	end := len(p.text)
	for end > 0 && strings.IndexByte(" \t\r\n", p.text[end-1]) >= 0 {
		end--
	}
	if end > 0 {
		end += lineStop(string(p.text[end:]), 0)
		p.text = append(p.text[:end], p.eol...)
	} else {
		p.text = nil
	}
}

// separate makes the text end in one blank line, unless it is empty.
func (p *paragraphs) separate() {
	p.trim()
	if len(p.text) > 0 {
		p.add(p.eol)
	}
}
