// Package vaults runs a daemon's engines. No folder is served twice or inside
// another, and a vault that cannot be opened is reported and tried again while
// the others serve. A folder that is renamed keeps its state, and a copy gets its own.
package vaults

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/syncd/syncd/cmd/syncd/internal/config"
	"github.com/syncd/syncd/engine"
)

// openWait is how long a request waits for a vault that is being opened.
const openWait = 10 * time.Second

// Options say which vaults to serve, and how.
type Options struct {
	State  string
	Vaults []config.Vault // served first, then those that were added
	Log    *slog.Logger
	// Engine gives a vault's options; Dir, StateDir and Name are filled in.
	Engine func(name, dir string) engine.Options
	// Moved, if set, is told before a renamed folder's state follows it.
	Moved func(from, to string) error
	// Manual opens no known vault until [Set.Use] asks for it.
	Manual bool
}

// Set is the vaults of one daemon. It is safe for concurrent use.
// Its locks are taken in the order in which they are declared.
type Set struct {
	opts Options

	changing sync.Mutex // one Add, Remove or Close at a time
	closed   bool

	placing sync.Mutex      // one state folder is made or renamed at a time
	inUse   map[string]bool // the state folders that engines have

	listing sync.Mutex // guards added, and vaults.json
	added   []config.Vault

	mu      sync.RWMutex // also guards the members' fields
	members []*member
}

// Info describes a vault.
type Info struct {
	Name       string `json:"name"`
	Path       string `json:"path"`
	State      string `json:"state" doc:"The vault's status, or opening, failed or closed"`
	Error      string `json:"error,omitempty" doc:"Why it could not be opened"`
	Notes      int    `json:"notes"`
	Configured bool   `json:"configured" doc:"Named in the config file or on the command line, so served on every start"`
}

// Open starts to open each vault, and does not wait for them.
func Open(opts Options) (*Set, error) {
	s := &Set{opts: opts, inUse: map[string]bool{}}
	if err := s.load(); err != nil {
		return nil, err
	}
	// All before any is opened, since one's state may be filed under another's path.
	if !opts.Manual {
		for _, v := range slices.Concat(opts.Vaults, s.added) {
			_ = s.follow(v.Path) // opening it tries again, and reports a failure
		}
	}
	for _, v := range opts.Vaults {
		m, err := newMember(v)
		if err != nil {
			return nil, err
		}
		if s.serving(m.dir) != nil {
			continue
		}
		if err := s.clash(m, m.dir); err != nil {
			return nil, err
		}
		m.configured = true
		s.members = append(s.members, m)
	}
	for _, v := range s.added {
		m, err := newMember(v)
		if err == nil && s.serving(m.dir) != nil {
			continue
		}
		if err == nil {
			err = s.clash(m, m.dir)
		}
		if err != nil {
			opts.Log.Warn("an added vault is not served this time", "vault", v.Name, "error", err)
			continue
		}
		s.members = append(s.members, m)
	}
	if !opts.Manual {
		for _, m := range s.members {
			s.start(m)
		}
	}
	return s, nil
}

// Settle waits until each vault has been tried once, or ctx ends. It fails if
// the user asked for vaults and none opened for a reason that will not pass.
func (s *Set) Settle(ctx context.Context) error {
	var failures []error
	members := s.snapshot()
	for _, m := range members {
		select {
		case <-m.tried:
		case <-ctx.Done():
			return nil
		}
		if _, err := s.state(m); err != nil && !transient(err) {
			failures = append(failures, err)
		}
	}
	if len(s.opts.Vaults) > 0 && len(failures) == len(members) {
		return errors.Join(failures...)
	}
	return nil
}

// Get returns the vault of that name, or for "" the first.
func (s *Set) Get(name string) (*engine.Engine, error) {
	s.mu.RLock()
	m, err := s.find(name)
	s.mu.RUnlock()
	if err != nil {
		return nil, err
	}
	e, err := s.state(m)
	if e == nil && err == nil && !s.opts.Manual {
		select {
		case <-m.tried:
			e, err = s.state(m)
		case <-time.After(openWait):
		}
	}
	switch {
	case e != nil:
		return e, nil
	case err != nil:
		return nil, refuse(engine.CodeVaultUnavailable, "the vault %q cannot be opened, and syncd keeps trying: %v", m.name, err)
	}
	return nil, refuse(engine.CodeVaultUnavailable, "the vault %q is not open yet; try again", m.name)
}

