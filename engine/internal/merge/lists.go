package merge

import (
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/note"
)

// withPlainLists returns a note's lines with each list of its YAML frontmatter in one
// style, an item on each line. Editors turn "tags: [a, b]" into that unasked.
func withPlainLists(lines []string) []string {
	if len(lines) == 0 || lines[0] != "---" {
		return lines
	}
	end := 1 + slices.Index(lines[1:], "---")
	if end == 0 {
		return lines
	}
	parsed := note.Parse([]byte(strings.Join(lines[:end+1], "\n")))
	if slices.ContainsFunc(parsed.Problems, func(p note.Problem) bool { return p.Kind == "frontmatter" }) {
		return lines
	}
	var plain []string
	done := 0 // the lines before this are in plain
	for i, p := range parsed.Properties {
		from, to := p.Line-1, end
		if i+1 < len(parsed.Properties) {
			to = parsed.Properties[i+1].Line - 1
		}
		if from < done || to <= from || to > end || !isFlatList(p.Value) {
			continue
		}
		plain = append(append(plain, lines[done:from]...), p.Key+":")
		for _, item := range p.Value.Items {
			plain = append(plain, "  - "+item.Text)
		}
		for _, line := range lines[from:to] {
			if strings.HasPrefix(strings.TrimSpace(line), "#") { // a comment is not among the items
				plain = append(plain, line)
			}
		}
		done = to
	}
	if done == 0 {
		return lines
	}
	return append(plain, lines[done:]...)
}

func isFlatList(v note.Value) bool {
	return v.Kind == note.List && !slices.ContainsFunc(v.Items, func(item note.Value) bool { return item.Kind == note.List || item.Kind == note.Map })
}
