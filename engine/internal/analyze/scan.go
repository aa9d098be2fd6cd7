package analyze

import (
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// MaxWord is how many bytes of a folded word count. It fits a SHA-256 in hex.
const MaxWord = 64

// Cut is a boundary inside a token, as an offset into the text and one into
// the folded form.
type Cut struct{ At, Folded int32 }

// Scanner walks the tokens of a text. Its fields describe the current token,
// and its slices are reused by the next.
type Scanner struct {
	Start, End int
	Folded     []byte
	// Run marks a run of a script written without spaces.
	Run bool
	// Cuts bound each character of a run, or each part of a word, from Start
	// on. A word without parts has none.
	Cuts []Cut

	text string
}

// Reset starts on a new text.
func (s *Scanner) Reset(text string) { s.text, s.End = text, 0 }

// Part returns the folded form between cuts i and i+1.
func (s *Scanner) Part(i int) []byte { return s.Folded[s.Cuts[i].Folded:s.Cuts[i+1].Folded] }

// Next moves to the next token, and reports whether there is one.
func (s *Scanner) Next() bool {
	text := s.text
	s.Folded, s.Cuts, s.Run = s.Folded[:0], s.Cuts[:0], false
	for i := s.End; i < len(text); {
		if b := text[i]; b < utf8.RuneSelf {
			if asciiClass[b] == gap {
				i++
				continue
			}
			if !s.simpleWord(i) {
				s.word(i)
			}
			return true
		}
		c, size := s.charAt(i)
		switch c.class {
		case gap, silent:
			i += size
			continue
		case dense:
			s.run(i)
		case emoji:
			s.Start, s.End, s.Folded = i, i+size, append(s.Folded, c.fold...)
		default:
			s.word(i)
		}
		return true
	}
	s.End = len(text)
	return false
}

func (s *Scanner) charAt(i int) (*char, int) {
	if i >= len(s.text) {
		return lookup(0), 0
	}
	r, size := utf8.DecodeRuneInString(s.text[i:])
	return lookup(r), size
}

// simpleWord takes the common case: ASCII, with a capital at the start at most.
func (s *Scanner) simpleWord(start int) bool {
	text, i := s.text, start+1
	for ; i < len(text); i++ {
		if b := text[i]; b-'a' >= 26 && b-'0' >= 10 {
			if b >= utf8.RuneSelf || b-'A' < 26 || b == '+' || b == '#' {
				return false
			}
			break
		}
	}
	s.Start, s.End = start, i
	s.Folded = append(s.Folded, text[start:min(i, start+MaxWord)]...)
	s.Folded[0] |= 0x20 // digits have this bit already
	return true
}

func (s *Scanner) word(start int) {
	i, letters, previous := start, 0, gap
	s.Cuts = append(s.Cuts, Cut{At: int32(start)})
	for {
		c, size := s.charAt(i)
		if !c.class.inWord() {
			break
		}
		if c.class != silent && len(s.Folded) <= MaxWord {
			if c.class == upper && letters > 0 && (previous == lower || s.lowersFollow(i+size)) ||
				letters > 1 && letters < 4 && isArabicArticle(s.Folded) && s.letterFollows(i+size) {
				s.cut(i)
			}
			s.Folded = append(s.Folded, c.fold...)
			letters, previous = letters+1, c.class
		}
		i += size
	}
	sign := s.signAt(i, letters, previous)
	if len(s.Cuts) > 1 || sign != "" && letters > 1 {
		s.cut(i)
	} else {
		s.Cuts = s.Cuts[:0]
	}
	s.Folded = append(s.Folded, sign...)
	s.Start, s.End = start, i+len(sign)
	if len(s.Folded) > MaxWord {
		n := MaxWord
		for !utf8.RuneStart(s.Folded[n]) {
			n--
		}
		s.Folded, s.Cuts = s.Folded[:n], s.Cuts[:0]
	}
}

func (s *Scanner) cut(at int) { s.Cuts = append(s.Cuts, Cut{int32(at), int32(len(s.Folded))}) }

// isArabicArticle reports whether the folded start of a word is "al", alone or
// after the "and", "by", "like", "so" or "for" that is written as one with it.
func isArabicArticle(start []byte) bool {
	switch string(start) {
	case "ال", "وال", "بال", "كال", "فال", "لل":
		return true
	}
	return false
}

// letterFollows reports whether the word goes on at i with more than accents.
func (s *Scanner) letterFollows(i int) bool {
	c, size := s.charAt(i)
	for ; c.class == silent; c, size = s.charAt(i) {
		i += size
	}
	return c.class.inWord()
}

// lowersFollow tells the S of HTTPServer, which starts a part, from the L of URLs.
func (s *Scanner) lowersFollow(i int) bool {
	for n := 0; n < 2; {
		c, size := s.charAt(i)
		if c.class == lower {
			n++
		} else if c.class != silent {
			return false
		}
		i += size
	}
	return true
}

// signAt returns the "++" of C++ or the "#" of C#, if it follows at i.
func (s *Scanner) signAt(i, letters int, last class) string {
	rest := s.text[i:]
	switch {
	case last == plain || rest == "":
	case len(rest) > 1 && rest[:2] == "++":
		return "++"
	case letters == 1 && rest[0] == '#':
		if c, _ := s.charAt(i + 1); !c.class.inWord() {
			return "#"
		}
	}
	return ""
}

func (s *Scanner) run(start int) {
	i := start
	for {
		c, size := s.charAt(i)
		if c.class != dense && c.class != silent {
			break
		}
		if c.class == dense && (!c.joins || !s.compose(c.fold)) {
			s.cut(i)
			s.Folded = append(s.Folded, c.fold...)
		}
		i += size
	}
	s.cut(i)
	s.Start, s.End, s.Run = start, i, true
}

// compose joins mark to the run's last character, if Unicode has one for both.
func (s *Scanner) compose(mark string) bool {
	if len(s.Cuts) == 0 {
		return false
	}
	last := s.Cuts[len(s.Cuts)-1].Folded
	both := norm.NFC.String(string(s.Folded[last:]) + mark)
	if utf8.RuneCountInString(both) != 1 {
		return false
	}
	s.Folded = append(s.Folded[:last], both...)
	return true
}

// Word is a token of a query, and what it may match.
type Word struct {
	Text  string // folded
	Typed string // as it stands in the query
	Run   bool

	Prefix bool     // any word that starts with Text matches
	Forms  []string // other folded words that match
	Cased  bool     // the text must have Typed's case and accents
}

// Words returns the tokens of text, without their parts.
func Words(text string) []Word {
	var words []Word
	var s Scanner
	for s.Reset(text); s.Next(); {
		words = append(words, Word{Text: string(s.Folded), Typed: text[s.Start:s.End], Run: s.Run})
	}
	return words
}
