package write

import (
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/vault"
)

// awaitWriters refuses a call if a program is writing a file that it would replace
// or remove. Each step checks for writers too, but by then there may be earlier
// steps to take back, and it does not know that a file has shrunk.
func (p *plan) awaitWriters() error {
	for _, s := range p.steps {
		if s.from != "" || s.old.origin == "" { // origin is its path before any of the call's renames
			continue
		}
		var err error
		if p.hasJustShrunk(s.old) {
			err = p.vault.AwaitSave(s.old.origin)
		} else if len(p.steps) > 1 {
			err = p.vault.AwaitWriters(s.old.origin)
		}
		if err != nil {
			return p.redact(s.old.origin, err)
		}
	}
	return nil
}

// savesCompared is how far back in a run of quick saves hasJustShrunk looks.
const savesCompared = 8

// hasJustShrunk reports whether the last outside changes made a file shorter, which
// is how a save in place looks until it is finished. In a run of quick saves the log
// may have only each one's first half, so the comparison goes back through the run.
func (p *plan) hasJustShrunk(f *file) (shrunk bool) {
	_ = p.history.View(func(t *history.Tx) error { // if history cannot be read, a later step refuses the write
		head, known := t.Head(f.origin)
		shrunk = known && f.size < head.Size // the change is not logged yet
		revision := head.Revision
		for range savesCompared {
			c, ok := t.Change(revision)
			if shrunk || !ok || c.Marks&history.Outside == 0 {
				break
			}
			shrunk, revision = f.size < c.Old.Size, c.Prev
			if c.Time.Sub(c.Old.Time) > vault.SaveTime {
				break
			}
		}
		return nil
	})
	return shrunk
}
