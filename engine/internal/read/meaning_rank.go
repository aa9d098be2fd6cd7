package read

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/meaning"
	"github.com/syncd/syncd/engine/internal/search"
	"github.com/syncd/syncd/engine/internal/vector"
)

// NearestNotes is the cut. Every note is near a query to some degree, so only
// this many count as matching it.
const NearestNotes = 200

// A method is what a ranking depends on besides its view. A cursor carries it,
// so that later pages are ranked as the first was, or not at all.
type method struct {
	stamp    uint32 // of the vectors used; 0 if none were
	reranked bool
}

func (m method) encode() uint64 {
	if m.reranked {
		return uint64(m.stamp)<<1 | 1
	}
	return uint64(m.stamp) << 1
}

func decodeMethod(n uint64) method { return method{uint32(n >> 1), n&1 == 1} }

// rankByMeaning answers every search that is more than words alone.
func (q *Queries) rankByMeaning(ctx context.Context, r *reading, s *search.Search, req SearchRequest) (ranking, error) {
	byVectors, firstPage := req.Mode != "fts" || req.Like != "", req.Cursor == ""
	switch {
	case byVectors && q.models.library == nil:
		return ranking{}, fault.Errorf(fault.CodeCapabilityNotSupported, "search by meaning is off; to turn it on, start syncd with "+
			"SYNCD_EMBED_URL (such as http://127.0.0.1:11434/v1) and SYNCD_EMBED_MODEL set")
	case req.Rerank && q.models.reranker == nil:
		return ranking{}, fault.Errorf(fault.CodeCapabilityNotSupported, "reranking is off; to turn it on, start syncd with "+
			"SYNCD_RERANK_URL and SYNCD_RERANK_MODEL set")
	case req.Like != "" && (req.Rerank || s.FreeText() != ""):
		return ranking{}, fault.Errorf(fault.CodeInvalidRequest, "like takes the place of a query's words, and cannot be reranked; "+
			"keep only filters such as tag: in the query, or put the words in filter")
	}
	var notices []string
	if req.Like == "" && s.FreeText() == "" {
		notices = append(notices, "the query has filters but no words, so nothing is ranked by meaning")
	} else if firstPage {
		if r.method.reranked = req.Rerank; byVectors {
			r.method.stamp = q.models.library.Stamp()
		}
	}

	var ranked ranking
	var err error
	if byVectors && r.method.stamp != 0 {
		ranked, err = q.rankByVectors(ctx, r, s, req)
	}
	if errors.Is(err, meaning.ErrUnavailable) {
		if req.Mode != "hybrid" || req.Like != "" || !firstPage {
			return ranked, fault.Errorf(fault.CodeEmbedderUnavailable, "%s; try again shortly, or search with mode=fts", r.tell(err, meaning.ErrUnavailable))
		}
		notices, r.method.stamp = append(notices, "answered from words alone, because "+r.tell(err, meaning.ErrUnavailable)), 0
	}
	if !byVectors || r.method.stamp == 0 {
		if ranked, err = rankByWords(ctx, s); byVectors {
			_, ranked.waiting = q.models.library.Progress(r.View, r.scope.Sees)
		}
	}
	if err == nil && req.Rerank && r.method.reranked {
		err = q.rerank(ctx, r, s, ranked.hits)
	}
	if errors.Is(err, errNoReranker) {
		if !firstPage {
			return ranked, fault.Errorf(fault.CodeEmbedderUnavailable, "%s; try again shortly, or start again from the first page", r.tell(err, errNoReranker))
		}
		notices, r.method.reranked, err = append(notices, "not reranked, because "+r.tell(err, errNoReranker)), false, nil
	}
	if len(notices) > 0 {
		ranked.notice = strings.Join(notices, "; ")
	}
	return ranked, err
}

// tell keeps addresses and the paths of state from a caller with a scope.
func (r *reading) tell(detailed, plain error) string {
	if r.scope != nil {
		return plain.Error()
	}
	return detailed.Error()
}

func (q *Queries) rankByVectors(ctx context.Context, r *reading, s *search.Search, req SearchRequest) (ranking, error) {
	var like *catalog.Entry
	docs, all, err := s.Filtered(ctx)
	if err == nil && req.Like != "" {
		like, err = r.find(req.Like)
	}
	if err != nil {
		return ranking{}, err
	}
	library, stamp := q.models.library, r.method.stamp
	layout, err := library.Layout(ctx, r.View)
	if err != nil {
		return ranking{}, err
	}
	ranked := ranking{mode: "vector", waiting: layout.Waiting(stamp, r.scope.Sees), matchedBy: func(uint32) []string { return []string{"vector"} }}
	var near *vector.Query
	if like == nil {
		if near, err = library.Query(ctx, layout, s.FreeText()); err != nil {
			return ranked, err
		}
	} else if near = layout.Like(like, stamp); near == nil {
		ranked.notice = "that note has no vectors: it still waits for them, or is not one that is embedded"
		return ranked, nil
	}
	nearest, err := layout.Nearest(ctx, near, stamp, NearestNotes, func(entry *catalog.Entry) bool {
		_, passes := slices.BinarySearch(docs, entry.Doc)
		return (all || passes) && entry != like
	})
	if err != nil {
		return ranked, err
	}
	for _, m := range nearest {
		ranked.hits = append(ranked.hits, search.Hit{Doc: m.Entry.Doc, Score: float64(min(m.Cosine, 1)), Passage: m.Passage})
	}
	if req.Mode != "hybrid" || like != nil {
		return ranked, nil
	}
	words, err := s.Ranked(ctx)
	ranked.mode = "hybrid"
	ranked.hits, ranked.matchedBy = blend(words, ranked.hits, q.models.weight)
	return ranked, err
}

// blend sums the scores of words and of vectors (which come best first), each
// scaled so that its best is 1. Words score 0 when absent. Cosines have no such
// floor, since some models put all texts close together, so the last one is taken
// to be near it.
func blend(words, near []search.Hit, weight float64) (hits []search.Hit, matchedBy func(doc uint32) []string) {
	const lastCosine = 0.01
	place := make(map[uint32]int, len(near))
	for i, h := range near {
		scaled := 1.0
		if first, last := near[0].Score, near[len(near)-1].Score; first > last {
			scaled = lastCosine + (1-lastCosine)*(h.Score-last)/(first-last)
		}
		h.Score, place[h.Doc] = weight*scaled, i
		hits = append(hits, h)
	}
	best, both := 0.0, map[uint32]bool{}
	for _, h := range words {
		best = max(best, h.Score)
	}
	for _, h := range words {
		h.Score *= (1 - weight) / cmp.Or(best, 1)
		if i, found := place[h.Doc]; found {
			h.Score += hits[i].Score
			hits[i], both[h.Doc] = h, true // its snippets are those of the words
		} else {
			hits = append(hits, h)
		}
	}
	return hits, func(doc uint32) []string {
		if _, found := place[doc]; !found {
			return []string{"fts"}
		} else if both[doc] {
			return []string{"fts", "vector"}
		}
		return []string{"vector"}
	}
}
