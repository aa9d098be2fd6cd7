// Package statefile keeps small JSON files in the state directory. A file is
// replaced whole and durably; a damaged one is never believed or deleted; and
// one of a newer format is never touched.
package statefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// ErrDamaged is the error of a file that does not parse or fails its checksum.
var ErrDamaged = errors.New("damaged")

const asideMark = ".damaged-"

type envelope struct {
	Version int             `json:"version"`
	CRC32   uint32          `json:"crc32"` // of Data, compacted
	Data    json.RawMessage `json:"data"`
}

// Read decodes a file into v, wholly or not at all, and changes nothing on disk.
func Read[T any](path string, version int, v *T) error {
	raw, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var e envelope
	err = json.Unmarshal(raw, &e)
	if e.Version > version {
		return fmt.Errorf("%s has format %d, and this syncd reads format %d; upgrade syncd, or use another --state", path, e.Version, version)
	}
	var data bytes.Buffer
	var decoded T
	if err != nil || e.Version < 1 || json.Compact(&data, e.Data) != nil ||
		crc32.ChecksumIEEE(data.Bytes()) != e.CRC32 || json.Unmarshal(e.Data, &decoded) != nil {
		return fmt.Errorf("%s is %w", path, ErrDamaged)
	}
	*v = decoded
	return nil
}

// Load is Read for the file's one writer. A missing file leaves v alone. So does
// a damaged one, which is set aside with a warning that ends in remedy.
func Load[T any](path string, version int, v *T, log *slog.Logger, remedy string) error {
	switch err := Read(path, version, v); {
	case errors.Is(err, ErrDamaged):
		return SetAside(path, log, remedy)
	case errors.Is(err, fs.ErrNotExist):
		return nil
	default:
		return err
	}
}

// SetAside renames a damaged file and says so.
func SetAside(path string, log *slog.Logger, remedy string) error {
	aside := path + asideMark + time.Now().UTC().Format("20060102T150405.000000")
	if err := os.Rename(path, aside); err != nil {
		return fmt.Errorf("%s is damaged and cannot be set aside: %w", path, err)
	}
	log.Warn(filepath.Base(path)+" was damaged and has been set aside; "+remedy, "kept", aside)
	return nil
}

// Warnings tells of each file in dir that has been set aside, by any process, for
// as long as it is there.
func Warnings(dir string) (warnings []string) {
	entries, _ := os.ReadDir(dir) // an unreadable folder shows in what uses it
	for _, entry := range entries {
		if name, _, ok := strings.Cut(entry.Name(), asideMark); ok {
			warnings = append(warnings, fmt.Sprintf("%s was damaged and has been set aside; make again what is missing, then delete %s",
				name, filepath.Join(dir, entry.Name())))
		}
	}
	return warnings
}

// Save replaces a file with v.
func Save(path string, version int, v any) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	raw, err := json.MarshalIndent(envelope{version, crc32.ChecksumIEEE(data), data}, "", "  ")
	if err != nil {
		return err
	}
	return Write(path, append(raw, '\n'))
}

// Write replaces a file with these bytes, readable only by its owner. Only one
// process may write a path at a time: the temp file's name is fixed, so that
// crashes leave no more than one behind.
func Write(path string, data []byte) error {
	temp := path + ".tmp"
	os.Remove(temp) // one that was left would keep its own mode; if it stays, the next line fails
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if _, err = f.Write(data); err == nil {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		os.Remove(temp)
		return err
	}
	if runtime.GOOS == "windows" { // which cannot sync a folder
		return nil
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
