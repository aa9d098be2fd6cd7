package vaults

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/syncd/syncd/engine"
)

// A vault's state is found by the vault's path. So when a folder has been renamed,
// its state is renamed to match, with its reservations and its entry in vaults.json.
// The state itself is renamed last, so whatever a kill interrupts is done again.

const displacedMark = ".displaced-"

// strayed returns the state that belongs to the folder at dir but is filed under
// another path, or "". A snapshot or a second mount has its original's identity, so
// that must have left its place.
func (s *Set) strayed(dir string) (state string, was folder) {
	own, id := StateDir(s.opts.State, dir), identify(dir)
	if f, _ := readFolder(own); id.Born == 0 || f.ID.is(id) && hasHistory(own) {
		return "", folder{}
	}
	for state, f := range s.states() {
		if state != own && f.ID.is(id) && f.vacated() {
			return state, f
		}
	}
	return "", folder{}
}

// claimState readies the state of the folder at path for an engine, and marks it as
// in use until releaseState.
func (s *Set) claimState(path, dir string) error {
	s.placing.Lock()
	defer s.placing.Unlock()
	if err := s.follow(path); err != nil {
		return err
	}
	state := StateDir(s.opts.State, dir)
	if !hasHistory(state) {
		s.begin(dir, state)
	} else if _, err := readFolder(state); err != nil { // such as a newer one
		return err
	}
	s.inUse[state] = true
	return nil
}

func (s *Set) releaseState(dir string) {
	state := StateDir(s.opts.State, dir)
	s.placing.Lock()
	defer s.placing.Unlock()
	delete(s.inUse, state)
}

// follow gives the folder at path its state, if it has been renamed. A state that
// is open stays where it is. The caller holds s.placing, or has started no vault yet.
func (s *Set) follow(path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	dir := engine.RealPath(path)
	own := StateDir(s.opts.State, dir)
	state, was := s.strayed(dir)
	if state == "" || s.inUse[state] || s.inUse[own] || CheckApart(s.opts.State, dir) != nil {
		return nil
	}
	from := was.Path
	if strings.Contains(filepath.Base(state), displacedMark) {
		from = state // it was displaced, and its reservations with it
	}
	err = s.displace(dir, own)
	if err == nil {
		err = s.relist(was.Path, path)
	}
	if err == nil {
		err = s.moveState(state, own, from, dir)
	}
	if err != nil {
		return fmt.Errorf("%s was renamed from %s, and its history cannot follow it: %w", dir, was.Path, err)
	}
	s.remember(dir)
	s.opts.Log.Info("the vault's folder was renamed, and keeps its history", "from", was.Path, "to", dir)
	return nil
}

// displace puts aside the state of the folder that was at dir before. That folder
// finds it again by its identity, as when two vaults exchange names.
func (s *Set) displace(dir, own string) error {
	if !exists(own) {
		return nil
	}
	aside := own + displacedMark + time.Now().UTC().Format("20060102T150405.000000")
	s.opts.Log.Warn("another vault was at this path before, and its history is kept aside", "path", dir, "kept", aside)
	return s.moveState(own, aside, dir, aside)
}

func (s *Set) moveState(state, target, fromDir, toDir string) error {
	if s.opts.Moved != nil {
		if err := s.opts.Moved(fromDir, toDir); err != nil {
			return err
		}
	}
	if err := os.Rename(state, target); err != nil {
		return err
	}
	if parent, err := os.Open(filepath.Dir(target)); err == nil {
		_ = parent.Sync() // a renaming that a power cut takes back is made again
		_ = parent.Close()
	}
	return nil
}

// relist makes an added vault whose folder is gone lead to its new path.
func (s *Set) relist(from, to string) error {
	s.listing.Lock()
	defer s.listing.Unlock()
	added := slices.Clone(s.added)
	for i, v := range added {
		if engine.RealPath(v.Path) == from && !exists(from) {
			added[i].Path = to
			return s.save(added)
		}
	}
	return nil
}

// retireRenamed stops the vault that is still waiting, at its old path, for the
// folder that is now at dir.
func (s *Set) retireRenamed(dir string) error {
	state, was := s.strayed(dir)
	if state == "" || exists(was.Path) {
		return nil
	}
	old := s.serving(was.Path)
	if old == nil {
		return nil
	}
	s.mu.Lock()
	s.members = slices.DeleteFunc(s.members, func(m *member) bool { return m == old })
	s.mu.Unlock()
	return s.stop(old)
}
