package note

import (
	"strings"
	"testing"
)

func TestSlug(t *testing.T) {
	for _, c := range [][2]string{
		{"My Note.md", "my-note"},
		{"Folder Name/Sub Folder/Some  Double  Space.md", "folder-name/sub-folder/some-double-space"},
		{"  leading and trailing .md", "leading-and-trailing"},
		{"Café/Crème Brûlée.md", "cafe/creme-brulee"},
		{"Cafe\u0301 NFD.md", "cafe-nfd"},
		{"Über Größe Straße.md", "uber-grosse-strasse"},
		{"中文/测试文档.md", "中文/测试文档"},
		{"日本語/ひらがなとカタカナ.md", "日本語/hiraganatokatakana"},
		{"한국어 노트.md", "hangugeo-noteu"},
		{"Mixed中文English123.md", "mixed-中文-english123"},
		{"北京，上海：深圳.md", "北京上海深圳"},
		{"camelCaseName.md", "camel-case-name"},
		{"HTTPServer/parseXMLDoc.md", "httpserver/parse-xmldoc"},
		{"snake_case_name.md", "snake-case-name"},
		{"__init__ _private_.md", "init-private"},
		{"John's Notes.md", "johns-notes"},
		{"It’s a “quote”.md", "its-a-quote"},
		{"v1.2.3 release.md", "v1.2.3-release"},
		{"🗂\ufe0f hub.md", "hub"},
		{"Ideas 💡/Rocket 🚀 launch.md", "ideas/rocket-launch"},
		{"Q&A/R & D.md", "q-a/r-d"},
		{"Meeting (draft) [v2] {x}.md", "meeting-draft-v2-x"},
		{"Привет Мир/Заметка Ёж.md", "privet-mir/zametka-iozh"},
		{"2024-01-15 Daily 007.md", "2024-01-15-daily-007"},
		{"00 - Start here.md", "00-start-here"},
		{"C++ and C# @ 100%!.md", "c-and-c-100"},
		{"💡/!!!.md", "note/note"},
		{"a/B.MARKDOWN", "a/b"},
	} {
		if got := Slug(c[0]); got != c[1] {
			t.Errorf("Slug(%q) is %q, want %q", c[0], got, c[1])
		}
	}
}

func TestFileName(t *testing.T) {
	for _, c := range [][2]string{
		{"Garden Plan", "Garden Plan"},
		{"Salt/pepper: ratio?", "Salt-pepper- ratio-"},
		{`a\b*"<>|#^[]`, "a-b---------"},
		{" ..hidden\tname. . ", "hidden name"},
		{"con", "con_"},
		{"LPT1.notes", "LPT1_.notes"},
		{"console", "console"},
		{"...", "Untitled"},
		{strings.Repeat("図", 100), strings.Repeat("図", 83)},
		{strings.Repeat("a", 248) + ".b", strings.Repeat("a", 248)},
		{"nul" + strings.Repeat(" ", 300) + ".x", "nul_"},
	} {
		if got := FileName(c[0]); got != c[1] {
			t.Errorf("FileName(%q) is %q, want %q", c[0], got, c[1])
		}
	}
}
