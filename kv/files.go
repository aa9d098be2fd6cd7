package kv

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/fb"
	"github.com/dgraph-io/badger/v4/options"
	"github.com/dgraph-io/badger/v4/pb"
	"github.com/dgraph-io/badger/v4/table"
	"github.com/dgraph-io/badger/v4/y"
	"github.com/dgraph-io/ristretto/v2/z"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"
)

// logHeaderSize is the length of the header of Badger's logs.
const logHeaderSize = 20

// prepareFiles removes the files that would trip Badger up and hold nothing,
// and checks the tables: Badger opens those on goroutines of its own, and panics
// there if one is damaged. It returns a bound on the bytes of log to replay.
func prepareFiles(dir string) (logged int64, err error) {
	files, err := os.ReadDir(dir)
	if err != nil {
		return 0, err
	}
	for _, f := range files {
		info, err := f.Info()
		if err != nil {
			return 0, err
		}
		switch ext := filepath.Ext(f.Name()); {
		case ext == ".vlog", f.Name() == "DISCARD", ext == ".mem" && info.Size() <= logHeaderSize:
			if err := os.Remove(filepath.Join(dir, f.Name())); err != nil {
				return 0, err
			}
		case ext == ".mem":
			logged += info.Size()
		}
	}
	return logged, checkTables(dir)
}

// checkTables checks the tables that the manifest lists. Any other was being
// written at a crash, and Badger removes it.
func checkTables(dir string) error {
	manifest, err := readManifest(dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var g errgroup.Group
	g.SetLimit(min(runtime.GOMAXPROCS(0), 4))
	for id, listed := range manifest.Tables {
		g.Go(func() error {
			path := table.NewFilename(id, dir)
			if listed.Level > 1 || listed.Compression != options.None {
				return fmt.Errorf("%s was written with other settings", path)
			}
			if err := checkTableFile(path); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			return nil
		})
	}
	return g.Wait()
}

func readManifest(dir string) (manifest badger.Manifest, err error) {
	f, err := os.Open(filepath.Join(dir, badger.ManifestFilename))
	if err != nil {
		return manifest, err
	}
	defer f.Close()
	err = guard(func() (err error) {
		manifest, _, err = badger.ReplayManifestFile(f, 0, badgerOptions(dir))
		return err
	})
	return manifest, err
}

// checkTableFile maps the table, as Badger will: copying tables into memory took
// longer than checking them.
func checkTableFile(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	mapped, err := z.Mmap(f, false, info.Size())
	if err != nil {
		return err
	}
	defer z.Munmap(mapped) //nolint:errcheck // fails only for a range that is not mapped
	return guard(func() error { return checkTable(mapped) })
}

// checkTable verifies every checksum in a table, which is laid out as
//
//	(block, checksum, its length)..., index, its length, checksum, its length
//
// A wrong length makes it panic.
func checkTable(data []byte) error {
	data, sum := cutTail(data)
	data, index := cutTail(data)
	if err := verify(index, sum); err != nil {
		return err
	}
	blocks := fb.GetRootAsTableIndex(index, 0)
	var at fb.BlockOffset
	for i := range blocks.OffsetsLength() {
		blocks.Offsets(&at, i)
		if err := verify(cutTail(data[at.Offset():][:at.Len()])); err != nil {
			return err
		}
	}
	return nil
}

// cutTail splits off a last part that is followed by its length.
func cutTail(data []byte) (rest, tail []byte) {
	end := len(data) - 4
	start := end - int(binary.BigEndian.Uint32(data[end:]))
	return data[:start], data[start:end]
}

func verify(data, sum []byte) error {
	var want pb.Checksum
	if err := proto.Unmarshal(sum, &want); err != nil {
		return err
	}
	return y.VerifyChecksum(data, &want)
}
