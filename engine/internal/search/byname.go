package search

import (
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/view"
)

// byName is set in the Freq of a link's term if the note has a wikilink that is the
// key and no more, with no folder or ".md". Most links are, and where such a link
// leads can be told without reading the note.
const byName = inHeading

func isByName(link note.Link, key string) bool {
	return link.Form == note.Wiki && !link.OfBase && len(key) < maxKey && !strings.Contains(link.Target, "/") && !name.IsNote(link.Target)
}

// LinkingByName returns some of the files that link to a file, in no order: those
// of which the index alone is sure.
func LinkingByName(v *view.View, to *catalog.Entry) (entries []*catalog.Entry, err error) {
	key := v.Catalog.OwnName(to)
	if key == "" {
		return nil, nil
	}
	postings, err := v.Index.Postings(keyTerm(linkKind, key), nil)
	if err != nil {
		return nil, err
	}
	for _, p := range postings {
		if p.Freq&byName == 0 {
			continue
		}
		e, err := entryOf(v, v.Index.Doc(p.Slot))
		if err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	return entries, nil
}
