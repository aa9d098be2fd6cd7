package edit

import (
	"strings"
	"testing"

	"github.com/syncd/syncd/engine/internal/note"
)

func TestARefusedHeadingNamesTheCause(t *testing.T) {
	for _, c := range []struct{ text, to, says string }{
		{"Old\n===\n", "1. First", "underlined"},
		{"Old\n---\n", "> First", `"## Old"`},
		{"# Old\n", "First #", "punctuation"},
	} {
		if _, _, err := RenameSection(note.Parse([]byte(c.text)), "Old", 0, c.to); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%q to %q: %v", c.text, c.to, err)
		}
	}
}
