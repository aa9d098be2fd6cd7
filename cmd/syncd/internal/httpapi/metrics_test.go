package httpapi_test

import (
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
)

func TestMetricsCountWhatHappened(t *testing.T) {
	var failing atomic.Bool
	s := daemontest.Start(t, files{"a.md": "a", "p.png": "p"}, daemontest.Intercept(func(point string) error {
		if point == "index" && failing.Load() {
			return errors.New("injected")
		}
		return nil
	}))
	s.Do("PUT /v1/notes/b.md", "b").Want(201)
	s.Do("PUT /v1/notes/b.md", "c").Want(200)
	s.Do("GET /v1/notes/nothing", nil).Want(404)
	revision := search(s, "a").Revision
	for series, want := range map[string]string{
		`notes{vault="vault"}`:                                           "2",
		`attachments{vault="vault"}`:                                     "1",
		`revision{vault="vault"}`:                                        fmt.Sprint(revision),
		`vault_ready{vault="vault"}`:                                     "1",
		`index_lag{vault="vault"}`:                                       "0",
		`retries_total{vault="vault"}`:                                   "0",
		`write_seconds_count{vault="vault"}`:                             "2",
		`search_seconds_count{vault="vault"}`:                            "1",
		`http_requests_total{route="PUT /v1/notes/{path}",status="201"}`: "1",
		`http_requests_total{route="GET /v1/notes/{id}",status="404"}`:   "1",
		`http_buffered_bytes`:                                            "0",
	} {
		if got := metric(s, series); got != want {
			t.Errorf("%s is %q, want %s", series, got, want)
		}
	}
	await := func(name string, zero bool) {
		t.Helper()
		eventually(t, name, func() bool { got := metric(s, name+`{vault="vault"}`); return got != "" && (got == "0") == zero })
	}
	s.WriteFile("a.md", "saved")
	await("save_to_searchable_seconds_count", false)
	await("queue_depth", true)
	failing.Store(true)
	s.Do("PUT /v1/notes/b.md", "d").Want(200)
	await("index_lag", false)
	await("retries_total", false)
	await("vault_ready", true)
	failing.Store(false)
	await("index_lag", true)
}
