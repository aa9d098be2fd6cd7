package vault

import (
	"io/fs"

	"github.com/syncd/syncd/engine/internal/name"
)

// Modes are the permissions of a file, then of its folder, and so on upward. One that
// is missing or 0 is not known, and the usual one is used.
type Modes []fs.FileMode

// ModesOf returns the permissions of a file and of some of the folders over it.
func (v *Vault) ModesOf(path string, folders int) (modes Modes) {
	for ; len(modes) <= folders && path != ""; path = name.Dir(path) {
		info, _ := v.Lstat(path)
		modes = append(modes, info.Stat.Mode)
	}
	return modes
}

func (m Modes) ofFile() fs.FileMode {
	if len(m) == 0 {
		return 0
	}
	return m[0].Perm()
}

// ofFolder is for the folder that is some levels over the file. Its owner must be able
// to put the file in it, and the umask still applies.
func (m Modes) ofFolder(levels int) fs.FileMode {
	if levels >= len(m) || m[levels] == 0 {
		return 0o777
	}
	return m[levels].Perm() | 0o700
}
