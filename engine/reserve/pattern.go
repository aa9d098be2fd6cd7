package reserve

import (
	"slices"
	"strings"

	"github.com/syncd/syncd/engine"
	"github.com/syncd/syncd/engine/reserve/internal/glob"
)

const (
	maxPatterns = 200 // in one call
	// overlapSteps bounds the comparisons of one call. Two ordinary patterns take tens.
	overlapSteps = 100_000_000
)

// A pattern is one of a call's paths.
type pattern struct {
	typed  string
	source string // what glob was parsed from
	glob   *glob.Glob
	astray error // why a lease on it would not protect what was meant
}

func (p *project) parseAll(c engine.Caller, paths []string) ([]pattern, error) {
	if len(paths) > maxPatterns {
		return nil, refuse(engine.CodeInvalidRequest, "a call takes up to %d paths; name their folder or a glob instead", maxPatterns)
	}
	var all []pattern
	for _, typed := range paths {
		source, astray := p.interpret(c, &typed)
		g, err := glob.Parse(source)
		if err != nil {
			return nil, refuse(engine.CodeInvalidPath, `%.200q is not a valid pattern: %v. Give a path or a glob relative to the project, such as "Notes/*.md"; a backslash makes the next character plain`, typed, err)
		}
		next := pattern{typed, source, g, astray}
		i := slices.IndexFunc(all, func(other pattern) bool {
			return sameSource(other.source, source) && (other.glob.Includes(g) || g.Includes(other.glob))
		})
		switch {
		case i < 0 || astray != nil:
			all = append(all, next)
		case all[i].astray == nil && !all[i].glob.Includes(g):
			all[i] = next
		}
	}
	return all, nil
}

func bare(path string) string { return strings.Trim(strings.TrimPrefix(path, "./"), "/") }

func sameSource(a, b string) bool { return glob.Fold(bare(a)) == glob.Fold(bare(b)) }

// within reports whether all that a glob covers is surely in the caller's scope.
func within(c engine.Caller, source string, g *glob.Glob) bool {
	if !c.Scoped() {
		return true
	}
	allowed := engine.Caller{Allow: c.Allow}
	granted := len(c.Allow) == 0 || slices.ContainsFunc(c.Allow, func(allow string) bool { return sameSource(allow, source) })
	exact := true
	for _, root := range g.Roots() {
		if root.Exact && !c.Sees(root.Path) || !granted && !allowed.Sees(root.Path) {
			return false
		}
		exact = exact && root.Exact
	}
	budget := glob.Budget(overlapSteps / 100)
	return exact || !slices.ContainsFunc(c.Deny, func(deny string) bool {
		denied, err := glob.Parse(deny + "/")
		return err != nil || glob.Overlap(g, denied, &budget)
	})
}

func textWithin(c engine.Caller, source string) bool {
	g, err := glob.Parse(source)
	return !c.Scoped() || err == nil && within(c, source, g)
}