// All returns the vaults that are open, in order.
func (s *Set) All() []*engine.Engine {
	var engines []*engine.Engine
	for _, m := range s.snapshot() {
		if e, _ := s.state(m); e != nil {
			engines = append(engines, e)
		}
	}
	return engines
}

// List describes every vault, counting the notes that c may see.
func (s *Set) List(c engine.Caller) []Info {
	infos := []Info{}
	for _, m := range s.snapshot() {
		infos = append(infos, s.describe(m, c))
	}
	return infos
}

func (s *Set) describe(m *member, c engine.Caller) Info {
	info := Info{Name: m.name, Path: m.path, State: "opening", Configured: m.configured}
	switch e, err := s.state(m); {
	case e != nil:
		status := e.Status(c)
		info.State, info.Notes = status.State, status.Notes
	case err != nil:
		info.State, info.Error = "failed", err.Error()
	case s.opts.Manual:
		info.State = "closed"
	}
	return info
}

// Close closes every vault, and returns once their writes are done.
func (s *Set) Close() error {
	s.changing.Lock()
	defer s.changing.Unlock()
	s.closed = true
	members := s.snapshot()
	failures := make([]error, len(members))
	var wg sync.WaitGroup
	for i, m := range members {
		wg.Go(func() { failures[i] = s.stop(m) })
	}
	wg.Wait()
	return errors.Join(failures...)
}

func (s *Set) snapshot() []*member {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Clone(s.members)
}

func (s *Set) find(name string) (*member, error) {
	for _, m := range s.members {
		if name == "" || strings.EqualFold(m.name, name) {
			return m, nil
		}
	}
	if len(s.members) == 0 {
		return nil, refuse(engine.CodeNotFound, "no vault is served; add one with `syncd vault add DIR`")
	}
	var names []string
	for _, m := range s.members {
		names = append(names, m.name)
	}
	err := refuse(engine.CodeNotFound, "no vault is named %q; the vaults are %q", name, names)
	err.Suggestions = names
	return nil, err
}

func (s *Set) serving(dir string) *member {
	for _, m := range s.snapshot() {
		if within(dir, s.dirOf(m)) && within(s.dirOf(m), dir) {
			return m
		}
	}
	return nil
}

// clash says why m cannot be served from dir beside the others. It holds no
// lock while it asks the file system, where a dead mount may hang.
func (s *Set) clash(m *member, dir string) error {
	if err := CheckApart(s.opts.State, dir); err != nil {
		return err
	}
	for _, other := range s.snapshot() {
		inside, holds := within(dir, s.dirOf(other)), within(s.dirOf(other), dir)
		switch {
		case other == m:
		case inside && holds:
			return refuse(engine.CodeInvalidRequest, "%s is already served, as the vault %q", m.path, other.name)
		case inside:
			return refuse(engine.CodeInvalidRequest, "%s is inside the vault %q (%s), and vaults cannot be nested; serve one of them", m.path, other.name, other.path)
		case holds:
			return refuse(engine.CodeInvalidRequest, "%s holds the vault %q (%s), and vaults cannot be nested; serve one of them", m.path, other.name, other.path)
		case strings.EqualFold(other.name, m.name):
			return refuse(engine.CodeInvalidRequest, "%s and %s would both be named %q; give one another name, in the config file or with `syncd vault add`", other.path, m.path, m.name)
		}
	}
	return nil
}

// CheckApart refuses a state directory and a vault of which one holds the other.
func CheckApart(state, dir string) error {
	switch state, dir := engine.RealPath(state), engine.RealPath(dir); {
	case within(state, dir):
		return refuse(engine.CodeInvalidRequest, "the state directory %s is inside the vault %s; use a --state outside it", state, dir)
	case within(dir, state):
		return refuse(engine.CodeInvalidRequest, "the vault %s is inside the state directory %s; use another --state", dir, state)
	}
	return nil
}

func (s *Set) file() string { return filepath.Join(s.opts.State, "vaults.json") }

func refuse(code engine.Code, format string, args ...any) *engine.Error {
	return &engine.Error{Code: code, Detail: fmt.Sprintf(format, args...)}
}
