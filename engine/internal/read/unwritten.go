package read

import (
	"context"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/search"
)

// LinksToUnwritten returns, by path and line, the links that lead nowhere now and
// would lead to a file at a path, which may omit ".md". A bare name stands for a
// file of that name in any folder.
func (vw *View) LinksToUnwritten(ctx context.Context, path string) (LinkList, error) {
	r, err := vw.beginRead(ctx, Page{}, "links")
	if err != nil {
		return LinkList{}, vw.q.committer.Failed(err)
	}
	defer r.Close()
	key := catalog.LinkKey(path)
	sources, err := search.Linking(r.View, key)
	if err != nil {
		return LinkList{}, vw.q.committer.Failed(err)
	}
	sources = slices.DeleteFunc(sources, func(from *catalog.Entry) bool { return !r.scope.Sees(from) })
	slices.SortFunc(sources, catalog.ComparePaths)

	// The one rule for links decides, in a catalog that has only that file.
	planned := &catalog.Entry{Path: path, Kind: catalog.Note, Wanted: note.Slug(path)}
	if !name.IsNote(path) {
		planned.Path += ".md"
	}
	then := catalog.New([]*catalog.Entry{planned.Seal()})
	list := LinkList{Snapshot: r.snapshot(), Path: path, Outgoing: []Link{}, Incoming: []Backlink{}}
	err = r.eachNote(ctx, sources, func(from *catalog.Entry, n *note.Note) error {
		for _, link := range n.Links {
			if link.Target == "" || catalog.LinkKey(link.Target) != key || r.leadsTo(from, link) != nil {
				continue
			}
			if !strings.Contains(path, "/") || then.Resolve(from, link) != nil {
				list.Incoming = append(list.Incoming, backlink(from, n, link))
			}
		}
		return nil
	})
	return list, vw.q.committer.Failed(err)
}
