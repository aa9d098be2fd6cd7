package read

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/search"
	"github.com/syncd/syncd/engine/internal/slice"
)

// maxBacklinks bounds the bytes of the backlinks in a [LinkList], which is not paged.
const maxBacklinks = 64 << 20

// LinkList is the links from and to one file.
//
//syncd:public
type LinkList struct {
	Snapshot
	Path     string     `json:"path"`
	Outgoing []Link     `json:"outgoing"`
	Incoming []Backlink `json:"incoming"`
}

// Backlink is a link, seen from the file that it leads to.
//
//syncd:public
type Backlink struct {
	Path    string `json:"path"`
	Title   string `json:"title"`
	Line    int    `json:"line"`
	Type    string `json:"type"`
	Context string `json:"context" doc:"The link's line; of a long line, the part around the link"`
}

// Links returns the links in a note or canvas, in order, and the links to it, by
// path and line. An attachment has only the latter.
func (vw *View) Links(ctx context.Context, id string) (LinkList, error) {
	r, err := vw.beginRead(ctx, Page{}, "links")
	if err != nil {
		return LinkList{}, vw.q.committer.Failed(err)
	}
	defer r.Close()
	entry, err := r.find(id)
	if err != nil {
		return LinkList{}, vw.q.committer.Failed(err)
	}
	list := LinkList{Snapshot: r.snapshot(), Path: entry.Path}
	if list.Incoming, err = r.backlinks(ctx, entry); err != nil {
		return LinkList{}, vw.q.committer.Failed(err)
	}
	// These come last, as their strings hold the whole note in memory.
	err = r.withNote(ctx, entry, func(n *note.Note) error {
		list.Outgoing = slice.Map(n.Links, func(link note.Link) Link { return r.link(entry, link) })
		return nil
	})
	return list, vw.q.committer.Failed(err)
}

func (r *reading) backlinks(ctx context.Context, to *catalog.Entry) ([]Backlink, error) {
	backlinks, size := []Backlink{}, 0
	err := r.eachLinkTo(ctx, to, func(from *catalog.Entry, n *note.Note, i int) error {
		b := backlink(from, n, n.Links[i])
		if size += 64 + len(b.Path) + len(b.Title) + len(b.Type) + len(b.Context); size > maxBacklinks {
			return fault.Errorf(fault.CodeTooLarge, "the links to %q come to over %d MiB; page through them with /v1/backlinks, or through the notes that hold them by a search for links-to:", to.Path, maxBacklinks>>20)
		}
		backlinks = append(backlinks, b)
		return nil
	})
	return backlinks, err
}

// possibleSources returns, in path order, the files in scope that have a link by
// one of the names that to goes by. It may still lead to another of that name.
func (r *reading) possibleSources(to *catalog.Entry) ([]*catalog.Entry, error) {
	var sources []*catalog.Entry
	for _, key := range r.Catalog.LinkKeys(to) {
		linking, err := search.Linking(r.View, key)
		if err != nil {
			return nil, err
		}
		sources = append(sources, linking...)
	}
	sources = slices.DeleteFunc(sources, func(from *catalog.Entry) bool { return !r.scope.Sees(from) })
	slices.SortFunc(sources, catalog.ComparePaths)
	return slices.Compact(sources), nil
}

// leadsTo returns the file that a link leads to, or nil. One that is out of
// scope is nil too, so that no reply tells it from one that does not exist.
func (r *reading) leadsTo(from *catalog.Entry, link note.Link) *catalog.Entry {
	if to := r.Catalog.Resolve(from, link); to != nil && r.scope.Sees(to) {
		return to
	}
	return nil
}

// linkContext returns a link's line, as far as it is near the link.
func linkContext(n *note.Note, link note.Link) string {
	const reach = 160
	text, at := n.SearchText(), link.Span.Start
	start, end := max(0, at-reach), min(len(text), min(link.Span.End, at+reach)+reach)
	for !utf8.RuneStart(text[start]) {
		start--
	}
	for end < len(text) && !utf8.RuneStart(text[end]) {
		end++
	}
	before, after := "", ""
	if i := strings.LastIndexAny(text[max(0, start-1):at], "\r\n"); i >= 0 {
		start = max(0, start-1) + i + 1
	} else if start > 0 {
		before = "…"
	}
	if i := strings.IndexAny(text[at:min(len(text), end+1)], "\r\n"); i >= 0 {
		end = at + i
	} else if end < len(text) {
		after = "…"
	}
	if n.Canvas { // all but the cards' words is blank
		return strings.Clone(strings.Join(strings.Fields(text[start:end]), " "))
	}
	return strings.Clone(before + strings.TrimSpace(text[start:end]) + after)
}
