package write

import (
	"maps"
	"slices"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/sighting"
)

// A followUp does a write's work on a note that was saved after the write had
// picked its notes. path is where the note was before the write.
type followUp struct {
	write int
	plan  func(path string, f *file) error
}

// follow adds a follow-up to the write that is being planned.
func (p *plan) follow(plan func(path string, f *file) error) {
	p.followUps = append(p.followUps, followUp{write: p.write, plan: plan})
}

// skipLate lists what a follow-up leaves alone, unless its write has listed it already.
func (p *plan) skipLate(skipped ...Skipped) {
	r := &p.planned[p.write]
	for _, s := range skipped {
		if !slices.ContainsFunc(r.Skipped, func(listed Skipped) bool { return listed.Path == s.Path }) {
			r.Skipped = append(r.Skipped, s)
		}
	}
}

// catchUp gives the follow-ups the notes that were saved since the plan began.
func (p *plan) catchUp() error {
	if len(p.followUps) == 0 {
		return nil
	}
	saved, err := p.savedSince()
	if err != nil {
		return err
	}
	moved, err := p.refreshCarried()
	if err != nil {
		return err
	}
	before := len(p.steps)
	p.saved = saved
	for _, path := range slices.Sorted(maps.Keys(saved)) {
		var f *file
		switch now := moved[path]; {
		case p.lastStep[path] == nil:
			delete(p.files, path)
			if f, err = p.load(path); err != nil {
				return err
			}
			p.browsed[path] = true
		case now != nil && len(p.writes) == 1 && p.files[now.path] == now:
			f = now
		default:
			continue // its own step will be planned again
		}
		for _, up := range p.followUps {
			p.write = up.write
			if f.data != nil {
				if err := up.plan(path, p.files[f.path]); err != nil {
					return p.unlikePlan(err)
				}
			}
		}
	}
	for _, s := range p.steps[before:] {
		if r := &p.planned[s.write]; r.Action == actionUnchanged {
			r.Action = actionUpdated
		}
	}
	for _, up := range p.followUps {
		if len(saved) > 0 && up.write >= 0 {
			p.results[up.write] = p.describe(up.write)
		}
	}
	p.putLast(saved)
	return nil
}

// savedSince returns the notes that have changed since the plan took its view.
func (p *plan) savedSince() (map[string]bool, error) {
	if err := p.committer.Flush(p.ctx); err != nil {
		return nil, err
	}
	saved := map[string]bool{}
	err := p.history.View(func(t *history.Tx) error {
		for c := range t.Since(p.view.Revision) {
			if c.Kind != history.Deleted && sighting.KindOf(c.Path) != catalog.Attachment {
				saved[c.Path] = true
			}
		}
		return nil
	})
	return saved, err
}

// putLast moves the steps of notes that someone is typing in to the end, where their
// saves wait for the commit the least. It keeps each path's steps in order, and
// passes no rename.
func (p *plan) putLast(busy map[string]bool) {
	start := len(p.steps)
	for start > 0 && p.steps[start-1].from == "" && p.steps[start-1].tidy == 0 && p.steps[start-1].write == len(p.writes)-1 {
		start--
	}
	rank := func(s *step) int {
		if busy[s.path] {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(p.steps[start:], func(a, b *step) int { return rank(a) - rank(b) })
}
