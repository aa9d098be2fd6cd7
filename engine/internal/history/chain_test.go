package history

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"
)

// noise returns text that zstd shrinks by a quarter at most.
func noise(seed byte, size int) []byte {
	raw := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(raw)
	return base64.StdEncoding.AppendEncode(nil, raw)[:size]
}

// A scribe is a store that is written as the committer writes it, an hour at a time.
type scribe struct {
	*Store
	t     testing.TB
	state string
	now   time.Time
	marks Marks
}

func newScribe(t testing.TB) *scribe {
	d := &scribe{t: t, state: t.TempDir(), now: time.Now(), marks: Outside}
	d.open()
	t.Cleanup(func() { _ = d.Close() })
	return d
}

func (d *scribe) open() {
	var err error
	d.Store, err = Open(d.state, d.now)
	must(d.t, err)
}

// save logs texts as a path's next versions, in one transaction.
func (d *scribe) save(path string, texts ...[]byte) {
	d.t.Helper()
	var versions []Packed
	for _, text := range texts {
		p, err := d.Pack(text)
		must(d.t, err)
		versions = append(versions, p)
	}
	d.now = d.now.Add(time.Hour)
	must(d.t, d.Update(func(tx *Tx) error {
		for _, p := range versions {
			head, known := tx.Head(path)
			c := Change{Revision: tx.state.Revision + 1, Kind: Updated, Marks: d.marks, ID: head.ID, Path: path, Prev: head.Revision,
				Version: Version{p.Hash, p.Size, "w", d.now}, Old: head.Version}
			if !known {
				c.Kind, c.ID = Created, c.Revision
			}
			tx.Append(c)
			tx.SetHead(path, Head{ID: c.ID, Revision: c.Revision, Version: c.Version})
		}
		tx.PutAll(versions, d.now)
		return nil
	}))
}

// grow saves a text and then n appends to it, and returns them all.
func (d *scribe) grow(path string, text []byte, n int) (texts [][]byte) {
	for i := range n + 1 {
		d.save(path, text)
		texts, text = append(texts, text), fmt.Appendf(slices.Clip(text), "line %03d\n", i)
	}
	return texts
}

// kept counts the texts that can be read, and fails on a wrong one.
func (d *scribe) kept(texts ...[]byte) (n int) {
	d.t.Helper()
	for i, text := range texts {
		got, err := d.ReadVersion(sha256.Sum256(text))
		switch {
		case err == nil && bytes.Equal(got, text):
			n++
		case !errors.Is(err, ErrGone) && !errors.Is(err, ErrDamaged):
			d.t.Fatalf("text %d is wrong: %v", i, err)
		}
	}
	return n
}

func (d *scribe) vouches(text []byte) (sound bool) {
	must(d.t, d.View(func(tx *Tx) error { sound = tx.Vouches(sha256.Sum256(text)); return nil }))
	return sound
}

// audit fails unless the size is the sum of the records, and every chain is whole and bounded.
func (d *scribe) audit() {
	d.t.Helper()
	must(d.t, d.View(func(tx *Tx) error {
		var sum int64
		var inFiles int
		for key, value := range tx.from(versionsBucket, nil) {
			if sum += tx.decodeStored(value).size; !tx.Has(Hash(key)) {
				return fmt.Errorf("%x is listed, and not kept", key)
			}
			if tx.needsFile(Hash(key)) {
				inFiles++
			}
		}
		for _, chain := range tx.dependants() {
			if len(chain) > chainLimit {
				return fmt.Errorf("a chain has %d differences", len(chain))
			}
		}
		if files, _ := os.ReadDir(d.versionsDir()); sum != d.Bytes() || len(files) != inFiles {
			return fmt.Errorf("%d bytes are counted as %d, and %d files are there for %d", sum, d.Bytes(), len(files), inFiles)
		}
		return nil
	}))
}

func (d *scribe) onDisk() (size int64) {
	must(d.t, filepath.Walk(d.state, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			size += info.Size()
		}
		return err
	}))
	return size
}

