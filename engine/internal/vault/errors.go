package vault

import (
	"errors"
	"fmt"
	"io/fs"
)

// The errors that callers tell apart, beside fs.ErrNotExist and fs.ErrExist.
var (
	ErrUnavailable = errors.New("the vault is unavailable")
	ErrInvalidPath = errors.New("invalid path")
	ErrSymlink     = errors.New("symlinks are never followed")
	ErrNotRegular  = errors.New("not a regular file")
	ErrTooLarge    = errors.New("the file is too large")
	ErrChanged     = errors.New("the file changed meanwhile")
	ErrBusy        = errors.New("another program has the file open for writing")
	ErrEvicted     = errors.New("a cloud drive has evicted the file, and it cannot be downloaded now")
	ErrDiskFull    = errors.New("the vault's disk is full")
	ErrReadOnly    = errors.New("no permission to write")
	// ErrNameRefused is an ErrInvalidPath that another file system might accept.
	ErrNameRefused = fmt.Errorf("%w: the vault's file system does not allow the name", ErrInvalidPath)
	// ErrUnsynced means that the change is in place but may not survive a crash.
	ErrUnsynced = errors.New("the change is in place but not known to be durable")
)

// pathError names the operation and the vault path of a failure.
func pathError(op, path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: path, Err: err}
}

// writeError is pathError for a change: it also marks the causes that a person
// can mend.
func writeError(op, path string, err error) error {
	switch {
	case err == nil:
	case isDiskFull(err):
		err = fmt.Errorf("%w: %w", ErrDiskFull, err)
	case isReadOnly(err):
		err = fmt.Errorf("%w: %w", ErrReadOnly, err)
	case isBadName(err):
		err = fmt.Errorf("%w: %w", ErrInvalidPath, err)
	}
	return pathError(op, path, err)
}

func unsynced(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrUnsynced, err)
}

// unavailable keeps only the cause's text, so that a missing root is never
// taken for a missing file.
func unavailable(cause error) error {
	if isOutOfHandles(cause) {
		return fmt.Errorf("%w: %w", ErrUnavailable, cause) // a shortage, and no sign that the folder has gone
	}
	return fmt.Errorf("%w: %s", ErrUnavailable, cause.Error())
}

func isMissing(err error) bool { return errors.Is(err, fs.ErrNotExist) }

// errNotDir is a file where a folder is needed. To a reader nothing exists below it.
var errNotDir = fmt.Errorf("%w: a file stands where a folder is needed", fs.ErrNotExist)

// notRegular explains why something of this kind is not opened; nil for a file.
func notRegular(kind Kind) error {
	switch kind {
	case File:
		return nil
	case Symlink:
		return ErrSymlink
	}
	return ErrNotRegular
}
