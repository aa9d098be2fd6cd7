package index

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/blugelabs/ice"
)

// corpus makes documents whose terms are as unevenly used as words are.
func corpus(docs, terms int) []Document {
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 4, 99_999)
	words := make([]string, 100_000)
	for i := range words {
		words[i] = fmt.Sprintf("w%x", uint32(i)*2654435761)
	}
	lastUse := make([]int, len(words))
	out := make([]Document, docs)
	for i := range out {
		d := Document{Doc: uint32(i), Length: uint32(terms), Terms: make([]Term, 0, terms)}
		for len(d.Terms) < terms {
			if w := zipf.Uint64(); lastUse[w] <= i {
				lastUse[w] = i + 1
				d.Terms = append(d.Terms, Term{words[w], 1 + uint32(len(d.Terms)%3)})
			}
		}
		out[i] = d
	}
	return out
}

func load(b *testing.B, dir string, docs []Document) *Index {
	x := mustOpen(b, dir)
	for batch := range slices.Chunk(docs, 1000) {
		must(b, x.Apply(batch, nil))
	}
	return x
}

// BenchmarkBuild makes a segment of 1,000 short notes, in each format.
func BenchmarkBuild(b *testing.B) {
	batch := asBatch(corpus(1000, 80))
	b.Run("ours", func(b *testing.B) {
		for b.Loop() {
			_, _, _ = plugin(nil).New(batch, noNorm)
		}
	})
	b.Run("ice", func(b *testing.B) {
		for b.Loop() {
			_, _, _ = ice.New(batch, noNorm)
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	for _, size := range [][2]int{{38_000, 80}, {7000, 250}} {
		b.Run(fmt.Sprintf("%dx%d", size[0], size[1]), func(b *testing.B) {
			docs := corpus(size[0], size[1])
			for b.Loop() {
				must(b, load(b, b.TempDir(), docs).Close())
			}
		})
	}
}

func BenchmarkLargeIndex(b *testing.B) {
	docs, dir := corpus(38_000, 80), b.TempDir()
	must(b, load(b, dir, docs).Close())
	b.Run("open and close", func(b *testing.B) {
		for b.Loop() {
			must(b, mustOpen(b, dir).Close())
		}
	})
	x := mustOpen(b, dir)
	b.Run("commonest term", func(b *testing.B) {
		r := mustRead(b, x)
		var buf []Posting
		for b.Loop() {
			buf, _ = r.Postings("w0", buf[:0])
		}
		b.ReportMetric(float64(len(buf)), "postings")
	})
	b.Run("update and read", func(b *testing.B) {
		for next := uint32(len(docs)); b.Loop(); next++ {
			d := &docs[next*7919%uint32(len(docs))]
			old := d.Doc
			d.Doc = next
			must(b, x.Apply([]Document{*d}, []uint32{old}))
			mustRead(b, x).Close()
		}
	})
}
