package web_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
	"github.com/syncd/syncd/engine"
	"github.com/syncd/syncd/engine/render"
)

func TestPagesArePublicAndUnderAPolicy(t *testing.T) {
	s := daemontest.Start(t, nil)
	for route, mediaType := range map[string]string{"/": "text/html", "/docs": "text/html", "/static/views/note.js": "text/javascript"} {
		reply := s.Do("GET "+route, nil, "Authorization", "").Want(http.StatusOK)
		policy := reply.Header.Get("Content-Security-Policy")
		if !strings.HasPrefix(reply.Header.Get("Content-Type"), mediaType) || !strings.Contains(policy, "default-src 'none'; script-src 'self';") {
			t.Errorf("%s: %v", route, reply.Header)
		}
		s.Do("GET "+route, nil, "If-None-Match", reply.Header.Get("ETag")).Want(http.StatusNotModified)
	}
}

func TestRenderAndCompareKeepToTheCallersScope(t *testing.T) {
	s := daemontest.Start(t, map[string]string{"open.md": "![[Diary]] [[Diary]] ![[me.png]]\n", "private/Diary.md": "heron\n", "private/me.png": "x"})
	guest := []string{"Authorization", "Bearer " + s.NewToken(`{"name": "guest", "deny": ["private"]}`)}

	if html := daemontest.As[render.RenderedNote](s.Do("GET /v1/render/open", nil).Want(http.StatusOK)).HTML; !strings.Contains(html, "heron") {
		t.Errorf("the owner does not see the embed: %s", html)
	}
	if body := s.Do("GET /v1/render/open", nil, guest...).Want(http.StatusOK).Body; strings.Contains(body, "heron") || strings.Contains(body, "private") {
		t.Errorf("the guest sees what is private: %s", body)
	}
	if body := s.Do("GET /v1/compare?from=open&to=Diary", nil).Want(http.StatusOK).Body; !strings.Contains(body, "+heron") {
		t.Errorf("the owner's comparison: %s", body)
	}
	for _, route := range []string{"GET /v1/render/private/Diary", "GET /v1/compare?from=open&to=Diary", "GET /v1/compare?from=Diary&to=open"} {
		s.Do(route, nil, guest...).WantProblem(http.StatusNotFound, engine.CodeNotFound)
		s.Do(route, nil, "Authorization", "").WantProblem(http.StatusUnauthorized, engine.CodeUnauthorized)
	}
}

// Each request is held once it has its revision, while both of its notes change.
func TestRenderAndCompareAnswerFromOneRevision(t *testing.T) {
	for _, route := range []string{"GET /v1/render/Pond", "GET /v1/compare?from=Pond&to=Heron"} {
		t.Run(route, func(t *testing.T) {
			b := daemontest.NewBarrier()
			s := daemontest.Start(t, map[string]string{"Pond.md": "still ![[Heron]]\n", "Heron.md": "tall\n"}, daemontest.Intercept(b.Intercept))
			before := s.Do(route, nil).Want(http.StatusOK).Body
			var during string
			b.Hold("view", func() { during = s.Do(route, nil).Body }, func() {
				s.Do("PUT /v1/notes/Pond.md", "rippled ![[Heron]]\n").Want(http.StatusOK)
				s.Do("PUT /v1/notes/Heron.md", "flown\n").Want(http.StatusOK)
			})
			if during != before || !strings.Contains(during, "tall") {
				t.Errorf("got %s\nwant %s", during, before)
			}
			if after := s.Do(route, nil).Body; !strings.Contains(after, "rippled") || !strings.Contains(after, "flown") {
				t.Errorf("the next reply is old: %s", after)
			}
		})
	}
}

func TestRenderFindsTheLineOfAnAnchor(t *testing.T) {
	s := daemontest.Start(t, map[string]string{"Code.md": "# C\n# C++\n"})
	if n := daemontest.As[render.RenderedNote](s.Do("GET /v1/render/Code?at=C%2B%2B", nil).Want(http.StatusOK)); n.AnchorLine != 2 {
		t.Errorf("anchor_line is %d, want 2", n.AnchorLine)
	}
}
