package meaning

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/vector"
)

const benchDims = 384

// direction returns a unit vector that depends on the seed alone. Like a model's,
// they are not spread evenly: all lean one way, and each toward one of 500 topics.
func direction(seed int) []float32 {
	own, topic, common := rand.NewPCG(uint64(seed), 1), rand.NewPCG(uint64(seed%500), 2), rand.NewPCG(0, 3)
	a, b, c := rand.New(own), rand.New(topic), rand.New(common)
	v := make([]float32, benchDims)
	var sum float64
	for i := range v {
		x := a.NormFloat64() + 0.6*b.NormFloat64() + 0.4*c.NormFloat64()
		v[i], sum = float32(x), sum+x*x
	}
	for i := range v {
		v[i] /= float32(math.Sqrt(sum))
	}
	return v
}

// syntheticLibrary holds what a library would for notes of perNote passages.
func syntheticLibrary(passages, perNote int) (*Library, *Layout) {
	l := &Library{passages: map[passageKey]*passage{}}
	layout := &Layout{dims: benchDims, byID: map[uint64]*cutNote{}}
	for id := range passages / perNote {
		n := &cutNote{entry: &catalog.Entry{ID: uint64(id)}, parts: make([]part, perNote)}
		for i := range n.parts {
			seed := id*perNote + i
			p := &passage{key: keyOf(fmt.Append(nil, seed)), vector: vector.Quantise(direction(seed))}
			p.arrived.Store(fromCache)
			n.parts[i].passage = l.use(p)
		}
		layout.notes, layout.byID[n.entry.ID] = append(layout.notes, n), n
	}
	return l, layout
}

func everything(*catalog.Entry) bool { return true }

// recall returns the share of the ten nearest passages, by exact floats, that the
// ten nearest of a layout with one passage to a note include.
func recall(t testing.TB, layout *Layout, queries int) float64 {
	exact := make([][]float32, len(layout.notes))
	for i := range exact {
		exact[i] = direction(i)
	}
	found := 0
	for seed := range queries {
		q := direction(len(exact) + seed)
		want, _ := vector.Top(t.Context(), len(exact), 10, func(i int) (sum float32) {
			for d, x := range exact[i] {
				sum += x * q[d]
			}
			return sum
		})
		got, _ := layout.Nearest(t.Context(), vector.NewQuery(q), fromCache, 10, everything)
		for _, m := range got {
			if slices.ContainsFunc(want, func(s vector.Scored) bool { return uint64(s.Item) == m.Entry.ID }) {
				found++
			}
		}
	}
	return float64(found) / float64(10*queries)
}

func TestQuantisingKeepsTheNearest(t *testing.T) {
	_, layout := syntheticLibrary(1000, 1)
	if got := recall(t, layout, 40); got < 0.98 {
		t.Errorf("recall@10 is %v", got)
	}
}

func heapInUse() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e6
}

var sink uint64

// BenchmarkScan searches 100,000 passages. Beside each scan it times a plain pass:
// one core adding up as many bytes, eight at a time, from one array.
func BenchmarkScan(b *testing.B) {
	const passages = 100_000
	for _, perNote := range []int{1, 10} {
		b.Run(fmt.Sprintf("%d to a note", perNote), func(b *testing.B) {
			before := heapInUse()
			l, layout := syntheticLibrary(passages, perNote)
			memory := heapInUse() - before
			plain := slices.Repeat([]byte{1}, passages*benchDims)
			q := vector.NewQuery(direction(-1))
			var scans, passes []time.Duration
			for b.Loop() {
				start := time.Now()
				_, _ = layout.Nearest(b.Context(), q, fromCache, 200, everything)
				scanned := time.Now()
				var sum uint64
				for rest := plain; len(rest) >= 8; rest = rest[8:] {
					sum += binary.LittleEndian.Uint64(rest)
				}
				sink += sum
				scans, passes = append(scans, scanned.Sub(start)), append(passes, time.Since(scanned))
			}
			slices.Sort(scans)
			slices.Sort(passes)
			scan, pass := scans[len(scans)/2], passes[len(passes)/2]
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(scan.Seconds()*1000, "ms/scan")
			b.ReportMetric(float64(scan)/float64(pass), "passes/scan")
			b.ReportMetric(memory, "MB")
			if perNote == 1 {
				b.ReportMetric(recall(b, layout, 200), "recall@10")
			}
			runtime.KeepAlive(l)
		})
	}
}
