package history

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// filled returns a closed store's folder, and the text of each revision in it.
func filled(t *testing.T) (dir string, texts [][]byte) {
	dir = t.TempDir()
	s, err := Open(dir, time.Now())
	must(t, err)
	random := rand.NewChaCha8([32]byte{})
	for range 4 {
		must(t, s.Update(func(tx *Tx) error {
			for range 30 {
				text := make([]byte, []int{0, 100, 700}[len(texts)%3]+len(texts))
				if len(texts) == 7 {
					text = make([]byte, inlineLimit+1)
				}
				_, _ = random.Read(text)
				p, err := s.Pack(text)
				must(t, err)
				texts = append(texts, text)
				c := Change{Revision: uint64(len(texts)), ID: 1, Path: fmt.Sprint(len(texts)), Version: Version{p.Hash, p.Size, "w", time.Now()}}
				tx.Put(p, c.Time)
				tx.Append(c)
				tx.SetHead(c.Path, Head{ID: 1, Revision: c.Revision, Version: c.Version})
			}
			return nil
		}))
	}
	must(t, s.Close())
	return dir, texts
}

// readable counts the revisions whose text comes back, and fails on a wrong one.
func readable(t *testing.T, s *Store, texts [][]byte) (n int) {
	t.Helper()
	for i, text := range texts {
		var c Change
		var h Head
		must(t, s.View(func(tx *Tx) error {
			c, _ = tx.Change(uint64(i + 1))
			h, _ = tx.Head(fmt.Sprint(i + 1))
			return nil
		}))
		data, err := s.ReadVersion(c.Hash)
		if err == nil && !bytes.Equal(data, text) {
			t.Fatalf("revision %d has the wrong text", i+1)
		}
		if err == nil && h.Hash == c.Hash {
			n++
		}
	}
	return n
}

func TestDamageIsHarmlessOrSetAside(t *testing.T) {
	source, texts := filled(t)
	sound, err := os.ReadFile(filepath.Join(source, "history", "history.db"))
	must(t, err)
	used, page := len(bytes.TrimRight(sound, "\x00")), os.Getpagesize()
	r, trials, noticed := rand.New(rand.NewPCG(1, 1)), 60, 0
	if os.Getenv("SYNCD_TEST_LONG") != "" {
		trials = 3000
	}
	for trial := range trials {
		damaged, at := bytes.Clone(sound), r.IntN(used)
		switch trial % 6 {
		case 0:
			damaged = damaged[:at]
		case 1, 2, 3: // a page's header or its first elements
			at = at/page*page + r.IntN(96)
			fallthrough
		default:
			damaged[at] ^= 1 << r.IntN(8)
		}
		dir := t.TempDir()
		must(t, os.CopyFS(dir, os.DirFS(source)))
		must(t, os.WriteFile(filepath.Join(dir, "history", "history.db"), damaged, 0o600))

		s, err := Open(dir, time.Now())
		if err != nil {
			t.Fatalf("trial %d, at %d: %v", trial, at, err)
		}
		whole := readable(t, s, texts)
		aside, _ := filepath.Glob(filepath.Join(dir, "history.damaged-*", "history.db"))
		switch {
		case s.Revision() < uint64(len(texts)):
			t.Fatalf("trial %d: the revision went back to %d", trial, s.Revision())
		case s.Notice == "" && whole < len(texts):
			t.Fatalf("trial %d, at %d: %d revisions were lost in silence", trial, at, len(texts)-whole)
		case s.Notice != "" && len(aside) != 1:
			t.Fatalf("trial %d: the damaged file was not kept", trial)
		case s.Notice != "":
			noticed++
		}
		must(t, s.Update(func(tx *Tx) error { tx.Append(Change{Revision: s.Revision() + 1}); return nil }))
		must(t, errors.Join(s.Close(), os.RemoveAll(dir)))
	}
	if noticed < trials/4 {
		t.Fatalf("only %d of %d trials did any damage", noticed, trials)
	}
}

func TestOneBadRecordCostsOnlyItself(t *testing.T) {
	dir, texts := filled(t)
	file := filepath.Join(dir, "history", "history.db")
	data, err := os.ReadFile(file)
	must(t, err)
	must(t, os.WriteFile(file, bytes.ReplaceAll(data, texts[50][:20], make([]byte, 20)), 0o600))
	s, err := Open(dir, time.Now())
	must(t, err)
	defer s.Close()
	if n := readable(t, s, texts); n != len(texts)-1 || s.Notice == "" {
		t.Fatalf("%d of %d are left; %q", n, len(texts), s.Notice)
	}
}

