package engine

import (
	"fmt"
	"strings"
	"testing"
)

func TestARenamingWarnsOfQueriesThatNameTheOldName(t *testing.T) {
	block := func(language, text string) string { return "```" + language + "\n" + text + "\n```\n" }
	files := map[string]string{
		"open/a.md": "---\nrating: 1\nmy score: 1\n---\n#old #many",
		"open/d.md": block("dataview", "TABLE Rating, my-score FROM #old/x"),
		"open/n.md": "#old rating\n" + block("query", "tag:#older old rating") + block("css", "#old [rating]") + block("tasks", "description includes rating"),
		"open/q.md": "> ~~~query\n> tag:old [rating:>1]\n> ~~~\n",
		"open/t.md": block("tasks", "tags include #OLD"),
		"shut/h.md": block("query", "tag:#old [rating]"),
	}
	for i := range 12 {
		files[fmt.Sprintf("open/m%02d.md", i)] = block("dataviewjs", `dv.pages("#many")`)
	}
	v, bot := newVault(t, files), Caller{Name: "bot", Allow: []string{"open"}}
	for write, want := range map[Write]string{
		RenameTag{From: "#old", To: "new"}:          `in "open/d.md", "open/q.md", "open/t.md" may`,
		RenameTag{From: "many", To: "few"}:          `"open/m09.md" and 2 more may`,
		RenameProperty{From: "rating", To: "score"}: `in "open/d.md", "open/q.md" may`,
		RenameProperty{From: "my score", To: "s"}:   `in "open/d.md" may`,
	} {
		result, err := v.Write(t.Context(), bot, write, WriteOptions{DryRun: true})
		if v.must(err); len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0], want) {
			t.Errorf("%+v: %q", write, result.Warnings)
		}
	}
}
