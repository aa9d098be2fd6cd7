package note

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// quoted is a string of YAML, TOML or JSON, and where the file spells it.
type quoted struct {
	value string
	start int  // after the opening quote
	quote byte // '"' if backslashes escape, '\'' if a doubled one is one, or 0
}

// addLinksIn records the links that a string holds, at their places in the file.
func (p *parser) addLinksIn(q quoted, linkType string, scan func(*parser)) {
	if !strings.ContainsAny(q.value, "]<") {
		return
	}
	inner := textParser(&Note{Text: q.value})
	if scan(inner); len(inner.note.Links) == 0 {
		return
	}
	place := q.align(p.text)
	if place == nil {
		return
	}
	for _, link := range inner.note.Links {
		link.Span, link.TargetSpan, link.AnchorSpan = place(link.Span), place(link.TargetSpan), place(link.AnchorSpan)
		if link.Anchor == "" {
			link.AnchorSpan = Span{link.TargetSpan.End, link.TargetSpan.End}
		}
		link.Line = p.lines.at(link.Span.Start)
		if linkType != "" {
			link.Type = linkType
		}
		add(p, &p.note.Links, link.Span.Start, link)
	}
}

// align returns a function from spans of the value to spans of the file, or nil
// if the file does not spell the value there. The formats fold and indent white
// space in many ways, so only the other characters are paired; no span starts
// or ends in white space.
func (q quoted) align(text string) func(Span) Span {
	escapes := q.quote == '"' && strings.Contains(q.value, `\`) || q.quote == '\'' && strings.Contains(q.value, "'")
	if !escapes && strings.HasPrefix(text[q.start:], q.value) {
		return func(s Span) Span { return Span{q.start + s.Start, q.start + s.End} }
	}
	starts, ends := make([]int32, len(q.value)+1), make([]int32, len(q.value)+1)
	at := q.start
	for i, want := range q.value {
		starts[i] = int32(at)
		for !unicode.IsSpace(want) {
			got, size := q.next(text[at:])
			if size == 0 || got != want && !unicode.IsSpace(got) {
				return nil
			}
			starts[i] = int32(at)
			if at += size; got == want {
				break
			}
		}
		ends[i+utf8.RuneLen(want)] = int32(at)
	}
	starts[len(q.value)] = int32(at)
	return func(s Span) Span {
		return Span{int(starts[s.Start]), int(max(starts[s.Start], ends[s.End]))}
	}
}

// next returns the character that s starts with, and the length of its spelling.
func (q quoted) next(s string) (rune, int) {
	if q.quote == '\'' && strings.HasPrefix(s, "''") {
		return '\'', 2
	}
	if q.quote != '"' || len(s) < 2 || s[0] != '\\' {
		return utf8.DecodeRuneInString(s)
	}
	if i := strings.IndexByte("xuU", s[1]); i >= 0 {
		size := min(len(s), 2+2<<i)
		code, _ := strconv.ParseUint(s[2:size], 16, 31)
		r := rune(code)
		if utf16.IsSurrogate(r) {
			low := uint64(0)
			if len(s) >= size+6 && s[size:size+2] == `\u` {
				low, _ = strconv.ParseUint(s[size+2:size+6], 16, 16)
			}
			if r = utf16.DecodeRune(r, rune(low)); r != utf8.RuneError {
				size += 6
			}
		}
		return r, size
	}
	if i := strings.IndexByte("0abe", s[1]); i >= 0 {
		return rune("\x00\a\b\x1b"[i]), 2
	}
	if strings.IndexByte("tnvfrN_LP", s[1]) >= 0 {
		return ' ', 2
	}
	r, size := utf8.DecodeRuneInString(s[1:])
	return r, 1 + size
}
