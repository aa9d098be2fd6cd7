package reconcile

import (
	"cmp"
	"slices"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/sighting"
	"github.com/syncd/syncd/engine/internal/vault"
)

// A polled tree is compared only every few seconds. People go on typing where they
// typed last, so the notes that changed last are looked at far more often, and so are
// their folders, for new neighbours. That costs the same in a vault of any size.
const (
	hotEvery = 300 * time.Millisecond
	// hotNotes is how many are hot for being last in the log, and again for their mtime.
	// The log knows nothing of the time before the first scan, and a file can have any mtime.
	hotNotes = 12
	// maxStats is the size of the largest folder whose files all get a stat when it changes.
	maxStats = 500
)

// hotSet is what is hot in one catalog.
type hotSet struct {
	of      *catalog.Catalog
	polled  []string
	notes   []*catalog.Entry
	missing map[*catalog.Entry]bool // those of notes that a scan has been started for
	folders map[string]vault.Stat   // as last seen; zero before that
}

// pollHot runs until the vault closes, and sleeps while nothing is polled.
func (r *Reconciler) pollHot() {
	if r.env.Await(r.env.Open, r.scanned) != nil {
		return
	}
	var hot hotSet
	for {
		var due <-chan time.Time
		wake := r.pollingBegan
		if w := r.presence.watching(); w != nil {
			if polled, _ := w.Polling(); len(polled) > 0 {
				r.lookAtHot(&hot, polled)
				due, wake = time.After(hotEvery), nil
			}
		}
		if due == nil {
			hot = hotSet{}
		}
		select {
		case <-due:
		case <-wake:
		case <-r.env.Open.Done():
			return
		}
	}
}

// wakeHot has pollHot see whether anything is polled.
func (r *Reconciler) wakeHot() {
	select {
	case r.pollingBegan <- struct{}{}:
	default:
	}
}

func (r *Reconciler) lookAtHot(hot *hotSet, polled []string) {
	if r.Err() != nil {
		return
	}
	if cat := r.committer.Catalog(); cat != hot.of || !slices.Equal(polled, hot.polled) {
		hot.choose(cat, polled)
	}
	for _, e := range hot.notes {
		switch info, err := r.vault.Lstat(e.Path); {
		case err != nil && !hot.missing[e]: // only a scan can tell a deletion from a move
			hot.missing[e] = true
			r.scanPolled()
		case err == nil && !info.Evicted && !sighting.Vouches(e, info):
			r.LookAt(e.Path, Hint{}, true)
		}
	}
	for dir, last := range hot.folders {
		if info, err := r.vault.Lstat(dir); err == nil && info.Stat != last {
			hot.folders[dir] = info.Stat
			r.compareFolder(hot.of, dir)
		}
	}
}

func (h *hotSet) choose(cat *catalog.Catalog, polled []string) {
	var logged, modified []*catalog.Entry
	for _, dir := range polled {
		for e := range cat.Under(dir) {
			if e.HasRecord() {
				logged = keepLast(logged, e, func(a, b *catalog.Entry) int { return cmp.Compare(a.Revision, b.Revision) })
				modified = keepLast(modified, e, func(a, b *catalog.Entry) int { return cmp.Compare(a.Stat.Mtime, b.Stat.Mtime) })
			}
		}
	}
	modified = slices.DeleteFunc(modified, func(e *catalog.Entry) bool { return slices.Contains(logged, e) })
	before := *h
	*h = hotSet{of: cat, polled: polled, notes: append(logged, modified...), missing: map[*catalog.Entry]bool{}, folders: map[string]vault.Stat{}}
	for _, dir := range polled[:min(len(polled), hotNotes)] {
		h.folders[dir] = before.folders[dir]
	}
	for _, e := range h.notes {
		h.folders[name.Dir(e.Path)] = before.folders[name.Dir(e.Path)]
		h.missing[e] = before.missing[e]
	}
}

// keepLast adds e to a sorted list, and keeps its last hotNotes.
func keepLast(sorted []*catalog.Entry, e *catalog.Entry, order func(a, b *catalog.Entry) int) []*catalog.Entry {
	at, _ := slices.BinarySearchFunc(sorted, e, order)
	if len(sorted) < hotNotes {
		return slices.Insert(sorted, at, e)
	}
	if at > 0 {
		copy(sorted, sorted[1:at])
		sorted[at-1] = e
	}
	return sorted
}

// compareFolder looks at what has come into a folder or been replaced in it, and scans
// its new subfolders. What has gone is left to the next scan, which may find where it went.
func (r *Reconciler) compareFolder(cat *catalog.Catalog, dir string) {
	names, _ := r.vault.List(dir) // the next scan reports a failure
	for _, base := range names {
		path := name.Join(dir, base)
		known := cat.Get(path)
		if known != nil && len(names) > maxStats || known == nil && holdsAny(cat, path) || r.vault.Skipped(path, false) {
			continue
		}
		switch info, err := r.vault.Lstat(path); {
		case err != nil:
		case info.Kind == vault.Dir:
			r.ScanTree(path, Hint{})
		case info.Kind == vault.File && (known == nil || known.Stat != catalog.Stat(info.Stat)):
			r.LookAt(path, Hint{}, false)
		}
	}
}

func holdsAny(cat *catalog.Catalog, dir string) bool {
	for range cat.Under(dir) {
		return true
	}
	return false
}
