package history

import (
	"os"
	"slices"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"
)

// bbolt writes a transaction's pages, syncs, and then writes one of the two meta
// pages at the file's start. So a kill leaves some of the new pages, or all and the meta.
func TestAKillAfterAnyPageOfTheMigrationLosesNothing(t *testing.T) {
	dir, texts := filled(t)
	s, err := Open(dir, time.Now())
	must(t, err)
	must(t, s.Update(func(tx *Tx) error {
		tx.state.Format = 1
		tx.delete(metaBucket, witnessKey)
		for _, b := range buckets {
			if !slices.Contains(firstBuckets, b) {
				tx.fail(tx.tx.DeleteBucket([]byte(b)))
			}
		}
		return nil
	}))
	torn, err := os.ReadFile(s.file())
	must(t, err)
	must(t, s.migrate(s.state.Load()))
	migrated, err := os.ReadFile(s.file())
	must(t, err)
	must(t, s.Close())

	page, kills := os.Getpagesize(), 0
	torn = append(torn, make([]byte, len(migrated)-len(torn))...)
	for n := range len(migrated) / page {
		at := (n + 2) * page % len(migrated)
		if slices.Equal(torn[at:at+page], migrated[at:at+page]) {
			continue
		}
		copy(torn[at:at+page], migrated[at:])
		must(t, os.WriteFile(s.file(), torn, 0o600))
		s, err := Open(dir, time.Now())
		must(t, err)
		if kills++; readable(t, s, texts) != len(texts) || s.Notice != "" || s.FoundCopied || s.state.Load().Format != Format {
			t.Errorf("after page %d: %q, %+v", at/page, s.Notice, s.state.Load())
		}
		must(t, s.db.View(func(tx *bolt.Tx) error {
			if tx.Bucket([]byte(chainsBucket)) == nil {
				t.Errorf("after page %d, a bucket is missing", at/page)
			}
			return nil
		}))
		must(t, s.Close())
	}
	if kills < 2 {
		t.Fatalf("the migration wrote %d pages", kills)
	}
}
