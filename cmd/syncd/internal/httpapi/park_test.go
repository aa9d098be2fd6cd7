package httpapi_test

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/syncd/syncd/cmd/syncd/internal/config"
	"github.com/syncd/syncd/cmd/syncd/internal/daemon"
	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
)

func TestAWriteThatWaitsForTheVaultGivesItsTurnBack(t *testing.T) {
	var armed atomic.Bool
	reached, release := make(chan struct{}), make(chan struct{})
	s := daemontest.Start(t, map[string]string{"log.md": ""},
		func(_ *config.Config, o *daemon.Options) { o.Limits.Running = 1 },
		daemontest.Intercept(func(point string) error {
			if point == "index" && armed.CompareAndSwap(true, false) {
				close(reached)
				<-release
			}
			return nil
		}))
	armed.Store(true)
	s.WriteFile("outside.md", "pending\n")
	<-reached

	// Two can be parked only if the first let go of the one turn.
	var creates sync.WaitGroup
	defer creates.Wait()
	defer close(release)
	for _, title := range []string{"one", "two"} {
		creates.Go(func() { s.Do("POST /v1/notes", `{"title":"`+title+`"}`).Want(201) })
	}
	for deadline := time.Now().Add(20 * time.Second); !strings.Contains(s.Do("GET /metrics", nil).Body, "syncd_http_requests_parked 2"); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the creates were not parked")
		}
	}
	s.Do("PATCH /v1/notes/log.md", `{"dry_run":true,"ops":[{"op":"append","content":"x"}]}`).Want(200)
}