func TestALargeVersionIsCheckedAgainstItsHash(t *testing.T) {
	dir, texts := filled(t)
	s, err := Open(dir, time.Now())
	must(t, err)
	defer s.Close()
	other, err := s.Pack(append(bytes.Clone(texts[7]), 'x'))
	must(t, err)
	want, err := s.Pack(texts[7])
	must(t, err)
	must(t, os.Rename(s.versionFile(other.Hash), s.versionFile(want.Hash)))
	if _, err := s.ReadVersion(want.Hash); !errors.Is(err, ErrDamaged) {
		t.Fatal(err)
	}
}

func TestANewerFormatIsRefusedAndLeftAlone(t *testing.T) {
	dir, _ := filled(t)
	s, err := Open(dir, time.Now())
	must(t, err)
	must(t, s.Update(func(tx *Tx) error { tx.state.Format++; return nil }))
	must(t, s.Close())
	before, err := os.ReadFile(s.file())
	must(t, err)
	_, refusal := Open(dir, time.Now())
	if after, _ := os.ReadFile(s.file()); !errors.Is(refusal, ErrNewer) || !bytes.Equal(before, after) {
		t.Fatal(refusal)
	}
}

func TestPruningBySizeTakesAutosavesFirst(t *testing.T) {
	start := time.Now()
	s, err := Open(t.TempDir(), start)
	must(t, err)
	defer s.Close()
	var hashes []Hash
	var old Version
	must(t, s.Update(func(tx *Tx) error {
		for i, after := range []time.Duration{0, time.Hour, time.Hour + time.Second, time.Hour + 2*time.Second} {
			text := make([]byte, 1000)
			_, _ = rand.NewChaCha8([32]byte{byte(i)}).Read(text)
			p, err := s.Pack(text)
			must(t, err)
			v := Version{p.Hash, p.Size, "disk", start.Add(after)}
			tx.Put(p, v.Time)
			tx.Append(Change{Revision: uint64(i + 1), Kind: Updated, Marks: Outside, Version: v, Old: old})
			tx.SetHead("a.md", Head{ID: 1, Version: v})
			hashes, old = append(hashes, p.Hash), v
		}
		return nil
	}))
	must(t, s.Prune(Retention{MaxAge: day, MaxBytes: 2500}, start.Add(2*time.Hour), 2*time.Hour))
	for i, want := range []bool{true, false, false, true} {
		if _, err := s.ReadVersion(hashes[i]); (err == nil) != want {
			t.Errorf("version %d: %v", i, err)
		}
	}
}

func TestAnIntentHasItsLatestReachUntilItIsDropped(t *testing.T) {
	s, err := Open(t.TempDir(), time.Now())
	must(t, err)
	defer s.Close()
	first, second := &Intent{Reach: 1}, &Intent{Reach: 2}
	reaches := func(change func(*Tx)) (got []int) {
		must(t, s.Update(func(tx *Tx) error { change(tx); return nil }))
		must(t, s.View(func(tx *Tx) error {
			for _, in := range tx.Intents() {
				got = append(got, in.Reach)
			}
			return nil
		}))
		return got
	}
	got := fmt.Sprint(
		reaches(func(tx *Tx) { tx.SetIntent(first); tx.SetIntent(second) }),
		reaches(func(tx *Tx) { tx.SetReach(first.ID, 7) }),
		reaches(func(tx *Tx) { tx.DropIntent(first.ID) }))
	if want := "[1 2] [7 2] [2]"; got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
}

func TestAnUpdateThatAnotherCommittedDoesNotWaitForTheNextTransaction(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &Store{writing: make(chan struct{}, 1)}
		s.writing <- struct{}{} // as if one transaction followed another
		defer func() { <-s.writing }()
		returned := make(chan error, 1)
		go func() { returned <- s.Update(nil) }()
		synctest.Wait()
		close(s.waiting[0].done)
		if synctest.Wait(); len(returned) == 0 {
			t.Error("it still waits")
		}
	})
}
