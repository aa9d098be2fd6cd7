//go:build unix

package kv

import "golang.org/x/sys/unix"

// freeSpace returns how many bytes an ordinary user can still write in dir.
func freeSpace(dir string) (uint64, error) {
	var s unix.Statfs_t
	if err := unix.Statfs(dir, &s); err != nil {
		return 0, err
	}
	if s.Blocks == 0 {
		return 1 << 62, nil // a file system that does not say
	}
	return uint64(s.Bavail) * uint64(s.Bsize), nil //nolint:unconvert // the types differ between systems
}
