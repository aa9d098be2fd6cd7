package search

import (
	"strings"

	"github.com/syncd/syncd/engine/internal/analyze"
)

// Version changes with the terms of a document, and so with the analyzer.
const Version = 5

// A word's term is the folded word. In an English word, rootMark follows the
// root, so that all its forms are neighbours in the dictionary and a note
// needs no second term for the stem. Other terms start with their kind.
const (
	rootMark      = "\x01"
	runKind       = "\x02" // a character of a run, and the next one if there is one
	tagKind       = "\x03"
	linkKind      = "\x04"
	propertyKind  = "\x05"
	categoryKind  = "\x06"
	fieldKind     = "\x08"
	taskFieldKind = "\x07task "
	baseTerm      = "\x07base" // a base is there for its links, and is never a hit
	todoTerm      = "\x07todo"
	doneTerm      = "\x07done"
)

// maxKey cuts the name in a tag's, link's or property's term. A term that is
// this long only narrows.
const maxKey = 255

func keyTerm(kind, key string) string { return kind + key[:min(len(key), maxKey)] }

func wordTerm(word string) string {
	if !analyze.IsEnglish(word) {
		return word
	}
	root := analyze.Root(analyze.Stem(word))
	return root + rootMark + word[len(root):]
}

func termWord(term string) string { return strings.Replace(term, rootMark, "", 1) }

// A posting's Freq packs how often the word is in the text, the other places
// where it stands, and a Bloom filter of the words on either side of it. The
// filter lets a phrase skip most notes that have its words apart, at a fraction
// of what positions cost. An empty filter rules nothing out.
const (
	countMask  = 1<<6 - 1
	inHeading  = 1 << 6
	inTitle    = 1 << 7
	inAlias    = 1 << 8
	inName     = 1 << 9
	inProperty = 1 << 10

	filterShift = 11
	filterBits  = 20
	filterMask  = (1<<filterBits - 1) << filterShift

	// asTyped is never stored. It marks the form that the query has.
	asTyped = 1 << 31
)

// hashWord is FNV-1a with a last mix. The filters on disk depend on it.
func hashWord[T string | []byte](word T) uint32 {
	h := uint32(2166136261)
	for i := range len(word) {
		h = (h ^ uint32(word[i])) * 16777619
	}
	h = (h ^ h>>15) * 0x85EBCA6B
	return h ^ h>>13
}

// asNext and asPrevious give the bit that a word sets in its neighbour's filter.
func asNext(hash uint32) uint32     { return 1 << (filterShift + (hash>>16)*filterBits>>16) }
func asPrevious(hash uint32) uint32 { return asNext(hash << 16) }

func mayBeBeside(freq, bit uint32) bool { return freq&filterMask == 0 || freq&bit != 0 }

// mergeFreq returns the Freq of two words counted as one.
func mergeFreq(a, b uint32) uint32 {
	merged := (a|b)&^countMask | min(a&countMask+b&countMask, countMask)
	if a&filterMask == 0 || b&filterMask == 0 {
		merged &^= filterMask
	}
	return merged
}
