package history

import (
	"maps"
	"slices"
	"testing"
	"time"
)

func TestAnUndosRecordIsPrunedWithItsChange(t *testing.T) {
	now := time.Now()
	s, err := Open(t.TempDir(), now)
	must(t, err)
	defer s.Close()
	must(t, s.Update(func(tx *Tx) error {
		for revision := uint64(1); revision <= 3; revision++ {
			tx.Append(Change{Revision: revision, Path: "a.md", Version: Version{Time: now.Add(time.Duration(revision) * day)}})
		}
		tx.SetUndo(2, []uint64{1})
		tx.SetUndo(3, []uint64{2})
		tx.pruneLog(now.Add(2*day + time.Hour))
		if got := slices.Collect(maps.Keys(tx.Undos(0, 3).undid)); !slices.Equal(got, []uint64{3}) {
			t.Errorf("the records of %v are kept", got)
		}
		return nil
	}))
}
