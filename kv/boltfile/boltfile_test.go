package boltfile_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	"github.com/syncd/syncd/kv/boltfile"
)

var buckets = []string{"branching", "empty", "inline", "overflowing"}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A sample is a file that bbolt wrote, with every kind of page in it.
type sample struct {
	path    string
	content []byte            // the pages in use, without the room that bbolt keeps after them
	records map[string]string // by bucket/key
}

func newSample(t *testing.T, pageSize int) sample {
	s := sample{path: filepath.Join(t.TempDir(), "sample.db"), records: map[string]string{"inline/a": "b", "overflowing/a": strings.Repeat("long", pageSize)}}
	for i := range 200 {
		s.records[fmt.Sprintf("branching/%03d", i)] = strings.Repeat("v", i)
	}
	db, err := bolt.Open(s.path, 0o600, &bolt.Options{PageSize: pageSize, NoSync: true})
	must(t, err)
	defer db.Close()
	for range 2 { // the second frees the pages of the first
		must(t, db.Update(func(tx *bolt.Tx) error {
			for _, name := range buckets {
				_, err := tx.CreateBucketIfNotExists([]byte(name))
				must(t, err)
			}
			for name, value := range s.records {
				bucket, key, _ := strings.Cut(name, "/")
				must(t, tx.Bucket([]byte(bucket)).Put([]byte(key), []byte(value)))
			}
			return nil
		}))
	}
	must(t, db.View(func(tx *bolt.Tx) error {
		content, err := os.ReadFile(s.path)
		must(t, err)
		s.content = content[:tx.Size()]
		return nil
	}))
	return s
}

// survey reads content as the sample's file, and returns the records that are whole.
func (s sample) survey(t *testing.T, content []byte, want ...string) (whole map[string]string, damage error) {
	t.Helper()
	f, err := os.OpenFile(s.path, os.O_WRONLY, 0) // emptying it first would make ext4 flush it
	must(t, err)
	_, err = f.Write(content)
	must(t, errors.Join(err, f.Truncate(int64(len(content))), f.Close()))
	whole = map[string]string{}
	damage, err = boltfile.Survey(s.path, append(want, buckets...), func(bucket string, key, value []byte) bool {
		name := bucket + "/" + string(key)
		if stored, ok := s.records[name]; !ok || stored != string(value) {
			return false
		}
		whole[name] = string(value)
		return true
	})
	must(t, err)
	return whole, damage
}

func TestEveryRecordOfAWholeFileIsVisited(t *testing.T) {
	for _, pageSize := range []int{1024, 4096, 16384} {
		s := newSample(t, pageSize)
		if got, damage := s.survey(t, s.content); damage != nil || !maps.Equal(got, s.records) {
			t.Errorf("pages of %d bytes: %d of %d records, %v", pageSize, len(got), len(s.records), damage)
		}
	}
}

func TestDamageIsNamedAndTheRestIsStillVisited(t *testing.T) {
	size := os.Getpagesize()
	s := newSample(t, size)
	flipped := func(at int) []byte {
		content := bytes.Clone(s.content)
		content[at] ^= 1
		return content
	}
	for _, c := range []struct {
		name, want string
		content    []byte
		buckets    []string
		least      int
	}{
		{name: "the first meta page", want: "meta page", content: flipped(40), least: len(s.records)},
		{name: "the second meta page", want: "meta page", content: flipped(size + 40), least: len(s.records)},
		{name: "one record", want: `"overflowing" fails its checksum`, content: bytes.ReplaceAll(s.content, []byte("longlong"), []byte("longlung")), least: len(s.records) - 1},
		{name: "a bucket", want: `"lost" is missing`, content: s.content, buckets: []string{"lost"}, least: len(s.records)},
		{name: "the end", want: "cut short", content: s.content[:len(s.content)-1]},
		{name: "everything", want: "meta page"},
	} {
		if got, damage := s.survey(t, c.content, c.buckets...); damage == nil || !strings.Contains(damage.Error(), c.want) || len(got) < c.least {
			t.Errorf("%s: %d records, %v", c.name, len(got), damage)
		}
	}
}

