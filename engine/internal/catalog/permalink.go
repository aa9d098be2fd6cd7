package catalog

import (
	"cmp"
	"iter"
	"slices"
	"sort"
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
	return c.from(byPermalink, Entry{wantedKey: key, Declared: true}, func(e *Entry) bool { return e.wantedKey == key })
}

// Awards yields each note that wants a permalink, with the one that it gets.
// A suffix is free if no note wants it: only this group can be awarded it.
func (c *Catalog) Awards(wanted string) iter.Seq2[*Entry, string] {
	return func(yield func(*Entry, string) bool) {
		var taken []int
		n := 0
		for e := range c.Claimants(wanted) {
			if n == 1 {
				taken = c.wantedSuffixes(e.wantedKey)
			}
			for ; len(taken) > 0 && taken[0] == n; taken = taken[1:] {
				n++
			}
			if !yield(e, suffixed(e.Wanted, n)) {
				return
			}
			n++
		}
	}
}

// wantedSuffixes returns, in order, the suffixes of a folded permalink that notes want.
// The slice is remembered, and must not be changed.
func (c *Catalog) wantedSuffixes(key string) []int {
	c.suffixesMu.Lock()
	defer c.suffixesMu.Unlock()
	taken, known := c.suffixes[key]
	if known {
		return taken
	}
	end := key + "-:" // ':' follows '9'
	for e := range c.from(byPermalink, Entry{wantedKey: key + "-1", Declared: true}, func(e *Entry) bool { return e.wantedKey < end }) {
		digits := e.wantedKey[len(key)+1:]
		if strings.ContainsFunc(digits, func(r rune) bool { return r < '0' || r > '9' }) {
			continue
		}
		if n, err := strconv.Atoi(digits); err == nil {
			taken = append(taken, n)
		}
	}
	slices.Sort(taken)
	if c.suffixes == nil {
		c.suffixes = map[string][]int{}
	}
	c.suffixes[key] = slices.Compact(taken)
	return c.suffixes[key]
}

// place returns how many claims come before a note's, to any permalink. Places
// give a note's turn in its group without a walk through those ahead of it.
func (c *Catalog) place(e *Entry) int {
	claims := c.trees[byPermalink]
	return sort.Search(claims.Len(), func(i int) bool {
		other, _ := claims.GetAt(i)
		return compareClaims(other, e) >= 0
	})
}

// Permalink returns a note's permalink, and "" for any other entry.
func (c *Catalog) Permalink(e *Entry) string {
	if e.Kind != Note {
		return ""
	}
	holder := first(c.Claimants(e.Wanted))
	if holder == nil {
		return e.Wanted
	} else if holder.Path == e.Path {
		return holder.Wanted
	}
	listed := c.Get(e.Path) // e may be another catalog's
	if listed == nil || listed.Kind != Note || listed.wantedKey != holder.wantedKey {
		return e.Wanted
	}
	n := c.place(listed) - c.place(holder)
	taken := c.wantedSuffixes(holder.wantedKey)
	n += sort.Search(len(taken), func(i int) bool { return taken[i] > n+i }) // each one below puts it off by one
	return suffixed(listed.Wanted, n)
}

// ByPermalink returns the note that has a permalink, or nil.
func (c *Catalog) ByPermalink(permalink string) *Entry {
	if e := first(c.Claimants(permalink)); e != nil {
		return e
	}
	base, ok := Unsuffixed(permalink)
	if !ok {
		return nil
	}
	holder := first(c.Claimants(base))
	n, err := strconv.Atoi(permalink[len(base)+1:])
	if holder == nil || err != nil || n > c.notes {
		return nil
	}
	start := c.place(holder)
	claimant := func(turn int) *Entry {
		if e, found := c.trees[byPermalink].GetAt(start + turn); found && e.wantedKey == holder.wantedKey {
			return e
		}
		return nil
	}
	if claimant(1) == nil {
		return nil // uncontested, so its suffixes are not worth reading
	}
	skipped, _ := slices.BinarySearch(c.wantedSuffixes(holder.wantedKey), n)
	return claimant(n - skipped)
}

// BySlug yields the notes whose path gives this permalink, but which declare another.
// Basic Memory writes "main/people/ada", and also links to it as "people/ada".
func (c *Catalog) BySlug(permalink string) iter.Seq[*Entry] {
	key := name.Fold(permalink)
	return c.from(bySlug, Entry{slugKey: key}, func(e *Entry) bool { return e.slugKey == key })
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
