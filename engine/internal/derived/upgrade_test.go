package derived

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/syncd/syncd/kv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func storesIn(dir string) *Stores { return New(dir, "epoch", slog.New(slog.DiscardHandler)) }

// ofAnotherRelease returns a folder whose only generation has one record, "text".
func ofAnotherRelease(t *testing.T) string {
	dir := t.TempDir()
	old, err := kv.Open(filepath.Join(storesIn(dir).generationDir(0), "badger"), version-1)
	must(t, err)
	must(t, errors.Join(old.Apply([]kv.Put{{Doc: 1, Entry: []byte("entry"), Record: []byte("text")}}, nil), old.Close()))
	return dir
}

func carryRecord(from OldStore, to *kv.Store) error {
	return from.Records(func(record []byte) error {
		return to.Apply([]kv.Put{{Doc: 1, Entry: []byte("entry"), Record: record}}, nil)
	})
}

func loadNothing() error { return nil }

func TestAnUpgradeThatIsCutShortLosesNothing(t *testing.T) {
	for name, cutShort := range map[string]func(t *testing.T, dir string) (left string){
		"by a full disk": func(t *testing.T, dir string) string {
			err := storesIn(dir).Open(func(OldStore, *kv.Store) error { return kv.ErrDiskFull }, loadNothing)
			if !errors.Is(err, kv.ErrDiskFull) {
				t.Fatalf("got %v", err)
			}
			return dir
		},
		"by a kill while it carries": func(t *testing.T, dir string) string {
			left, s := t.TempDir(), storesIn(dir)
			must(t, s.Open(func(OldStore, *kv.Store) error { return os.CopyFS(left, os.DirFS(dir)) }, loadNothing))
			s.Close()
			return left
		},
		"by a kill while the old store is removed": func(t *testing.T, dir string) string {
			s := storesIn(dir)
			must(t, s.Open(carryRecord, loadNothing))
			s.Close()
			must(t, os.CopyFS(dir, os.DirFS(ofAnotherRelease(t))))
			must(t, os.Remove(filepath.Join(s.generationDir(0), "badger", "MANIFEST")))
			return dir
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := storesIn(cutShort(t, ofAnotherRelease(t)))
			must(t, s.Open(carryRecord, loadNothing))
			defer s.Close()
			snapshot := s.Records()
			defer snapshot.Close()
			must(t, snapshot.Record(1, func(record []byte) error {
				if string(record) != "text" {
					t.Errorf("the record is %q", record)
				}
				return nil
			}))
			if left, _ := filepath.Glob(filepath.Join(s.dir, "*")); !slices.Equal(left, []string{s.generationDir(1)}) {
				t.Errorf("left %q", left)
			}
		})
	}
}
