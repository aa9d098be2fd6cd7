package kv

import (
	"slices"
	"testing"
)

const benchDocs = 38_000

func load(b *testing.B, dir string) {
	puts := make([]Put, benchDocs)
	entry, record := filler(1, 120), filler(2, 800)
	for i := range puts {
		puts[i] = Put{uint32(i), entry, record}
	}
	s := mustOpen(b, dir)
	for batch := range slices.Chunk(puts, 1000) {
		must(b, s.Apply(batch, nil))
	}
	must(b, s.Close())
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		load(b, b.TempDir())
	}
}

func BenchmarkLargeStore(b *testing.B) {
	dir := b.TempDir()
	load(b, dir)
	b.Run("open, list and close", func(b *testing.B) {
		for b.Loop() {
			s := mustOpen(b, dir)
			snapshot := s.Snapshot()
			must(b, snapshot.Entries(func(uint32, []byte) error { return nil }))
			snapshot.Close()
			must(b, s.Close())
		}
	})
	s := mustOpen(b, dir)
	b.Run("record", func(b *testing.B) {
		snapshot := s.Snapshot()
		defer snapshot.Close()
		for i := uint32(0); b.Loop(); i++ {
			must(b, snapshot.Record(i*7919%benchDocs, func([]byte) error { return nil }))
		}
	})
	b.Run("cursor", func(b *testing.B) {
		snapshot := s.Snapshot()
		defer snapshot.Close()
		cursor := snapshot.Cursor()
		defer cursor.Close()
		for i := uint32(0); b.Loop(); i++ {
			must(b, cursor.Record(i%benchDocs, func([]byte) error { return nil }))
		}
	})
	b.Run("update and snapshot", func(b *testing.B) {
		put := Put{benchDocs, filler(1, 120), filler(2, 800)}
		for ; b.Loop(); put.Doc++ {
			must(b, s.Apply([]Put{put}, []uint32{put.Doc - benchDocs}))
			s.Snapshot().Close()
		}
	})
}
