package write

import (
	"errors"
	"time"

	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/vault"
)

const (
	// maxReplans is how many steps a call plans again before it starts afresh, which is
	// cheaper once so much has changed.
	maxReplans = 64
	// A file that vanished or was emptied is given this long to come back.
	midSavePatience = 250 * time.Millisecond
)

// repeatable reports whether a step may be made for other bytes than it was planned for.
func (p *plan) repeatable(s *step) bool { return s.again != nil && p.opts.Plan == "" }

func (p *plan) mayReplan(s *step) bool {
	return p.hold != nil && p.repeatable(s) && p.replans < maxReplans
}

// replan makes a step anew for what its file holds now: known, or else what is read
// from the disk. The plan is in the file's lane. It fails with vault.ErrChanged if the
// whole call must be planned again.
func (p *plan) replan(s *step, known *file, intent *history.Intent, place int) (err error) {
	if !p.mayReplan(s) {
		return vault.ErrChanged
	}
	p.replans++
	old := known
	for deadline := time.Now().Add(midSavePatience); old == nil; {
		if old, err = p.read(s.path, true); errors.Is(err, errMidSave) && time.Now().Before(deadline) {
			time.Sleep(2 * time.Millisecond)
		} else if err != nil {
			return vault.ErrChanged
		}
	}
	if !old.exists() {
		return vault.ErrChanged
	}
	next, err := s.again(old)
	if err != nil {
		return vault.ErrChanged // planning the call again gives the refusal its proper form
	}
	wasOld, wasNext := s.old, s.next
	s.prepared.Discard()
	s.old, s.next, s.prepared, s.seen = old, next, nil, nil
	if next.exists() {
		p.revise(s.write, wasNext, next)
	} else {
		p.revise(s.write, wasOld, old)
	}
	intent.Steps[place] = s.record()
	if intent.ID == 0 {
		intent = nil
	}
	return p.keepOld([]*step{s}, intent)
}

// revise brings a write's result up to date, after one of its files has turned out otherwise.
func (p *plan) revise(write int, was, now *file) {
	if r := &p.planned[write]; r.Path == was.path && r.Hash == history.HashText(was.hash) {
		fresh := resultFor(r.Action, now)
		r.Hash, r.Title = fresh.Hash, fresh.Title
	}
	p.results[write] = p.describe(write)
}
