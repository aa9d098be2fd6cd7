package index

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// model is what an index should hold.
type model map[uint32]Document

func (m model) apply(add []Document, remove []uint32) {
	for _, d := range add {
		m[d.Doc] = d
	}
	for _, doc := range remove {
		delete(m, doc)
	}
}

// difference describes the first way in which r is not m, or is "".
func (m model) difference(r *Reader) string {
	want := map[string]map[uint32]uint32{"absent": {}}
	var length uint64
	for doc, d := range m {
		length += uint64(d.Length)
		for _, t := range d.Terms {
			if want[t.Text] == nil {
				want[t.Text] = map[uint32]uint32{}
			}
			want[t.Text][doc] = t.Freq
		}
	}
	if r.Count() != len(m) || r.TotalLength() != length {
		return fmt.Sprintf("%d docs of length %d, want %d of %d", r.Count(), r.TotalLength(), len(m), length)
	}
	var docs []uint32
	wrong := ""
	r.Each(func(slot, doc uint32) {
		docs = append(docs, doc)
		if int(slot) >= r.Slots() || r.Doc(slot) != doc || r.Length(slot) != m[doc].Length {
			wrong = fmt.Sprintf("slot %d does not hold doc %d", slot, doc)
		}
	})
	if slices.Sort(docs); wrong != "" || !slices.Equal(docs, slices.Sorted(maps.Keys(m))) {
		return fmt.Sprint("wrong docs: ", docs, wrong)
	}
	listed := map[string]bool{}
	_ = r.Terms("w1", func(term []byte) bool { listed[string(term)] = true; return true })
	for term := range listed {
		if !strings.HasPrefix(term, "w1") {
			return fmt.Sprintf("%q is listed under w1", term)
		}
	}
	for term, freqs := range want {
		if strings.HasPrefix(term, "w1") && !listed[term] {
			return fmt.Sprintf("%q is not listed", term)
		}
		postings, err := r.Postings(term, nil)
		if err != nil {
			return err.Error()
		}
		for i, p := range postings {
			if f, ok := freqs[r.Doc(p.Slot)]; !ok || f != p.Freq || i > 0 && postings[i-1].Slot >= p.Slot {
				return fmt.Sprintf("%q has the wrong posting %v", term, p)
			}
		}
		if len(postings) != len(freqs) {
			return fmt.Sprintf("%q has %d postings, want %d", term, len(postings), len(freqs))
		}
	}
	return ""
}

func mustOpen(t testing.TB, dir string) *Index {
	t.Helper()
	x, err := openOnDisk(dir)
	must(t, err)
	t.Cleanup(func() { _ = x.Close() })
	return x
}

// openOnDisk is Open, but leaves the postings of all but tiny segments in their files.
func openOnDisk(path string) (*Index, error) {
	dir := newDirectory(path)
	dir.held = 100
	return open(dir)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustRead(t testing.TB, x *Index) *Reader {
	t.Helper()
	r, err := x.Reader()
	must(t, err)
	t.Cleanup(r.Close)
	return r
}

func mustHold(t testing.TB, r *Reader, m model) {
	t.Helper()
	if d := m.difference(r); d != "" {
		t.Fatal(d)
	}
}

func randomDocument(rng *rand.Rand, doc uint32) Document {
	d := Document{Doc: doc, Length: rng.Uint32N(1000)}
	seen := map[string]bool{}
	for range rng.IntN(12) {
		text := []string{"w", "w1 shares a long start ", "\x00", "\xff"}[rng.IntN(4)] + fmt.Sprint(rng.IntN(1+rng.IntN(60)))
		if rng.IntN(20) == 0 {
			text = strings.Repeat("\x00", rng.IntN(3))
		}
		if !seen[text] {
			seen[text] = true
			d.Terms = append(d.Terms, Term{text, []uint32{0, 1, 1, 2, 300, 1<<31 - 1}[rng.IntN(6)]})
		}
	}
	return d
}

// Docs repeat within and across batches here, and are removed in the batch that
// adds them: Bluge alone would keep such documents.
func TestRandomChangesMatchAModel(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	dir := t.TempDir()
	x, m := mustOpen(t, dir), model{}
	old, oldModel := mustRead(t, x), model{}
	for step := range 500 {
		var add []Document
		var remove []uint32
		size := []int{1, 2, 4, 4, 150}[rng.IntN(5)]
		for range rng.IntN(size + 1) {
			add = append(add, randomDocument(rng, rng.Uint32N(700)))
		}
		for range rng.IntN(size + 1) {
			remove = append(remove, rng.Uint32N(700))
		}
		must(t, x.Apply(add, remove))
		m.apply(add, remove)
		if step%170 == 169 {
			must(t, x.Close())
			x = mustOpen(t, dir)
		}
		if r := mustRead(t, x); step%10 == 9 {
			mustHold(t, r, m)
			mustHold(t, old, oldModel)
			old, oldModel = r, maps.Clone(m)
		}
	}
}
