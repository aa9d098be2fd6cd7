package engine

import (
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/syncd/syncd/engine/internal/vault"
)

// logBook is a log that a test can read while the engine writes it.
type logBook struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *logBook) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *logBook) count(words string) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.Count(l.text.String(), words)
}

func TestARollbackThatKeepsFailingIsReported(t *testing.T) {
	var log logBook
	var failing, mended atomic.Bool
	v := layVault(t, map[string]string{"a.md": "a", "b.md": "b"}, func(o *Options) { o.Log = slog.New(slog.NewTextHandler(&log, nil)) })
	v.seams.vault.Intercept = func(op vault.Op) error {
		if op.To == "b.md" || op.Path == "b.md" {
			failing.Store(true)
		}
		if failing.Load() && !mended.Load() {
			return syscall.EIO
		}
		return nil
	}
	v.open()
	_, err := v.Batch(t.Context(), owner, []Write{put("a.md", "A"), put("b.md", "B")}, WriteOptions{})
	wantCode(t, err, CodeVaultUnavailable)
	for range 3 {
		v.writer.Recover()
	}
	if s := v.Status(owner); s.State != "degraded" || !strings.Contains(strings.Join(s.Warnings, "\n"), "a.md") {
		t.Errorf("while it fails: %+v", s)
	}
	if n := log.count("half made"); n != 1 {
		t.Errorf("it was logged %d times", n)
	}

	mended.Store(true)
	v.writer.Recover()
	v.sync()
	if s := v.Status(owner); s.State != "ready" || v.read("a.md") != "a" {
		t.Errorf("once it is mended: %+v", s)
	}
}
