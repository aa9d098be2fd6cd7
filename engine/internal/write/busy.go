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

// hasJustShrunk reports whether the last outside changes made a file shorter,
// which is how a save in place looks until it is finished.
func (p *plan) hasJustShrunk(f *file) (shrunk bool) {
	since := p.env.Now().Add(-vault.SaveTime)
	_ = p.history.View(func(t *history.Tx) error { // if history cannot be read, a later step refuses the write
		head, known := t.Head(f.origin)
		shrunk = known && f.size < head.Size // the change is not logged yet
		for c, ok := t.Change(head.Revision); ok && !shrunk && c.Marks&history.Outside != 0; c, ok = t.Change(c.Prev) {
			shrunk = f.size < c.Old.Size
			if c.Old.Time.Before(since) {
				break
			}
		}
		return nil
	})
	return shrunk
}
