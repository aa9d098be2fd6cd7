package daemon_test

import (
	"errors"
	"io"
	"sync"
	"testing"
	"time"

	"github.com/syncd/syncd/cmd/syncd/internal/config"
	"github.com/syncd/syncd/cmd/syncd/internal/daemon"
	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
	"github.com/syncd/syncd/engine"
)

// awaitClosing returns once the vault has been told to close.
func awaitClosing(s *daemontest.Server) {
	for len(s.Vaults.All()) > 0 {
		time.Sleep(time.Millisecond)
	}
}

func TestAWriteThatHasBegunIsFinishedAndAnswered(t *testing.T) {
	for _, c := range []struct {
		name      string
		drainWait time.Duration
		remove    bool
	}{
		{"a stop", time.Minute, false},
		{"a stop that is out of patience", time.Nanosecond, false},
		{"the vault's removal", time.Minute, true},
	} {
		for _, point := range []string{"rename", "index"} {
			t.Run(c.name+" at "+point, func(t *testing.T) {
				b := daemontest.NewBarrier()
				s := daemontest.Start(t, map[string]string{"n.md": "old"}, daemontest.Intercept(b.Intercept),
					func(_ *config.Config, o *daemon.Options) { o.DrainWait = c.drainWait })
				feed := s.Follow()
				var stopping sync.WaitGroup
				b.Hold(point, func() {
					if got := daemontest.As[engine.Result](s.Do("PUT /v1/notes/n.md", "new").Want(200)); got.Action != "updated" {
						t.Errorf("%+v", got)
					}
				}, func() {
					if c.remove {
						stopping.Go(func() { s.Do("DELETE /v1/vaults/vault", nil).Want(200) })
					} else {
						stopping.Go(s.Stop) // which fails the test unless the daemon ends cleanly
						if _, err := feed.Next(); !errors.Is(err, io.EOF) && c.drainWait == time.Minute {
							t.Errorf("the feed ended with %v", err)
						}
					}
					if c.remove || c.drainWait < time.Minute {
						awaitClosing(s)
					}
				})
				stopping.Wait()
				if got := s.ReadFile("n.md"); got != "new" {
					t.Errorf("the file holds %q", got)
				}
			})
		}
	}
}
