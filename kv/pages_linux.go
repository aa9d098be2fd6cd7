package kv

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/dgraph-io/badger/v4/table"
	"golang.org/x/sys/unix"
)

// A failure in this file only leaves pages resident, so none is reported.

// releasableTables returns the tables in the manifest. Badger's own list is no
// use: it reads each table, and keeps a lock if one is damaged.
func releasableTables(dir string) map[uint64]bool {
	manifest, err := readManifest(dir)
	if err != nil {
		return nil
	}
	ids := map[uint64]bool{}
	for id := range manifest.Tables {
		ids[id] = true
	}
	return ids
}

// releaseTables takes the pages of some tables out of the process's resident
// memory. Badger does not say where it has mapped them, so the kernel is asked.
func releaseTables(dir string, ids map[uint64]bool) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return
	}
	mappings, _ := os.ReadFile("/proc/self/maps")
	for line := range strings.Lines(string(mappings)) {
		// start-end permissions offset device inode path
		_, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "+dir+"/")
		if id, isTable := table.ParseFileID(name); !isTable || !ids[id] || name != table.IDToFilename(id) {
			continue
		}
		var start, end uintptr
		if _, err := fmt.Sscanf(line, "%x-%x", &start, &end); err == nil {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, end-start, unix.MADV_DONTNEED)
		}
	}
}
