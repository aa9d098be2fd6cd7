package read

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/search"
)

const (
	rerankedHits  = 30
	rerankTimeout = 20 * time.Second
)

var errNoReranker = errors.New("the reranker is unavailable")

// rerank has the reranker order the best hits. They trade scores to do so, which
// keeps them on one scale with the rest. A note that may not be sent keeps its place.
func (q *Queries) rerank(ctx context.Context, r *reading, s *search.Search, hits []search.Hit) error {
	if q.reconciler.Err() != nil { // which notes are hidden may not be known
		return fmt.Errorf("%w: nothing is sent to it while the vault is paused", errNoReranker)
	}
	best, err := s.Page(ctx, hits, search.Order{}, 0, rerankedHits)
	if err != nil {
		return err
	}
	details, err := s.Details(ctx, best, nil)
	if err != nil {
		return err
	}
	var places []int
	var documents []string
	for i, d := range details {
		if q.models.sendable.Sees(d.Entry) && !q.vault.Skipped(d.Entry.Path, false) {
			document, err := r.rerankText(ctx, best[i], d)
			if err != nil {
				return err
			}
			places, documents = append(places, i), append(documents, document)
		}
	}
	if len(documents) < 2 {
		return nil
	}
	limited, cancel := context.WithTimeout(ctx, rerankTimeout)
	defer cancel()
	defer context.AfterFunc(q.env.Open, cancel)() // Close waits for this search's view
	relevance, err := q.models.reranker.Rerank(limited, s.FreeText(), documents)
	if err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("%w: %w", errNoReranker, err))
	}

	// No two places may tie, or their paths would decide.
	scores, below := make([]float64, len(best)), math.Inf(-1)
	for i := len(best) - 1; i >= 0; i-- {
		below = max(math.Nextafter(best[i].Score, math.Inf(1)), math.Nextafter(below, math.Inf(1)))
		scores[i] = below
	}
	order := make([]int, len(documents))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(relevance[b], relevance[a]) })
	scoreOf := make(map[uint32]float64, len(best))
	for i, h := range best {
		scoreOf[h.Doc] = scores[i]
	}
	for rank, i := range order {
		scoreOf[best[places[i]].Doc] = scores[places[rank]]
	}
	for i := range hits {
		if score, found := scoreOf[hits[i].Doc]; found {
			hits[i].Score = score
		}
	}
	return nil
}

// rerankText is a hit's title, and its nearest passage or else its snippets.
func (r *reading) rerankText(ctx context.Context, hit search.Hit, d search.Detail) (string, error) {
	text := d.Entry.Title()
	if hit.Passage.End > hit.Passage.Start {
		err := r.withNote(ctx, d.Entry, func(n *note.Note) error {
			text += "\n" + n.SearchText()[hit.Passage.Start:hit.Passage.End]
			return nil
		})
		return text, err
	}
	for _, snippet := range d.Snippets {
		text += "\n" + snippet.Text
	}
	return text, nil
}
