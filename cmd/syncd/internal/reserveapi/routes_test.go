package reserveapi_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/syncd/syncd/cmd/syncd/internal/config"
	"github.com/syncd/syncd/cmd/syncd/internal/daemon"
	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
)

func has(t *testing.T, r daemontest.Reply, want string) {
	t.Helper()
	if !strings.Contains(r.Want(200).Body, want) {
		t.Errorf("got %s, want %s in it", r.Body, want)
	}
}

func TestALeaseHoldsOnEveryWriteRouteAndAcrossARestart(t *testing.T) {
	s := daemontest.Start(t, map[string]string{"held/a.md": "[[free]]\n", "free.md": "x\n"})
	s.Do("PUT /v1/notes/held/gone.md", "x", "Syncd-Agent", "Bob").Want(201)
	s.Do("DELETE /v1/notes/held/gone.md", nil, "Syncd-Agent", "Bob").Want(200)
	s.Do("PUT /v1/notes/held/a.md", "---\nk: 1\n---\n[[free]] #old [[part#A]]\n", "Syncd-Agent", "Cy").Want(200)
	s.Do("PUT /v1/notes/part.md", "# A\n").Want(201)
	s.Do("PUT /v1/files/held/a.png", "x").Want(201)
	has(t, s.Do("POST /v1/reservations/projects", `{"human_key": "vault"}`), `"slug":"vault"`)
	for _, name := range []string{"Ann", "Bob"} {
		has(t, s.Do("POST /v1/reservations/agents", `{"name": "`+name+`"}`), name)
	}
	has(t, s.Do("POST /v1/reservations", `{"paths": ["held"], "reason": "tidying"}`, "Syncd-Agent", "Ann"), `"id":1`)
	s.Restart()
	has(t, s.Do("GET /v1/reservations?project_key=vault", nil), `"released_ts":null`)
	for _, write := range [][2]string{
		{"POST /v1/notes", `{"title": "b", "folder": "held", "content": "x"}`},
		{"PUT /v1/notes/held/a.md", "x"},
		{"PATCH /v1/notes/held/a.md", `{"ops": [{"op": "append", "content": "x"}]}`},
		{"DELETE /v1/notes/held/a.md", ""},
		{"POST /v1/move", `{"from": "held", "to": "out"}`},
		{"POST /v1/move", `{"from": "free.md", "to": "held/free.md"}`},
		{"POST /v1/move", `{"from": "free.md", "to": "renamed.md"}`},
		{"POST /v1/restore", `{"path": "held/gone.md"}`},
		{"POST /v1/undo", `{"by": "Cy", "since": 1}`},
		{"POST /v1/batch", `{"writes": [{"action": "delete", "path": "free.md"}, {"action": "put", "path": "held/c.md", "content": "x"}]}`},
		{"POST /v1/tags/rename", `{"from": "old", "to": "new"}`},
		{"POST /v1/headings/rename", `{"path": "part", "section": "A", "to": "B"}`},
		{"POST /v1/properties/rename", `{"from": "k", "to": "j"}`},
		{"POST /v1/merge", `{"from": "free", "into": "part"}`},
		{"POST /v1/extract", `{"path": "part", "section": "A", "to": "new"}`},
		{"POST /v1/edit", `{"query": "tag:old", "ops": [{"op": "append", "content": "x"}]}`},
		{"PUT /v1/files/held/b.png", "x"},
		{"DELETE /v1/files/held/a.png", ""},
	} {
		if p := s.Do(write[0], write[1], "Syncd-Agent", "Bob").WantProblem(423, "reserved"); p.Holder != "Ann" || p.Reason != "tidying" || p.Expires == nil {
			t.Errorf("%v: %+v", write, p)
		}
	}
	s.Do("PUT /v1/notes/held/a.md", "x", "Syncd-Agent", "Ann").Want(200)
	has(t, s.Do("POST /v1/reservations/renew", `{"agent_name": "Ann"}`), `"renewed":1`)
	force := `{"agent_name": "Bob", "file_reservation_id": 1, "note": "my turn"}`
	s.Do("POST /v1/reservations/force-release", force).WantProblem(423, "reserved")
	s.Restart(func(cfg *config.Config, _ *daemon.Options) { cfg.StaleAfter = time.Nanosecond })
	has(t, s.Do("POST /v1/reservations/force-release", force), `"released":1`)
	has(t, s.Do("GET /v1/reservations/inbox?agent_name=Ann", nil), "my turn")
	has(t, s.Do("POST /v1/reservations/release", `{"agent_name": "Ann"}`), `"released":0`)
	has(t, s.Do("GET /v1/reservations", nil), `"file_reservations":[]`)
}

func TestAScopedTokenLearnsNothingFromAnyRoute(t *testing.T) {
	s := daemontest.Start(t, map[string]string{"Open/a.md": "x\n", "Hush/b.md": "[[a]]\n"})
	s.Do("POST /v1/reservations/agents", `{"name": "Boss"}`).Want(200)
	s.Do("POST /v1/reservations", `{"agent_name": "Boss", "paths": ["{Hush,Open/wide}"], "reason": "hush"}`).Want(200)
	guest := "Bearer " + s.NewToken(`{"name": "guest", "allow": ["Open"]}`)
	type probe struct {
		query, body string
		status      int
	}
	boss := probe{"", `{"agent_name": "Boss"}`, 403}
	probes := map[string][]probe{
		"GET /v1/reservations":                {{"?include_released=true", "", 200}},
		"GET /v1/reservations/inbox":          {{"", "", 200}, {"?agent_name=Boss", "", 403}},
		"POST /v1/reservations/projects":      {{"", `{"human_key": "vault"}`, 200}},
		"POST /v1/reservations/agents":        {{"", `{}`, 200}, {"", `{"name": "Boss"}`, 403}},
		"POST /v1/reservations":               {{"", `{"paths": ["Open"]}`, 200}, {"", `{"paths": ["*"]}`, 403}},
		"POST /v1/reservations/release":       {{"", `{"file_reservation_ids": [1]}`, 200}, boss},
		"POST /v1/reservations/renew":         {{"", `{"file_reservation_ids": [1]}`, 200}, boss},
		"POST /v1/reservations/force-release": {{"", `{"file_reservation_id": 1}`, 404}},
		"POST /v1/move":                       {{"", `{"from": "Open/a.md", "to": "Open/c.md"}`, 423}}, // by link repair
	}
	type description struct {
		Paths map[string]map[string]json.RawMessage
	}
	for path, methods := range daemontest.As[description](s.Do("GET /openapi.json", nil)).Paths {
		for method := range methods {
			route := strings.ToUpper(method) + " " + path
			if strings.HasPrefix(path, "/v1/reservations") && probes[route] == nil {
				t.Errorf("%s needs a probe here", route)
			}
			for _, p := range probes[route] {
				if r := s.Do(route+p.query, p.body, "Authorization", guest).Want(p.status); strings.Contains(strings.ToLower(r.Body), "hush") {
					t.Errorf("%s: %s", route, r.Body)
				}
			}
		}
	}
	has(t, s.Do("GET /v1/reservations", nil), `"agent":"Boss"`)
}