// bbolt's own check is the judge of a file in which Survey finds nothing.
func TestAFlippedBitIsFoundOrHarmless(t *testing.T) {
	const size = 1024
	s, random, found := newSample(t, size), rand.New(rand.NewPCG(1, 2)), 0
	for range 1000 {
		content := bytes.Clone(s.content)
		at := random.IntN(len(content)/size)*size + random.IntN(96) // where the headers and offsets are
		content[at] ^= 1 << random.IntN(8)
		got, damage := s.survey(t, content)
		if damage != nil {
			found++
			continue
		}
		if !maps.Equal(got, s.records) {
			t.Fatalf("byte %d: records were lost in silence", at)
		}
		if at < 2*size && at%size < 16 {
			continue // nothing in bbolt but its check reads a meta page's header
		}
		err := boltfile.Guard(errors.New("bbolt panicked"), func() error {
			db, err := bolt.Open(s.path, 0o600, &bolt.Options{ReadOnly: true, PreLoadFreelist: true})
			if err != nil {
				return err
			}
			defer db.Close()
			return db.View(func(tx *bolt.Tx) (err error) {
				for failure := range tx.Check() {
					err = errors.Join(err, failure)
				}
				return err
			})
		})
		if err != nil {
			t.Errorf("byte %d of page %d: no damage was found, but: %v", at%size, at/size, err)
		}
	}
	if found == 0 {
		t.Error("no flip did any damage")
	}
}

func TestAMetaPageWithAGoodChecksumIsNotTrusted(t *testing.T) {
	const size = 1024
	s := newSample(t, size)
	for field, offset := range map[string]int{"page size": 8, "root": 16, "free list": 32, "number of pages": 40} {
		for _, value := range []uint32{0, 1, 8, 17, 1<<32 - 1} {
			content := bytes.Clone(s.content)
			for _, meta := range [][]byte{content[16:], content[size+16:]} {
				binary.NativeEndian.PutUint32(meta[offset:], value)
				sum := fnv.New64a()
				sum.Write(meta[:56])
				binary.NativeEndian.PutUint64(meta[56:], sum.Sum64())
			}
			if _, damage := s.survey(t, content); damage == nil {
				t.Errorf("a %s of %d is not found", field, value)
			}
		}
	}
}

func TestAFileThatCannotBeReadIsNotCalledDamaged(t *testing.T) {
	if damage, err := boltfile.Survey(filepath.Join(t.TempDir(), "none"), nil, nil); damage != nil || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("damage %v, error %v", damage, err)
	}
}

func TestGuardTurnsOnlyPanicsIntoDamage(t *testing.T) {
	damaged, other := errors.New("damaged"), errors.New("other")
	if err := boltfile.Guard(damaged, func() error { panic("bad page") }); !errors.Is(err, damaged) || !strings.Contains(err.Error(), "bad page") {
		t.Errorf("a panic became %v", err)
	}
	for _, want := range []error{nil, other} {
		if err := boltfile.Guard(damaged, func() error { return want }); !errors.Is(err, want) || errors.Is(err, damaged) {
			t.Errorf("%v became %v", want, err)
		}
	}
}

func TestGuardSurvivesAFileThatShrinksUnderItsMapping(t *testing.T) {
	s := newSample(t, os.Getpagesize())
	db, err := bolt.Open(s.path, 0o600, nil)
	must(t, err)
	defer db.Close()
	if err := os.Truncate(s.path, 2*int64(os.Getpagesize())); err != nil {
		t.Skip("this system does not cut a mapped file:", err)
	}
	damaged := errors.New("damaged")
	err = boltfile.Guard(damaged, func() error {
		return db.View(func(tx *bolt.Tx) error { tx.Bucket([]byte("inline")); return nil })
	})
	if !errors.Is(err, damaged) {
		t.Errorf("got %v", err)
	}
}
