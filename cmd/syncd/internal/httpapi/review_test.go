package httpapi_test

import (
	"fmt"
	"maps"
	"net/url"
	"strings"
	"testing"

	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
	"github.com/syncd/syncd/engine"
	"github.com/syncd/syncd/engine/reserve"
)

func TestAProposingTokenChangesNoFileOnAnyRoute(t *testing.T) {
	s, forms := verbExamples(t)
	intern := []string{"Authorization", "Bearer " + s.NewToken(`{"name":"intern","propose":true}`)}
	before, revision := s.Files(), search(s, "oak").Revision
	// proposes checks that a write was stored, and clears the way for the next.
	proposes := func(route, body string) {
		t.Helper()
		made := daemontest.As[engine.Result](s.Do(route, body, intern...).Want(202))
		if made.Action != "proposed" {
			t.Errorf("%s %s: %+v", route, body, made)
		}
		s.Do(fmt.Sprint("POST /v1/proposals/", made.Proposal, "/reject"), nil).Want(200)
	}
	const appendX = `{"ops":[{"op":"append","content":"x"}]}`
	type request struct{ path, body string }
	requests := map[string]request{ // by operation
		"putNote": {"/v1/notes/a.md", "elm"}, "patchNote": {"/v1/notes/a", appendX}, "deleteNote": {"/v1/notes/a", ""},
		"putFile": {"/v1/files/q.png", "q"}, "deleteFile": {"/v1/files/p.png", ""}, "batch": {"/v1/batch", `{"writes":[{"action":"delete","path":"a"}]}`},
	}
	for _, verb := range engine.Verbs() {
		item := `{"writes":[{"action":"` + verb.Name + `",` + forms[verb.Name] + `}]}`
		switch {
		case verb.Name == "accept":
			s.Do("POST /v1/batch", item, intern...).WantProblem(403, engine.CodeForbidden)
			continue
		case verb.Name == "daily":
			requests[verb.OperationID] = request{"/v1/daily/today", appendX}
		case verb.Route != "":
			requests[verb.OperationID] = request{verb.Route, "{" + forms[verb.Name] + "}"}
		case requests[verb.OperationID].path == "":
			t.Errorf("%s needs a request in this test", verb.Name)
		}
		proposes("POST /v1/batch", item)
	}
	routes, writes := 0, 0
	for path, methods := range daemontest.As[struct {
		Paths map[string]map[string]struct{ OperationID string }
	}](s.Do("GET /openapi.json", nil)).Paths {
		for method, op := range methods {
			routes++
			method = strings.ToUpper(method)
			if r, ok := requests[op.OperationID]; ok {
				proposes(method+" "+r.path, r.body)
				writes++
				continue
			}
			for _, id := range []string{"a.md", "1"} {
				filled := strings.NewReplacer("{id}", id, "{path}", id, "{name}", "vault", "{date}", "today").Replace(path)
				for _, body := range []string{"", "{}", `{"revision":6}`, `{"name":"full"}`, `{"paths":["a.md"]}`} {
					if reply := s.Do(method+" "+filled, body, intern...); reply.Status >= 500 || reply.Status == 202 {
						t.Errorf("%s %s %s: %d %.200s", method, filled, body, reply.Status, reply.Body)
					}
					if method == "GET" {
						break
					}
				}
			}
		}
	}
	t.Logf("%d routes, of which %d write", routes, writes)
	for _, route := range []string{"DELETE /v1/history/a.md", "POST /v1/reindex", "POST /v1/proposals/1/accept", "POST /v1/proposals/1/reject"} {
		s.Do(route, nil, intern...).WantProblem(403, engine.CodeForbidden)
	}
	if after := s.Files(); writes != len(requests) || !maps.Equal(after, before) || search(s, "oak").Revision != revision {
		t.Errorf("after %d of %d writes the files are %q, and were %q", writes, len(requests), after, before)
	}
}

