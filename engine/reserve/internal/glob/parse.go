package glob

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/lazy"
)

// The limits on a pattern.
const (
	maxLength   = 1024 // bytes, as written
	maxChoices  = 64   // with its braces written out
	maxExpanded = 4096 // bytes, likewise
)

var (
	errChoices = fmt.Errorf("its braces spell out more than %d choices or %d bytes", maxChoices, maxExpanded)
	extension  = lazy.Regexp(`\.([a-z][a-z0-9]{0,3}|markdown|canvas|excalidraw)$`)
	anyRune    = []span{{1, '/' - 1}, {'/' + 1, unicode.MaxRune}}
)

// Parse reads a pattern that is relative to the top of a project.
func Parse(pattern string) (*Glob, error) {
	switch {
	case len(pattern) > maxLength:
		return nil, fmt.Errorf("it is longer than %d bytes", maxLength)
	case !utf8.ValidString(pattern) || strings.ContainsFunc(pattern, unicode.IsControl):
		return nil, errors.New("it has a control character or is not UTF-8")
	}
	pattern = Fold(pattern)
	choices, _, err := expand(pattern, false)
	if err != nil {
		return nil, err
	}
	g := &Glob{}
	for _, choice := range choices {
		r, err := parseRoute(choice)
		if err != nil {
			return nil, err
		}
		if !extension().MatchString(choice) {
			r = append(r, part{deep: true})
		}
		g.routes = append(g.routes, r)
	}
	if strings.ContainsAny(pattern, "[{") && !strings.ContainsAny(pattern, `*\`) {
		g.spelled, _ = parseRoute(Quote(pattern)) // nil if no path is spelled so
	}
	return g, nil
}

// expand writes out the braces of s. Inside braces it stops at the comma or
// brace that ends the choice, and returns the rest from there.
func expand(s string, inside bool) (choices []string, rest string, err error) {
	choices = []string{""}
	for s != "" && (!inside || s[0] != ',' && s[0] != '}') {
		var tails []string
		if s[0] == '{' {
			for s[0] != '}' {
				var more []string
				if more, s, err = expand(s[1:], true); err != nil {
					return nil, "", err
				}
				if s == "" {
					return nil, "", errors.New("a { is never closed")
				}
				if tails = append(tails, more...); len(tails) > maxChoices {
					return nil, "", errChoices
				}
			}
			s = s[1:]
		} else {
			size := atomLength(s)
			tails, s = []string{s[:size]}, s[size:]
		}
		if choices, err = product(choices, tails); err != nil {
			return nil, "", err
		}
	}
	return choices, s, nil
}

// atomLength returns how much of s has no bearing on braces.
func atomLength(s string) int {
	switch s[0] {
	case '\\':
		return min(2, len(s))
	case '[':
		if _, rest, err := parseClass(s[1:]); err == nil {
			return len(s) - len(rest)
		}
	}
	if i := strings.IndexAny(s[1:], `\[{},`); i >= 0 {
		return 1 + i
	}
	return len(s)
}

func product(heads, tails []string) (all []string, err error) {
	size := 0
	for _, head := range heads {
		for _, tail := range tails {
			all = append(all, head+tail)
			if size += len(head) + len(tail); size > maxExpanded || len(all) > maxChoices {
				return nil, errChoices
			}
		}
	}
	return all, nil
}

func parseRoute(s string) (route, error) {
	var r route
	for name := range strings.SplitSeq(s, "/") {
		if name == "" || name == "." {
			continue
		}
		p, err := parsePart(name)
		if err != nil {
			return nil, err
		}
		if p.plain == ".." {
			return nil, errors.New(`it has ".." in it`)
		}
		r = append(r, p)
	}
	if r == nil {
		return nil, errors.New(`it names no path ("**" is everything)`)
	}
	return r, nil
}

func parsePart(s string) (p part, err error) {
	if s == "**" {
		return part{deep: true}, nil
	}
	var plain []rune
	for s != "" {
		var t token
		switch s[0] {
		case '*':
			t.star, s = true, strings.TrimLeft(s, "*")
		case '?':
			t.set, s = anyRune, s[1:]
		case '[':
			t.set, s, err = parseClass(s[1:])
		default:
			var r rune
			r, s, err = character(s)
			t.set, plain = []span{{r, r}}, append(plain, r)
		}
		if err != nil {
			return p, err
		}
		p.tokens = append(p.tokens, t)
	}
	if len(plain) == len(p.tokens) {
		p.plain = string(plain)
	}
	return p, nil
}

func character(s string) (r rune, rest string, err error) {
	if s = strings.TrimPrefix(s, `\`); s == "" {
		return 0, "", errors.New("a backslash has nothing to escape")
	}
	r, size := utf8.DecodeRuneInString(s)
	return r, s[size:], nil
}

// parseClass reads what follows a "[".
func parseClass(s string) (set []span, rest string, err error) {
	negated := strings.HasPrefix(s, "!") || strings.HasPrefix(s, "^")
	if negated {
		s = s[1:]
	}
	for !strings.HasPrefix(s, "]") {
		if s == "" {
			return nil, "", errors.New("a [ is never closed")
		}
		var next span
		if next.lo, s, err = character(s); err != nil {
			return nil, "", err
		}
		if next.hi = next.lo; len(s) > 1 && s[0] == '-' && s[1] != ']' {
			if next.hi, s, err = character(s[1:]); err != nil {
				return nil, "", err
			}
		}
		// A backward range holds nothing, which lets "[2026-01-05] log.md" parse.
		if next.lo <= next.hi {
			set = append(set, next)
		}
	}
	if set == nil {
		return nil, "", errors.New("a [...] holds no character")
	}
	if !negated {
		set = complement(set)
	}
	if set = complement(append(set, span{'/', '/'})); set == nil {
		return nil, "", errors.New("a [...] holds no character")
	}
	return set, s[1:], nil
}

func complement(set []span) (others []span) {
	slices.SortFunc(set, func(a, b span) int { return cmp.Compare(a.lo, b.lo) })
	from := rune(1)
	for _, s := range set {
		if s.lo > from {
			others = append(others, span{from, s.lo - 1})
		}
		from = max(from, s.hi+1)
	}
	if from <= unicode.MaxRune {
		others = append(others, span{from, unicode.MaxRune})
	}
	return others
}
