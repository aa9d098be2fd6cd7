package meaning

import (
	"context"
	"errors"
	"fmt"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/embed"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/vector"
)

// Stamp names the vectors that have arrived so far. Searches of one view with one
// stamp see the same vectors, as the pages of one list must. It is never 0.
func (l *Library) Stamp() uint32 { return l.clock.Load() }

// Query embeds a search's text, for use with a layout.
func (l *Library) Query(ctx context.Context, layout *Layout, text string) (*vector.Query, error) {
	limited, cancel := context.WithTimeout(ctx, l.Timing.Query)
	defer cancel()
	defer context.AfterFunc(l.open, cancel)()
	vectors, err := l.Client.Embed(limited, l.QueryPrefix, []string{embed.Clip(text, embed.MaxPassage)})
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
	case vectors[0] == nil:
		err = errors.New("the embedder refuses this query")
	case layout.dims != 0 && len(vectors[0]) != layout.dims:
		err = errDims(len(vectors[0]), layout.dims)
		l.doubt.Store(true)
		l.Changed()
	default:
		return vector.NewQuery(vectors[0]), nil
	}
	return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
}

func errDims(got, want int) error {
	return fmt.Errorf("the embedder gave %d dimensions, not %d; if it keeps to that, all notes are embedded again", got, want)
}

// Like returns the mean of a note's vectors, or nil if it has none.
func (l *Layout) Like(e *catalog.Entry, stamp uint32) *vector.Query {
	sum := make([]float32, l.dims)
	if n := l.of(e); n != nil {
		for _, part := range n.parts {
			if p := part.searchable(stamp); p != nil {
				p.vector.AddTo(sum)
			}
		}
	}
	if !vector.Usable(sum) {
		return nil
	}
	return vector.NewQuery(sum)
}

// Waiting counts the notes that pass a filter and lack a vector.
func (l *Layout) Waiting(stamp uint32, keep func(*catalog.Entry) bool) (waiting int) {
	for _, n := range l.notes {
		if n.waits(stamp) && keep(n.entry) {
			waiting++
		}
	}
	return waiting
}

// Match is a note that is near a query.
type Match struct {
	Entry   *catalog.Entry
	Cosine  float32 // of its nearest passage
	Passage note.Span
}

// Nearest returns the k notes nearest to q, nearest first, of those that pass a
// filter and have a positive cosine. keep is called on several goroutines.
func (l *Layout) Nearest(ctx context.Context, q *vector.Query, stamp uint32, k int, keep func(*catalog.Entry) bool) ([]Match, error) {
	top, err := vector.Top(ctx, len(l.notes), k, func(i int) float32 {
		if !keep(l.notes[i].entry) {
			return 0
		}
		return l.notes[i].match(q, stamp).Cosine
	})
	matches := make([]Match, 0, len(top))
	for _, t := range top {
		matches = append(matches, l.notes[t.Item].match(q, stamp))
	}
	return matches, err
}

func (n *cutNote) match(q *vector.Query, stamp uint32) Match {
	best := Match{Entry: n.entry}
	for _, part := range n.parts {
		if p := part.searchable(stamp); p != nil {
			if cosine := q.Cosine(&p.vector); cosine > best.Cosine {
				best.Cosine, best.Passage = cosine, note.Span{Start: int(part.start), End: int(part.end)}
			}
		}
	}
	return best
}
