// Package position counts places in a text as editors do: by line and column, from
// 0. A line ends in LF, CRLF or CR, and no position falls inside a character or a CRLF.
package position

import (
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Unit is what a column counts: "utf-8" bytes, "utf-16" code units, or "utf-32"
// characters. "" is "utf-16".
//
//syncd:public
type Unit string

// Known reports whether u is one of the units.
func (u Unit) Known() bool { return u == "" || u == "utf-8" || u == "utf-16" || u == "utf-32" }

func (u Unit) width(r rune, size int) int {
	switch u {
	case "utf-8":
		return size
	case "utf-32":
		return 1
	}
	return utf16.RuneLen(r)
}

// Position is a place between two characters. Both numbers count from 0.
//
//syncd:public
type Position struct {
	Line   int `json:"line" doc:"From 0"`
	Column int `json:"column" doc:"From 0, in the request's unit"`
}

// Extent is the text between two positions.
//
//syncd:public
type Extent struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// TextEdit puts Text in the place of an extent. The edits of one list are in order,
// do not overlap, and all refer to the text before any of them.
//
//syncd:public
type TextEdit struct {
	Extent Extent `json:"extent"`
	Text   string `json:"text"`
}

// Unsaved is a note's text as an editor holds it, whatever its file says.
//
//syncd:public
type Unsaved struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

// A Ruler converts between one text's byte offsets and positions. It is not safe for concurrent use.
type Ruler struct {
	text   string
	unit   Unit
	starts []int

	// The last answer, from which a long line's next place is counted on.
	lastOffset int
	last       Position
}

// NewRuler measures a text.
func NewRuler(text string, unit Unit) *Ruler {
	starts := make([]int, 1, strings.Count(text, "\n")+1)
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '\r' && !strings.HasPrefix(text[i+1:], "\n") {
			starts = append(starts, i+1)
		}
	}
	return &Ruler{text: text, unit: unit, starts: starts}
}

// Line returns the offsets of a line, without its line end. Past the last line, both are the text's end.
func (r *Ruler) Line(line int) (start, end int) {
	if line >= len(r.starts) {
		return len(r.text), len(r.text)
	}
	line = max(line, 0)
	start, end = r.starts[line], len(r.text)
	if line+1 < len(r.starts) {
		end = r.starts[line+1]
	}
	return start, start + len(strings.TrimRight(r.text[start:end], "\r\n"))
}

// Offset returns the place of a position. A column past its line's end means that end.
func (r *Ruler) Offset(p Position) int {
	at, end := r.Line(p.Line)
	for left := p.Column; at < end; {
		char, size := utf8.DecodeRuneInString(r.text[at:end])
		if left -= r.unit.width(char, size); left < 0 {
			break
		}
		at += size
	}
	return at
}

// Position returns the position of an offset.
func (r *Ruler) Position(offset int) Position {
	p := Position{Line: max(0, sort.SearchInts(r.starts, offset+1)-1)}
	at, end := r.Line(p.Line)
	if offset = min(offset, end); r.last.Line == p.Line && r.lastOffset <= offset {
		at, p = r.lastOffset, r.last
	}
	for at < offset {
		char, size := utf8.DecodeRuneInString(r.text[at:end])
		at, p.Column = at+size, p.Column+r.unit.width(char, size)
	}
	r.lastOffset, r.last = at, p
	return p
}

// Extent returns the extent of text[start:end].
func (r *Ruler) Extent(start, end int) Extent {
	return Extent{Start: r.Position(start), End: r.Position(end)}
}
