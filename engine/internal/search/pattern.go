package search

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/analyze"
)

// A pattern is a regex, prepared for running over a whole vault.
type pattern struct {
	program *syntax.Prog
	// A text that matches has one of the required literals, if there are any.
	required []analyze.Literal
}

func newPattern(re *regexp.Regexp) (*pattern, error) {
	tree, err := syntax.Parse(re.String(), syntax.Perl)
	if err != nil {
		return nil, err
	}
	p := &pattern{}
	if literals := required(tree); len(literals) <= 8 && shortest(literals) >= 2 {
		// Without case, k also matches the Kelvin sign, and s the long s.
		for letter, twin := range map[string]string{"k": "\u212A", "s": "\u017F"} {
			if slices.ContainsFunc(literals, func(l string) bool { return strings.Contains(l, letter) }) {
				literals = append(literals, twin)
			}
		}
		for _, literal := range literals {
			p.required = append(p.required, analyze.NewLiteral(literal))
		}
	}
	p.program, err = syntax.Compile(tree.Simplify())
	return p, err
}

func (p *pattern) mayMatch(text string) bool {
	for _, literal := range p.required {
		if in := literal.In(text); in.Next(0) < len(text) {
			return true
		}
	}
	return len(p.required) == 0
}

// required returns literals, in ASCII lower case, of which every match has one.
func required(re *syntax.Regexp) (literals []string) {
	switch re.Op {
	case syntax.OpLiteral:
		var best, run []byte
		for _, r := range re.Rune {
			switch {
			case r < utf8.RuneSelf:
				run = append(run, byte(unicode.ToLower(r)))
			case r != utf8.RuneError && (re.Flags&syntax.FoldCase == 0 || unicode.SimpleFold(r) == r):
				run = utf8.AppendRune(run, r)
			default:
				run = nil
			}
			if len(run) > len(best) {
				best = run
			}
		}
		if len(best) > 0 {
			return []string{string(best)}
		}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpRepeat:
		if re.Op != syntax.OpRepeat || re.Min > 0 {
			return required(re.Sub[0])
		}
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			if other := required(sub); shortest(other) > shortest(literals) {
				literals = other
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			other := required(sub)
			if other == nil {
				return nil
			}
			literals = append(literals, other...)
		}
	}
	return literals
}

func shortest(literals []string) int {
	if len(literals) == 0 {
		return 0
	}
	return len(slices.MinFunc(literals, func(a, b string) int { return len(a) - len(b) }))
}
