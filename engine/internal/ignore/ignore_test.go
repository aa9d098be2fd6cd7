package ignore

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var cases = []struct {
	rules           string
	ignored, listed []string // files
}{
	{"*.log", []string{"a.log", "d/b.LOG", "x.log/n.md"}, []string{"a.log.md"}},
	{"/top.md", []string{"top.md"}, []string{"d/top.md"}},
	{"d/*.md", []string{"d/a.md"}, []string{"d/e/a.md", "e/d/a.md"}},
	{"build/", []string{"build/a", "d/build/a"}, []string{"e/build"}},
	{"**/a/b", []string{"a/b", "a/x/a/b"}, []string{"a/x/b"}},
	{"a/**/b", []string{"a/b", "a/x/y/b"}, []string{"c/a/b"}},
	{"a/**\n!a/keep.md", []string{"a/x.md", "a/y/z.md"}, []string{"a/keep.md"}},
	{"a/\n!a/keep.md", []string{"a/keep.md"}, []string{"b.md"}},
	{"*\n!*/\n!*.md", []string{"d/a.png"}, []string{"d/a.md"}},
	{"[!a]?.md", []string{"bx.md"}, []string{"ax.md", "b.md"}},
	{"[[:digit:]]*", []string{"1.md"}, []string{"a1.md"}},
	{"[[:punct:]]*", []string{"_a.md", "!a", "[a", "]a", "-a", "{a", "}a", "~a", "`a", "^a", "@a", "\\a"}, []string{"a_.md", "1.md", "é", " a"}},
	{"a[![:punct:]]b", []string{"axb"}, []string{"a-b", "a/b"}},
	{"d/a[[:punct:]]b", []string{"d/a.b"}, []string{"d/a/b"}},
	{"[[:graph:]]\nx[[:print:]]", []string{"a", "~", "x "}, []string{" ", "ab"}},
	{"{a,b}.md", []string{"{a,b}.md"}, []string{"a.md"}},
	{"a**b", []string{"axb"}, []string{"a/b"}},
	{"#a\n\\#b\n\\!c", []string{"#b", "!c"}, []string{"#a"}},
	{"\ufeffa  \r\nb\\ \r\n", []string{"a", "b "}, []string{"b"}},
	{"[open\n/\n!\nx", []string{"x"}, []string{"[open", "o"}},
}

func ignores(rs *Rules, path string) bool {
	for i := range len(path) {
		if path[i] == '/' && rs.Match(path[:i], true) {
			return true
		}
	}
	return rs.Match(path, false)
}

func TestRules(t *testing.T) {
	for _, c := range cases {
		for _, path := range slices.Concat(c.ignored, c.listed) {
			if got := ignores(Parse(c.rules), path); got != slices.Contains(c.ignored, path) {
				t.Errorf("rules %q, path %q: ignored is %v", c.rules, path, got)
			}
		}
	}
	if !ignores(Parse("Crème/"), "cre\u0300me/n.md") {
		t.Error("a rule in NFC misses a name in NFD")
	}
}

func TestGitAgreesWithTheCases(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	dir := t.TempDir()
	if out, err := exec.Command("git", "init", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for _, c := range cases {
		if err := os.WriteFile(filepath.Join(dir, ".gitignore"), []byte(c.rules), 0o666); err != nil {
			t.Fatal(err)
		}
		git := exec.Command("git", "-C", dir, "-c", "core.ignoreCase=true", "-c", "core.excludesFile=", "check-ignore", "-z", "--stdin")
		git.Stdin = strings.NewReader(strings.Join(slices.Concat(c.ignored, c.listed), "\x00"))
		if out, err := git.Output(); string(out) != strings.Join(c.ignored, "\x00")+"\x00" {
			t.Errorf("rules %q: git ignores %q (%v)", c.rules, out, err)
		}
	}
}
