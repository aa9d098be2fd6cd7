package catalog

import (
	"cmp"
	"iter"
	"strconv"
	"strings"

	"github.com/syncd/syncd/engine/internal/name"
)

// compareClaims orders the notes that want one permalink by who gets it: any
// note before a conflict copy, declared before derived, then the shorter path.
func compareClaims(a, b *Entry) int {
	if c := strings.Compare(a.wantedKey, b.wantedKey); c != 0 {
		return c
	}
	if c := cmp.Compare(a.standing(), b.standing()); c != 0 {
		return c
	}
	return thenPath(cmp.Compare(len(a.Path), len(b.Path)), a, b)
}

func (e *Entry) standing() (n int) {
	if e.conflict {
		n += 2
	}
	if !e.Declared {
		n++
	}
	return n
}

// Claimants yields the notes that want a permalink, its holder first.
func (c *Catalog) Claimants(permalink string) iter.Seq[*Entry] {
	key := name.Fold(permalink)
	return c.from(byPermalink, &Entry{wantedKey: key, Declared: true}, func(e *Entry) bool { return e.wantedKey == key })
}

// Awards yields each note that wants a permalink, with the one that it gets.
// A suffix is free if no note wants it: only this group can be awarded it.
func (c *Catalog) Awards(wanted string) iter.Seq2[*Entry, string] {
	return func(yield func(*Entry, string) bool) {
		n := 0
		for e := range c.Claimants(wanted) {
			permalink := e.Wanted
			for ; n > 0; n++ {
				permalink = suffixed(e.Wanted, n)
				if first(c.Claimants(permalink)) == nil {
					break
				}
			}
			n++
			if !yield(e, permalink) {
				return
			}
		}
	}
}

// Permalink returns a note's permalink, and "" for any other entry.
func (c *Catalog) Permalink(e *Entry) string {
	if e.Kind != Note {
		return ""
	}
	for claimant, permalink := range c.Awards(e.Wanted) {
		if claimant.Path == e.Path {
			return permalink
		}
	}
	return e.Wanted
}

// ByPermalink returns the note that has a permalink, or nil.
func (c *Catalog) ByPermalink(permalink string) *Entry {
	if e := first(c.Claimants(permalink)); e != nil {
		return e
	}
	if base, ok := Unsuffixed(permalink); ok {
		for e, awarded := range c.Awards(base) {
			if name.Fold(awarded) == name.Fold(permalink) {
				return e
			}
		}
	}
	return nil
}

// Contested reports whether another note wants the permalink that e wants.
// A conflict copy contests nothing, since it can never win.
func (c *Catalog) Contested(e *Entry) bool {
	for other := range c.Claimants(e.Wanted) {
		if other.Path != e.Path && !other.conflict {
			return true
		}
	}
	return false
}

// FreePermalink returns wanted, or wanted with the first suffix, that neither
// taken reports nor a note other than the one at path has.
func (c *Catalog) FreePermalink(wanted, path string, taken func(permalink string) bool) string {
	held := map[string]bool{}
	for e, permalink := range c.Awards(wanted) {
		held[name.Fold(permalink)] = e.Path != path
	}
	for n := 0; ; n++ {
		permalink := suffixed(wanted, n)
		if held[name.Fold(permalink)] || taken(permalink) {
			continue
		}
		if holder := c.ByPermalink(permalink); holder == nil || holder.Path == path {
			return permalink
		}
	}
}

func suffixed(permalink string, n int) string {
	if n == 0 {
		return permalink
	}
	return permalink + "-" + strconv.Itoa(n)
}

// Unsuffixed returns the permalink that this one could be a suffixed form of.
func Unsuffixed(permalink string) (string, bool) {
	base := strings.TrimRight(permalink, "0123456789")
	if len(base) == len(permalink) || permalink[len(base)] == '0' {
		return "", false
	}
	return strings.CutSuffix(base, "-")
}
