package merge

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A bag is the words of a line, in lower case and sorted.
type bag []string

// wordsOf cuts a line into words. In a script that has no spaces, each character is one.
func wordsOf(line string) (words []string) {
	line = strings.ToLower(line)
	start := -1
	for i, r := range line {
		alone := r >= 0xe00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.So)
		inWord := !alone && (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r))
		if start >= 0 && !inWord {
			words, start = append(words, line[start:i]), -1
		}
		if alone {
			words = append(words, string(r))
		} else if inWord && start < 0 {
			start = i
		}
	}
	if start >= 0 {
		words = append(words, line[start:])
	}
	return words
}

func bagOf(line string) bag {
	words := wordsOf(line)
	slices.Sort(words)
	return words
}

// wordWeight is how much it says that two lines share a word.
func wordWeight(word string) int {
	switch word {
	case "the", "an", "and", "or", "of", "to", "in", "on", "at", "by", "for", "from", "with", "is", "are", "was", "it", "this", "that":
		return 1
	}
	return min(len(word), 5)
}

func (b bag) weight() (sum int) {
	for _, word := range b {
		sum += wordWeight(word)
	}
	return sum
}

// weightOf is at least 1, since a line of punctuation is something too.
func weightOf(line string) int { return max(1, bag(wordsOf(line)).weight()) }

// without returns the words of b that other does not have as often.
func (b bag) without(other bag) (rest bag) {
	for _, word := range b {
		for len(other) > 0 && other[0] < word {
			other = other[1:]
		}
		if len(other) > 0 && other[0] == word {
			other = other[1:]
		} else {
			rest = append(rest, word)
		}
	}
	return rest
}

// likeness is the share of two lines' weight that they have in common, from 0 to 1.
func likeness(a, b bag) float64 {
	weight := a.weight()
	return 2 * float64(weight-a.without(b).weight()) / float64(max(1, weight+b.weight()))
}

// shareIn is how much of b's weight other has, from 0 to 1. A word counts if it was
// only respelled.
func (b bag) shareIn(other bag) float64 {
	const mostCompared = 64
	missing, spare := b.without(other), other.without(b)
	if len(missing) <= mostCompared && len(spare) <= mostCompared {
		missing = slices.DeleteFunc(missing, func(word string) bool {
			return slices.ContainsFunc(spare, func(s string) bool { return respelled(word, s) })
		})
	}
	return 1 - float64(missing.weight())/float64(max(1, b.weight()))
}

// respelled reports whether two long words differ only in two neighbouring letters.
// Numbers and ids that differ at all are different.
func respelled(a, b string) bool {
	if min(utf8.RuneCountInString(a), utf8.RuneCountInString(b)) < 6 || strings.ContainsFunc(a+b, unicode.IsDigit) {
		return false
	}
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b)) <= 2
}

// phrase returns the words of some lines in order, each between spaces.
func phrase(lines ...string) string {
	var b strings.Builder
	b.WriteByte(' ')
	for _, line := range lines {
		for _, word := range wordsOf(line) {
			b.WriteString(word)
			b.WriteByte(' ')
		}
	}
	return b.String()
}
