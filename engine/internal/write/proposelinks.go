package write

import (
	"slices"
	"strings"
)

// moveRepairs sorts the link repairs in a proposer's plan.
//
// A move's repairs are as a rule not stored, but made anew when it is accepted. So they
// cover the links of that day, and tie the move to no other proposal. There are two exceptions:
//
//   - A file that is only proposed is made where it ends up, and never moves. The repairs
//     of its moves are edits like any other.
//   - A repair of a line that is only proposed ties the move to the proposal with that line.
type moveRepairs struct {
	remade map[*step]bool // when the proposal is accepted
	ties   map[*step]bool // those among them that rewrite a proposed line
	tied   map[int]bool   // the writes that have such a repair
}

func (p *plan) sortRepairs() moveRepairs {
	r := moveRepairs{remade: map[*step]bool{}, ties: map[*step]bool{}, tied: map[int]bool{}}
	moving := p.writesThatMoveOldFiles()
	proposed := map[string][]*step{} // by path, the steps that have written proposed lines there
	for _, s := range p.steps {
		for _, f := range s.carried {
			proposed[f.path], proposed[s.source(f)] = proposed[s.source(f)], nil
		}
		if s.from != "" {
			continue
		}
		r.remade[s] = s.repair && moving[s.write]
		if r.remade[s] {
			if len(proposed[s.path]) == 0 {
				continue
			}
			rewritten := linesOnlyIn(s.old, s.next)
			if !slices.ContainsFunc(proposed[s.path], func(earlier *step) bool { return shareALine(rewritten, linesOnlyIn(earlier.next, earlier.old)) }) {
				continue
			}
			r.ties[s], r.tied[s.write] = true, true
		}
		proposed[s.path] = append(proposed[s.path], s)
	}
	return r
}

// writesThatMoveOldFiles returns the writes that move files, and none that is only proposed.
func (p *plan) writesThatMoveOldFiles() map[int]bool {
	moving, isNew := map[int]bool{}, map[string]bool{}
	for _, s := range p.steps {
		if s.from == "" && !s.old.exists() {
			isNew[s.path] = true
		}
		for _, f := range s.carried {
			source := s.source(f)
			if soFar, seen := moving[s.write]; soFar || !seen {
				moving[s.write] = !isNew[source]
			}
			isNew[f.path], isNew[source] = isNew[source], false
		}
	}
	return moving
}

// linesOnlyIn returns the lines that f has more often than other.
func linesOnlyIn(f, other *file) map[string]int {
	counts := map[string]int{}
	for line := range strings.Lines(f.text()) {
		counts[strings.TrimRight(line, "\r\n")]++
	}
	for line := range strings.Lines(other.text()) {
		line = strings.TrimRight(line, "\r\n")
		counts[line]--
		if counts[line] <= 0 {
			delete(counts, line)
		}
	}
	return counts
}

// shareALine reports whether two results of linesOnlyIn have a line in common.
func shareALine(a, b map[string]int) bool {
	for line := range a {
		if b[line] > 0 {
			return true
		}
	}
	return false
}