func TestProposingAcceptingAndRejectingOverHTTP(t *testing.T) {
	s := daemontest.Start(t, files{"a.md": "one\ntwo\nthree\n", "b.md": "b\n"})
	intern := []string{"Authorization", "Bearer " + s.NewToken(`{"name":"intern","propose":true}`)}
	reply := s.Do("PUT /v1/notes/a.md", "ONE\ntwo\nTHREE\n", intern...).Want(202)
	made := daemontest.As[engine.Result](reply)
	if made.Action != "proposed" || !strings.Contains(made.Diff, "+ONE") || reply.Header.Get("ETag") != "" {
		t.Fatalf("%+v %v", made, reply.Header)
	}
	batch := daemontest.As[engine.BatchResult](s.Do("POST /v1/batch", `{"writes":[{"action":"delete","path":"b"}]}`, intern...).Want(202))
	if batch.Action != "proposed" || batch.Proposal == made.Proposal || !strings.Contains(batch.Diff, "-b") {
		t.Fatalf("%+v", batch)
	}
	// Its own reservation keeps nobody from accepting.
	s.Do("POST /v1/reservations", `{"paths":["a.md"]}`, intern...)
	s.Do("PUT /v1/notes/a.md", "").WantProblem(423, engine.CodeReserved)
	s.Restart()

	first, second := fmt.Sprint("/v1/proposals/", made.Proposal), fmt.Sprint("/v1/proposals/", batch.Proposal)
	hunks := daemontest.As[engine.Proposal](s.Do("GET "+first, nil, intern...).Want(200)).Files[0].Hunks
	s.Do("POST "+first+"/accept", nil, intern...).WantProblem(403, engine.CodeForbidden)
	s.Do("POST "+first+"/reject", nil, intern...).WantProblem(403, engine.CodeForbidden)
	s.Do("POST "+first+"/accept", `{"hunks":[]}`).WantProblem(422, engine.CodeInvalidRequest)
	s.Do("POST "+first+"/accept", `{"hunk":["x"]}`).WantProblem(422, engine.CodeInvalidRequest)
	s.Do("POST "+first+"/accept?dry_run=true", nil).Want(200)
	plan := daemontest.As[engine.Result](s.Do("POST "+first+"/accept", `{"dry_run":true,"hunks":["`+hunks[1].ID+`"]}`).Want(200)).Plan
	s.Do("POST "+first+"/accept?plan="+plan, nil).WantProblem(412, engine.CodePlanChanged)
	s.Do("POST "+first+"/accept?plan="+plan, `{"hunks":["`+hunks[1].ID+`"]}`).Want(200)
	s.Do("POST "+first+"/accept", "{}").WantProblem(409, engine.CodeAlreadyDecided)
	s.Do("POST "+second+"/reject", `{"reason":"it is needed"}`).Want(200)
	if got := s.ReadFile("a.md") + s.ReadFile("b.md"); got != "one\ntwo\nTHREE\nb\n" {
		t.Errorf("%q", got)
	}
	rejected := daemontest.As[engine.ProposalList](s.Do("GET /v1/proposals?status=rejected", nil, intern...).Want(200)).Proposals
	inbox := daemontest.As[reserve.Inbox](s.Do("GET /v1/reservations/inbox", nil, intern...).Want(200)).Messages
	if len(rejected) != 1 || rejected[0].Reason != "it is needed" || len(inbox) != 1 || inbox[0].Body != "it is needed" || inbox[0].Proposal != batch.Proposal {
		t.Errorf("%+v %+v", rejected, inbox)
	}

	// Its lease goes with its token, and its work can then be taken back.
	review := daemontest.As[engine.Review](s.Do("GET /v1/review?by=intern&since="+url.QueryEscape("2 hours ago"), nil).Want(200))
	undo := map[string]any{"by": "intern", "since": review.Since, "hunks": []string{review.Files[0].Hunks[0].ID}}
	s.Do("POST /v1/undo", undo).WantProblem(423, engine.CodeReserved)
	s.Do("DELETE /v1/tokens/intern", nil).Want(200)
	if s.Do("POST /v1/undo", undo).Want(200); s.ReadFile("a.md") != "one\ntwo\nthree\n" {
		t.Errorf("%q", s.ReadFile("a.md"))
	}
	s.Do("POST /v1/undo", `{"by":"intern","since":"yesterday"}`).Want(200)
	s.Do("GET /v1/review?by=intern&since=soon", nil).WantProblem(400, engine.CodeInvalidRequest)
	s.Do("GET /v1/proposals?status=open", nil).WantProblem(400, engine.CodeInvalidRequest)
	s.Agree()
}
