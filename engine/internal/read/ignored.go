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
	byKey  map[string][]string // their paths, by the key of a link to each
}

// ignoredSince returns the ignored files as they were at a time, or later.
func (r *reading) ignoredSince(ctx context.Context, since time.Time) (map[string][]string, error) {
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
	known.walked, known.byKey = began, map[string][]string{}
	for _, p := range paths {
		key := catalog.LinkKey(p)
		known.byKey[key] = append(known.byKey[key], p)
	}
	return known.byKey, nil
}

// findIgnored is ignoredSince, but gives a query the same list however often it asks.
// A caller with a scope is told of none.
func (r *reading) findIgnored(ctx context.Context, since time.Time) (_ map[string][]string, err error) {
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
	key := func(p string) string { return "/" + name.TrimNote(name.Fold(strings.TrimLeft(p, "/"))) }
	beside := key(path.Join(name.Dir(from.Path), link.Target))
	return slices.ContainsFunc(byKey[catalog.LinkKey(link.Target)], func(p string) bool {
		if key(p) != beside && !strings.HasSuffix(key(p), key(link.Target)) {
			return false
		}
		return r.isOnDisk(place{path: p})
	}), err
}
