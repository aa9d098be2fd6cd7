package history

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

const (
	// proposalsBucket maps a proposal's id to its Proposal, and id 0 to a proposalsState.
	proposalsBucket bucket = "proposals"
	// proposedBucket maps a proposal's id to its Proposed, which a list need not read. All are JSON.
	proposedBucket bucket = "proposed"
)

// proposalsFormat is the version of what those buckets hold.
const proposalsFormat = 1

// How many decided proposals are kept, newest first, and how much of their text.
const (
	maxDecided      = 200
	maxDecidedBytes = 64 << 20
)

// The statuses of a proposal. They are stored.
const (
	Pending  = "pending"
	Accepted = "accepted"
	Rejected = "rejected"
)

// Proposal is the record of writes that were stored instead of made. It has no file's text.
type Proposal struct {
	ID     uint64    `json:"id"`
	By     string    `json:"by"`
	Status string    `json:"status"`
	Time   time.Time `json:"time"` // of its last write
	Writes int       `json:"writes"`
	Size   int       `json:"size"`             // bytes of files that it holds
	Paths  []string  `json:"paths"`            // all that it is about, but for link repairs
	Joined []uint64  `json:"joined,omitempty"` // the proposals that became part of it

	DecidedBy string    `json:"decided_by,omitempty"`
	Decided   time.Time `json:"decided,omitzero"`
	Reason    string    `json:"reason,omitempty"`
	Revision  uint64    `json:"revision,omitempty"` // of its acceptance
	LeftOut   []string  `json:"left_out,omitempty"` // hunks
}

// Proposed is what a proposal would do, net.
type Proposed struct {
	Edits []Edit         `json:"edits"`
	Moves []ProposedMove `json:"moves"` // in order
}

// Edit is the net change to one file's bytes.
type Edit struct {
	Path   string   `json:"path"`           // where the file is, or is to be made
	Ends   string   `json:"ends,omitempty"` // where the proposal's moves leave it, if elsewhere
	ID     uint64   `json:"id,omitempty"`
	Old    TextHash `json:"old,omitzero"` // the zero hash is no file
	New    TextHash `json:"new,omitzero"`
	Before []byte   `json:"before,omitempty"` // never of a binary file
	After  []byte   `json:"after,omitempty"`
	Binary bool     `json:"binary,omitempty"`
	Repair bool     `json:"repair,omitempty"`
	Tidy   int      `json:"tidy,omitempty"` // how many folders a deletion removes, if it leaves them empty

	// Blank is what a new note starts as, if anyone may make it meanwhile, as a daily note.
	Blank *[]byte `json:"blank,omitempty"`
	// Paired says that text moves between this file and another of the proposal.
	Paired bool `json:"paired,omitempty"`
}

// Creates reports whether there was no file before.
func (e Edit) Creates() bool { return e.Old == TextHash{} }

// Deletes reports whether there is no file after.
func (e Edit) Deletes() bool { return e.New == TextHash{} }

// ProposedMove is a move of a file or a folder. Its link repairs are worked out anew
// when it is made, and are stored only to be shown.
type ProposedMove struct {
	From      string      `json:"from"`
	To        string      `json:"to"`
	ID        uint64      `json:"id,omitempty"` // 0 for a folder
	Folder    bool        `json:"folder,omitempty"`
	KeepLinks bool        `json:"keep_links,omitempty"`
	Repairs   []ShownDiff `json:"repairs,omitempty"`
}

// ShownDiff is a unified diff of one file.
type ShownDiff struct {
	Path string `json:"path"`
	ID   uint64 `json:"id,omitempty"`
	Diff string `json:"diff"`
}

// Size returns how many bytes of files it holds.
func (p Proposed) Size() (size int) {
	for _, e := range p.Edits {
		size += len(e.Before) + len(e.After)
		if e.Blank != nil {
			size += len(*e.Blank)
		}
	}
	for _, m := range p.Moves {
		for _, repair := range m.Repairs {
			size += len(repair.Diff)
		}
	}
	return size
}

type proposalsState struct {
	Format int    `json:"format"`
	Last   uint64 `json:"last"` // id; none is given twice
}

func (t *Tx) proposalsState() (st proposalsState) {
	if t.getJSON(proposalsBucket, numberKey(0), &st); st.Format > proposalsFormat {
		t.fail(fmt.Errorf("the proposals have format %d, %w (this one reads format %d); upgrade syncd", st.Format, ErrNewer, proposalsFormat))
	}
	return st
}

// Proposals returns every record, oldest first.
func (t *Tx) Proposals() (all []Proposal) {
	t.proposalsState()
	for _, value := range t.from(proposalsBucket, numberKey(1)) {
		var p Proposal
		// Mending a damaged store may have kept a record and not its content.
		if !t.malformed(proposalsBucket, json.Unmarshal(value, &p)) && t.bucket(proposedBucket).Get(numberKey(p.ID)) != nil {
			all = append(all, p)
		}
	}
	return all
}

