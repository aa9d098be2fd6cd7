package read

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/search"
)

// ignoredLife is how long the list of ignored files serves an editor, which asks at
// every keystroke. A list of problems always makes a new one.
const ignoredLife = 30 * time.Second

// ignoredFiles remembers the files that .syncdignore hides. No catalog has them and no
// event tells of them, so finding them takes a walk.
type ignoredFiles struct {
	mu     sync.Mutex
	walked time.Time
	byKey  map[string][]ignoredFile // by the key of a link to each, in the order of backwards
}

type ignoredFile struct{ path, backwards string }

// backwards spells a path from its end, folded, without ".md" and with a "/" at its root.
// In that order, the paths with one ending lie together, from the one that is no more than it.
func backwards(path string) string {
	spelled := []byte("/" + name.TrimNote(name.Fold(strings.TrimLeft(path, "/"))))
	slices.Reverse(spelled)
	return string(spelled)
}

// ignoredSince returns the ignored files as they were at a time, or later.
func (r *reading) ignoredSince(ctx context.Context, since time.Time) (map[string][]ignoredFile, error) {
	known := &r.ignored
	known.mu.Lock()
	defer known.mu.Unlock()
	if !known.walked.Before(since) {
		return known.byKey, nil
	}
	began := time.Now()
	paths, err := r.vault.Ignored(ctx, func(path string) bool {
		e := r.Catalog.Get(path)
		return e != nil && e.IsFile()
	})
	if err != nil {
		return nil, err
	}
	known.walked, known.byKey = began, map[string][]ignoredFile{}
	for _, p := range paths {
		key := catalog.LinkKey(p)
		known.byKey[key] = append(known.byKey[key], ignoredFile{path: p, backwards: backwards(p)})
	}
	for _, namesakes := range known.byKey {
		slices.SortFunc(namesakes, func(a, b ignoredFile) int { return strings.Compare(a.backwards, b.backwards) })
	}
	return known.byKey, nil
}

// findIgnored is ignoredSince, but gives a query the same list however often it asks.
// A caller with a scope is told of none.
func (r *reading) findIgnored(ctx context.Context, since time.Time) (_ map[string][]ignoredFile, err error) {
	disk := r.diskFacts()
	if disk.ignored == nil && r.scope == nil {
		disk.ignored, err = r.ignoredSince(ctx, since)
	}
	return disk.ignored, err
}

// mayLinkToIgnored returns the files with a link by the name of a file that is ignored now.
func (r *reading) mayLinkToIgnored(ctx context.Context) (map[*catalog.Entry]bool, error) {
	byKey, err := r.findIgnored(ctx, time.Now())
	found := map[*catalog.Entry]bool{}
	for key := range byKey {
		linking, err := search.Linking(r.View, key)
		if err != nil {
			return nil, err
		}
		for _, e := range linking {
			found[e] = true
		}
	}
	return found, err
}

// leadsToIgnored reports whether a link names a file that .syncdignore hides.
func (r *reading) leadsToIgnored(ctx context.Context, from *catalog.Entry, link note.Link) (bool, error) {
	byKey, err := r.findIgnored(ctx, time.Now().Add(-ignoredLife))
	if len(byKey) == 0 {
		return false, err
	}
	namesakes := byKey[catalog.LinkKey(link.Target)]
	anyOnDisk := func(wanted string, matches func(have, wanted string) bool) bool {
		i, _ := slices.BinarySearchFunc(namesakes, wanted, func(f ignoredFile, s string) int { return strings.Compare(f.backwards, s) })
		for ; i < len(namesakes) && matches(namesakes[i].backwards, wanted); i++ {
			if r.isOnDisk(place{path: namesakes[i].path}) {
				return true
			}
		}
		return false
	}
	beside := path.Join(name.Dir(from.Path), link.Target)
	return anyOnDisk(backwards(beside), func(have, wanted string) bool { return have == wanted }) ||
		anyOnDisk(backwards(link.Target), strings.HasPrefix), err
}
