package read

import (
	"context"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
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
	orphans, err := keptList(r, func() (orphans []*catalog.Entry, err error) {
		err = r.withLinks(ctx, func(s *linkSurvey) error {
			linkedTo := s.linkedTo()
			for _, row := range s.order {
				f := &s.rows[row]
				if linked := linkedTo[row] || f.facts.linksOut && req.Kind == ""; !linked && f.seen && f.entry.Kind == wanted {
					orphans = append(orphans, f.entry)
				}
			}
			return nil
		})
		return orphans, err
	})
	if err != nil {
		return NoteList{}, vw.q.committer.Failed(err)
	}
	list := NoteList{Paged: r.paged(len(orphans)), Notes: []Summary{}}
	for _, entry := range pageOf(r, orphans) {
		list.Notes = append(list.Notes, r.summary(entry))
	}
	return list, nil
}

// linkedTo says for each row whether another file in scope links to it.
func (s *linkSurvey) linkedTo() []bool {
	linked := make([]bool, len(s.rows))
	for from := range s.rows {
		for _, t := range s.rows[from].facts.targets {
			if t.row() != uint32(from) {
				linked[t.row()] = true
			}
		}
	}
	return linked
}
