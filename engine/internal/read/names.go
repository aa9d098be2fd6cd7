package read

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/name"
)

// A fit is how well a name matches what was typed. Less is better.
type fit int

const (
	fitsExactly fit = iota
	fitsStart
	fitsWordStart
	fitsInside
	fitsScattered // its letters are there, in order
	fitsNot
)

// fitOf compares two folded texts. Everything fits nothing.
func fitOf(key, typed string) fit {
	switch i := strings.Index(key, typed); {
	case i == 0 && len(key) == len(typed):
		return fitsExactly
	case i == 0:
		return fitsStart
	case i > 0 && strings.IndexByte(" -_./(", key[i-1]) >= 0:
		return fitsWordStart
	case i > 0:
		return fitsInside
	}
	for _, r := range typed {
		i := strings.IndexRune(key, r)
		if i < 0 {
			return fitsNot
		}
		key = key[i+max(1, utf8.RuneLen(r)):]
	}
	return fitsScattered
}

// A namedFile is a file, under one of its names that fits.
type namedFile struct {
	entry *catalog.Entry
	other string // the title or alias; "" for the file's name
	fit   fit
	cost  int64 // settles a tie of fits
}

func (a namedFile) compare(b namedFile) int {
	return cmp.Or(cmp.Compare(a.fit, b.fit), cmp.Compare(a.cost, b.cost))
}

// filesNamed returns the best files in scope for what was typed: by name, title or
// alias, or by path once that has a "/". Of equal fits, short names and those in the
// folder near come first, and with nothing typed, the latest files.
//
// It is one pass over the catalog in memory, which keeps only the best so far. The
// scope and accept are asked about nothing else.
func (r *reading) filesNamed(typed, near string, limit int, accept func(*catalog.Entry) bool) (best []namedFile) {
	typed, near = name.Fold(strings.TrimSpace(typed)), name.Fold(near)
	byPath := strings.Contains(typed, "/")
	if byPath {
		typed = strings.TrimLeft(typed, "./")
	}
	offer := func(e *catalog.Entry, key, other string) {
		f := namedFile{entry: e, other: other, fit: fitOf(key, typed), cost: 2 * int64(len(key))}
		switch {
		case f.fit == fitsNot:
			return
		case typed == "":
			f.cost = -e.Stat.Mtime
		case name.Dir(e.Key()) == near:
			f.cost--
		}
		if len(best) == limit && f.compare(best[limit-1]) >= 0 || !r.scope.Sees(e) || !accept(e) {
			return
		}
		at, _ := slices.BinarySearchFunc(best, f, func(kept, f namedFile) int { return cmp.Or(kept.compare(f), -1) })
		best = slices.Insert(best, at, f)
		best = best[:min(len(best), limit)]
	}
	for e := range r.Catalog.All() {
		if !e.IsFile() {
			continue
		}
		base := name.TrimNote(name.Base(e.Key()))
		if byPath {
			offer(e, e.Key(), "")
		} else {
			offer(e, base, "")
		}
		if e.OwnTitle != "" && e.TitleKey() != base {
			offer(e, e.TitleKey(), e.OwnTitle)
		}
		for _, alias := range e.Aliases {
			if key := name.Fold(alias); key != base && key != e.TitleKey() {
				offer(e, key, alias)
			}
		}
	}
	return best
}
