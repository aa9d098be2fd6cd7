// Package ignore matches paths against rules in gitignore syntax, and agrees
// with Git under core.ignoreCase: names compare in NFC, without case.
//
// Globs are doublestar's. go-git's matcher is not used because it does not
// backtrack after "**", misreads "[!a]" and lets "a/**" match "a".
package ignore

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/syncd/syncd/engine/internal/name"
)

// Rules is a parsed ignore file. The zero value ignores nothing.
type Rules struct{ rules []rule }

type rule struct {
	glob     string
	anchored bool // matches the whole path, not just its last part
	dirOnly  bool
	negated  bool
}

// Parse reads an ignore file. As in Git, a malformed pattern matches nothing.
func Parse(text string) *Rules {
	var rs Rules
	for line := range strings.FieldsFuncSeq(strings.TrimPrefix(text, "\ufeff"), func(r rune) bool { return r == '\r' || r == '\n' }) {
		line = trimSpaces(line)
		if line == "" || line[0] == '#' {
			continue
		}
		var r rule
		line, r.negated = strings.CutPrefix(line, "!")
		line, r.dirOnly = strings.CutSuffix(line, "/")
		r.anchored = strings.Contains(line, "/")
		r.glob = translate(name.Fold(strings.TrimPrefix(line, "/")))
		if doublestar.ValidatePattern(r.glob) {
			rs.rules = append(rs.rules, r)
		}
	}
	return &rs
}

// Equal reports whether both hold the same rules.
func (rs *Rules) Equal(other *Rules) bool { return slices.Equal(rs.rules, other.rules) }

// Drops reports whether rs lacks a rule that old has.
func (rs *Rules) Drops(old *Rules) bool {
	has := make(map[rule]bool, len(rs.rules))
	for _, r := range rs.rules {
		has[r] = true
	}
	return slices.ContainsFunc(old.rules, func(r rule) bool { return !has[r] })
}

// Match reports whether the rules ignore path itself. Whatever lies in an
// ignored folder is ignored too, so the caller asks about each folder first.
func (rs *Rules) Match(path string, isDir bool) bool {
	if len(rs.rules) == 0 {
		return false
	}
	path = name.Fold(path)
	base := name.Base(path)
	for _, r := range slices.Backward(rs.rules) {
		subject := base
		if r.anchored {
			subject = path
		}
		if (isDir || !r.dirOnly) && doublestar.MatchUnvalidated(r.glob, subject) {
			return !r.negated
		}
	}
	return false
}

// trimSpaces drops trailing spaces that no backslash protects.
func trimSpaces(line string) string {
	end := 0
	for i := 0; i < len(line); i++ {
		if line[i] == '\\' {
			i++
		} else if line[i] == ' ' {
			continue
		}
		end = min(i+1, len(line))
	}
	return line[:end]
}

// posixClasses leave out "/", which in Git no class matches.
var posixClasses = strings.NewReplacer(
	"[:alnum:]", "a-z0-9", "[:alpha:]", "a-z", "[:lower:]", "a-z", "[:upper:]", "a-z",
	"[:digit:]", "0-9", "[:xdigit:]", "0-9a-f", "[:blank:]", " \t", "[:space:]", " \t-\r",
	"[:punct:]", `\!-.:-@\[-`+"`"+`\{-~`, "[:graph:]", `\!-.0-~`, "[:print:]", " -.0-~", "[:cntrl:]", "\x01-\x1f\x7f",
)

// translate rewrites what doublestar reads otherwise than Git: braces are plain
// text, and a trailing "/**" needs something below the folder.
func translate(pattern string) string {
	pattern = posixClasses.Replace(pattern)
	var glob []byte
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\' && i+1 < len(pattern):
			glob = append(glob, c)
			i++
		case c == '{' || c == '}':
			glob = append(glob, '\\')
		}
		glob = append(glob, pattern[i])
	}
	if strings.HasSuffix(pattern, "/**") {
		glob = append(glob, "/?*"...)
	}
	return string(glob)
}
