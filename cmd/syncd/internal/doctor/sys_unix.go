//go:build !windows

package doctor

import "golang.org/x/sys/unix"

func readable(path string) error { return unix.Access(path, unix.R_OK) }

// The "/." fails for what is not a folder.
func writable(dir string) error { return unix.Access(dir+"/.", unix.W_OK|unix.X_OK) }

func freeSpace(dir string) (uint64, error) {
	var stat unix.Statfs_t
	err := unix.Statfs(dir, &stat)
	return uint64(stat.Bavail) * uint64(stat.Bsize), err //nolint:unconvert // the types differ by system
}
