package mcpserver_test

import (
	"strings"
	"testing"
)

func TestAnAgentsDay(t *testing.T) {
	s, c := start(t, map[string]string{
		".obsidian/daily-notes.json": `{"folder": "Log", "template": "Templates/Day"}`,
		"Templates/Day.md":           "# {{date:dddd}}\n## Jobs\n## Weather\n<% tp.web.weather() %>\n",
		"Maps/North bed.png":         "p",
	})
	says := func(tool string, a args, words string) {
		t.Helper()
		if r := c.call(tool, a); !strings.Contains(r.text, words) || !strings.Contains(r.json, words) {
			t.Errorf("%s %v: no %q in\n%s\n%s", tool, a, words, r.text, r.json)
		}
	}
	c.refused("daily_note", nil, "not_found", "create=true")
	says("daily_note", args{"date": "2026-03-09", "create": true}, "never runs")
	says("daily_note", args{"date": "2026-03-10", "section": "Jobs", "content": "- [ ] mow 🔁 every week 📅 2026-03-10"}, "never runs")
	says("edit_note", args{"identifier": "2026-03-10", "operation": "complete_task", "find_text": "mow"}, "updated")
	says("daily_note", args{"date": "2026-03-10", "section": "Jobs"}, "[ ] mow 🔁 every week 📅 2026-03-17")
	equal(t, c.call("list_tasks", args{"query": "due:2026-03", "status": "open", "sort": "due"}).Total, "1")

	c.refused("write_note", args{"title": "Call", "template": "Night"}, "not_found", "Templates/Day.md")
	c.refused("write_note", args{"title": "Call"}, "content is missing")
	says("write_note", args{"title": "Call", "template": "Day"}, "never runs")
	equal(t, strings.Contains(s.ReadFile("Call.md"), "## Jobs"), "true")
	says("search_notes", args{"query": "bed north", "search_type": "file"}, "Maps/North bed.png")
}
