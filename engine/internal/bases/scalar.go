package bases

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// A scalar is one piece of text in the YAML. Its value may be spelled there with
// quotes, escapes and folded lines.
type scalar struct {
	*yaml.Node
	file string // the whole base
}

// start returns where the scalar's spelling begins, after any anchor or tag.
func (s scalar) start() int {
	at := len(s.file) - len(strings.TrimPrefix(s.file, "\ufeff"))
	for line, column := 1, 1; at < len(s.file) && (line < s.Line || column < s.Column); {
		r, size := utf8.DecodeRuneInString(s.file[at:])
		at, column = at+size, column+1
		if r == '\r' && !strings.HasPrefix(s.file[at:], "\n") || r == '\n' || r == '\u0085' || r == '\u2028' || r == '\u2029' {
			line, column = line+1, 1
		}
	}
	for at < len(s.file) && (s.file[at] == '&' || s.file[at] == '!') {
		at = s.skip(s.skip(at, func(c byte) bool { return !isSpace(c) }), isSpace)
	}
	return at
}

func (s scalar) skip(at int, over func(byte) bool) int {
	for at < len(s.file) && over(s.file[at]) {
		at++
	}
	return at
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }

func (s scalar) isPlain() bool { return s.Style&^yaml.TaggedStyle == 0 }

// offsets returns where in the file each byte of the value is spelled, and then
// where the last one ends.
func (s scalar) offsets() []int {
	single, double := s.Style&yaml.SingleQuotedStyle != 0, s.Style&yaml.DoubleQuotedStyle != 0
	at := s.start()
	if single || double {
		at++
	} else if !s.isPlain() { // a block starts on the line after its header
		at = s.skip(at, func(c byte) bool { return c != '\n' && c != '\r' })
	}
	offsets := make([]int, 0, len(s.Value)+1)
	for len(offsets) < len(s.Value) && at < len(s.file) {
		want, have := s.Value[len(offsets)], s.file[at]
		spelled, meant := 1, 1
		switch {
		case double && have == '\\' && at+1 < len(s.file):
			escape := s.file[at+1]
			spelled = 2 + map[byte]int{'x': 2, 'u': 4, 'U': 8}[escape]
			if _, meant = utf8.DecodeRuneInString(s.Value[len(offsets):]); escape == '\n' || escape == '\r' {
				meant = 0
			}
		case single && have == '\'' && want == '\'':
			spelled = 2
		case isSpace(have) && !isSpace(want): // indentation
			meant = 0
		case isSpace(want) && !isSpace(have):
			spelled = 0
		}
		for range meant {
			offsets = append(offsets, at)
		}
		at += spelled
	}
	for len(offsets) <= len(s.Value) {
		offsets = append(offsets, min(at, len(s.file)))
	}
	return offsets
}

// errorAt makes an error about a byte of the value.
func (s scalar) errorAt(offset int, format string, args ...any) *Error {
	before := s.file[:s.offsets()[min(offset, len(s.Value))]]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return &Error{Line: strings.Count(before, "\n") + 1, Column: utf8.RuneCountInString(line) + 1, Reason: fmt.Sprintf(format, args...)}
}
