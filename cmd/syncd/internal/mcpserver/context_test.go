package mcpserver_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
)

// gist is what a reply of build_context says, on one line.
func gist(t *testing.T, r result) string {
	t.Helper()
	var got struct {
		Stale   bool
		Results []struct {
			Primary result   `json:"primary_result"`
			Related []result `json:"related_results"`
		}
	}
	if err := json.Unmarshal([]byte(r.json), &got); err != nil {
		t.Error(err)
	}
	words := []string{fmt.Sprintf("total=%d stale=%t", r.Total, got.Stale)}
	for _, note := range got.Results {
		words = append(words, note.Primary.FilePath, note.Primary.Content)
		for _, other := range note.Related {
			words = append(words, "->"+other.Title)
		}
	}
	return strings.Join(words, " ")
}

// The call is held once it has its revision. It must then give what a call before
// the change gave, and the next call must show the change.
func TestContextKeepsItsRevisionIfTheVaultChangesUnderIt(t *testing.T) {
	for _, tc := range []struct{ name, url, route, body, next string }{
		{"an edit", "Pond", "PUT /v1/notes/Pond.md", "[[Newt]]", "total=1 stale=false Pond.md [[Newt]] ->Newt"},
		{"a move", "Pond", "POST /v1/move", `{"from": "Pond", "to": "Water/"}`, "total=1 stale=false Water/Pond.md [[Heron]] ->Heron"},
		{"a deletion", "P*", "DELETE /v1/notes/Pond.md", "", "total=0 stale=false"},
		{"a new note", "P*", "PUT /v1/notes/Pool.md", "deep", "total=2 stale=false Pond.md [[Heron]] ->Heron Pool.md deep"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			b := daemontest.NewBarrier()
			s, c := start(t, map[string]string{"Pond.md": "[[Heron]]", "Heron.md": "tall", "Newt.md": "small"}, daemontest.Intercept(b.Intercept))
			before := c.call("build_context", args{"url": tc.url})
			var r result
			b.Hold("view", func() { r = c.call("build_context", args{"url": tc.url}) }, func() {
				if reply := s.Do(tc.route, tc.body); reply.Status >= 300 {
					t.Error(reply.Body)
				}
			})
			equal(t, gist(t, r), "total=1 stale=false Pond.md [[Heron]] ->Heron")
			equal(t, r.json, before.json)
			equal(t, gist(t, c.call("build_context", args{"url": tc.url})), tc.next)
		})
	}
}

func TestContextAnswersAtOnceIfTheVaultNeverRests(t *testing.T) {
	var onView atomic.Pointer[func()]
	s, c := start(t, map[string]string{"Pond.md": "still", "Log.md": ""}, daemontest.Intercept(func(point string) error {
		if write := onView.Load(); write != nil && point == "view" {
			(*write)()
		}
		return nil
	}))
	var views atomic.Int32
	onView.Store(new(func() { s.Do("PUT /v1/notes/Log.md", fmt.Sprint(views.Add(1))).Want(200) }))
	r := c.call("build_context", args{"url": "Pond", "output_format": "text"})
	equal(t, gist(t, r), "total=1 stale=false Pond.md still")
	equal(t, views.Load(), "4") // taking the view, a read, a graph, and the look for notices
}

func TestContextListsANoteThatIsTooLargeToRead(t *testing.T) {
	_, c := start(t, map[string]string{"Pile.md": strings.Repeat("x", 32<<20+1), "Pond.md": "still"})
	r := c.call("build_context", args{"url": "P*", "output_format": "text"})
	equal(t, gist(t, r), "total=2 stale=false Pile.md  Pond.md still")
	equal(t, strings.Contains(r.text, "32 MiB") && strings.Contains(r.json, "32 MiB"), "true")
	c.refused("build_context", args{"url": "Pile"}, "too_large")
}
