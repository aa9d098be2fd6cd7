package history

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/syncd/syncd/kv/boltfile"
)

// trustedSize is the size above which a file that was closed cleanly, and not
// touched since, is opened without reading all of it.
const trustedSize = 64 << 20

// mend leaves a sound file in place: the one that is there, a new one, or what
// could be read of a damaged one.
func (s *Store) mend(now time.Time) error {
	if s.takeSoundMark() {
		return nil
	}
	var st state
	damage, err := surveyFile(s.file(), func(b bucket, key, sealed []byte) {
		if value, _ := unseal(key, sealed); b == metaBucket && bytes.Equal(key, stateKey) {
			_ = json.Unmarshal(value, &st) // leaves Format 0, which is damage below
		}
	})
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return s.startAnew(now)
	case err != nil:
		return err
	case st.Format > Format:
		return newer(s.file(), st.Format, Format)
	case damage == nil && st.Format > 0:
		return nil
	}
	// Another process's writes look like damage, so be sure that there is none.
	if err := guard(func() error { return lockable(s.file()) }); errors.Is(err, ErrInUse) {
		return err
	}
	fresh, err := s.create(now, s.salvage)
	if err != nil {
		return err
	}
	aside, err := s.setAside(now, os.Link)
	if err != nil {
		return err
	}
	s.Notice = fmt.Sprintf("history was damaged (%v); what could be read was carried over, and the damaged copy is in %s", damage, aside)
	return rename(fresh, s.file())
}

// surveyFile calls visit with each record that is whole, and returns the first
// damage that it passed over. err is a failure to read the file at all.
func surveyFile(path string, visit func(b bucket, key, sealed []byte)) (damage, err error) {
	var names []string
	for _, b := range firstBuckets {
		names = append(names, string(b))
	}
	return boltfile.Survey(path, names, func(b string, key, sealed []byte) bool {
		_, whole := unseal(key, sealed)
		whole = whole && slices.Contains(buckets, bucket(b)) // else the bucket's name is damaged
		if whole {
			visit(bucket(b), key, sealed)
		}
		return whole
	})
}

func lockable(path string) error {
	db, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: 100 * time.Millisecond, ReadOnly: true})
	if err == nil {
		return db.Close()
	}
	if errors.Is(err, bolterrors.ErrTimeout) {
		return fmt.Errorf("%s: %w", path, ErrInUse)
	}
	return nil
}

func (s *Store) startAnew(now time.Time) error {
	if s.ceiling.value > 0 {
		s.Notice = fmt.Sprintf("%s was missing, so history starts anew", s.file())
		if files, _ := os.ReadDir(s.versionsDir()); len(files) > 0 {
			aside, err := s.setAside(now, os.Rename)
			if err != nil {
				return err
			}
			s.Notice += "; its large versions are in " + aside
		}
	}
	fresh, err := s.create(now, nil)
	if err != nil {
		return err
	}
	if err := rename(fresh, s.file()); err != nil {
		return err
	}
	return syncDir(filepath.Dir(s.dir))
}

// setAside puts the file and the large versions in a new folder, by link or by rename.
func (s *Store) setAside(now time.Time, place func(from, to string) error) (string, error) {
	aside, err := os.MkdirTemp(filepath.Dir(s.dir), "history.damaged-"+now.UTC().Format("20060102T150405")+"-")
	if err != nil {
		return "", classify(err)
	}
	files, _ := os.ReadDir(s.versionsDir())
	for _, f := range files {
		_ = place(filepath.Join(s.versionsDir(), f.Name()), filepath.Join(aside, f.Name())) // else it stays where it is
	}
	target := filepath.Join(aside, filepath.Base(s.file()))
	if place(s.file(), target) != nil {
		if err := os.Rename(s.file(), target); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", classify(err)
		}
	}
	return aside, syncDir(aside)
}

// salvage copies every whole record of the damaged file into db.
func (s *Store) salvage(db *bolt.DB, st *state) error {
	type record struct {
		b           bucket
		key, sealed []byte
	}
	var batch []record
	var size int
	var failure error
	flush := func() {
		failure = cmp.Or(failure, db.Update(func(tx *bolt.Tx) error {
			for _, r := range batch {
				if err := tx.Bucket([]byte(r.b)).Put(r.key, r.sealed); err != nil {
					return err
				}
			}
			return nil
		}))
		batch, size = nil, 0
	}
	_, err := surveyFile(s.file(), func(b bucket, key, sealed []byte) {
		switch b {
		// An intent is left behind: the update that finished it may be the one that was lost.
		case metaBucket, intentsBucket:
			return
		case changesBucket:
			st.Revision = max(st.Revision, binary.BigEndian.Uint64(key))
		case versionsBucket:
			st.Bytes += (&Tx{}).decodeStored(sealed).size
		}
		batch = append(batch, record{b, key, sealed})
		if size += len(sealed); size > 16<<20 {
			flush()
		}
	})
	flush()
	return errors.Join(err, failure)
}

func (s *Store) soundMark() (path, content string, ok bool) {
	path = s.file() + ".sound"
	info, err := os.Stat(s.file())
	if err != nil || info.Size() <= trustedSize {
		return path, "", false
	}
	return path, fmt.Sprintf("format %d: %d %d\n", Format, info.Size(), info.ModTime().UnixNano()), true
}

func (s *Store) markSound() {
	if path, content, ok := s.soundMark(); ok {
		_ = os.WriteFile(path, []byte(content), 0o600) // without it, the next Open is only slower
	}
}

func (s *Store) takeSoundMark() bool {
	path, content, ok := s.soundMark()
	marked, _ := os.ReadFile(path)
	return os.Remove(path) == nil && ok && string(marked) == content
}
