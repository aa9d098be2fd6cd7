package merge

import (
	"strings"
	"testing"
)

func TestAPropertysListIsJudgedByItsItems(t *testing.T) {
	file := func(properties string) string { return strings.ReplaceAll("---|"+properties+"|---|body|", "|", "\n") }
	for _, c := range []struct {
		before, after, save string
		lost                bool
	}{
		{"tags: [a]", "tags: [a, b]", "tags:|  - a|  - b", false},
		{"tags: [a]", "tags: [a, b]", "tags:|- a|- 'b'|- c|x: 1", false},
		{"tags:|  - a", "tags:|  - a|  - b", "tags: [a, b]", false},
		{"tags: [a, b]", "tags: [a]", "tags:|  - a", false},
		{"tags: [a]", "tags: [a, b]", "tags:|  - a", true},
		{"tags: [a]", "tags: [a, b]", "tags: [a, c]", true},
		{"tags: [a, b]", "tags: [a]", "tags:|  - a|  - b", true},
		{"tags: [a]", "tags: [a]|# a remark", "tags: [a]", true},
	} {
		if lost := lostOf([]string{file(c.before), file(c.after)}, file(c.save)) != nil; lost != c.lost {
			t.Errorf("%+v: got %v", c, lost)
		}
	}
}
