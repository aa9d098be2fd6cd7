package vault

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/syncd/syncd/engine/internal/ignore"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// IgnoreFile, at the vault's root, names paths to skip in gitignore syntax.
const IgnoreFile = ".syncdignore"

const maxIgnoreSize = 1 << 20

// Skipped reports whether path, or a folder above it, is not part of the vault.
func (v *Vault) Skipped(path string, isDir bool) bool {
	rules := v.rules.Load()
	for i := range len(path) {
		if path[i] == '/' && skips(rules, path[:i], true) {
			return true
		}
	}
	return path != "" && skips(rules, path, isDir)
}

// Uncovers reports whether a file in the folder from is skipped by IgnoreFile,
// and would not be if the folder were at to.
func (v *Vault) Uncovers(ctx context.Context, from, to string) (bool, error) {
	none := ignore.Parse("")
	if v.rules.Load().Equal(none) {
		return false, nil
	}
	var uncovers atomic.Bool
	visit := func(path string, info Info, _ error) {
		if isDir := info.Kind == Dir; v.Skipped(path, isDir) && !v.Skipped(to+path[len(from):], isDir) {
			uncovers.Store(true)
		}
	}
	err := v.walk(&walker{ctx: ctx, rules: none, fn: visit}, from)
	return uncovers.Load(), err
}

// Ignored returns, in no order, the files that only IgnoreFile keeps out of the vault.
// It spares itself a look at each file that the caller knows to be in it.
func (v *Vault) Ignored(ctx context.Context, known func(path string) bool) (paths []string, err error) {
	none := ignore.Parse("")
	if v.rules.Load().Equal(none) {
		return nil, nil
	}
	var mu sync.Mutex
	visit := func(path string, info Info, _ error) {
		if info.Kind != Dir && !IsTemp(path) && v.Skipped(path, false) {
			mu.Lock()
			defer mu.Unlock()
			paths = append(paths, path)
		}
	}
	err = v.walk(&walker{ctx: ctx, rules: none, fn: visit, known: known}, "")
	return paths, err
}

// ReloadIgnore reads IgnoreFile again. If it cannot, any file may be one that its
// owner hid, so reading one fails with ErrUnavailable until a reload succeeds.
//
// A file that has lost a rule may be in the middle of a save, so it counts only
// if it is the same after pause, which may be nil.
func (v *Vault) ReloadIgnore(pause func() error) (changed bool, err error) {
	v.rulesMu.Lock()
	defer v.rulesMu.Unlock()
	rules, err := v.readRules()
	for old := v.rules.Load(); err == nil && pause != nil && rules.Drops(old); {
		if err := pause(); err != nil {
			return false, err
		}
		before := rules
		if rules, err = v.readRules(); err == nil && rules.Equal(before) {
			break
		}
	}
	if err != nil {
		v.rulesErr.Store(&err)
		return false, err
	}
	changed = !v.rules.Swap(rules).Equal(rules)
	v.rulesErr.Store(nil)
	return changed, nil
}

func (v *Vault) readRules() (*ignore.Rules, error) {
	data, _, err := v.Read(IgnoreFile, maxIgnoreSize)
	switch {
	case errors.Is(err, ErrUnavailable):
		return nil, err
	case err != nil && !isMissing(err):
		return nil, unavailable(err)
	}
	text, _ := note.Decode(data) // PowerShell writes UTF-16
	return ignore.Parse(text), nil
}

// RetryIgnore is ReloadIgnore if the last one failed, and else does nothing.
func (v *Vault) RetryIgnore() (changed bool, err error) {
	if v.rulesErr.Load() == nil {
		return false, nil
	}
	return v.ReloadIgnore(nil)
}

// skips judges the last part of path only.
func skips(rules *ignore.Rules, path string, isDir bool) bool {
	base := name.Base(path)
	return strings.HasPrefix(base, ".") || strings.EqualFold(base, "node_modules") ||
		!isDir && isScratch(base) || rules.Match(path, isDir)
}

var scratchSuffixes = []string{
	"~", ".swp", ".swo", ".swx", ".kate-swp", ".tmp", ".crswap", ".crdownload", ".partial", "___jb_tmp___", "___jb_old___",
}

// isScratch reports whether an editor, a sync tool or a file manager made a
// file of this name for its own use.
func isScratch(base string) bool {
	if name.IsNote(base) {
		return false
	}
	for _, suffix := range scratchSuffixes {
		if len(base) > len(suffix) && strings.EqualFold(base[len(base)-len(suffix):], suffix) {
			return true
		}
	}
	return base == "4913" || // Vim's probe of a folder
		strings.HasPrefix(base, "#") && strings.HasSuffix(base, "#") || // Emacs
		strings.HasPrefix(base, "~$") || // Office
		strings.Contains(base, ".md.sb-") || // a save on macOS
		strings.EqualFold(base, "Thumbs.db") || strings.EqualFold(base, "desktop.ini") || base == "Icon\r"
}
