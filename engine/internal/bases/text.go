package bases

import (
	"strings"
	"unicode"

	"github.com/syncd/syncd/engine/internal/lazy"
)

// text reads a value as a method of text sees it. A link is its target.
func (r *run) text(v value) string {
	var s string
	switch one := single(v).(type) {
	case *link:
		s = one.inner()
	case list, *object:
		fail("expected text, and got %s", described(v))
	default:
		s = toString(one)
	}
	r.step(len(s) / 16)
	return s
}

func title(s string) string {
	first := true
	return strings.Map(func(c rune) rune {
		starts := first
		if first = unicode.IsSpace(c); starts {
			return unicode.ToTitle(c)
		}
		return c
	}, s)
}

func repeat(r *run, s string, args list) value {
	count := number(args[0])
	if count < 0 {
		fail("repeat() needs a count of 0 or more")
	}
	if s == "" {
		return s
	}
	r.room(float64(len(s)) * count)
	return strings.Repeat(s, int(count))
}

// find returns up to n matches of a pattern, or all if n is negative, within the run's limits.
func (r *run) find(p *pattern, s string, n int) [][]int {
	if p.size*len(s) > maxRegexpWork {
		r.overLimit("this regular expression is too large for a text of %d bytes; use a simpler one", len(s))
	}
	r.step(1 + p.size*len(s)/64)
	if n < 0 && len(s) > 256 {
		// Each search may read to the end, so all of them can take quadratic time.
		// This is the one call that lets the clock be checked between them.
		p.ReplaceAllStringFunc(s, func(string) string {
			r.step(p.NumSubexp() + 1)
			r.checkLimits()
			return ""
		})
	}
	return p.FindAllStringSubmatchIndex(s, n)
}

func matches(r *run, v value, args list) value {
	p, ok := v.(*pattern)
	if !ok {
		fail("matches() belongs to a regular expression, as in /abc/.matches(name), and not to %s", described(v))
	}
	return args[0] != nil && r.find(p, r.text(args[0]), 1) != nil
}

// groupReference matches what JavaScript fills in within a replacement.
var groupReference = lazy.Regexp(`\$(\$|&|\d\d?|<\w+>)?`)

func replace(r *run, s string, args list) value {
	with := toString(args[1])
	p, ok := args[0].(*pattern)
	if !ok {
		old := toString(args[0])
		r.room(float64(len(s)) + float64(strings.Count(s, old))*float64(len(with)-len(old)))
		return strings.ReplaceAll(s, old, with)
	}
	r.step(len(with))
	template := groupReference().ReplaceAllStringFunc(with, func(ref string) string {
		switch {
		case ref == "$" || ref == "$$":
			return "$$"
		case ref == "$&":
			return "${0}"
		case isDigit(ref[1]) && number(ref[1:]) > float64(p.NumSubexp()):
			return "$" + ref // a price, and no group
		}
		return "${" + strings.Trim(ref[1:], "<>") + "}"
	})
	count, references := 1, strings.Count(template, "${")
	if p.global {
		count = -1
	}
	var out []byte
	at := 0
	for _, match := range r.find(p, s, count) {
		r.step(len(template) / 16)
		if most := len(out) + len(template) + references*(match[1]-match[0]); most > maxValue {
			r.room(float64(most))
		}
		out, at = p.ExpandString(append(out, s[at:match[0]]...), template, s, match), match[1]
	}
	return r.made(string(out) + s[at:])
}

func split(r *run, s string, args list) value {
	parts := r.split(s, args[0])
	if len(args) > 1 {
		parts = parts[:int(min(float64(len(parts)), max(0, number(args[1]))))]
	}
	return parts
}

func (r *run) split(s string, separator value) (parts list) {
	p, ok := separator.(*pattern)
	if !ok {
		r.room(16 * float64(strings.Count(s, toString(separator))))
		return listOf(strings.Split(s, toString(separator)))
	}
	at := 0
	for _, match := range r.find(p, s, -1) {
		if match[1] > at && match[0] < len(s) {
			parts, at = append(parts, s[at:match[0]]), match[1]
		}
	}
	parts = append(parts, s[at:])
	r.made(parts)
	return parts
}
