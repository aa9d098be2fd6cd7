package httpapi_test

import (
	"strings"
	"testing"

	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
	"github.com/syncd/syncd/engine"
)

func TestDailyNotesOverHTTP(t *testing.T) {
	s := daemontest.Start(t, files{
		".obsidian/daily-notes.json": `{"folder": "Log", "template": "Templates/Day"}`, "Templates/Day.md": "## {{date:dddd}}\n", "Templates/Work/Call.md": "",
	})
	const route = " /v1/daily/2026-03-10"
	s.Do("GET"+route, nil).WantProblem(404, engine.CodeNotFound)
	s.Do("GET /v1/daily/soon", nil).WantProblem(400, engine.CodeInvalidRequest)
	s.Do("PATCH"+route+"?dry_run=true", "{}").Want(200)
	made := s.Do("PATCH"+route, nil).Want(201)
	s.Do("PATCH"+route, `{"ops":[]}`).Want(200)
	s.Do("POST /v1/batch", `{"writes":[{"method":"PATCH","path":"/v1/daily/2026-03-11","body":{"ops":[{"op":"append","content":"x"}]}}]}`).Want(200)
	if got := s.ReadFile("Log/2026-03-11.md"); got != "## Wednesday\nx\n" {
		t.Error(got)
	}
	const task = `{"ops":[{"op":"append","content":"- [/] sow 📅 2026-04-01"}]}`
	s.Do("PATCH"+route, task, "If-Match", made.Header.Get("ETag")).Want(200)
	s.Do("PATCH"+route, task, "If-Match", made.Header.Get("ETag")).WantProblem(412, engine.CodeHashMismatch)

	if got := s.Do("GET"+route+"?section=Tuesday", nil, "Accept", "text/markdown").Want(200).Body; got != "- [/] sow 📅 2026-04-01\n" {
		t.Error(got)
	}
	const fields = `"state":"in_progress","priority":"normal","due":"2026-04-01","scheduled":null,"start":null,"done":null,"recurrence":null`
	for _, read := range []string{"GET" + route, "GET /v1/tasks?status=open&sort=due&q=due:2026-04"} {
		if got := s.Do(read, nil).Want(200).Body; !strings.Contains(got, fields) {
			t.Error(read, got)
		}
	}
	if got := s.Do("GET /v1/templates", nil).Want(200).Body; !strings.Contains(got, `[{"name":"Day","path":"Templates/Day.md"},{"name":"Work/Call",`) {
		t.Error(got)
	}
}
