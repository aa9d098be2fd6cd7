package merge

import (
	"slices"

	"github.com/syncd/syncd/engine/internal/note"
)

// frontmatterConflict finds what lines alone do not show: two sound edits that
// together break the frontmatter, stack two blocks, or push one off the top.
func frontmatterConflict(base, ours, theirs, merged string) []Conflict {
	m, mergedSound := frontmatterOf(merged)
	b, _ := frontmatterOf(base)
	o, oursSound := frontmatterOf(ours)
	t, theirsSound := frontmatterOf(theirs)
	displaced := b == "" && (o != "" && o != m || t != "" && t != m)
	if displaced || oursSound && theirsSound && !mergedSound {
		return []Conflict{{1, b, o, t}}
	}
	return nil
}

func frontmatterOf(text string) (block string, sound bool) {
	if text == "" || text[0] != '-' && text[0] != '+' {
		return "", true
	}
	n := note.Parse([]byte(text))
	return n.Text[:n.Frontmatter.End], !slices.ContainsFunc(n.Problems, func(p note.Problem) bool { return p.Kind == "frontmatter" })
}