func TestSmallEditsOfALargeNoteTakeLittleRoom(t *testing.T) {
	for name, test := range map[string]struct {
		size, edits int
		edit        func(text []byte, i int) []byte
	}{
		"appends":  {1 << 20, 80, func(text []byte, i int) []byte { return fmt.Appendf(slices.Clip(text), "line %03d\n", i) }},
		"prepends": {200 << 10, 20, func(text []byte, i int) []byte { return append(fmt.Appendf(nil, "line %03d\n", i), text...) }},
		"both ends, large": {1 << 20, 10, func(text []byte, i int) []byte {
			return fmt.Appendf(nil, "%d\n%s%d\n", i, text, i)
		}},
		"both ends, small": {20 << 10, 20, func(text []byte, i int) []byte { return fmt.Appendf(nil, "%d\n%s%d\n", i, text, i) }},
		"anywhere": {200 << 10, 20, func(text []byte, i int) []byte {
			at := i * 77_777 % len(text)
			return slices.Concat(text[:at], []byte("an edit"), text[at+3:])
		}},
	} {
		t.Run(name, func(t *testing.T) {
			d, texts := newScribe(t), [][]byte{noise(1, test.size)}
			d.save("a.md", texts[0])
			for i := range test.edits {
				texts = append(texts, test.edit(texts[i], i))
				d.save("a.md", texts[i+1])
			}
			d.audit()
			t.Logf("%d bytes, %d on disk", d.Bytes(), d.onDisk())
			if n := d.kept(texts...); n != len(texts) || d.Bytes() > 2*int64(test.size) || d.onDisk() >= 3<<20 {
				t.Errorf("%d of %d versions are kept", n, len(texts))
			}
		})
	}
}

func TestADamagedBaseCostsItsChainAndIsNotCountedOn(t *testing.T) {
	for name, harm := range map[string]func(path string, content []byte) error{
		"deleted":   func(path string, _ []byte) error { return os.Remove(path) },
		"truncated": func(path string, content []byte) error { return os.WriteFile(path, content[:len(content)/2], 0o600) },
		"flipped": func(path string, content []byte) error {
			content[len(content)/2] ^= 1
			return os.WriteFile(path, content, 0o600)
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newScribe(t)
			texts := d.grow("a.md", noise(1, inlineLimit+1), chainLimit+3)
			d.audit()
			base := d.versionFile(sha256.Sum256(texts[chainLimit+1]))
			content, err := os.ReadFile(base)
			must(t, err)
			must(t, harm(base, content))
			last := texts[len(texts)-1]
			if n := d.kept(texts...); n != chainLimit+1 || d.vouches(last) || !d.vouches(texts[1]) {
				t.Fatalf("%d versions are left", n)
			}
			next := append(slices.Clip(last), "more"...)
			d.save("a.md", next)
			p, err := d.Pack(last) // as a write does with bytes that are not vouched for
			must(t, err)
			must(t, d.Update(func(tx *Tx) error { tx.Rescue("a.md", p, "disk", d.now); return nil }))
			if d.kept(last, next) != 2 {
				t.Error("a version was put on a broken chain")
			}
		})
	}
}

func TestADamagedRecordCostsItselfOrItsChain(t *testing.T) {
	base, added := noise(1, 8<<10), []byte("Zq8#kW2@pL9!")
	texts := [][]byte{base, slices.Concat(base, added), slices.Concat([]byte("x"), base)}
	for victim, want := range []int{0, 2} {
		d := newScribe(t)
		d.save("a.md", texts...)
		var record []byte
		must(t, d.View(func(tx *Tx) error {
			v, _ := tx.stored(sha256.Sum256(texts[victim]))
			record = bytes.Clone(v.inline)
			return nil
		}))
		must(t, d.Close())
		data, err := os.ReadFile(d.file())
		must(t, err)
		must(t, os.WriteFile(d.file(), bytes.ReplaceAll(data, record, make([]byte, len(record))), 0o600))
		if d.open(); d.kept(texts...) != want || d.Notice == "" || d.vouches(texts[1]) {
			t.Errorf("damage to version %d left %d; %q", victim, d.kept(texts...), d.Notice)
		}
	}
}

func TestPruningABaseKeepsTheRestOfItsChain(t *testing.T) {
	for _, size := range []int{8 << 10, 200 << 10} {
		d := newScribe(t)
		texts := d.grow("a.md", noise(1, size), 9)
		must(t, d.Prune(Retention{MaxAge: 270 * time.Minute, MaxBytes: 1 << 30}, d.now, day))
		if d.audit(); d.kept(texts[:4]...) != 0 || d.kept(texts[4:]...) != 6 || d.Bytes() > int64(size)*3/2 {
			t.Errorf("%d old and %d new versions are kept, in %d bytes", d.kept(texts[:4]...), d.kept(texts[4:]...), d.Bytes())
		}
	}
}

