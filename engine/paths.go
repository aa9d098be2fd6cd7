package engine

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/syncd/syncd/engine/internal/name"
)

// IsNote reports whether a file with this name or path is a note: whether it
// ends in ".md" or ".markdown", in any case.
func IsNote(path string) bool { return name.IsNote(path) }

// RealPath makes a path of the operating system absolute, and follows its
// symlinks as far as they go. The path need not exist: a link to something
// missing is followed, and the missing part is kept as it is spelled. So a vault
// has the same real path while its drive is away.
func RealPath(path string) string {
	const maxSteps = 255 // links may form a loop
	path = absolutePath(path)
	missing := ""
	for range maxSteps {
		if found, err := filepath.EvalSymlinks(path); err == nil {
			return filepath.Join(found, missing)
		}
		path = filepath.Clean(path)
		parent := filepath.Dir(path)
		if target, err := os.Readlink(path); err == nil {
			path = target
			if !filepath.IsAbs(target) {
				path = filepath.Join(RealPath(parent), target)
			}
			continue
		}
		if parent == path {
			break
		}
		path, missing = parent, filepath.Join(filepath.Base(path), missing)
	}
	return filepath.Join(path, missing)
}

// absolutePath is [filepath.Abs], but a leading ".." goes where the system takes
// it: above the real working directory, and not above a symlink that leads there.
func absolutePath(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	if here, err := os.Getwd(); err == nil && strings.HasPrefix(filepath.Clean(path), "..") {
		return filepath.Join(RealPath(here), path)
	}
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}
