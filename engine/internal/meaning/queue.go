package meaning

import (
	"cmp"
	"context"
	"slices"

	"github.com/syncd/syncd/engine/internal/embed"
)

// queue chooses the passages to fetch. It always chooses from the current view,
// so text that has been removed or hidden is not sent late.
type queue struct {
	layout *Layout
	// notes are those of layout that may lack a vector, latest change first: an
	// edit does not wait for a whole vault to be embedded.
	notes   []*cutNote
	refused map[passageKey]bool

	// The first note's passages, since a long one takes many requests.
	cut      *cutNote
	text     string
	passages []embed.Passage
}

// forgive offers the refused passages again.
func (q *queue) forgive() {
	clear(q.refused)
	q.layout = nil
}

func (q *queue) next(ctx context.Context, l *Library, limit int) (keys []passageKey, texts []string, err error) {
	v := l.View()
	if v == nil {
		return nil, nil, nil
	}
	defer v.Release()
	layout, err := l.Layout(ctx, v)
	if err != nil {
		return nil, nil, err
	}
	stamp := l.Stamp()
	if layout != q.layout {
		q.layout, q.notes = layout, nil
		for _, n := range layout.notes {
			if n.waits(stamp) {
				q.notes = append(q.notes, n)
			}
		}
		slices.SortStableFunc(q.notes, func(a, b *cutNote) int { return cmp.Compare(b.entry.Revision, a.entry.Revision) })
	}
	for _, n := range q.notes {
		skipped := l.Skipped(n.entry.Path)
		for i, part := range n.parts {
			key := part.passage.key
			if skipped || part.passage.has(stamp) || q.refused[key] || slices.Contains(keys, key) {
				continue
			}
			if q.cut != n {
				parsed, err := v.Note(n.entry)
				if err != nil {
					return nil, nil, err
				}
				q.cut, q.text, q.passages = n, parsed.SearchText(), embed.Cut(parsed)
			}
			keys, texts = append(keys, key), append(texts, string(q.passages[i].AppendText(nil, n.entry.Title(), q.text)))
			if len(keys) == limit {
				return keys, texts, nil
			}
		}
		if len(keys) == 0 {
			q.notes = q.notes[1:]
		}
	}
	q.cut, q.text, q.passages = nil, "", nil
	return keys, texts, nil
}
