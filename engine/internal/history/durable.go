package history

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/syncd/syncd/engine/internal/durable"
)

// install syncs and closes f, and renames it to path durably.
func install(f *os.File, path string) error {
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return classify(err)
	}
	return rename(f.Name(), path)
}

func rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return classify(err)
	}
	return syncDir(filepath.Dir(to))
}

func syncDir(dir string) error { return classify(durable.SyncDir(dir)) }

// classify marks the errors that mean a full disk. bbolt passes some on as text only.
func classify(err error) error {
	if err == nil || errors.Is(err, ErrDiskFull) {
		return err
	}
	full := []syscall.Errno{syscall.ENOSPC, syscall.EDQUOT}
	if runtime.GOOS == "windows" {
		full = []syscall.Errno{39, 112} // ERROR_HANDLE_DISK_FULL, ERROR_DISK_FULL
	}
	for _, errno := range full {
		if errors.Is(err, errno) || strings.HasSuffix(err.Error(), errno.Error()) {
			return fmt.Errorf("%w: %w", ErrDiskFull, err)
		}
	}
	return err
}

// ceilingStep is how far the ceiling is raised at a time.
const ceilingStep = 100_000

// A ceiling is a number, in a file of its own, that no revision has passed. If
// the log is lost, revisions go on from there.
type ceiling struct {
	path  string
	value uint64
}

const (
	ceilingFormat = 1
	ceilingLayout = "syncd revision ceiling, format %d: %d %08x\n"
)

func (c *ceiling) load(path string) error {
	c.path = path
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var format int
	var value uint64
	var sum uint32
	// A damaged ceiling is as good as none: the log's own revision replaces it.
	_, err = fmt.Sscanf(string(data), ceilingLayout, &format, &value, &sum)
	if format > ceilingFormat {
		return newer(path, format, ceilingFormat)
	}
	if err == nil && sum == checksum(nil, numberKey(value)) {
		c.value = value
	}
	return nil
}

func (c *ceiling) raise(revision uint64) error {
	if revision <= c.value {
		return nil
	}
	value := (revision/ceilingStep + 1) * ceilingStep
	f, err := os.OpenFile(c.path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return classify(err)
	}
	defer f.Close()
	if _, err := fmt.Fprintf(f, ceilingLayout, ceilingFormat, value, checksum(nil, numberKey(value))); err != nil {
		return classify(err)
	}
	if err := install(f, c.path); err != nil {
		return err
	}
	c.value = value
	return nil
}
