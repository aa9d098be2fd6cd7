package vault

import (
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v4"
	"golang.org/x/sys/windows"
)

// keepsDisplaced is false: Windows replaces no file that is open, even in syncd, so
// no program can be left writing to one.
const keepsDisplaced = false

// heldPatience is how long a program may hold a file, before a change fails with ErrBusy.
const heldPatience = 2 * time.Second

func descriptorLimit() int { return 0 }

// whileHeld repeats a try while another program, often a virus scanner or an
// indexer, holds the file without sharing it.
func whileHeld(try func() error) error {
	err := backoff.Retry(func() error {
		err := try()
		if !errors.Is(err, ErrBusy) && (isHeld(err) || errors.Is(err, windows.ERROR_ACCESS_DENIED)) {
			return err
		}
		return backoff.Permanent(err)
	}, backoff.NewExponentialBackOff(backoff.WithInitialInterval(time.Millisecond), backoff.WithMaxElapsedTime(heldPatience)))
	if isHeld(err) && !errors.Is(err, ErrBusy) {
		return fmt.Errorf("%w: %w", ErrBusy, err)
	}
	return err
}

func isHeld(err error) bool {
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_LOCK_VIOLATION)
}

// probe opens a name with this access and sharing, and closes it at once.
func (h handle) probe(base string, access, share uint32) error {
	const flags = windows.FILE_FLAG_BACKUP_SEMANTICS | windows.FILE_FLAG_OPEN_REPARSE_POINT
	f, err := windows.CreateFile(h.wide(base), access, share, nil, windows.OPEN_EXISTING, flags, 0)
	if err != nil {
		return err
	}
	return windows.CloseHandle(f)
}

// writers opens the file without sharing it with writers, which fails if it has one.
func (file) writers(parent handle, base string) writers {
	switch err := parent.probe(base, windows.GENERIC_READ, windows.FILE_SHARE_READ|windows.FILE_SHARE_DELETE); {
	case err == nil:
		return noWriters
	case isHeld(err):
		return someWriters
	}
	return unknownWriters
}

// isOpen reports whether any program has a file open.
func (h handle) isOpen(base string) bool { return isHeld(h.probe(base, windows.GENERIC_READ, 0)) }

// isRemovableFolder reports a folder whose permissions let it be renamed.
func (h handle) isRemovableFolder(base string) bool {
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	info, err := h.lstat(base)
	return err == nil && info.Kind == Dir && !errors.Is(h.probe(base, windows.DELETE, shareAll), windows.ERROR_ACCESS_DENIED)
}
