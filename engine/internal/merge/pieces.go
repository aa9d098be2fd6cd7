package merge

import (
	"fmt"
	"strings"

	"github.com/syncd/syncd/engine/internal/note"
)

// A Piece is a part of the difference between two files that can be made without the rest.
type Piece struct {
	FromLine, ToLine int    // of its first change in each text, from 1
	Removed, Added   string // in UTF-8
	Diff             string // unified, from its "@@" line on

	hunks []hunk
}

// A Comparison is the difference between two files, in pieces. Changes that only
// blank lines part are one piece, as the paragraphs of one rewrite are.
type Comparison struct {
	Pieces []Piece // none if the files differ only in their byte order marks

	from, to string
	a, b     lines
	bom      note.Encoding
}

// Compare cuts the difference between two files' raw bytes into pieces.
func Compare(from, to string) *Comparison {
	a, fromBOM := note.CutBOM(from)
	b, toBOM := note.CutBOM(to)
	if fromBOM != toBOM {
		a, b = asUTF8(a), asUTF8(b)
	}
	c := &Comparison{from: from, to: to, a: split(a), b: split(b), bom: toBOM}
	done := 0 // the line after the last piece's changes
	for hunks := align(c.a, c.b); len(hunks) > 0; {
		n := 1
		for n < len(hunks) && isBlank(c.a.cut(hunks[n-1].a1, hunks[n].a0)) {
			n++
		}
		next := c.a.count()
		if n < len(hunks) {
			next = hunks[n].a0
		}
		c.Pieces = append(c.Pieces, c.piece(hunks[:n], done, next))
		done, hunks = hunks[n-1].a1, hunks[n:]
	}
	return c
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// piece takes its context from the old lines [top, bottom), which no other piece changes.
func (c *Comparison) piece(hunks []hunk, top, bottom int) Piece {
	first, last := hunks[0], hunks[len(hunks)-1]
	above, below := min(contextLines, first.a0-top), min(contextLines, bottom-last.a1)
	var out strings.Builder
	fmt.Fprintf(&out, "@@ -%s +%s @@\n", lineRange(first.a0-above, last.a1+below), lineRange(first.b0-above, last.b1+below))
	at := first.a0 - above
	for _, h := range hunks {
		printLines(&out, ' ', c.a, at, h.a0)
		printLines(&out, '-', c.a, h.a0, h.a1)
		printLines(&out, '+', c.b, h.b0, h.b1)
		at = h.a1
	}
	printLines(&out, ' ', c.a, at, at+below)
	return Piece{
		FromLine: first.a0 + 1, ToLine: first.b0 + 1, Diff: asUTF8(out.String()), hunks: hunks,
		Removed: asUTF8(c.a.cut(first.a0, last.a1)), Added: asUTF8(c.b.cut(first.b0, last.b1)),
	}
}

// With returns the first file with only some of the pieces made. With all or none
// of them, that is exactly the one file or the other.
func (c *Comparison) With(made func(piece int) bool) string {
	var out strings.Builder
	at, count := 0, 0
	for i, p := range c.Pieces {
		if made(i) {
			first, last := p.hunks[0], p.hunks[len(p.hunks)-1]
			out.WriteString(c.a.cut(at, first.a0))
			out.WriteString(c.b.cut(first.b0, last.b1))
			at, count = last.a1, count+1
		}
	}
	switch count {
	case 0:
		return c.from
	case len(c.Pieces):
		return c.to
	}
	out.WriteString(c.a.cut(at, c.a.count()))
	return note.AddBOM(out.String(), c.bom)
}

// Readable returns a file's raw bytes as UTF-8 text.
func Readable(file string) string {
	text, _ := note.CutBOM(file)
	return asUTF8(text)
}
