package vector

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// Scored is an item of a scan, and its score.
type Scored struct {
	Item  int
	Score float32
}

// stride is how many items a core takes at a time.
const stride = 256

// Top scores the items from 0 to n on all cores, and returns the best k of those
// whose score is positive, best first and ties in order.
func Top(ctx context.Context, n, k int, score func(item int) float32) ([]Scored, error) {
	var taken atomic.Int64
	var wg sync.WaitGroup
	found := make([][]Scored, min(runtime.GOMAXPROCS(0), n/stride+1))
	for core := range found {
		wg.Go(func() {
			var best []Scored
			var bar float32 // a later item must beat it
			for ctx.Err() == nil {
				end := int(taken.Add(stride))
				if end-stride >= n {
					break
				}
				for item := end - stride; item < min(end, n); item++ {
					if s := score(item); s > bar {
						if best = append(best, Scored{item, s}); len(best) == 2*k {
							best = keepBest(best, k)
							bar = best[k-1].Score
						}
					}
				}
			}
			found[core] = best
		})
	}
	wg.Wait()
	return keepBest(slices.Concat(found...), k), ctx.Err()
}

func keepBest(all []Scored, k int) []Scored {
	slices.SortFunc(all, func(a, b Scored) int { return cmp.Or(cmp.Compare(b.Score, a.Score), a.Item-b.Item) })
	return all[:min(k, len(all))]
}
