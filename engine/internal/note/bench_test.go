package note

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func benchmarkParse(b *testing.B, notes ...[]byte) {
	size := 0
	for _, data := range notes {
		size += len(data)
	}
	b.SetBytes(int64(size))
	b.ReportAllocs()
	for b.Loop() {
		for _, data := range notes {
			Parse(data)
		}
	}
}

func BenchmarkParse(b *testing.B) { benchmarkParse(b, []byte(everything)) }

func BenchmarkParseVault(b *testing.B) {
	benchmarkParse(b, slices.Collect(maps.Values(vaultNotes(b)))...)
}

// The speed must not fall as the text grows.
func BenchmarkParseHostile(b *testing.B) {
	for _, unit := range hostile {
		b.Run(unit+"/100kB", func(b *testing.B) { benchmarkParse(b, []byte(strings.Repeat(unit, 100_000/len(unit)))) })
		b.Run(unit+"/1MB", func(b *testing.B) { benchmarkParse(b, []byte(strings.Repeat(unit, 1_000_000/len(unit)))) })
	}
}

func BenchmarkFromRecord(b *testing.B) {
	rec := Parse([]byte(everything)).AppendRecord(nil)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := FromRecord(rec); err != nil {
			b.Fatal(err)
		}
	}
}
