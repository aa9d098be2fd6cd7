package read

import (
	"context"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/note"
)

// BacklinksRequest asks for the links to a file.
//
//syncd:public
type BacklinksRequest struct {
	Page
	ID string
}

// BacklinkList is a page of the links to one file.
//
//syncd:public
type BacklinkList struct {
	Paged
	Path      string     `json:"path"`
	Backlinks []Backlink `json:"backlinks"`
}

// Backlinks lists the links to a file, by path and line.
func (vw *View) Backlinks(ctx context.Context, req BacklinksRequest) (BacklinkList, error) {
	r, err := vw.beginRead(ctx, req.Page, "backlinks", req)
	if err != nil {
		return BacklinkList{}, vw.q.committer.Failed(err)
	}
	defer r.Close()
	entry, err := r.find(req.ID)
	if err != nil {
		return BacklinkList{}, vw.q.committer.Failed(err)
	}
	links, err := keptList(r, func() (found []item, err error) {
		err = r.eachLinkTo(ctx, entry, func(from *catalog.Entry, _ *note.Note, i int) error {
			found = append(found, item{from, i})
			return nil
		})
		return found, err
	})
	if err != nil {
		return BacklinkList{}, vw.q.committer.Failed(err)
	}
	page, err := readItems(ctx, r, pageOf(r, links), func(from *catalog.Entry, n *note.Note, i int) (Backlink, error) {
		return backlink(from, n, n.Links[i]), nil
	})
	if err != nil {
		return BacklinkList{}, vw.q.committer.Failed(err)
	}
	return BacklinkList{Paged: r.paged(len(links)), Path: entry.Path, Backlinks: page}, nil
}

// eachLinkTo visits the links that lead to a file, by path and line. Each is n.Links[i].
func (r *reading) eachLinkTo(ctx context.Context, to *catalog.Entry, visit func(from *catalog.Entry, n *note.Note, i int) error) error {
	sources, err := r.possibleSources(to)
	if err != nil {
		return err
	}
	keys := r.Catalog.LinkKeys(to)
	return r.eachNote(ctx, sources, func(from *catalog.Entry, n *note.Note) error {
		for i, link := range n.Links {
			if link.Target != "" && slices.Contains(keys, catalog.LinkKey(link.Target)) && r.Catalog.Resolve(from, link) == to {
				if err := visit(from, n, i); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func backlink(from *catalog.Entry, n *note.Note, link note.Link) Backlink {
	return Backlink{Path: from.Path, Title: from.Title(), Line: link.Line, Type: strings.Clone(link.Type), Context: linkContext(n, link)}
}
