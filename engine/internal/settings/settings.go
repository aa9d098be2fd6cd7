// Package settings reads what Obsidian keeps in a vault's .obsidian folder.
//
// An answer is always current: the files are small, so each call looks at the
// disk and nothing is kept. Nothing is written, and a caller gets only the
// fields that it declares, never a file's text.
package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

const maxSize = 1 << 20

// Read decodes .obsidian/<file>, such as "daily-notes.json", of the vault at
// dir. If there is no such file it reports false, and leaves into as it was.
// An error names the file by its path within the vault.
func Read(dir, file string, into any) (found bool, err error) {
	data, err := load(filepath.Join(dir, ".obsidian", file))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return false, nil
	}
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return true, fmt.Errorf("cannot read .obsidian/%s: %w; mend the file, or delete it to get Obsidian's defaults", file, err)
	}
	return true, nil
}

// load looks before it opens, since opening a pipe would block.
func load(path string) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > maxSize:
		return nil, errors.New("it is over 1 MiB")
	}
	return os.ReadFile(path)
}

// PropertyTypes returns the type that the person gave each property, by its
// name: text, multitext, number, checkbox, date, datetime, tags or aliases.
func PropertyTypes(dir string) (map[string]string, error) {
	var file struct {
		Types map[string]string `json:"types"`
	}
	_, err := Read(dir, "types.json", &file)
	return file.Types, err
}
