//go:build linux || darwin

package vault

import (
	"errors"
	"strings"

	"golang.org/x/sys/unix"
)

// copyXattrs copies the extended attributes, and with them Linux's ACLs. It
// passes over those that are not this user's to set, but not over a full disk.
func copyXattrs(to, from int) error {
	list, err := sized(func(buf []byte) (int, error) { return unix.Flistxattr(from, buf) })
	if cannotSet(err) {
		return nil
	} else if err != nil {
		return err
	}
	for attr := range strings.SplitSeq(string(list), "\x00") {
		if attr == "" {
			continue
		}
		value, err := sized(func(buf []byte) (int, error) { return unix.Fgetxattr(from, attr, buf) })
		if err != nil {
			continue // removed meanwhile, or not ours to read
		}
		if err := unix.Fsetxattr(to, attr, value, 0); err != nil && !cannotSet(err) {
			return err
		}
	}
	return nil
}

// sized calls get for the size of a value, and then for the value.
func sized(get func([]byte) (int, error)) ([]byte, error) {
	for {
		n, err := get(nil)
		if err != nil || n == 0 {
			return nil, err
		}
		buf := make([]byte, n)
		if n, err = get(buf); err == nil {
			return buf[:n], nil
		} else if !errors.Is(err, unix.ERANGE) {
			return nil, err
		}
	}
}
