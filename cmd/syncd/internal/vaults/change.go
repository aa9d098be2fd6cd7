package vaults

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/syncd/syncd/cmd/syncd/internal/config"
	"github.com/syncd/syncd/cmd/syncd/internal/statefile"
	"github.com/syncd/syncd/engine"
)

const fileVersion = 1

// Add serves a folder from now on, after restarts too. Its name defaults to the
// folder's.
func (s *Set) Add(name, dir string) (Info, error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	if s.closed {
		return Info{}, refuse(engine.CodeVaultUnavailable, "syncd is stopping; add the vault once it is back")
	}
	m, err := newMember(config.Vault{Name: name, Path: dir})
	if err != nil {
		return Info{}, err
	}
	if info, err := os.Stat(m.path); err != nil || !info.IsDir() {
		return Info{}, refuse(engine.CodeInvalidRequest, "%s is not a folder that syncd can read; check the path", m.path)
	}
	if err := s.retireRenamed(m.dir); err != nil {
		return Info{}, err
	}
	if err := s.open(m); err != nil {
		return Info{}, err
	}
	s.listing.Lock()
	err = s.save(append(s.addedBut(m), config.Vault{Name: m.name, Path: m.path}))
	s.listing.Unlock()
	if err != nil {
		return Info{}, errors.Join(err, s.stop(m))
	}
	close(m.tried)
	s.mu.Lock()
	s.members = append(s.members, m)
	s.mu.Unlock()
	return s.describe(m, engine.Caller{}), nil
}

// Remove stops serving a vault. Its files and its history stay.
func (s *Set) Remove(name string) (Info, error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	m, err := s.unlist(name)
	if err != nil {
		return Info{}, err
	}
	s.mu.Lock()
	s.members = slices.DeleteFunc(s.members, func(other *member) bool { return other == m })
	s.mu.Unlock()
	return Info{Name: m.name, Path: m.path, State: "closed", Configured: m.configured}, s.stop(m)
}

// unlist takes a vault out of vaults.json, if it is there.
func (s *Set) unlist(name string) (*member, error) {
	s.listing.Lock()
	defer s.listing.Unlock()
	s.mu.RLock()
	m, err := s.find(name)
	s.mu.RUnlock()
	if err != nil {
		// One that clashes with a configured vault is recorded but not served.
		i := slices.IndexFunc(s.added, func(v config.Vault) bool { return strings.EqualFold(v.Name, name) })
		if i < 0 {
			return nil, err
		}
		m = &member{name: s.added[i].Name, path: s.added[i].Path}
	}
	if rest := s.addedBut(m); len(rest) < len(s.added) {
		if err := s.save(rest); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// Use opens dir as a manual set's only vault, under the name it is known by.
func (s *Set) Use(dir string) (*engine.Engine, error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	m := s.serving(engine.RealPath(dir))
	if m == nil {
		var err error
		if m, err = newMember(config.Vault{Path: dir}); err != nil {
			return nil, err
		}
	}
	s.mu.Lock()
	s.members = []*member{m}
	s.mu.Unlock()
	if err := s.open(m); err != nil {
		return nil, err
	}
	return s.state(m)
}

func (s *Set) addedBut(m *member) []config.Vault {
	dir := engine.RealPath(m.path)
	return slices.DeleteFunc(slices.Clone(s.added), func(v config.Vault) bool { return engine.RealPath(v.Path) == dir })
}

func (s *Set) load() error {
	return statefile.Load(s.file(), fileVersion, &s.added, s.opts.Log, "`syncd vault add` brings each vault back with its history")
}

func (s *Set) save(added []config.Vault) error {
	if err := statefile.Save(s.file(), fileVersion, added); err != nil {
		return fmt.Errorf("cannot save the list of vaults: %w", err)
	}
	s.added = added
	return nil
}
