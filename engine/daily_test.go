package engine

import (
	"fmt"
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

const dailyNotes = ".obsidian/daily-notes.json"

// diary opens a vault whose clock stands at 09:05 on Tuesday 10 March 2026.
func diary(t *testing.T, files map[string]string, configure ...func(*Options)) *testVault {
	v := layVault(t, files, configure...)
	v.seams.now = func() time.Time { return time.Date(2026, 3, 10, 9, 5, 0, 0, time.UTC) }
	v.open()
	return v
}

func appendDaily(date, text string) PatchDaily {
	return PatchDaily{Date: date, Ops: []Op{{Op: "append", Content: text}}}
}

func (v *testVault) wantText(path, want string) {
	v.t.Helper()
	if got := v.read(path); got != want {
		v.t.Errorf("%s holds %q, not %q", path, got, want)
	}
}

func TestADailyNoteIsMadeOnceFromItsTemplate(t *testing.T) {
	v := diary(t, map[string]string{
		dailyNotes:         `{"folder": "/Log/", "format": "YYYY/MM-DD ddd", "template": "Templates/Day"}`,
		"Templates/Day.md": "---\ntitle: Day\npermalink: templates/day\nday: {{date}}\n---\n# {{title}} {{time}} <% tp.x %>\n",
	})
	const path, start = "Log/2026/03-09 Mon.md", "---\nday: 2026-03-09\n---\n# 03-09 Mon 09:05 <% tp.x %>\n"
	before := v.disk()
	_, err := v.DailyPath(t.Context(), owner, "yesterday")
	if refusal := wantCode(t, err, CodeNotFound); refusal.Path != path {
		t.Error(refusal.Path)
	}
	dry, err := v.Write(t.Context(), owner, appendDaily("yesterday", "one"), WriteOptions{DryRun: true})
	v.must(err)
	v.refuse(CodeSectionNotFound, owner, PatchDaily{Ops: []Op{{Op: "append", Section: "Nowhere", Content: "x"}}})
	v.refuse(CodeHashMismatch, owner, PatchDaily{IfMatch: "*"})
	if !maps.Equal(before, v.disk()) {
		t.Fatal("a read, a dry run or a refusal changed the vault")
	}

	made, err := v.Write(t.Context(), owner, appendDaily("2026-03-09", "one"), WriteOptions{Plan: dry.Plan})
	v.must(err)
	if made.Action != "created" || len(made.Warnings) != 1 || !strings.Contains(made.Warnings[0], "Templater") {
		t.Errorf("%+v", made)
	}
	v.wantText(path, start+"one\n")
	if again := v.do(owner, PatchDaily{Date: "1d"}); again.Action != "unchanged" || again.Path != path {
		t.Errorf("%+v", again)
	}
	v.do(owner, Undo{Revision: made.Revision})
	if !maps.Equal(before, v.disk()) {
		t.Error("the undo left something")
	}

	_, err = v.Batch(t.Context(), owner, []Write{appendDaily("yesterday", "one"), appendDaily("yesterday", "two")}, WriteOptions{})
	v.must(err)
	v.wantText(path, start+"one\ntwo\n")
	if got, err := v.DailyPath(t.Context(), owner, "9 March 2026"); got != path {
		t.Error(got, err)
	}
	v.agree()
}

func TestDailySettingsAreObsidiansThenOursThenTheDefaults(t *testing.T) {
	plain := diary(t, map[string]string{"Old/2026-03-10.md": "a namesake"})
	_, err := plain.DailyPath(t.Context(), owner, "")
	wantCode(t, err, CodeNotFound)
	plain.do(owner, PatchDaily{})
	plain.wantText("2026-03-10.md", "")

	v := diary(t, map[string]string{"T.md": "{{date}}\n"}, func(o *Options) {
		o.Daily, o.Templates = DailySettings{Folder: "Ours", Template: "T"}, TemplateSettings{DateFormat: "Do MMMM"}
	})
	v.do(owner, PatchDaily{})
	v.wantText("Ours/2026-03-10.md", "10th March\n")
	v.write(dailyNotes, `{"folder": "Theirs"}`)
	v.do(owner, appendDaily("", "x"))
	v.wantText("Theirs/2026-03-10.md", "x\n")

	for settings, code := range map[string]Code{
		`{`: CodeInvalidRequest, `{"template": "Gone"}`: CodeNotFound, `{"folder": "../out"}`: CodeInvalidPath, `{"folder": ".obsidian"}`: CodeInvalidPath,
	} {
		v.write(dailyNotes, settings)
		v.refuse(code, owner, PatchDaily{})
	}
	for _, date := range []string{"2026-03", "someday"} {
		plain.refuse(CodeInvalidRequest, owner, PatchDaily{Date: date})
	}
}

func TestADailyNoteShowsATokenNothingBeyondItsScope(t *testing.T) {
	v := diary(t, map[string]string{dailyNotes: `{"folder": "Log", "template": "Private/hush"}`, "Private/hush.md": "hush\n"})
	if refusal := v.refuse(CodeForbidden, outsider, PatchDaily{}); strings.Contains(fmt.Sprint(refusal), "hush") {
		t.Error(refusal)
	}
	v.do(owner, PatchDaily{})
	v.do(outsider, appendDaily("", "x"))

	v.write(dailyNotes, `{"folder": "Private/hush"}`)
	_, err := v.DailyPath(t.Context(), outsider, "")
	if refusal := wantCode(t, err, CodeForbidden); strings.Contains(fmt.Sprint(refusal), "hush") {
		t.Error(refusal)
	}
}

func TestManyAtOnceMakeOneDailyNote(t *testing.T) {
	const writers = 12
	v := diary(t, map[string]string{dailyNotes: `{"folder": "Log", "template": "T"}`, "T.md": "# Day\n"})
	var created atomic.Int32
	var all sync.WaitGroup
	for i := range writers {
		all.Go(func() {
			r, err := v.Write(t.Context(), owner, appendDaily("", fmt.Sprint("- entry ", i)), WriteOptions{})
			if err != nil {
				t.Error(err)
			} else if r.Action == "created" {
				created.Add(1)
			}
		})
	}
	all.Wait()
	text := v.read("Log/2026-03-10.md")
	if created.Load() != 1 || len(v.disk()) != 3 || strings.Count(text, "# Day") != 1 || strings.Count(text, "- entry") != writers {
		t.Errorf("%d made it, and it holds %q", created.Load(), text)
	}
}

func TestADailyNoteThatAnEditorMakesInTheSameInstantIsKept(t *testing.T) {
	var v *testVault
	var once sync.Once
	v = diary(t, map[string]string{dailyNotes: `{"template": "T"}`, "T.md": "# Day\n"}, func(o *Options) {
		o.Intercept = func(point string) error {
			if point == "rename" {
				once.Do(func() { v.write("2026-03-10.md", "# Day\ntyped\n") })
			}
			return nil
		}
	})
	if r := v.do(owner, appendDaily("", "sent")); r.Action != "updated" {
		t.Errorf("%+v", r)
	}
	v.wantText("2026-03-10.md", "# Day\ntyped\nsent\n")
}
