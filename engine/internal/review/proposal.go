package review

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/syncd/syncd/engine/internal/history"
)

// Proposal is writes that were checked and stored, and wait for someone to accept them.
//
//syncd:public
type Proposal struct {
	ID     uint64     `json:"id"`
	By     string     `json:"by"`
	Status string     `json:"status" enum:"pending,accepted,rejected"`
	Paths  []string   `json:"paths" doc:"The files that it is about; link repairs are left out"`
	Diff   string     `json:"diff" doc:"Unified, against the files as they were when it was last written to"`
	Reason string     `json:"reason" doc:"Why it was rejected"`
	Time   time.Time  `json:"time" doc:"Of its last write"`
	Writes int        `json:"writes" doc:"How many calls it holds"`
	Files  []FileDiff `json:"files"`

	DecidedBy string    `json:"decided_by,omitempty"`
	Decided   time.Time `json:"decided,omitzero" required:"false"`
	Revision  uint64    `json:"revision,omitempty" doc:"Of its acceptance, for an undo"`
	LeftOut   []string  `json:"left_out,omitempty" doc:"The hunks that were not accepted"`
}

// Sees reports whether a path is in a caller's scope.
type Sees func(path string) bool

// Shown reports whether a caller may know of a proposal. One that only proposes
// gives its name as proposer, and knows of its own.
func Shown(p history.Proposal, proposer string, sees Sees) bool {
	return (proposer == "" || p.By == proposer) && !slices.ContainsFunc(p.Paths, func(path string) bool { return !sees(path) })
}

// Describe returns a proposal as a caller sees it.
func Describe(p history.Proposal, content history.Proposed, sees Sees) Proposal {
	files := filesOf(content, sees)
	return Proposal{
		ID: p.ID, By: p.By, Status: p.Status, Paths: append([]string{}, p.Paths...), Diff: Unified(files), Reason: p.Reason, Time: p.Time,
		Writes: p.Writes, Files: files, DecidedBy: p.DecidedBy, Decided: p.Decided, Revision: p.Revision, LeftOut: p.LeftOut,
	}
}

func filesOf(content history.Proposed, sees Sees) []FileDiff {
	files, moved := []FileDiff{}, map[uint64]int{}
	for i, m := range content.Moves {
		f := FileDiff{Path: m.To, Kind: history.Moved.String(), From: m.From, Folder: m.Folder, Hunks: []DiffHunk{proposedMove(content, i)}}
		for _, repair := range m.Repairs {
			if sees(repair.Path) {
				f.Repairs = append(f.Repairs, LinkRepair{Path: repair.Path, Diff: repair.Diff})
			}
		}
		if !m.Folder {
			moved[m.ID] = len(files)
		}
		files = append(files, f)
	}
	for _, e := range content.Edits {
		if !sees(e.Path) {
			continue
		}
		hunks := contentOf(e).Hunks
		if i, ok := moved[e.ID]; ok && e.ID != 0 {
			files[i].Hunks, files[i].Binary = append(files[i].Hunks, hunks...), e.Binary
		} else {
			files = append(files, FileDiff{Path: cmp.Or(e.Ends, e.Path), Kind: kindOf(e), Binary: e.Binary, Repair: e.Repair, Hunks: hunks})
		}
	}
	slices.SortStableFunc(files, func(a, b FileDiff) int { return strings.Compare(a.Path, b.Path) })
	return files
}

func proposedMove(content history.Proposed, i int) DiffHunk {
	m, earlier := content.Moves[i], 0
	for _, other := range content.Moves[:i] {
		if other.From == m.From && other.To == m.To {
			earlier++
		}
	}
	return moveOf(m.From, m.To, earlier)
}

// Narrow returns the part of a proposal that some hunks make, the ids of the other
// hunks, and those among chosen that it does not have.
func Narrow(content history.Proposed, chosen Chosen, sees Sees) (part history.Proposed, leftOut, unknown []string) {
	if chosen == nil {
		return content, nil, nil
	}
	known := Chosen{}
	takes := func(h DiffHunk) bool {
		known[h.ID] = true
		if !chosen.Has(h) {
			leftOut = append(leftOut, h.ID)
		}
		return chosen.Has(h)
	}
	for i, m := range content.Moves {
		if takes(proposedMove(content, i)) {
			part.Moves = append(part.Moves, m)
		}
	}
	for _, e := range content.Edits {
		if !sees(e.Path) {
			continue
		}
		c, some := contentOf(e), false
		for _, h := range c.Hunks {
			some = takes(h) || some
		}
		if some && !c.Whole {
			e.After = c.With(chosen.Has)
			e.New = HashOf(e.After)
		}
		if some {
			part.Edits = append(part.Edits, e)
		}
	}
	if leftOut == nil { // all that the caller can see stands for the repairs that it cannot, too
		part = content
	}
	return part, leftOut, chosen.Beyond(known)
}
