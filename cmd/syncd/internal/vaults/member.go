package vaults

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v4"

	"github.com/syncd/syncd/cmd/syncd/internal/config"
	"github.com/syncd/syncd/engine"
)

// A member is one vault, open or not.
type member struct {
	name, path string // path is absolute, as it was given
	configured bool

	tried  chan struct{} // closed after the first attempt to open it
	cancel func()        // stops the attempts and waits for them; nil if there are none

	dir      string // path with symlinks resolved
	engine   *engine.Engine
	err      error
	warnings []string // as of when it was opened
}

func newMember(v config.Vault) (*member, error) {
	path, err := filepath.Abs(v.Path)
	if err != nil {
		return nil, err
	}
	name := cmp.Or(v.Name, filepath.Base(path))
	if err := config.CheckVaultName(name); err != nil {
		return nil, refuse(engine.CodeInvalidRequest, "%v", err)
	}
	return &member{name: name, path: path, dir: engine.RealPath(path), tried: make(chan struct{})}, nil
}

func (s *Set) state(m *member) (*engine.Engine, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return m.engine, m.err
}

func (s *Set) dirOf(m *member) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return m.dir
}

// start keeps trying to open m.
func (s *Set) start(m *member) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	m.cancel = func() { cancel(); <-done }
	go func() {
		defer close(done)
		err := s.open(m)
		close(m.tried)
		delay := backoff.NewExponentialBackOff(backoff.WithInitialInterval(250*time.Millisecond),
			backoff.WithMaxInterval(5*time.Second), backoff.WithMaxElapsedTime(0))
		for said := ""; err != nil; err = s.open(m) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(delay.NextBackOff()):
			}
			// Said after the first wait, by when a daemon that gives up has said it itself.
			if err.Error() != said {
				said = err.Error()
				s.opts.Log.Error("cannot open a vault, and will keep trying", "vault", m.name, "error", err)
			}
		}
	}()
}

func (s *Set) open(m *member) error {
	// A symlink that led nowhere may lead somewhere now.
	dir := engine.RealPath(m.path)
	err := s.clash(m, dir)
	if err == nil {
		err = s.claimState(m.path, dir)
	}
	var e *engine.Engine
	if err == nil {
		opts := s.opts.Engine(m.name, dir)
		opts.Name, opts.Dir, opts.StateDir = m.name, m.path, StateDir(s.opts.State, dir)
		if e, err = engine.Open(opts); err != nil {
			s.releaseState(dir)
		}
	}
	var warnings []string
	if err == nil {
		s.remember(dir)
		warnings = s.doubts(dir)
	}
	for _, warning := range warnings {
		s.opts.Log.Warn(warning)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	m.engine, m.err = e, err
	if err == nil {
		m.dir, m.warnings = dir, warnings
	}
	return err
}

func (s *Set) stop(m *member) error {
	if m.cancel != nil {
		m.cancel()
	}
	s.mu.Lock()
	e := m.engine
	m.engine = nil
	s.mu.Unlock()
	if e == nil {
		return nil
	}
	err := e.Close()
	s.remember(s.dirOf(m))
	s.releaseState(s.dirOf(m))
	return err
}

func transient(err error) bool {
	e, ok := errors.AsType[*engine.Error](err)
	return ok && e.Code == engine.CodeDiskFull || errors.Is(err, syscall.ENOSPC)
}

// StateDir is the folder that holds a vault's state. It depends only on where
// the vault really is, so history survives a change of the vault's name. When the
// folder itself is renamed, [Set.follow] renames this to match.
func StateDir(state, dir string) string {
	dir = engine.RealPath(dir)
	sum := sha256.Sum256([]byte(dir))
	return filepath.Join(state, "vaults", fmt.Sprintf("%.32s-%x", filepath.Base(dir), sum[:8]))
}

// within reports whether path is dir or below it. It asks the file system too,
// which may ignore case or mount one folder twice.
func within(path, dir string) bool {
	if rel, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(rel) {
		return true
	}
	outer, err := os.Stat(dir)
	for err == nil {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, outer) {
			return true
		}
		if filepath.Dir(path) == path {
			break
		}
		path = filepath.Dir(path)
	}
	return false
}
