package engine

import (
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/name"
)

const (
	// handoverRisk is how long a permalink that passed to another note may still be meant for the first.
	handoverRisk = 24 * time.Hour
	// trackedClaimants bounds the work of one change among many notes that want
	// one permalink. A write to any of them needs a hash anyway.
	trackedClaimants = 64
)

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
		if e != nil && e.Kind == catalog.Note && (e == old || l.c.e.history.Scanned()) {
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

func (e *Engine) former(permalink string) (former history.Former, found bool, err error) {
	err = e.history.View(func(t *history.Tx) error {
		former, found = t.Former(name.Fold(permalink))
		return nil
	})
	return former, found, err
}

// checkUncontested refuses a write without a hash to a permalink that may not
// mean the note that the writer thinks it does.
func (p *plan) checkUncontested(permalink string, target *catalog.Entry) error {
	former, found, err := p.e.former(permalink)
	if err != nil {
		return err
	}
	passed := found && former.ID != target.ID && p.e.now().Sub(former.Time) < handoverRisk
	if !passed && !p.cat.Contested(target) {
		return nil
	}
	refusal := errorf(CodeAmbiguous, "several notes want the permalink %q, or it has just passed from one to another; name the note by its path, or send its hash", permalink)
	for claimant := range p.cat.Claimants(target.Wanted) {
		if p.scope.sees(claimant) && len(refusal.Candidates) < maxCandidates {
			refusal.Candidates = append(refusal.Candidates, claimant.Path)
		}
	}
	return refusal
}

// withOwnPermalink returns next as it may be written over old: with a suffixed
// permalink in its frontmatter, if the one that it wants is another note's.
func (p *plan) withOwnPermalink(old, next *file) (*file, error) {
	want := next.entry()
	if want.Kind != catalog.Note || want.ConflictCopy() || next.data == nil {
		return next, nil
	}
	wanted := want.Wanted
	if old.exists() {
		had := old.entry()
		if had.Wanted == wanted && had.Declared == want.Declared {
			return next, nil
		}
	}
	if err := p.needWhole(); err != nil {
		return nil, err
	}
	permalink := p.claim(wanted, next.path)
	if permalink == wanted {
		return next, nil
	}
	if old.exists() {
		if base, ok := catalog.Unsuffixed(old.entry().Wanted); ok && base == wanted {
			permalink = p.claim(old.entry().Wanted, next.path) // it keeps the suffix that it has
		}
	}
	data, err := edit.SetPermalink(next.data, permalink)
	if err == nil {
		return newFile(next.path, data), nil
	}
	// Frontmatter that cannot take a permalink is fine if the note would lose the contest.
	trial := p.e.working.clone()
	trial.Put(want)
	if holder := trial.ByPermalink(wanted); holder != nil && holder.Path != next.path {
		return next, nil
	}
	return nil, errorf(CodeBadFrontmatter, "another note has the permalink %q, and this one cannot be given its own: %v", wanted, err).at(next.path)
}
