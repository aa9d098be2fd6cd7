//go:build darwin || freebsd

package watcher

import (
	"strings"

	"golang.org/x/sys/unix"
)

func inspect(dir string) fileSystem {
	var st unix.Statfs_t
	if unix.Statfs(dir, &st) != nil {
		return fileSystem{}
	}
	if kind := unix.ByteSliceToString(st.Fstypename[:]); st.Flags&unix.MNT_LOCAL == 0 || strings.Contains(kind, "fuse") {
		return fileSystem{silent: kind}
	}
	return fileSystem{}
}
