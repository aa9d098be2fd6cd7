package write

import (
	"slices"
	"strings"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/lookup"
	"github.com/syncd/syncd/engine/internal/note"
)

// handoverRisk is how long a permalink that passed to another note may still be meant for the first.
const handoverRisk = 24 * time.Hour

// checkUncontested refuses a write without a hash to a permalink that may not
// mean the note that the writer thinks it does.
func (p *plan) checkUncontested(permalink string, target *catalog.Entry) error {
	former, found, err := p.lookup.Former(permalink)
	if err != nil {
		return err
	}
	passed := found && former.ID != target.ID && p.env.Now().Sub(former.Time) < handoverRisk
	if !passed && !p.cat.Contested(target) {
		return nil
	}
	refusal := fault.Errorf(fault.CodeAmbiguous, "several notes want the permalink %q, or it has just passed from one to another; name the note by its path, or send its hash", permalink)
	for claimant := range p.cat.Claimants(target.Wanted) {
		if p.scope.Sees(claimant) && len(refusal.Candidates) < lookup.MaxCandidates {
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
	if err := p.needSettled(); err != nil {
		return nil, err
	}
	var permalink string
	switch holder := p.cat.ByPermalink(wanted); {
	case p.beyondScope(want):
		permalink = p.claim(note.Slug(next.path), next.path)
	case p.opts.DryRun && holder != nil && !p.scope.Sees(holder):
		return next, nil // a suffix would show, and leave no trace, that a hidden note exists
	default:
		permalink = p.claim(wanted, next.path)
	}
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
	trial := p.committer.CloneCatalog()
	trial.Put(want)
	if holder := trial.ByPermalink(wanted); holder != nil && holder.Path != next.path {
		return next, nil
	}
	return nil, fault.At(next.path, fault.Errorf(fault.CodeBadFrontmatter, "another note has the permalink %q, and this one cannot be given its own: %v", wanted, err))
}

// beyondScope reports whether a note declares a permalink that reads as a path which
// the caller cannot see, and not as its own. Such a note always gets its own path's
// instead, so that the reply is the same whether or not a hidden note has that one.
func (p *plan) beyondScope(e *catalog.Entry) bool {
	ownTop, _, _ := strings.Cut(note.Slug(e.Path), "/")
	return e.Declared && strings.Contains(e.Wanted, "/") && !p.scope.Has(e.Wanted) && !p.scope.Has(e.Wanted+".md") &&
		!slices.Contains(strings.Split(e.Wanted, "/"), ownTop)
}
