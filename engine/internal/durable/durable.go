// Package durable makes changes in syncd's own folders outlast a power cut.
package durable

import (
	"errors"
	"os"
	"runtime"
)

// SyncDir returns once the names in a folder are on disk.
func SyncDir(dir string) error {
	if runtime.GOOS == "windows" { // has no way to, and journals a rename
		return nil
	}
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(d.Sync(), d.Close())
}
