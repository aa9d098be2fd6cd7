package write

import (
	"errors"
	"slices"

	"github.com/syncd/syncd/engine/internal/commit"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/review"
	"github.com/syncd/syncd/engine/internal/scope"
)

// A caller that only proposes has its writes planned like anyone's, and the plan is then
// stored instead of carried out. That is decided in one place, [Writer.attempt], so it
// holds for every verb.
//
// The caller's pending proposals are planned first, as if they were accepted, so its
// writes build on them. Those that the writes touch become one proposal with them.

// The bounds of what may wait. A size counts each changed file before and after.
const (
	maxProposalSize = 16 << 20
	maxPendingEach  = 200 // of one proposer
	maxPendingSize  = 64 << 20
	maxPendingAll   = 1000 // in one vault
	maxAllSize      = 256 << 20
)

// An earlier is a pending proposal that a plan builds on.
type earlier struct {
	history.Proposal
	first, end int // its steps
	joined     bool
}

// replayPending plans the caller's pending proposals. Their steps belong to no write of
// the call, and have negative numbers. One that no longer applies is left out.
func (p *plan) replayPending() error {
	if err := p.needSeveral(); err != nil {
		return err
	}
	var pending []history.Proposal
	contents := map[uint64]history.Proposed{}
	err := p.history.View(func(t *history.Tx) error {
		for _, record := range t.Proposals() {
			if record.Status == history.Pending && !p.clashing[record.ID] && review.Shown(record, scope.Writer(p.caller), p.scope.Has) {
				pending, contents[record.ID] = append(pending, record), t.Proposed(record.ID)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, record := range pending {
		first := len(p.steps)
		err := p.applyProposal(record.ID, contents[record.ID], func() { p.write-- })
		switch {
		case err == nil:
			p.earlier = append(p.earlier, &earlier{Proposal: record, first: first, end: len(p.steps)})
		case !isLasting(err):
			return err
		case len(p.steps) > first:
			p.clashing[record.ID] = true
			return errPlanAgain
		}
	}
	renames := slices.DeleteFunc(slices.Clone(p.steps), func(s *step) bool { return s.from == "" })
	for _, s := range p.steps {
		if s.from == "" {
			p.markOnDisk(s, renames)
		} else {
			renames = renames[1:]
		}
	}
	p.held = 0
	return nil
}

// markOnDisk tells the file that a step changes, wherever the later renames take it, what the disk has of it.
func (p *plan) markOnDisk(s *step, renames []*step) {
	path := s.path
	for _, later := range renames {
		if path == later.from || name.Under(path, later.from) {
			path = later.path + path[len(later.from):]
		}
	}
	if f := p.files[path]; f != nil && f.exists() && f.onDisk == nil && s.old.exists() {
		f.onDisk = s.old
	}
}

// isLasting reports whether a refusal is about the files, and not about the moment.
func isLasting(err error) bool {
	refusal, ok := errors.AsType[*fault.Error](fault.From(err))
	return ok && !startsAgain(err) && !slices.Contains([]fault.Code{
		fault.CodeOverloaded, fault.CodeFileBusy, fault.CodeVaultUnavailable, fault.CodeDiskFull, fault.CodeInternal,
	}, refusal.Code)
}

// propose stores the plan, with the earlier proposals that it touches.
func (p *plan) propose() (BatchResult, error) {
	own := slices.DeleteFunc(slices.Clone(p.steps), func(s *step) bool { return s.write < 0 || s.idle() })
	reply := p.reply(nil, commit.Outcome{Catalog: p.cat, Revision: p.history.Revision(), Indexed: true})
	if len(own) == 0 {
		return reply, nil
	}
	repairs := p.sortRepairs()
	record := p.join(own, repairs)
	content, err := p.net(repairs)
	if err != nil {
		return BatchResult{}, err
	}
	record.Size, record.Time = content.Size(), p.env.Now().UTC()
	withdrawn := len(content.Edits)+len(content.Moves) == 0
	if !withdrawn {
		record.Paths = content.Paths()
	} else if record.ID == 0 { // its writes cancel each other
		return p.unchanged(reply), nil
	}
	if err := errors.Join(p.env.Intercept("keep"), p.committer.AnchorHistory()); err != nil {
		return BatchResult{}, err
	}
	err = p.history.Update(func(t *history.Tx) error {
		if err := checkPendingLimits(t.Proposals(), record); err != nil {
			return err
		}
		t.SetProposal(&record, content)
		if withdrawn {
			record.Status, record.DecidedBy, record.Decided = history.Rejected, record.By, record.Time
			record.Reason = "its proposer's last write took back all that it proposed"
			t.Decide(record)
		}
		p.markProposed(&reply, record, own)
		if p.key != "" {
			p.storeReceipt(t, reply)
		}
		return nil
	})
	return reply, err
}

func (p *plan) unchanged(reply BatchResult) BatchResult {
	for i, r := range reply.Results {
		reply.Results[i] = Result{Action: actionUnchanged, Path: r.Path, Revision: r.Revision, Indexed: true, Updated: []string{}}
	}
	return reply
}

// join marks the earlier proposals that some steps touch, and returns the record of them
// all.
func (p *plan) join(own []*step, repairs moveRepairs) history.Proposal {
	pathsOf := func(steps []*step) (paths []string) {
		for _, s := range steps {
			if !repairs.remade[s] || repairs.ties[s] {
				paths = append(append(paths, s.paths()...), s.path, s.vacated())
			}
		}
		return paths
	}
	touched := map[string]bool{} // with the folders over them
	for _, path := range pathsOf(own) {
		for key := name.Fold(path); key != "" && !touched[key]; key = name.Dir(key) {
			touched[key] = true
		}
	}
	record := history.Proposal{By: scope.Writer(p.caller), Status: history.Pending, Writes: 1}
	for _, e := range p.earlier {
		paths := append(pathsOf(p.steps[e.first:e.end]), e.Paths...)
		e.joined = slices.ContainsFunc(paths, func(path string) bool { return touched[name.Fold(path)] })
		if !e.joined {
			continue
		}
		if record.ID == 0 {
			record.ID, record.Paths = e.ID, e.Paths
		} else {
			record.Joined = append(record.Joined, e.ID)
		}
		record.Writes, record.Joined = record.Writes+e.Writes, append(record.Joined, e.Joined...)
	}
	return record
}

// checkPendingLimits refuses a proposal that would go past a bound.
func checkPendingLimits(all []history.Proposal, record history.Proposal) error {
	if record.Size > maxProposalSize {
		return errProposalTooLarge()
	}
	ownCount, ownSize, count, size := 1, record.Size, 1, record.Size
	for _, other := range all {
		if other.Status != history.Pending || other.ID == record.ID || slices.Contains(record.Joined, other.ID) {
			continue
		}
		count, size = count+1, size+other.Size
		if other.By == record.By {
			ownCount, ownSize = ownCount+1, ownSize+other.Size
		}
	}
	const advice = "and this write was not stored; ask the vault's owner to accept or reject some"
	switch {
	case ownCount > maxPendingEach || ownSize > maxPendingSize:
		return fault.Errorf(fault.CodeTooLarge, "one proposer may have %d proposals of %d MiB in all pending, %s", maxPendingEach, maxPendingSize>>20, advice)
	case count > maxPendingAll || size > maxAllSize:
		return fault.Errorf(fault.CodeTooLarge, "a vault may have %d proposals of %d MiB in all pending, %s", maxPendingAll, maxAllSize>>20, advice)
	}
	return nil
}

func errProposalTooLarge() error {
	return fault.Errorf(fault.CodeTooLarge, "a proposal may hold %d MiB of files, counting each before and after, and this write was not stored; propose less at once, or ask the vault's owner to make it", maxProposalSize>>20)
}

// markProposed makes a reply say that nothing has happened yet. It names no revision,
// which a caller might take for its own and undo.
func (p *plan) markProposed(reply *BatchResult, record history.Proposal, own []*step) {
	reply.Action, reply.Proposal, reply.Revision, reply.Indexed = actionProposed, record.ID, 0, false
	wrote, renames := map[int]bool{}, map[int]string{}
	for _, s := range own {
		wrote[s.write] = true
		if len(s.carried) > 0 && p.scope.Has(s.path) {
			renames[s.write] += review.Rename(s.from, s.path)
		}
	}
	for i := range reply.Results {
		r := &reply.Results[i]
		r.Revision, r.Indexed = 0, false
		if wrote[i] {
			r.Action, r.Proposal, r.Diff = actionProposed, record.ID, renames[i]+r.Diff
		}
		if record.Status != history.Pending {
			r.Warnings = append(r.Warnings, "this takes back all that the proposal held, so it is withdrawn")
		}
		if p.batch {
			reply.Diff += r.Diff
		}
	}
}