func TestPruningBySizeTakesWholeChainsAndSparesWhatIsPromised(t *testing.T) {
	d := newScribe(t)
	promised := d.grow("promised.md", noise(1, 20<<10), 2)
	promised = append(promised, append(slices.Clip(promised[2]), "by an agent"...))
	d.marks = 0
	d.save("promised.md", promised[3])
	d.marks = Outside
	older, newer := d.grow("older.md", noise(2, 20<<10), 5), d.grow("newer.md", noise(3, 20<<10), 5)
	limit := d.Bytes() - 1
	must(t, d.Prune(Retention{MaxAge: 90 * day, MaxBytes: limit}, d.now, day))
	if d.audit(); d.kept(promised[2:]...) != 2 || d.kept(older...) != 0 || d.kept(newer...) != 6 || d.Bytes() > limit {
		t.Errorf("kept %d, %d and %d, in %d bytes", d.kept(promised...), d.kept(older...), d.kept(newer...), d.Bytes())
	}
}

func TestForgettingLeavesNoBaseBehindForAnotherNote(t *testing.T) {
	for _, size := range []int{8 << 10, 200 << 10} {
		d, clean := newScribe(t), noise(1, size)
		secret := slices.Concat(clean, []byte("password: hunter2"))
		d.save("a.md", secret)
		d.save("a.md", clean)
		copies := d.grow("copy.md", clean, 3) // all are differences from the secret
		_, err := d.Forget("a.md")
		must(t, err)
		if d.audit(); d.kept(secret) != 0 || d.kept(copies...) != len(copies) {
			t.Errorf("the secret is kept %d times, and %d of the copy's versions", d.kept(secret), d.kept(copies...))
		}
		hash := sha256.Sum256(secret)
		if _, err := os.Stat(d.versionFile(hash)); err == nil {
			t.Error("the secret's file is still there")
		}
	}
}

func TestAViewThatAPruningOutrunsStillHasTheChain(t *testing.T) {
	d := newScribe(t)
	texts := d.grow("a.md", noise(1, 200<<10), 3)
	must(t, d.Update(func(tx *Tx) error { tx.put(formersBucket, []byte("room"), make([]byte, 1<<20)); return nil }))
	must(t, d.Update(func(tx *Tx) error { tx.delete(formersBucket, []byte("room")); return nil })) // bbolt cannot grow under a view
	must(t, d.View(func(tx *Tx) error {
		must(t, d.Update(func(tx *Tx) error { return tx.dropAll(map[Hash]bool{sha256.Sum256(texts[0]): true}) }))
		if !tx.Has(sha256.Sum256(texts[2])) {
			t.Error("a version that is still kept seems to be gone")
		}
		return nil
	}))
}

func TestRandomSavesAndDropsLoseOnlyWhatIsDropped(t *testing.T) {
	r, d := rand.New(rand.NewPCG(13, 1)), newScribe(t)
	texts := [][]byte{noise(1, 6<<10), noise(2, inlineLimit-300)}
	kept := map[int]bool{}
	for range 150 {
		if r.IntN(6) == 0 {
			victim := r.IntN(len(texts))
			must(t, d.Update(func(tx *Tx) error { return tx.dropAll(map[Hash]bool{sha256.Sum256(texts[victim]): true}) }))
			delete(kept, victim)
			continue
		}
		from := r.IntN(len(texts))
		text := texts[from]
		for range 1 + r.IntN(3) {
			at := r.IntN(len(text))
			text = slices.Concat(text[:at], noise(byte(r.Uint32()), 8+r.IntN(900)), text[min(len(text), at+r.IntN(600)):])
		}
		d.save(fmt.Sprint(r.IntN(2)), [][]byte{texts[from], text, texts[from]}[:2+r.IntN(2)]...)
		kept[from], kept[len(texts)], texts = true, true, append(texts, text)
	}
	d.audit()
	for i, text := range texts {
		if got := d.kept(text) == 1; got != kept[i] {
			t.Errorf("text %d: kept is %v", i, got)
		}
	}
}

func BenchmarkSave(b *testing.B) {
	for _, size := range []int{2 << 10, 8 << 10, 64 << 10, 1 << 20} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			d, text := newScribe(b), noise(1, size)
			for i := 0; b.Loop(); i++ {
				d.save("a.md", fmt.Appendf(slices.Clip(text), "line %d\n", i))
			}
		})
	}
}

func TestALargeVersionIsUnpackedIntoOneBuffer(t *testing.T) {
	var text []byte
	for i := range 200_000 {
		text = fmt.Appendf(text, "see [[note %d]]\n", i)
	}
	d := newScribe(t)
	p, err := d.Pack(text)
	must(t, err)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got, err := d.unpack(p.Hash, stored{size: p.stored})
	runtime.ReadMemStats(&after)
	must(t, err)
	if allocated := after.TotalAlloc - before.TotalAlloc; !bytes.Equal(got, text) || allocated > 2*uint64(len(text)) {
		t.Errorf("%d bytes came back as %d, and took %d", len(text), len(got), allocated)
	}
}
