//go:build unix && !linux && !darwin

package vault

import (
	"errors"

	"golang.org/x/sys/unix"
)

// These systems have only what POSIX has, so a write checks and then renames.

func (handle) sysExchange(_, _ string) error { return errors.ErrUnsupported }

func (handle) sysRenameNoReplace(string, handle, string) error { return errors.ErrUnsupported }

func fsync(fd int) error { return unix.Fsync(fd) }

func copyAttributes(_, _ int, _ *unix.Stat_t) error { return nil }

func isDataless(*unix.Stat_t) bool { return false }

func (file) writers(handle, string) writers { return unknownWriters }

func (handle) mayFold() bool { return true }

func (h handle) spelled(base string) bool { return h.listed(base) }
