package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
)

type toolArgs = map[string]any

// savedByBasicMemory is a project "main" in the form that Basic Memory saves one.
func savedByBasicMemory() map[string]string {
	saved := func(title, kind, permalink, rest string) string {
		return fmt.Sprintf("---\ntitle: %s\ntype: %s\npermalink: main/%s\n%s", title, kind, permalink, rest)
	}
	return map[string]string{
		"people/Ada Lovelace.md": saved("Ada Lovelace", "person", "people/ada-lovelace",
			"status: active\ndue: '2026-03-01'\ntags:\n- math\n- two words\n---\n\n- [name] Ada Lovelace\n- [role] Mathematician #math\n"+
				"- a bullet with a tag #history\n- [ ] a task #todo\n\nParagraph with #hash.\n\n- works_at [[Analytical Society]]\n"+
				"- \"friend of\" [[Charles Babbage]]\n- part-of [[people/charles-babbage]]\n- future [[Not Yet]]\n"),
		"people/Charles Babbage.md":  saved("Charles Babbage", "person", "people/charles-babbage", "tags:\n- math\n- eng\n---\n\n- [name] Charles\n- [role] Inventor\n- built [[Engine]]"),
		"orgs/Analytical Society.md": saved("Analytical Society", "organization", "orgs/analytical-society", "---\n\nIt meets about authentication."),
		"notes/Engine.md":            saved("Engine", "note", "notes/engine", "---\n\n# Engine\n## Notes\nold text\n"),
		"notes/Q3- plan-review.md":   saved("'Q3: plan/review?'", "note", "notes/q3-plan-review", "---\n\nkumquat"),
		"sessions/Sess.md":           saved("Sess", "coding_session", "sessions/sess", "---\n"),
		"tasks/Sprint Task.md":       saved("Sprint Task", "task", "tasks/sprint-task", "---\n"),
		"schema/Person.md": saved("Person", "schema", "schema/person",
			"entity: person\nschema:\n  name: string\n  role?: string\n  works_at?: Organization\n  tags?(array): string\n  status?(enum): [a, b]\n---\n"),
	}
}

// A switched user has a daemon, and Basic Memory's config.json and project "main".
type switched struct {
	*testing.T
	daemon          *daemontest.Server
	home, main, cfg string
}

// switchOver takes the project from SYNCD_TEST_VAULT if that is Basic Memory's sample.
// settings are more members of the config file.
func switchOver(t *testing.T, settings string) switched {
	t.Parallel()
	home := t.TempDir()
	s := switched{t, daemontest.Start(t, nil), home, filepath.Join(home, "basic-memory"), filepath.Join(home, ".basic-memory")}
	sample := os.Getenv("SYNCD_TEST_VAULT")
	if _, err := os.Stat(filepath.Join(sample, "notes", "Q3- plan-review.md")); sample != "" && err == nil {
		t.Log("on", sample)
		if err := os.CopyFS(s.main, os.DirFS(sample)); err != nil {
			t.Fatal(err)
		}
	} else {
		for path, text := range savedByBasicMemory() {
			s.save(filepath.Join(s.main, path), text)
		}
	}
	s.save(filepath.Join(home, "work", "Plan.md"), "kumquat harvest\n")
	s.save(filepath.Join(s.cfg, "config.json"), fmt.Sprintf(`{%s "default_project": "main", "projects": {"main": {"path": %q, "mode": "local"},
		"Day Job": {"path": "~/work"}, "remote": {"path": "/app/data", "mode": "cloud"}}}`, settings, s.main))
	return s
}

func (s switched) save(path, text string) {
	s.Helper()
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err == nil {
		err = os.WriteFile(path, []byte(text), 0o666)
	}
	if err != nil {
		s.Fatal(err)
	}
}

// file returns a file of the project "main", or "missing".
func (s switched) file(path string) string {
	data, err := os.ReadFile(filepath.Join(s.main, path))
	if err != nil {
		return "missing"
	}
	return string(data)
}

func (s switched) is(got any, want string) {
	s.Helper()
	if fmt.Sprint(got) != want {
		s.Errorf("got  %q\nwant %q", fmt.Sprint(got), want)
	}
}

func (s switched) has(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Errorf("no %q in %s", part, text)
		}
	}
}

// command is syncd with these arguments. Those with "=" are its environment.
func (s switched) command(words ...string) *exec.Cmd {
	cmd := exec.Command("syncd")
	cmd.Env = []string{"HOME=" + s.home, "USERPROFILE=" + s.home, "SYNCD_STATE=" + s.daemon.State, "GORACE=atexit_sleep_ms=0", "SYSTEMROOT=" + os.Getenv("SYSTEMROOT")}
	for _, word := range words {
		if strings.Contains(word, "=") {
			cmd.Env = append(cmd.Env, word)
		} else {
			cmd.Args = append(cmd.Args, word)
		}
	}
	return cmd
}

// An agent is the SDK's client, talking to a `syncd mcp` process.
type agent struct {
	switched
	session *mcp.ClientSession
}

func (s switched) connect(words ...string) agent {
	s.Helper()
	cmd := s.command(append([]string{"mcp"}, words...)...)
	cmd.Stderr = s.Output()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "tester", Version: "1"}, nil).Connect(s.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _ = session.Close() })
	for _, e := range s.daemon.Vaults.All() {
		if err := e.Ready(s.Context()); err != nil {
			s.Fatal(err)
		}
	}
	return agent{s, session}
}

type toolReply struct {
	text   string
	data   any
	failed bool
}

func (a agent) try(tool string, args toolArgs) toolReply {
	a.Helper()
	result, err := a.session.CallTool(a.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		a.Fatalf("%s: %v", tool, err)
	}
	return toolReply{result.Content[0].(*mcp.TextContent).Text, result.StructuredContent, result.IsError}
}

func (a agent) call(tool string, args toolArgs) toolReply {
	a.Helper()
	r := a.try(tool, args)
	if r.failed || strings.Contains(r.at("notice"), "mean nothing") {
		a.Errorf("%s %v: %s", tool, args, r.text)
	}
	return r
}

func (a agent) refused(tool string, args toolArgs, words string) {
	a.Helper()
	if r := a.try(tool, args); !r.failed || !strings.Contains(r.text, words) {
		a.Errorf("%s %v: want a refusal with %q, got %s", tool, args, words, r.text)
	}
}

// found returns the titles that a search finds, sorted.
func (a agent) found(args toolArgs) string {
	a.Helper()
	titles := a.call("search_notes", args).all("results.*.title")
	slices.Sort(titles)
	return strings.Join(titles, ", ")
}

// asJSON reads the text, as Basic Memory's clients do.
func (r toolReply) asJSON() toolReply {
	if r.data = nil; json.Unmarshal([]byte(r.text), &r.data) != nil {
		r.data = "not JSON"
	}
	return r
}

// all returns the values at a path such as "results.*.title".
func (r toolReply) all(path string) (texts []string) {
	values := []any{r.data}
	for step := range strings.SplitSeq(path, ".") {
		var next []any
		for _, v := range values {
			object, _ := v.(map[string]any)
			if list, ok := v.([]any); ok && step == "*" {
				next = append(next, list...)
			} else if member, ok := object[step]; ok {
				next = append(next, member)
			}
		}
		values = next
	}
	for _, v := range values {
		texts = append(texts, fmt.Sprint(v))
	}
	return texts
}

// at is all for several paths, as one text.
func (r toolReply) at(paths ...string) string {
	var parts []string
	for _, path := range paths {
		parts = append(parts, strings.Join(r.all(path), ", "))
	}
	return strings.Join(parts, "|")
}
