package vault

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"unicode/utf16"

	"github.com/syncd/syncd/engine/internal/name"
)

const (
	maxName = 255
	maxPath = 4096
	// countsCharacters says that maxName is in UTF-16 units, as on NTFS and APFS, and not in bytes.
	countsCharacters = runtime.GOOS == "windows" || runtime.GOOS == "darwin"
)

// Clean returns path if it names something inside a vault, and otherwise
// ErrInvalidPath with the reason. It repairs nothing: a path has one spelling.
func Clean(path string) (string, error) {
	if reason := pathFault(path); reason != "" {
		return "", fmt.Errorf("%w: %s", ErrInvalidPath, reason)
	}
	return path, nil
}

func pathFault(path string) string {
	switch {
	case path == "":
		return "it is empty"
	case len(path) > maxPath:
		return "it is longer than 4096 bytes"
	case path[0] == '/':
		return "it starts with a slash"
	case strings.IndexByte(path, 0) >= 0:
		return "it holds a NUL byte"
	}
	for part := range strings.SplitSeq(path, "/") {
		switch {
		case part == "":
			return "it has a doubled or trailing slash"
		case part == "." || part == "..":
			return `it has a "." or ".." part`
		case len(part) > maxName && !countsCharacters:
			return "a name in it is longer than 255 bytes"
		case len(part) > maxName && len(utf16.Encode([]rune(part))) > maxName:
			return "a name in it is longer than 255 characters"
		case runtime.GOOS == "windows" && !windowsAllows(part):
			return fmt.Sprintf("Windows does not allow the name %q", part)
		}
	}
	return ""
}

func windowsAllows(part string) bool {
	return !strings.ContainsAny(part, `\:*?"<>|`) && strings.TrimRight(part, ". ") == part && filepath.IsLocal(part)
}

// Spell returns path with each part that does not exist as typed, but does
// under name.Fold, spelled as it is on disk. Of several, the least in byte
// order wins.
func (v *Vault) Spell(path string) string {
	if pathFault(path) != "" {
		return path
	}
	d, err := v.openFolder("")
	if err != nil {
		return path
	}
	parts := strings.Split(path, "/")
	for i := range parts {
		parts[i] = d.spell(parts[i])
		if i == len(parts)-1 {
			break
		}
		h, err := d.sub(parts[i])
		if err != nil {
			break
		}
		d.close()
		d.handle = h
	}
	d.close()
	return strings.Join(parts, "/")
}

// SpellDirs is Spell for the folders only; the last part stays as typed.
func (v *Vault) SpellDirs(path string) string {
	if pathFault(path) != "" {
		return path
	}
	return name.Join(v.Spell(name.Dir(path)), name.Base(path))
}

func (d folder) spell(typed string) string {
	if _, err := d.find(typed); !isMissing(err) {
		return typed
	}
	names, _ := d.names() // an unreadable folder offers no other spelling
	folded, best := name.Fold(typed), ""
	for _, n := range names {
		if (best == "" || n < best) && name.Fold(n) == folded {
			best = n
		}
	}
	if best == "" {
		return typed
	}
	return best
}
