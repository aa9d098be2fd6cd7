package kv

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"
)

// model is what a store should hold.
type model map[uint32]Put

func (m model) apply(puts []Put, removes []uint32) {
	for _, p := range puts {
		if p.Record == nil {
			p.Record = m[p.Doc].Record
		}
		m[p.Doc] = p
	}
	for _, doc := range removes {
		delete(m, doc)
	}
}

// check returns the first way in which s is not m.
func (m model) check(s *Snapshot) error {
	entries, records := 0, 0
	err := s.Entries(func(doc uint32, entry []byte) error {
		entries++
		p, ok := m[doc]
		if !ok || !bytes.Equal(entry, p.Entry) {
			return fmt.Errorf("wrong entry for doc %d", doc)
		}
		if p.Record == nil {
			return nil
		}
		records++
		return s.Record(doc, func(record []byte) error {
			if !bytes.Equal(record, p.Record) {
				return fmt.Errorf("wrong record for doc %d", doc)
			}
			return nil
		})
	})
	if err != nil {
		return err
	}
	err = s.each(kindRecord, pieceSize, func(doc uint32, record []byte) error {
		if records--; !bytes.Equal(record, m[doc].Record) {
			return fmt.Errorf("wrong record for doc %d in a scan", doc)
		}
		return nil
	})
	if err == nil && (entries != len(m) || records != 0) {
		err = fmt.Errorf("%d entries, want %d; %d records are missing", entries, len(m), records)
	}
	return err
}

func (m model) checkStore(s *Store) error {
	snapshot := s.Snapshot()
	defer snapshot.Close()
	return m.check(snapshot)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustOpen(t testing.TB, dir string) *Store {
	t.Helper()
	s, err := Open(dir, 1)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// filler returns n bytes that depend on the seed and on their position.
func filler(seed, n int) []byte {
	unit := fmt.Appendf(nil, "<%d %d>", seed, n)
	return bytes.Repeat(unit, n/len(unit)+1)[:n]
}

func TestRandomChangesMatchAModel(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	value := func() []byte {
		if rng.IntN(10) == 0 { // about the end of a piece, with and without the checksum
			return filler(rng.Int(), (1+rng.IntN(3))*pieceSize-6+rng.IntN(8))
		}
		return filler(rng.Int(), rng.IntN(300))
	}
	dir := t.TempDir()
	s, m := mustOpen(t, dir), model{}
	old, oldModel := s.Snapshot(), model{}
	for step := range 75 {
		var puts []Put
		var removes []uint32
		for range rng.IntN(5) {
			p := Put{Doc: rng.Uint32N(30), Entry: value()}
			if rng.IntN(4) > 0 {
				p.Record = value()
			}
			puts = append(puts, p)
		}
		for range rng.IntN(3) {
			removes = append(removes, rng.Uint32N(30))
		}
		must(t, s.Apply(puts, removes))
		m.apply(puts, removes)
		if step%15 == 14 {
			s.Maintain()
			must(t, oldModel.check(old))
			old.Close()
			if step%2 == 0 {
				must(t, s.Close())
				s = mustOpen(t, dir)
			}
			old, oldModel = s.Snapshot(), maps.Clone(m)
			must(t, m.check(old))
		}
	}
	old.Close()
}

func TestApplyTakesMoreThanATransactionHolds(t *testing.T) {
	puts := []Put{{Doc: 1 << 31, Entry: []byte("large"), Record: filler(0, 2*memTableSize)}}
	var removes []uint32
	for doc := range uint32(7000) {
		puts = append(puts, Put{Doc: doc, Entry: []byte{1}, Record: []byte{}})
		removes = append(removes, doc+100)
	}
	s, m := mustOpen(t, t.TempDir()), model{}
	must(t, s.Apply(puts, removes))
	m.apply(puts, removes)
	must(t, m.checkStore(s))
}

func TestAMissingRecordIsDamage(t *testing.T) {
	snapshot := mustOpen(t, t.TempDir()).Snapshot()
	defer snapshot.Close()
	if err := snapshot.Record(7, func([]byte) error { return nil }); !errors.Is(err, ErrDamaged) {
		t.Fatalf("got %v", err)
	}
}

func TestACursorReadsTheSameInAnyOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	s, m := mustOpen(t, t.TempDir()), model{}
	puts := []Put{{Doc: 150, Record: filler(0, pieceSize+1)}}
	for range 300 {
		doc := rng.Uint32N(150) * 2
		puts = append(puts, Put{Doc: doc + 1, Record: filler(int(doc), 50)})
	}
	must(t, s.Apply(puts, nil))
	m.apply(puts, nil)
	snapshot := s.Snapshot()
	defer snapshot.Close()
	cursor := snapshot.Cursor()
	defer cursor.Close()
	for i, doc := 0, uint32(0); i < 3000; i++ {
		doc = (doc + []uint32{1, 1, 1, 2, 2, 3, nearby, 0, 40, 299}[rng.IntN(10)]) % 330
		err := cursor.Record(doc, func(record []byte) error {
			if !bytes.Equal(record, m[doc].Record) {
				t.Fatalf("wrong record for doc %d", doc)
			}
			return nil
		})
		if _, ok := m[doc]; ok != (err == nil) {
			t.Fatalf("doc %d: got %v", doc, err)
		}
	}
}
