package bases

import (
	"cmp"
	"slices"

	"github.com/syncd/syncd/engine/internal/catalog"
)

// A questionSet has a bit for each of a probe's questions. Past 64 they share bits,
// which only lets more files through.
type questionSet uint64

// An exception is a file whose answer to some questions may be yes.
type exception struct {
	doc   uint32
	maybe questionSet
	entry *catalog.Entry
}

// sift returns the exceptions that could pass a statement. One yes is often not enough:
// a note that must share three links with another cannot if the index has it for two.
//
// Files that are exceptions to the same questions stand or fall together. For each such
// group the statement is worked out with every mix of yes and no for those questions.
func (p *probe) sift(x *expression) set {
	slices.SortFunc(p.exceptions, func(a, b exception) int { return cmp.Compare(a.doc, b.doc) })
	var files []exception
	for _, e := range p.exceptions {
		if last := len(files) - 1; last >= 0 && files[last].doc == e.doc {
			files[last].maybe |= e.maybe
		} else {
			files = append(files, e)
		}
	}
	sizes := map[questionSet]int{}
	for _, f := range files {
		sizes[f.maybe]++
	}
	ruledOut := map[questionSet]bool{}
	for maybe, size := range sizes {
		ruledOut[maybe] = !p.mayPass(x, maybe, size)
	}
	var found set
	for _, f := range files {
		if !ruledOut[f.maybe] {
			found = append(found, f.entry)
		}
	}
	return found
}

// mayPass reports whether any answers to some questions let the stand-in pass. It gives
// up after so many tries, when looking at the group's files would have cost less.
func (p *probe) mayPass(x *expression, maybe questionSet, tries int) bool {
	p.guesses = &guesses{maybe: maybe}
	for range tries {
		if !p.fails(x) {
			return true
		}
		if !p.guesses.advance() {
			return false
		}
	}
	return true
}

// guesses are the answers of one try, in the order in which they are needed.
type guesses struct {
	maybe   questionSet
	answers []bool
	used    int
}

func (g *guesses) next() bool {
	if g.used == len(g.answers) {
		g.answers = append(g.answers, true)
	}
	g.used++
	return g.answers[g.used-1]
}

// advance turns the last yes into a no, for the next try. It reports false if none is left.
func (g *guesses) advance() bool {
	for i, answer := range slices.Backward(g.answers) {
		if answer {
			g.answers, g.used = append(g.answers[:i], false), 0
			return true
		}
	}
	return false
}
