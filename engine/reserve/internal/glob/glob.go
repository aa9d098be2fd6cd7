// Package glob says whether two patterns could match one path, whether or not
// that path exists. [Overlap] and [Glob.Match] always agree, both compare in NFC
// and without case, and neither takes more than quadratic time.
//
// A pattern has *, ?, [a-z], [!a-z], {a,b} and **; a backslash escapes the next
// character. It covers what is in the folders that it matches, unless it ends
// in a file's extension: otherwise "a.png" would overlap "**/*.md", at
// "a.png/b.md". A trailing slash says that it is a folder all the same.
package glob

import (
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Glob is a parsed pattern.
type Glob struct {
	routes []route
	// spelled is the pattern read as a plain path, if it has brackets or braces
	// and no star: "[draft] plan.md" is more likely a name than a class.
	spelled route
}

// A route is one choice among a pattern's braces: a part for each name in a path.
type route []part

type part struct {
	deep   bool   // "**": any number of names
	plain  string // the name, if the part has no wildcard
	tokens []token
}

// A token is a star, or one character out of a set of sorted, disjoint spans.
type token struct {
	star bool
	set  []span
}

type span struct{ lo, hi rune }

// Fold returns the form in which names compare.
func Fold(s string) string {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return norm.NFC.String(cases.Fold().String(norm.NFC.String(s)))
		}
	}
	return strings.ToLower(s)
}

// Quote returns the pattern that matches path and no other.
func Quote(path string) string {
	var b strings.Builder
	for _, r := range path {
		if strings.ContainsRune(`\*?[]{}`, r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

// Path is a path made ready for matching against many globs.
type Path [][]rune

// Split prepares a path for [Glob.Match].
func Split(path string) Path {
	var names Path
	for name := range strings.SplitSeq(Fold(path), "/") {
		names = append(names, []rune(name))
	}
	return names
}

// Match reports whether the glob covers path.
func (g *Glob) Match(path Path) bool {
	for _, r := range g.routes {
		if r.match(path) {
			return true
		}
	}
	return g.spelled != nil && g.spelled.match(path)
}

// Includes reports whether g has every choice that other has, as it is or as a
// folder. If so, g covers all that other does.
func (g *Glob) Includes(other *Glob) bool {
	for _, theirs := range other.all() {
		if !slices.ContainsFunc(g.all(), func(ours route) bool {
			last := len(ours) - 1
			return reflect.DeepEqual(ours, theirs) || ours[last].deep && reflect.DeepEqual(ours[:last], theirs)
		}) {
			return false
		}
	}
	return true
}

// Root is the fixed start of some of the paths that a glob covers.
type Root struct {
	Path  string // folded; "" is the top
	Exact bool   // the glob covers that path, and nothing below it
}

// Roots returns paths such that all that the glob covers is at or below one.
func (g *Glob) Roots() []Root {
	var roots []Root
	for _, r := range g.all() {
		var names []string
		for _, p := range r {
			if p.plain == "" {
				break
			}
			names = append(names, p.plain)
		}
		roots = append(roots, Root{strings.Join(names, "/"), len(names) == len(r)})
	}
	return roots
}

func (g *Glob) all() []route {
	if g.spelled == nil {
		return g.routes
	}
	return append(g.routes[:len(g.routes):len(g.routes)], g.spelled)
}

func (r route) match(path Path) bool {
	return wildcard(len(r), len(path),
		func(i int) bool { return r[i].deep },
		func(i, j int) bool { return r[i].match(path[j]) })
}

func (p part) match(name []rune) bool {
	return wildcard(len(p.tokens), len(name),
		func(i int) bool { return p.tokens[i].star },
		func(i, j int) bool { return meet(p.tokens[i].set, []span{{name[j], name[j]}}) })
}

// wildcard matches n elements against m items. It goes back only to the last
// star, since an earlier one can gain nothing by taking more.
func wildcard(n, m int, star func(i int) bool, fits func(i, j int) bool) bool {
	i, j, lastStar, taken := 0, 0, -1, 0
	for j < m {
		switch {
		case i < n && star(i):
			lastStar, taken = i, j
			i++
		case i < n && fits(i, j):
			i, j = i+1, j+1
		case lastStar >= 0:
			taken++
			i, j = lastStar+1, taken
		default:
			return false
		}
	}
	for i < n && star(i) {
		i++
	}
	return i == n
}
