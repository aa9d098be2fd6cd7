package read

import (
	"context"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// OrphansRequest asks for files that are cut off from the rest.
//
//syncd:public
type OrphansRequest struct {
	Page
	// Kind is "" for notes with no link to or from another file, "unlinked" for notes
	// that no other file links to, or "attachments" for those that nothing uses.
	Kind string
}

// Orphans lists, in path order, the notes that link to no other file and that
// no other file links to.
func (vw *View) Orphans(ctx context.Context, page Page) (NoteList, error) {
	return vw.OrphansOf(ctx, OrphansRequest{Page: page})
}

// OrphansOf lists one kind of orphan, in path order. Only links in the caller's
// scope count. A canvas or a base is opened for its own sake, and is never listed.
func (vw *View) OrphansOf(ctx context.Context, req OrphansRequest) (NoteList, error) {
	wanted := catalog.Note
	switch req.Kind {
	case "", "unlinked":
	case "attachments":
		wanted = catalog.Attachment
	default:
		return NoteList{}, fault.Errorf(fault.CodeInvalidRequest, "there is no kind of orphan %q; give unlinked or attachments, or none for notes with no link either way", req.Kind)
	}
	r, err := vw.beginRead(ctx, req.Page, "orphans", req.Kind)
	if err != nil {
		return NoteList{}, vw.q.committer.Failed(err)
	}
	defer r.Close()
	linked := map[*catalog.Entry]bool{}
	err = r.eachNote(ctx, r.entriesWith(catalog.HasLinks), func(from *catalog.Entry, n *note.Note) error {
		for _, link := range n.Links {
			if to := r.leadsTo(from, link); to != nil && to != from {
				linked[to] = true
				linked[from] = linked[from] || req.Kind == ""
			}
		}
		return nil
	})
	if err != nil {
		return NoteList{}, vw.q.committer.Failed(err)
	}
	var orphans []*catalog.Entry
	for entry := range r.Catalog.All() {
		if entry.Kind == wanted && !linked[entry] && r.scope.Sees(entry) && !isBase(entry.Path) {
			orphans = append(orphans, entry)
		}
	}
	list := NoteList{Paged: r.paged(len(orphans)), Notes: []Summary{}}
	for _, entry := range pageOf(r, orphans) {
		list.Notes = append(list.Notes, r.summary(entry))
	}
	return list, nil
}

func isBase(path string) bool { return strings.HasSuffix(name.Fold(path), ".base") }
