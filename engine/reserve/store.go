package reserve

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/syncd/syncd/kv/boltfile"

	"github.com/syncd/syncd/engine/internal/durable"
)

// format is the version of what the store holds.
const format = 1

const (
	bucket    = "reservations"
	formatKey = "format"
)

// records are JSON values by key. In an update, nil deletes.
type records map[string][]byte

func (r records) put(key string, value any) {
	r[key], _ = json.Marshal(value) // plain structs, with times that are in range
}

// A store is a bbolt file that is read once, when it is opened, and then only written.
type store struct{ db *bolt.DB }

// openStore returns every record that is whole. If any is not, the file is set
// aside and replaced by one that holds the rest.
func openStore(path string) (s *store, found records, notice string, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, nil, "", err
	}
	found = records{}
	damage, err := boltfile.Survey(path, []string{bucket}, func(_ string, key, sealed []byte) bool {
		value, whole := unseal(key, sealed)
		if whole {
			found[string(key)] = value
		}
		return whole
	})
	missing := errors.Is(err, fs.ErrNotExist)
	if err != nil && !missing {
		return nil, nil, "", fmt.Errorf("cannot read the reservations: %w", err)
	}
	if stored, _ := strconv.Atoi(string(found[formatKey])); stored > format {
		return nil, nil, "", fmt.Errorf("%s has format %d, written by a newer syncd (this one reads format %d); upgrade syncd", path, stored, format)
	}
	if missing || damage != nil {
		found.put(formatKey, format)
		aside, err := replaceStore(path, found, !missing)
		if err != nil {
			return nil, nil, "", fmt.Errorf("cannot make %s: %w", path, err)
		}
		if !missing {
			notice = fmt.Sprintf("the reservations were damaged (%v); what could be read was carried over, and the damaged file is %s", damage, aside)
		} else if archived, _ := os.ReadDir(filepath.Join(filepath.Dir(path), "archives")); len(archived) > 0 {
			notice = fmt.Sprintf("%s was missing, so no path is reserved; the archives tell what was", path)
		}
	}
	s, err = openBolt(path)
	return s, found, notice, err
}

// replaceStore builds the new file beside the old, so that a crash leaves one or the other.
func replaceStore(path string, with records, keepOld bool) (aside string, err error) {
	fresh := path + ".new"
	if err := os.RemoveAll(fresh); err != nil {
		return "", err
	}
	s, err := openBolt(fresh)
	if err != nil {
		return "", err
	}
	if err := cmp.Or(s.update(with), s.close()); err != nil {
		return "", err
	}
	if keepOld {
		aside = asideName(path)
		if os.Link(path, aside) != nil {
			if err := os.Rename(path, aside); err != nil {
				return "", err
			}
		}
	}
	if err := os.Rename(fresh, path); err != nil {
		return "", err
	}
	_ = durable.SyncDir(filepath.Dir(path)) // not every file system can
	return aside, nil
}

func asideName(path string) string {
	return path + ".damaged-" + time.Now().UTC().Format("20060102T150405.000000000")
}

func openBolt(path string) (*store, error) {
	db, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: time.Second, NoStatistics: true})
	if errors.Is(err, bolterrors.ErrTimeout) {
		err = errors.New("another syncd is using it")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", path, err)
	}
	return &store{db}, nil
}

func (s *store) update(changes records) error {
	return boltfile.Guard(errors.New("the file is damaged"), func() error {
		return s.db.Update(func(tx *bolt.Tx) error {
			b, err := tx.CreateBucketIfNotExists([]byte(bucket))
			for key, value := range changes {
				switch {
				case err != nil:
					return err
				case value == nil:
					err = b.Delete([]byte(key))
				default:
					err = b.Put([]byte(key), seal([]byte(key), value))
				}
			}
			return err
		})
	})
}

func (s *store) close() error { return s.db.Close() }

func checksum(key, value []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(key), crc32.IEEETable, value)
}

func seal(key, value []byte) []byte {
	return append(binary.BigEndian.AppendUint32(nil, checksum(key, value)), value...)
}

func unseal(key, sealed []byte) (value []byte, whole bool) {
	if len(sealed) < 4 {
		return nil, false
	}
	return sealed[4:], binary.BigEndian.Uint32(sealed) == checksum(key, sealed[4:])
}
