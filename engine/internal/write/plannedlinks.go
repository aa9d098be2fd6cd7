package write

import (
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
)

// plannedLinks indexes the links of a plan's files, so that each move of a batch
// reads only the files that have changed since the move before.
type plannedLinks struct {
	unread []string
	byKey  map[string][]string // the paths that have, or had, a link by that name
}

// setFile makes f what the plan has at its path.
func (p *plan) setFile(f *file) {
	p.files[f.path] = f
	if p.several {
		p.links.unread = append(p.links.unread, f.path)
	}
}

// candidates returns the paths of the files that may have a link by one of the keys.
func (l *plannedLinks) candidates(files map[string]*file, keys map[string]bool) map[string]bool {
	if l.byKey == nil {
		l.byKey = map[string][]string{}
	}
	slices.Sort(l.unread)
	for _, path := range slices.Compact(l.unread) {
		n := files[path].note()
		if n == nil {
			continue
		}
		for _, link := range n.Links {
			key := catalog.LinkKey(link.Target)
			if paths := l.byKey[key]; len(paths) == 0 || paths[len(paths)-1] != path {
				l.byKey[strings.Clone(key)] = append(paths, path) // or the key would hold the note's text
			}
		}
	}
	l.unread = nil
	found := map[string]bool{}
	for key := range keys {
		for _, path := range l.byKey[key] {
			found[path] = true
		}
	}
	return found
}
