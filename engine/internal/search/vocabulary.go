package search

import "slices"

// maxVocabulary is how many words are carried from one note to the next. It leaves
// room below a power of two, where the table doubles, for the new words of most notes.
const maxVocabulary = 1<<16 - 1<<12

// A vocabulary is a hash table of the words met lately. One look-up finds a
// word's place in the current document and spares stemming it and allocating
// its term again, which is most of what indexing would otherwise cost.
type vocabulary struct {
	slots    []uint32 // 1 + an index into words, below the top bits of its hash
	words    []knownWord
	document uint32
}

// indexBits is enough for every word of the largest note.
const (
	indexBits = 25
	indexMask = 1<<indexBits - 1
)

type knownWord struct {
	head     [12]byte // of the key, so that most look-ups need not fetch text
	hash     uint32
	text     string // the key, and then the term if that differs
	document uint32 // the last that had it
	index    int32  // of its term in that document
	keySize  uint16
	recurred bool // in a second document, since the vocabulary was last thinned
}

func (w *knownWord) term() string {
	if len(w.text) > int(w.keySize) {
		return w.text[w.keySize:]
	}
	return w.text
}

func (w *knownWord) is(key []byte) bool {
	if len(key) > len(w.head) {
		return w.text[:w.keySize] == string(key)
	}
	return int(w.keySize) == len(key) && string(w.head[:len(key)]) == string(key)
}

func newVocabulary() *vocabulary { return &vocabulary{slots: make([]uint32, 1<<10)} }

func (v *vocabulary) nextDocument() {
	v.document++
	switch {
	case len(v.words) > 8*maxVocabulary || v.document == 0:
		*v = *newVocabulary()
		v.document = 1
	case len(v.words) > maxVocabulary:
		v.thin()
	}
}

// thin keeps the words that recur, up to half of the room.
func (v *vocabulary) thin() {
	kept := v.words[:0]
	for _, w := range v.words {
		if w.recurred && len(kept) < maxVocabulary/2 {
			w.recurred = false
			kept = append(kept, w)
		}
	}
	v.words = kept
	clear(v.slots)
	v.fillSlots()
}

// find returns a word's entry, which is valid until the next call.
func (v *vocabulary) find(key []byte, hash uint32) *knownWord {
	mask := uint32(len(v.slots) - 1)
	i := hash & mask
	for ; v.slots[i] != 0; i = (i + 1) & mask {
		if (v.slots[i]^hash)&^indexMask != 0 {
			continue
		}
		if w := &v.words[v.slots[i]&indexMask-1]; w.hash == hash && w.is(key) {
			w.recurred = w.recurred || w.document != v.document
			return w
		}
	}
	w := knownWord{text: string(key), hash: hash, keySize: uint16(len(key))}
	if term := wordTerm(w.text); len(term) > len(w.text) {
		w.text += term
	}
	copy(w.head[:], key)
	v.words = append(v.words, w)
	v.slots[i] = hash&^indexMask | uint32(len(v.words))
	if 2*len(v.words) > len(v.slots) {
		v.slots = make([]uint32, 2*len(v.slots))
		v.words = slices.Grow(v.words, len(v.slots)/2+1-len(v.words))
		v.fillSlots()
	}
	return &v.words[len(v.words)-1]
}

func (v *vocabulary) fillSlots() {
	mask := uint32(len(v.slots) - 1)
	for n := range v.words {
		hash := v.words[n].hash
		i := hash & mask
		for v.slots[i] != 0 {
			i = (i + 1) & mask
		}
		v.slots[i] = hash&^indexMask | uint32(n+1)
	}
}
