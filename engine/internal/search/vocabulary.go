package search

import "slices"

// maxVocabulary is how many words are carried from one note to the next.
const maxVocabulary = 1 << 15

// A vocabulary is a hash table of the words met lately. One look-up finds a
// word's place in the current document and spares stemming it and allocating
// its term again, which is most of what indexing would otherwise cost.
type vocabulary struct {
	slots    []int32 // 1 + an index into words
	words    []knownWord
	document uint32
}

type knownWord struct {
	text     string // the key, and then the term if that differs
	hash     uint32
	keySize  int32
	document uint32 // the last that had it
	index    int32  // of its term in that document
}

func (w *knownWord) term() string {
	if len(w.text) > int(w.keySize) {
		return w.text[w.keySize:]
	}
	return w.text
}

func newVocabulary() *vocabulary { return &vocabulary{slots: make([]int32, 1<<10)} }

func (v *vocabulary) nextDocument() {
	v.document++
	switch {
	case len(v.words) > 16*maxVocabulary || v.document == 0:
		*v = *newVocabulary()
		v.document = 1
	case len(v.words) > maxVocabulary:
		clear(v.slots)
		v.words = v.words[:0]
	}
}

// find returns a word's entry, which is valid until the next call.
func (v *vocabulary) find(key []byte, hash uint32) *knownWord {
	mask := uint32(len(v.slots) - 1)
	i := hash & mask
	for ; v.slots[i] != 0; i = (i + 1) & mask {
		if w := &v.words[v.slots[i]-1]; w.hash == hash && w.text[:w.keySize] == string(key) {
			return w
		}
	}
	text := string(key)
	if term := wordTerm(text); len(term) > len(text) {
		text += term
	}
	v.words = append(v.words, knownWord{text: text, hash: hash, keySize: int32(len(key))})
	v.slots[i] = int32(len(v.words))
	if 2*len(v.words) > len(v.slots) {
		v.grow()
	}
	return &v.words[len(v.words)-1]
}

func (v *vocabulary) grow() {
	v.slots = make([]int32, 2*len(v.slots))
	v.words = slices.Grow(v.words, len(v.slots)/2+1-len(v.words))
	mask := uint32(len(v.slots) - 1)
	for n := range v.words {
		i := v.words[n].hash & mask
		for v.slots[i] != 0 {
			i = (i + 1) & mask
		}
		v.slots[i] = int32(n + 1)
	}
}
