package reserveapi_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
)

func withAnn(t *testing.T, files map[string]string) (*daemontest.Server, func(route string, paths ...string) daemontest.Reply) {
	s := daemontest.Start(t, files)
	s.Do("POST /v1/reservations/agents", `{"name": "Ann"}`).Want(200)
	return s, func(route string, paths ...string) daemontest.Reply {
		t.Helper()
		return s.Do("POST /v1/reservations"+route, map[string]any{"agent_name": "Ann", "paths": paths})
	}
}

func TestALeaseProtectsWhatItNamesOrIsRefused(t *testing.T) {
	s, ann := withAnn(t, map[string]string{"Projects/Plan.md": "x", "Projects/Garden Plan.md": "x", "Vue.js/a.md": "x", "Node.js.md": "x"})
	outside := t.TempDir()
	link, inner := filepath.Join(outside, "link"), filepath.Join(outside, "inner")
	if os.Symlink(s.Dir, link) != nil || os.Symlink(filepath.Join(s.Dir, "Projects"), inner) != nil {
		t.Skip("no symlinks here")
	}
	for _, c := range [][2]string{
		{link + "/Projects/Plan.md", "Projects/Plan.md"},
		{link + "/New/*.md", "New/a.md"},
		{inner + "/Plan.md", "Projects/Plan.md"},
		{s.Dir, "Projects/Plan.md"},
		{link + "/", "Projects/Plan.md"},
		{"/Projects/Plan.md", "Projects/Plan.md"},
		{"/Projects/**/*.md", "Projects/Plan.md"},
		{"Projects/Plan", "Projects/Plan.md"},
		{"projects/plan", "Projects/Plan.md"},
		{"Node.js", "Node.js.md"},
		{"Projects/{Garden,Plan}", "Projects/Garden/a.md"},
		{"vue.js", "Vue.js/a.md"},
	} {
		ann("", c[0]).Want(200)
		if r := s.Do("PUT /v1/notes/"+c[1]+"?dry_run=true", "y", "Syncd-Agent", "Bob"); r.Status != 423 {
			t.Errorf("%s does not protect %s", c[0], c[1])
		}
		has(t, ann("/release", c[0]), `"released":1`)
	}
	for path, want := range map[string]string{
		"memory://vault/Projects/Plan.md": "file_path",
		outside + "/a.md":                 "not in the vault",
		s.Dir + "2/a.md":                  "not in the vault",
		"~/Notes/a.md":                    "not in the vault",
		"C:/Notes/a.md":                   "not in the vault",
		"projects/garden-plan":            "Projects/Garden Plan.md",
	} {
		if got := ann("", "fine.md", path).WantProblem(400, "invalid_path"); !strings.Contains(got.Detail, want) {
			t.Errorf("%s: no %q in %q", path, want, got.Detail)
		}
	}
	has(t, s.Do("GET /v1/reservations", nil), `"file_reservations":[]`)

	ann("", "to-do").Want(200)
	s.WriteFile("To do.md", "x")
	has(t, ann("/release", "to-do"), `"released":1`)
}

func TestAskingAgainNeverShrinksALease(t *testing.T) {
	for _, calls := range [][][]string{
		{{"Node.js/"}, {"Node.js"}},
		{{"Node.js"}, {"Node.js/"}},
		{{"Node.js", "Node.js/"}},
		{{"Node.js"}, {"Node.js/", "Node.js"}},
	} {
		s, ann := withAnn(t, nil)
		for _, paths := range calls {
			has(t, ann("", paths...), `"id":1`)
		}
		s.Restart()
		s.Do("PUT /v1/notes/Node.js/a.md", "x", "Syncd-Agent", "Bob").WantProblem(423, "reserved")
		has(t, ann("/release", "Node.js"), `"released":1`)
	}

	s, ann := withAnn(t, map[string]string{"Plan.md": "x"})
	ann("", "Plan").Want(200)
	s.WriteFile("Plan/a.md", "x")
	ann("", "Plan").Want(200)
	for _, path := range []string{"Plan.md", "Plan/a.md"} {
		s.Do("PUT /v1/notes/"+path, "y", "Syncd-Agent", "Bob").WantProblem(423, "reserved")
	}
}
