package vaults

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/syncd/syncd/cmd/syncd/internal/statefile"
	"github.com/syncd/syncd/engine"
)

const (
	folderFile    = "folder.json"
	folderVersion = 1
	mostNames     = 32
	// doubtLife is how long a new history is said to be perhaps the wrong one.
	doubtLife = 7 * 24 * time.Hour
)

// A folder is what a vault's state records of the folder that it belongs to, as of
// the last time that it was opened or closed.
type folder struct {
	Path  string   `json:"path"`
	ID    identity `json:"id"`
	Names []string `json:"names,omitempty"` // some of those at its top, by which a copy is suspected

	// Of a state that began empty: when, and the other states that may have been meant.
	Began time.Time `json:"began,omitzero"`
	Alike []string  `json:"alike,omitempty"`
	// Former is the folder that was at Path until another took its place, and its state.
	Former identity `json:"former,omitzero"`
}

// readFolder returns the zero folder for a state that has no record, or a damaged one.
func readFolder(state string) (f folder, err error) {
	err = statefile.Read(filepath.Join(state, folderFile), folderVersion, &f)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, statefile.ErrDamaged) {
		err = nil
	}
	return f, err
}

func (f folder) save(state string) error {
	return statefile.Save(filepath.Join(state, folderFile), folderVersion, f)
}

// states returns every vault's state folder, served or not, with its record.
func (s *Set) states() map[string]folder {
	root, states := filepath.Join(s.opts.State, "vaults"), map[string]folder{}
	entries, _ := os.ReadDir(root) // there is none before the first vault
	for _, entry := range entries {
		if state := filepath.Join(root, entry.Name()); hasHistory(state) {
			states[state], _ = readFolder(state) // one that cannot be read is nobody's
		}
	}
	return states
}

func hasHistory(state string) bool { return exists(filepath.Join(state, "history")) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// topNames lists, in order, what is at the top of a folder and not hidden.
func topNames(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, strings.ToValidUTF8(entry.Name(), "?"))
		}
	}
	return names
}

// vacated reports whether the folder is no longer where it was.
func (f folder) vacated() bool {
	return !exists(f.Path) || engine.RealPath(f.Path) != f.Path || identify(f.Path) != f.ID
}

// resembles reports whether a folder with these names may be f, or a copy of it.
// With no names recorded there is no telling, so it may.
func (f folder) resembles(names []string) bool {
	shared := 0
	for _, name := range f.Names {
		if slices.Contains(names, name) {
			shared++
		}
	}
	return len(names) > 0 && 2*shared >= len(f.Names)
}

// begin records, before a state is made for dir, which others may have been meant.
func (s *Set) begin(dir, state string) {
	if !exists(dir) {
		return
	}
	f, names := folder{Path: dir, ID: identify(dir), Began: time.Now()}, topNames(dir)
	served := s.snapshot()
	for other, was := range s.states() {
		placed := was.Path == "" && slices.ContainsFunc(served, func(m *member) bool { return StateDir(s.opts.State, s.dirOf(m)) == other })
		if !placed && (was.resembles(names) || was.ID.is(f.ID) || was.Former.is(f.ID)) {
			f.Alike = append(f.Alike, filepath.Base(other))
		}
	}
	// The engine is about to write there too, and reports what is wrong.
	slices.Sort(f.Alike)
	if os.MkdirAll(state, 0o700) == nil {
		_ = f.save(state)
	}
}

// remember brings a state's record up to date with the folder at dir.
func (s *Set) remember(dir string) {
	state := StateDir(s.opts.State, dir)
	was, err := readFolder(state)
	f, names := was, topNames(dir)
	f.Path, f.ID, f.Names = dir, identify(dir), names[:min(len(names), mostNames)]
	if was.Path != "" && f.ID != was.ID {
		if len(names) == 0 {
			return // the vault is away, or this is the mount point of its volume
		}
		f.Former = was.ID
	}
	if err == nil && (f.Path != was.Path || f.ID != was.ID || !slices.Equal(f.Names, was.Names)) {
		err = f.save(state)
	}
	if err != nil && exists(state) {
		s.opts.Log.Warn("cannot record which folder the vault is, so its history may not follow a renaming", "path", dir, "error", err)
	}
}

// doubts warns of each history that may have been meant for dir, which began an
// empty one of its own. A copy whose original is still there is simply another vault.
func (s *Set) doubts(dir string) (warnings []string) {
	state := StateDir(s.opts.State, dir)
	f, _ := readFolder(state)
	if time.Since(f.Began) > doubtLife {
		return nil
	}
	for _, name := range f.Alike {
		other := filepath.Join(filepath.Dir(state), filepath.Base(name))
		was, _ := readFolder(other)
		whose := fmt.Sprintf("the vault that was at %q", was.Path)
		switch {
		case !hasHistory(other):
			continue
		case was.Path == "":
			whose = "a vault whose folder is not recorded"
		case !was.vacated() && !was.Former.is(f.ID):
			continue
		}
		warnings = append(warnings, fmt.Sprintf("%q began with an empty history, but may be %s. To give it that history, stop syncd, delete %q, and rename %q to that name",
			dir, whose, state, other))
	}
	return warnings
}

// Warnings tells of the vaults that may not have the history that was meant.
func (s *Set) Warnings() (warnings []string) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, m := range s.members {
		warnings = append(warnings, m.warnings...)
	}
	return warnings
}