// Proposal returns the record with an id, or the one that it became part of.
func (t *Tx) Proposal(id uint64) (Proposal, bool) {
	for _, p := range t.Proposals() {
		if p.ID == id || slices.Contains(p.Joined, id) {
			return p, true
		}
	}
	return Proposal{}, false
}

// Proposed returns what a proposal would do.
func (t *Tx) Proposed(id uint64) (p Proposed) {
	t.getJSON(proposedBucket, numberKey(id), &p)
	return p
}

// SetProposal stores a proposal in place of those that it joins, and gives a new one its ID.
func (t *Tx) SetProposal(p *Proposal, content Proposed) {
	st := t.proposalsState()
	if last, _ := t.bucket(proposalsBucket).Cursor().Last(); last != nil {
		st.Last = max(st.Last, binary.BigEndian.Uint64(last)) // the state may have been lost to damage
	}
	if p.ID == 0 {
		st.Last++
		p.ID = st.Last
	}
	for _, id := range p.Joined {
		t.dropProposal(id)
	}
	t.putJSON(proposalsBucket, numberKey(0), proposalsState{Format: proposalsFormat, Last: st.Last})
	t.putJSON(proposalsBucket, numberKey(p.ID), p)
	t.putJSON(proposedBucket, numberKey(p.ID), content)
}

// Decide stores a proposal's record once it is no longer pending, and drops the
// decided ones that are then too many.
func (t *Tx) Decide(p Proposal) {
	p.Decided = t.stamp(p.Decided)
	t.putJSON(proposalsBucket, numberKey(p.ID), p)
	decided := slices.DeleteFunc(t.Proposals(), func(p Proposal) bool { return p.Status == Pending })
	slices.SortFunc(decided, func(a, b Proposal) int { return cmp.Or(b.Decided.Compare(a.Decided), cmp.Compare(b.ID, a.ID)) })
	size := 0
	for i, old := range decided {
		if size += old.Size; old.ID != p.ID && (i >= maxDecided || size > maxDecidedBytes) {
			t.dropProposal(old.ID)
		}
	}
}

func (t *Tx) dropProposal(id uint64) {
	t.delete(proposalsBucket, numberKey(id))
	t.delete(proposedBucket, numberKey(id))
}

// pruneProposals drops those that were decided before a time. A pending one waits for good.
func (t *Tx) pruneProposals(before time.Time) {
	for _, p := range t.Proposals() {
		if p.Status != Pending && p.Decided.Before(before) {
			t.dropProposal(p.ID)
		}
	}
}

// forgetProposals takes a file's text out of every proposal. One that is left with
// nothing goes; the others keep what they do to other files.
//
// One that moves text to or from the file loses all of its text, and is rejected if it
// was pending. Its other half would hold what is to be forgotten, or only delete.
func (t *Tx) forgetProposals(of past) {
	for _, p := range t.Proposals() {
		is := func(id uint64, path string) bool {
			if id == 0 { // a new file, which is another if it still waits for a path that this one has left
				return path == of.path || of.paths[path] && p.Status != Pending
			}
			return !of.others[id] && (of.files[id] || of.paths[path])
		}
		content := t.Proposed(p.ID)
		if slices.ContainsFunc(content.Edits, func(e Edit) bool { return e.Paired && is(e.ID, e.Path) }) {
			if p.Size = 0; p.Status == Pending {
				p.Status, p.DecidedBy, p.Decided = Rejected, "owner", t.stamp(time.Now().UTC())
				p.Reason = "it moved text to or from a note whose past was then forgotten; propose it again"
			}
			t.SetProposal(&p, Proposed{})
			continue
		}
		edits := len(content.Edits)
		content.Edits = slices.DeleteFunc(content.Edits, func(e Edit) bool { return is(e.ID, e.Path) })
		for i := range content.Moves {
			m := &content.Moves[i]
			m.Repairs = slices.DeleteFunc(m.Repairs, func(d ShownDiff) bool { return is(d.ID, d.Path) })
		}
		switch {
		case len(content.Edits)+len(content.Moves) == 0:
			t.dropProposal(p.ID)
		case len(content.Edits) < edits || content.Size() < p.Size:
			p.Size, p.Paths = content.Size(), content.Paths()
			t.SetProposal(&p, content)
		}
	}
}

// Paths returns all that it is about, in order. Link repairs count only if there is nothing else.
func (p Proposed) Paths() (paths []string) {
	var repairs []string
	for _, e := range p.Edits {
		if e.Repair {
			repairs = append(repairs, e.Path)
		} else {
			paths = append(paths, e.Path)
		}
	}
	for _, m := range p.Moves {
		paths = append(paths, m.From, m.To)
	}
	if paths == nil {
		paths = repairs
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
