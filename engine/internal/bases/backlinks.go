package bases

import (
	"slices"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/note"
)

// A linkGraph holds where the links of some files lead, so that those files are not
// read again for each row. The index knows a link only by its key, which thousands
// of README.md may share, and a hub is listed under thousands of keys.
//
// A file is added when it is needed a second time: for the backlinks of one file,
// resolving all the other links would be a waste. Once the graph has maxGraphed
// links, the files that are not in it are read each time.
type linkGraph struct {
	sources  map[*file][]*catalog.Entry // the added files that link to each file
	links    int                        // in sources
	complete map[string]bool            // the keys all of whose linking files are added
}

// backlinksOf returns the other files that link to a file, each once, by path.
func (r *run) backlinksOf(f *file) list {
	if f.backlinks != nil {
		return f.backlinks
	}
	defer r.suspendStepLimit()()
	var sources []*catalog.Entry
	for _, key := range r.keysOf(f) {
		if !r.graph.complete[key] {
			sources = append(sources, r.sourcesOutsideGraph(f, key)...)
		}
	}
	sources = append(sources, r.graph.sources[f]...)
	r.step(len(sources))
	sources = slices.DeleteFunc(newSet(sources), func(e *catalog.Entry) bool { return e == f.Entry })
	slices.SortFunc(sources, catalog.ComparePaths)
	backlinks := make(list, len(sources))
	for i, e := range sources {
		backlinks[i] = r.file(e)
	}
	r.cache(16 * len(backlinks))
	r.expectSearches(backlinks)
	f.backlinks = backlinks
	return backlinks
}

// sourcesOutsideGraph goes through the files that have a link with a key. It adds
// some to the graph, and returns those of the rest that link to a file.
func (r *run) sourcesOutsideGraph(to *file, key string) (sources []*catalog.Entry) {
	var sure set
	if key == catalog.LinkKey(to.Path) { // the index is sure only of links by name
		found, err := r.vault.SurelyLinking(to.Entry)
		r.stopIf(err)
		sure = newSet(found)
	}
	complete := true
	for _, e := range r.linking(key) {
		r.step(1)
		if _, isSure := slices.BinarySearchFunc(sure, e, byDoc); isSure {
			sources, complete = append(sources, e), false
			continue
		}
		switch from := r.file(e); {
		case from.inGraph:
		case from.searched && r.graph.links < maxGraphed:
			r.addToGraph(from)
		default:
			from.searched, complete = true, false
			if r.linksTo(from, to) {
				sources = append(sources, e)
			}
		}
	}
	if complete {
		r.graph.complete[key] = true
	}
	return sources
}

func (r *run) addToGraph(from *file) {
	for _, l := range r.readLinks(from) {
		to := r.resolve(&link{Target: l.Target, form: l.Form, from: from})
		sources := r.graph.sources[to]
		if to != nil && (len(sources) == 0 || sources[len(sources)-1] != from.Entry) {
			r.graph.sources[to] = append(sources, from.Entry)
			r.graph.links++
		}
	}
	from.inGraph = true
}

// linksTo is hasLink for a file that may be of no further interest, whose links are not kept.
func (r *run) linksTo(from, to *file) bool {
	if from.links != nil {
		return r.hasLink(from, to)
	}
	return slices.ContainsFunc(r.readLinks(from), func(l note.Link) bool {
		return slices.Contains(r.keysOf(to), catalog.LinkKey(l.Target)) && r.resolve(&link{Target: l.Target, form: l.Form, from: from}) == to
	})
}

// readLinks returns a slice that the next load of links may overwrite.
func (r *run) readLinks(f *file) []note.Link {
	found, err := r.vault.Links(f.Entry)
	r.stopIf(err)
	r.step(len(found))
	return found
}
