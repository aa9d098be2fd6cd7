package edit

import (
	"github.com/syncd/syncd/engine/internal/note"
)

// Anchored is [Section] for a link's anchor, which is matched as a link's is.
func Anchored(n *note.Note, anchor string) (note.Span, error) {
	place, ok := n.Find(anchor)
	if !ok {
		return Section(n, anchor, 0)
	}
	for _, h := range n.Headings {
		if h.Line == place.Line && anchor[0] != '^' {
			place.Span.Start = h.Span.End
		}
	}
	return place.Span, nil
}
