package note

import (
	"fmt"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/name"
)

// maxFacts bounds each list in a Note. Without it, a file of nothing but
// "[[a]]" would take thirty times its size in memory.
const maxFacts = 1_000_000

// parser holds what the steps of parsing one text share.
type parser struct {
	note  *Note
	text  string
	lines lineTable

	inlines     []inline // found by the block scan, in order
	definitions map[string]*definition
	defined     []*definition // in order, with those whose label is taken
	comments    []Span
	quoteDepth  int  // of the text that is being scanned
	inRow       bool // that text is a row of a table
	overflowed  bool
	markup      *Markup // nil unless it is asked for
	shape       *Shape  // likewise
}

// inline is a stretch of text that may hold links and tags.
type inline struct {
	Span
	item   bool  // it opens a list item
	row    bool  // of a table
	quotes uint8 // how many it lies in
}

// Parse reads a note. What is wrong in it is listed in its Problems, and never
// hides the rest. The note does not share memory with data.
func Parse(data []byte) *Note {
	return newParser(data).parse()
}

func (p *parser) parse() *Note {
	first := p.frontmatter()
	p.looseLinks()
	p.body(first)
	p.boundLinks()
	p.collectTags()
	return p.note
}

func newParser(data []byte) *parser {
	n := new(Note)
	n.Text, n.Encoding = Decode(data)
	p := textParser(n)
	if !n.Encoding.IsUnicode() {
		at, message := encodingProblem(data, n.Encoding)
		p.problem("encoding", p.lines.at(at), message)
	}
	return p
}

func textParser(n *Note) *parser {
	lines := make(lineTable, 0, strings.Count(n.Text, "\n")+2)
	return &parser{note: n, text: n.Text, lines: appendLines(lines, n.Text)}
}

// body reads the Markdown from the given line on. Inline text comes second
// because a reference link may stand before its definition.
func (p *parser) body(first int) {
	p.scanBlocks(first)
	p.findComments()
	for _, in := range p.inlines {
		p.quoteDepth, p.inRow = int(in.quotes), in.row
		if in.item {
			p.listItem(in.Span)
		} else {
			p.scanInline(in.Span)
		}
		p.scanFields(in)
	}
	p.addUnusedDefinitions()
	p.sortLinks()
}

// sortLinks mends the order of nested links: an image is found before the link around it.
func (p *parser) sortLinks() {
	for i, links := 1, p.note.Links; i < len(links); i++ {
		if links[i].Span.Start < links[i-1].Span.Start {
			slices.SortFunc(links, func(a, b Link) int { return a.Span.Start - b.Span.Start })
			return
		}
	}
}

// boundLinks drops the links that would make a reply huge. Many can share one
// definition or one property's name, so a small note can hold gigabytes of them.
func (p *parser) boundLinks() {
	size := 0
	for i, l := range p.note.Links {
		if size += len(l.Target) + len(l.Anchor) + len(l.Text) + len(l.Type); size > 2*MaxSize {
			p.problem("too_large", l.Line, fmt.Sprintf("the note's links spell out over %d MiB, and the rest are read as plain text; split it", 2*MaxSize>>20))
			p.note.Links = p.note.Links[:i]
			return
		}
	}
}

func (p *parser) problem(kind string, line int, message string) {
	p.note.Problems = append(p.note.Problems, Problem{Kind: kind, Line: line, Message: message})
}

// add appends a fact found at offset to its list, unless that is full.
func add[T any](p *parser, list *[]T, offset int, fact T) {
	if len(*list) < maxFacts {
		*list = append(roomy(*list, offset, len(p.text)), fact)
	} else if !p.overflowed {
		p.overflowed = true
		p.problem("too_large", p.lines.at(offset), fmt.Sprintf(
			"the note has over %d links, tags, tasks, headings or blocks, and the rest of that kind are read as plain text; split it", maxFacts))
	}
}

// roomy grows a full list to what the whole text would need at the rate so far,
// but at most eightfold. append grows a long one by a quarter, which in all
// allocates five times its size.
func roomy[T any](list []T, read, whole int) []T {
	const few = 16 // too few to show a rate
	if len(list) < cap(list) || len(list) < few {
		return list
	}
	rest := float64(whole-read) / float64(read+1)
	return slices.Grow(list, int(float64(len(list))*min(rest+0.25, 7)))
}

// collectTags adds the body's tags to the frontmatter's, and drops repeats.
func (p *parser) collectTags() {
	n := p.note
	if len(n.Tags)+len(n.BodyTags) == 0 {
		return
	}
	most := len(n.Tags) + len(n.BodyTags)
	tags, seen := make([]string, 0, most), make(map[string]bool, most)
	keep := func(tag string) {
		if key := name.FoldTag(tag); !seen[key] {
			seen[key] = true
			tags = append(tags, strings.Clone(tag))
		}
	}
	for _, tag := range n.Tags {
		keep(tag)
	}
	for _, tag := range n.BodyTags {
		keep(tag.Name)
	}
	n.Tags = tags
}
