package httpapi_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
	"github.com/syncd/syncd/engine"
)

func TestOnlyAReaderThatNamesARevisionIsRefusedByAShortenedLog(t *testing.T) {
	s := daemontest.Start(t, files{"a.md": "a"})
	s.Stop()
	logs, _ := filepath.Glob(filepath.Join(s.State, "vaults", "*", "history"))
	if len(logs) != 1 || os.RemoveAll(logs[0]) != nil {
		t.Fatalf("cannot remove the log among %q", logs)
	}
	s.Restart()
	s.Do("GET /v1/changes", nil).Want(200)
	s.Do("GET /v1/changes?since=0", nil).WantProblem(409, engine.CodeRevisionConflict)
	s.Do("GET /v1/changes", nil, "Accept", "text/event-stream", "Last-Event-ID", "0").WantProblem(409, engine.CodeRevisionConflict)
}
