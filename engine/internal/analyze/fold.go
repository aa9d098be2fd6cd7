// Package analyze cuts text into words, the same way for the index, for a
// query and for checking a stored note, so the three always agree. It accepts
// any bytes, drops no word as too common, and never changes its input.
//
// Case, width and accents fold. An identifier in camelCase is one word with
// parts, as is an Arabic word with its article. A script written without spaces gives runs, which match at any
// character.
package analyze

import (
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

type class uint8

const (
	gap    class = iota // separates words
	lower               // a lower-case letter
	upper               // an upper-case letter
	plain               // a digit, or a letter or vowel sign that has no case
	silent              // an accent or invisible character: in a word, but not in its folded form
	dense               // a character of a script written without spaces
	emoji               // a word by itself
)

func (c class) inWord() bool { return c >= lower && c <= silent }

// char is what the analyzer knows of one code point.
type char struct {
	class class
	joins bool // composes with the character before it: a Hangul jamo or a kana voicing mark
	fold  string
}

var asciiClass = func() (t [utf8.RuneSelf]class) {
	for c := range t {
		switch {
		case 'a' <= c && c <= 'z':
			t[c] = lower
		case 'A' <= c && c <= 'Z':
			t[c] = upper
		case '0' <= c && c <= '9':
			t[c] = plain
		}
	}
	return t
}()

// pages holds the facts of each block of 256 code points, worked out when
// first met: x/text is far too slow to call for every character.
var pages [(unicode.MaxRune + 1) / 256]atomic.Pointer[[256]char]

func lookup(r rune) *char {
	if r >= 0x40000 && r>>8 != 0xE01 { // unassigned or private, but for variation selectors
		r = 0
	}
	page := pages[r>>8].Load()
	if page == nil {
		page = new([256]char)
		for i := range page {
			page[i] = describe(r&^0xFF | rune(i))
		}
		pages[r>>8].Store(page)
	}
	return &page[r&0xFF]
}

func describe(r rune) char {
	switch {
	case r == 0x02BC: // an apostrophe that Unicode calls a letter
		return char{}
	case r == 0x3099 || r == 0x309A || r == 0xFF9E || r == 0xFF9F || 0x1161 <= r && r <= 0x11C2:
		return char{class: dense, joins: true, fold: norm.NFKC.String(string(r))}
	case isSilent(r):
		return char{class: silent}
	case 0x1F000 <= r && r <= 0x1FAFF || 0x2600 <= r && r <= 0x27BF || 0x2B50 <= r && r <= 0x2B55:
		return char{class: emoji, fold: string(r)}
	case !unicode.In(r, unicode.L, unicode.M, unicode.Nd, unicode.Nl):
		return char{}
	case isDense(r):
		if s := norm.NFKC.String(string(r)); utf8.RuneCountInString(s) == 1 {
			return char{class: dense, fold: s}
		}
		return char{class: dense, fold: string(r)}
	}
	c := char{class: plain, fold: foldLetter(r)}
	switch {
	case c.fold == "":
		c.class = silent
	case unicode.IsUpper(r) || unicode.IsTitle(r):
		c.class = upper
	case unicode.IsLower(r):
		c.class = lower
	}
	return c
}

// isSilent leaves out the marks of Indic scripts, which are vowels, not accents.
func isSilent(r rune) bool {
	switch {
	case r == 0xAD, r == 0x200C, r == 0x200D, r == 0x2060, r == 0x0640, 0x1F3FB <= r && r <= 0x1F3FF:
		return true
	case !unicode.IsMark(r):
		return false
	}
	return r < 0x0700 || 0x1AB0 <= r && r <= 0x1AFF || 0x1DC0 <= r && r <= 0x20FF || 0xFE00 <= r && r <= 0xFE2F || r >= 0xE0100
}

func isDense(r rune) bool {
	return r == 'ー' || r == 'ｰ' || r == '〆' || r >= 0x0E00 && unicode.In(r, unicode.Han, unicode.Hiragana,
		unicode.Katakana, unicode.Hangul, unicode.Bopomofo, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// undecomposed are the letters whose accent Unicode does not split off, and those
// that Arabic and Persian keyboards spell differently.
var undecomposed = map[rune]string{
	'ø': "o", 'ł': "l", 'đ': "d", 'ð': "d", 'ħ': "h", 'ı': "i", 'æ': "ae", 'œ': "oe",
	'\u06A9': "\u0643",                     // keheh is kaf
	'\u06CC': "\u064A", '\u0649': "\u064A", // Farsi yeh and alef maksura are yeh
	'\u0629': "\u0647", '\u06D5': "\u0647", '\u06C1': "\u0647", // ta marbuta, ae and heh goal are heh
	'\u0671': "\u0627", // alef wasla is alef
}

func foldLetter(r rune) string {
	var b strings.Builder
	for _, r := range norm.NFKD.String(cases.Fold().String(norm.NFKD.String(string(r)))) {
		if s, ok := undecomposed[r]; ok {
			b.WriteString(s)
		} else if '\u06F0' <= r && r <= '\u06F9' { // Persian digits are the Arabic ones
			b.WriteRune(r - '\u06F0' + '\u0660')
		} else if !isSilent(r) && unicode.In(r, unicode.L, unicode.M, unicode.Nd, unicode.Nl) {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Fold returns s without case, width or accents, keeping its punctuation.
func Fold(s string) string {
	if nextWide(s, 0) == len(s) {
		return strings.ToLower(s)
	}
	var b strings.Builder
	b.Grow(len(s))
	for _, r := range norm.NFC.String(s) {
		if c := lookup(r); c.class == gap {
			b.WriteRune(r)
		} else {
			b.WriteString(c.fold)
		}
	}
	return b.String()
}

// nextWide returns the offset of the first byte from i on that is not ASCII,
// or len(s).
func nextWide(s string, i int) int {
	for ; i+16 <= len(s); i += 16 {
		if (load64(s[i:])|load64(s[i+8:]))&0x8080808080808080 != 0 {
			break
		}
	}
	for i < len(s) && s[i] < utf8.RuneSelf {
		i++
	}
	return i
}

func load64(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}
