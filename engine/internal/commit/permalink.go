package commit

import (
	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/name"
)

// trackedClaimants bounds the work of one change among many notes that want
// one permalink. A write to any of them needs a hash anyway.
const trackedClaimants = 64

// trackPermalinks is called before old gives way to next in the catalog, and
// its result after. It records each note that loses its permalink by that.
func (l *ledger) trackPermalinks(old, next *catalog.Entry) (after func()) {
	if old != nil && next != nil && old.Wanted == next.Wanted && old.Declared == next.Declared {
		return func() {}
	}
	type award struct {
		holder    *catalog.Entry
		permalink string
	}
	var before []award
	collect := func(wanted string) {
		n := 0
		for holder, permalink := range l.cat.Awards(wanted) {
			if n++; n > trackedClaimants {
				break
			}
			before = append(before, award{holder, permalink})
		}
	}
	for _, e := range [...]*catalog.Entry{old, next} {
		if e != nil && e.Kind == catalog.Note && (e == old || l.c.history.Scanned()) {
			collect(e.Wanted)
			if base, ok := catalog.Unsuffixed(e.Wanted); ok {
				collect(base)
			}
		}
	}
	return func() {
		for _, a := range before {
			if now := l.cat.ByPermalink(a.permalink); now == nil || now.ID != a.holder.ID {
				l.formers[name.Fold(a.permalink)] = history.Former{ID: a.holder.ID, Path: a.holder.Path, Time: l.now}
			}
		}
	}
}
