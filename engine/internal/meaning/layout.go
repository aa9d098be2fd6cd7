package meaning

import (
	"context"
	"crypto/sha256"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/embed"
	"github.com/syncd/syncd/engine/internal/view"
)

// Layout is the passages of one view. Its vectors go on arriving; all else in it
// stays as it is.
type Layout struct {
	serial uint64
	dims   int
	notes  []*cutNote // in the catalog's order
	byID   map[uint64]*cutNote
}

// of returns the layout's note for exactly that entry, or nil.
func (l *Layout) of(e *catalog.Entry) *cutNote {
	if n := l.byID[e.ID]; n != nil && n.entry == e {
		return n
	}
	return nil
}

// cutNote is one version of a note, shared by the layouts that have it.
type cutNote struct {
	entry *catalog.Entry
	parts []part // as embed.Cut gives them
}

type part struct {
	passage *passage
	// earlier stands in until the passage has a vector. It is the passage as it
	// was before lines were added to it, or before its file was renamed, so all
	// of its text is still there.
	earlier    *passage
	start, end int32 // in the note's SearchText
}

// searchable returns the passage to compare with, as of a stamp, or nil.
func (p part) searchable(stamp uint32) *passage {
	if p.passage.has(stamp) {
		return p.passage
	}
	return p.earlier
}

func (p *passage) has(stamp uint32) bool { return p.arrived.Load()-1 < stamp }

func (n *cutNote) waits(stamp uint32) bool {
	for _, p := range n.parts {
		if !p.passage.has(stamp) {
			return true
		}
	}
	return false
}

func keyOf(text []byte) passageKey {
	sum := sha256.Sum256(text)
	return passageKey(sum[:])
}

func (l *Library) wants(e *catalog.Entry) bool {
	return e.HasRecord() && e.Kind != catalog.Base && l.Allowed(e)
}

// Layout returns a view's passages. It reads only the notes that the latest
// layout does not have.
func (l *Library) Layout(ctx context.Context, v *view.View) (*Layout, error) {
	if latest := l.latest.Load(); latest != nil && latest.serial == v.Serial {
		return latest, nil
	}
	if err := l.acquire(ctx); err != nil {
		return nil, err
	}
	defer l.release()
	latest := l.latest.Load()
	if latest == nil {
		latest = &Layout{}
	} else if latest.serial == v.Serial {
		return latest, nil
	}
	next := &Layout{serial: v.Serial, dims: l.dims, notes: make([]*cutNote, 0, len(latest.notes)+1),
		byID: make(map[uint64]*cutNote, len(latest.notes)+1)}
	// Every note that is cut here is counted as a user of its passages, and
	// those that the latest layout then lacks are counted out again.
	var added []*cutNote
	defer func() {
		now := l.latest.Load()
		for _, notes := range [][]*cutNote{added, latest.notes} {
			for _, n := range notes {
				if now == nil || now.of(n.entry) != n {
					l.forget(n)
				}
			}
		}
	}()
	for e := range v.Catalog.All() {
		n := latest.of(e)
		if n == nil {
			if !l.wants(e) {
				continue
			}
			var err error
			if n, err = l.cut(ctx, v, e, latest.byID[e.ID]); err != nil {
				return nil, err
			}
			added = append(added, n)
		}
		next.notes, next.byID[e.ID] = append(next.notes, n), n
	}
	if v.Serial >= latest.serial {
		l.latest.Store(next)
	}
	return next, nil
}

// cut finds a note's passages. other is another version of the note, or nil.
func (l *Library) cut(ctx context.Context, v *view.View, e *catalog.Entry, other *cutNote) (*cutNote, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	n, err := v.Note(e)
	if err != nil {
		return nil, err
	}
	title, text, passages := e.Title(), n.SearchText(), embed.Cut(n)
	var buf []byte
	find := func(p embed.Passage) *passage {
		buf = p.AppendText(buf[:0], title, text)
		return l.find(keyOf(buf))
	}
	parts := make([]part, len(passages))
	for i, p := range passages {
		parts[i] = part{passage: l.use(find(p)), start: int32(p.Span.Start), end: int32(p.Span.End)}
		if parts[i].passage.arrived.Load() != 0 || l.dims == 0 {
			continue
		}
		var earlier *passage
		if other != nil && other.entry.Hash == e.Hash && len(other.parts) == len(parts) && p.Span.End > p.Span.Start {
			earlier = other.parts[i].searchable(l.Stamp())
		}
		for shorter := p.Earlier(text); earlier == nil && len(shorter) > 0; shorter = shorter[1:] {
			if found := find(shorter[0]); found.arrived.Load() != 0 {
				earlier = found
			}
		}
		if earlier != nil {
			parts[i].earlier = l.use(earlier)
		}
	}
	return &cutNote{e, parts}, nil
}

func (l *Library) use(p *passage) *passage {
	p.users++
	l.passages[p.key] = p
	return p
}

func (l *Library) forget(n *cutNote) {
	for _, part := range n.parts {
		for _, p := range []*passage{part.passage, part.earlier} {
			if p == nil {
				continue
			}
			if p.users--; p.users == 0 {
				delete(l.passages, p.key)
			}
		}
	}
}

// Progress counts the notes of a view that pass a filter and should have vectors,
// and those of them that lack some. It reads nothing and never waits, so it
// counts a note that nothing has looked at yet as lacking them.
func (l *Library) Progress(v *view.View, keep func(*catalog.Entry) bool) (notes, waiting int) {
	latest, stamp := l.latest.Load(), l.Stamp()
	if latest == nil {
		latest = &Layout{}
	}
	for e := range v.Catalog.All() {
		if n := latest.of(e); (n != nil || l.wants(e)) && keep(e) {
			if notes++; n == nil || n.waits(stamp) {
				waiting++
			}
		}
	}
	return notes, waiting
}
