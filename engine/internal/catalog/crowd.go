package catalog

// This file finds a link's target among files of one name, without trying them
// all: a static site has an "index.md" in each of thousands of folders.

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/name"
)

const (
	// fewNamesakes is how many files of one name cost less to try than looking up paths does.
	fewNamesakes = 12
	// crowd is how many files are too many to try for every link.
	crowd = 64
)

// compareNames orders files by name, and those of one name by their folders' paths
// read backwards. So all the paths with one ending, such as "p6/index", lie together.
func compareNames(a, b *Entry) int {
	if c := strings.Compare(a.nameKey, b.nameKey); c != 0 {
		return c
	}
	return thenPath(compareBackwards(name.Dir(a.key), name.Dir(b.key)), a, b)
}

// compareBackwards takes "/" for the lowest byte, so that nothing comes between
// "p6" and "posts/p6".
func compareBackwards(a, b string) int {
	for i, j := len(a)-1, len(b)-1; i >= 0 && j >= 0; i, j = i-1, j-1 {
		switch {
		case a[i] == b[j]:
		case a[i] == '/':
			return -1
		case b[j] == '/':
			return 1
		default:
			return cmp.Compare(a[i], b[j])
		}
	}
	return cmp.Compare(len(a), len(b))
}

// endingIn yields the files of a name whose folder's folded path ends in dir, from
// those in dir itself on. Every path ends in "".
func (c *Catalog) endingIn(nameKey, dir string) iter.Seq[*Entry] {
	return c.from(byName, Entry{nameKey: nameKey, key: dir + "/"}, func(e *Entry) bool {
		return e.nameKey == nameKey && (dir == "" || endsInParts(name.Dir(e.key), dir))
	})
}

// reached returns the file that s leads to by its path. A file at the very path
// that s spells beats any that only ends in it, so most links need not try them all.
func (c *Catalog) reached(s route) (*Entry, rule) {
	// A target with a folder in it can reach only paths that end in that folder, and few do.
	if dir := name.Dir(s.ending); dir != "" && endsInParts(s.local, s.ending) {
		if candidates, all := atMost(fewNamesakes, c.endingIn(s.nameKey, dir)); all {
			return s.best(candidates)
		}
	}
	if namesakes, all := atMost(fewNamesakes, c.named(s.nameKey)); all {
		return s.best(namesakes)
	}
	if e, r := s.best(c.atPaths(s)); e != nil || s.rooted || s.relative {
		return e, r
	}
	if candidates, all := atMost(crowd, c.endingIn(s.nameKey, name.Dir(s.ending))); all {
		return s.best(candidates)
	}
	return c.inCrowd(s)
}

// atPaths returns the files of s's name at the paths that it spells, in the order of named.
func (c *Catalog) atPaths(s route) (found []*Entry) {
	for _, spelled := range slices.Compact([]string{s.ending, s.local}) {
		dir := name.Dir(spelled)
		for e := range c.endingIn(s.nameKey, dir) {
			if name.Dir(e.key) != dir {
				break
			}
			if e.spelled(spelled) {
				found = append(found, e)
			}
		}
	}
	slices.SortFunc(found, compareNames)
	return slices.Compact(found)
}

// A crowdedLink is a target that a crowd of paths end in, and the folder that it is in.
type crowdedLink struct{ dir, target string }

// inCrowd is reached for a link that spells no file's path, and the end of many. A
// small folder is looked through. Large ones are few, so the answer for each is remembered.
func (c *Catalog) inCrowd(s route) (*Entry, rule) {
	dir := s.dir
	if nearby, all := atMost(crowd, c.Under(dir)); all {
		nearby = slices.DeleteFunc(nearby, func(e *Entry) bool { return !e.IsFile() || e.nameKey != s.nameKey })
		slices.SortFunc(nearby, compareNames)
		if e, r := s.best(nearby); e != nil {
			return e, r
		}
		dir = "" // with none nearby, the link leads where it would from the root
	}
	c.crowdedMu.Lock()
	defer c.crowdedMu.Unlock()
	e, known := c.crowded[crowdedLink{dir, s.target}]
	if !known {
		e, _ = s.best(slices.Collect(c.endingIn(s.nameKey, name.Dir(s.ending))))
		if c.crowded == nil {
			c.crowded = map[crowdedLink]*Entry{}
		}
		c.crowded[crowdedLink{strings.Clone(dir), strings.Clone(s.target)}] = e
	}
	if e == nil {
		return nil, nowhere
	}
	return s.best([]*Entry{e})
}

// atMost collects up to n entries, and reports whether that is all of them.
func atMost(n int, entries iter.Seq[*Entry]) (found []*Entry, all bool) {
	for e := range entries {
		if len(found) == n {
			return found, false
		}
		if len(found) == 1 { // most names have one file
			found = slices.Grow(found, fewNamesakes)
		}
		found = append(found, e)
	}
	return found, true
}
