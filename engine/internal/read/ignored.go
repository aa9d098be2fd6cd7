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
func (q *Queries) ignoredSince(ctx context.Context, since time.Time) (map[string][]string, error) {
	known := &q.ignored
	known.mu.Lock()
	defer known.mu.Unlock()
	if !known.walked.Before(since) {
		return known.byKey, nil
	}
	began := time.Now()
	paths, err := q.vault.Ignored(ctx)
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

// leadsToIgnored reports whether a link names a file that .syncdignore hides, going by a
// walk since a time. A caller with a scope is not told.
func (r *reading) leadsToIgnored(ctx context.Context, since time.Time, from *catalog.Entry, link note.Link) (bool, error) {
	if r.scope != nil {
		return false, nil
	}
	byKey, err := r.ignoredSince(ctx, since)
	key := func(p string) string { return "/" + name.TrimNote(name.Fold(strings.TrimLeft(p, "/"))) }
	beside := key(path.Join(name.Dir(from.Path), link.Target))
	return slices.ContainsFunc(byKey[catalog.LinkKey(link.Target)], func(p string) bool {
		if key(p) != beside && !strings.HasSuffix(key(p), key(link.Target)) {
			return false
		}
		_, err := r.vault.Lstat(p)
		return err == nil
	}), err
}
