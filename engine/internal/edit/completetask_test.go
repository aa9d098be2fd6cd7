package edit

import (
	"strings"
	"testing"
	"time"

	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/task"
)

func TestCompleteTask(t *testing.T) {
	spell := strings.NewReplacer("OLD", "mow 🔁 every week 📅 2026-03-01", "NEXT", "mow 🔁 every week 📅 2026-03-08", "DONE", "mow 🔁 every week 📅 2026-03-01 ✅ 2026-03-10")
	for _, c := range []struct {
		before, after, refusal string
		settings               task.Settings
	}{
		{before: "- [/] mow\n", after: "- [x] mow\n"},
		{before: "- [ ] OLD", after: "- [ ] NEXT\n- [x] DONE"},
		{before: "a\r\n\r\n> 1. [-] OLD ^k  \r\n>    - [ ] rake\r\n", after: "a\r\n\r\n> 1. [ ] NEXT\r\n> 1. [x] DONE ^k  \r\n>    - [ ] rake\r\n"},
		{before: "- [ ] mow 📅 2026-03-01\\\n  more\n", after: "- [x] mow 📅 2026-03-01 ✅ 2026-03-10\\\n  more\n"},
		{before: "> - [ ] OLD \\\n>   more\n", after: "> - [ ] NEXT\n> - [x] DONE \\\n>   more\n"},
		{before: "- [ ] 📅 2026-03-01 mow C:\\\n- b\n", after: "- [x] 📅 2026-03-01 mow C:\\ ✅ 2026-03-10\n- b\n"},
		{before: "- * [ ] OLD\n", after: "- * [ ] NEXT\n  * [x] DONE\n"},
		{before: "- a\n\t- [ ] OLD\n", after: "- a\n\t- [x] DONE\n\t- [ ] NEXT\n", settings: task.Settings{NextBelow: true}},
		{before: "- [x] DONE\n- [ ] OLD\n", after: "- [x] DONE\n- [ ] NEXT\n- [x] DONE\n"},
		{before: "- [X] OLD\n", after: "- [X] OLD\n"},
		{before: "- [d] OLD\n", after: "- [d] OLD\n", settings: task.Settings{States: map[string]task.State{"d": task.StateDone}}},
		{before: "- [ ] OLD 🏁 delete\n  - rake\n", after: "- [ ] NEXT 🏁 delete\n  - rake\n"},
		{before: "- a\n- [ ] mow 🏁 delete\n\n> b\n", after: "- a\n\n> b\n"},
		{before: "- [ ] mow 🏁 delete\n", after: ""},
		{before: "- a\n- [ ] mow 🏁 delete\n\n\t- rake\n", refusal: "lines under it"},
		{before: "- [ ] OLD\n- [ ] OLD\n", refusal: "2 tasks match"},
		{before: "- [ ] mow 🔁 now and then\n", refusal: "line 1 recurs"},
	} {
		data := []byte(spell.Replace(c.before))
		got, err := new(Budget).Apply(data, note.Parse(data), []Op{{Op: CompleteTask, Text: "mow"}}, Circumstances{Now: time.Date(2026, 3, 10, 9, 0, 0, 0, time.UTC), Tasks: c.settings})
		if string(got) != spell.Replace(c.after) || (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%q became %q, %v", c.before, got, err)
		}
	}
}
