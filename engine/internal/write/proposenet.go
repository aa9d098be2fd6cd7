package write

import (
	"cmp"
	"io"
	"slices"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/merge"
	"github.com/syncd/syncd/engine/internal/review"
	"github.com/syncd/syncd/engine/internal/sighting"
)

// This file turns a plan's steps into a proposal: one net edit for each file, and the
// moves. It knows steps and no verbs, so any write can be proposed.

// A thread follows one file through the steps.
type thread struct {
	origin, path  string
	before, after *file
	blank         *file   // see step.blank
	edited        bool    // by anything but a link repair
	repairs       []*step // of moves; they are taken out again
	tidy          int
}

func (t *thread) lasts() bool { return t.before.exists() && t.after.exists() }

// A netMove is a rename, with the files that it carries.
type netMove struct {
	history.ProposedMove
	carried []*thread
}

// A netting is the steps so far, summed up.
type netting struct {
	*plan
	at      map[string]*thread
	threads []*thread
	moves   []*netMove
}

// net sums up the call's steps and those of the proposals that it joins.
func (p *plan) net(repairs moveRepairs) (content history.Proposed, err error) {
	apart := map[*step]bool{}
	for _, e := range p.earlier {
		for _, s := range p.steps[e.first:e.end] {
			apart[s] = !e.joined
		}
	}
	n := &netting{plan: p, at: map[string]*thread{}}
	for _, s := range p.steps {
		switch {
		case repairs.remade[s]:
			n.addRepair(s, !apart[s])
		case apart[s]:
		case s.from != "":
			n.addMove(s, repairs.tied[s.write])
		default:
			t := n.thread(s.path, s.old)
			t.after, t.edited, t.tidy = s.next, t.edited || !s.repair, s.tidy
			t.blank = cmp.Or(t.blank, s.blank)
		}
	}
	for _, m := range n.moves {
		// A new file is made where it ends up, and a deleted one goes from where it is.
		if m.From != m.To && slices.ContainsFunc(m.carried, (*thread).lasts) {
			content.Moves = append(content.Moves, m.ProposedMove)
		}
	}
	var turnovers []turnover // one for each edit
	for _, t := range n.threads {
		e, err := n.editOf(t)
		if err != nil {
			return content, err
		}
		if e.Old != e.New {
			content.Edits, turnovers = append(content.Edits, e), append(turnovers, turnoverOf(t.before, t.after))
		}
	}
	movedText(turnovers, func(from, to int) { content.Edits[from].Paired, content.Edits[to].Paired = true, true })
	return content, nil
}

func (n *netting) thread(path string, before *file) *thread {
	if n.at[path] == nil {
		n.at[path] = &thread{origin: path, path: path, before: before, after: before}
		n.threads = append(n.threads, n.at[path])
	}
	return n.at[path]
}

// idAt returns the id of the file that is at a path on disk, or 0.
func (n *netting) idAt(path string) uint64 {
	if e := n.committer.Catalog().Get(path); e != nil {
		return e.ID
	}
	return 0
}

func (n *netting) addRepair(s *step, shown bool) {
	origin := s.path
	if t := n.at[s.path]; t != nil {
		t.after, t.repairs, origin = s.next, append(t.repairs, s), t.origin
	}
	if shown && len(n.moves) > 0 {
		m := n.moves[len(n.moves)-1]
		m.Repairs = append(m.Repairs, history.ShownDiff{Path: s.path, ID: n.idAt(origin), Diff: merge.Diff("a/"+s.path, "b/"+s.path, s.old.text(), s.next.text())})
	}
}

func (n *netting) addMove(s *step, tied bool) {
	m := &netMove{ProposedMove: history.ProposedMove{From: s.from, To: s.path, Folder: s.isFolder(), KeepLinks: s.keepsLinks}}
	for _, f := range s.carried {
		t := n.thread(s.source(f), f)
		delete(n.at, t.path)
		t.path, n.at[f.path], m.carried = f.path, t, append(m.carried, t)
	}
	if !m.Folder {
		m.ID = n.idAt(m.carried[0].origin)
	}
	// Two moves of a file are one, unless a proposed link or a move between them depends on the first.
	for i, before := range slices.Backward(n.moves) {
		if before.To == m.From && before.Folder == m.Folder && before.KeepLinks == m.KeepLinks && (!m.Folder || i == len(n.moves)-1) {
			if !tied && !slices.ContainsFunc(n.moves[i+1:], func(later *netMove) bool { return later.Folder || later.To == before.From }) {
				m.From, m.Repairs, n.moves = before.From, before.Repairs, slices.Delete(n.moves, i, i+1)
			}
			break
		}
	}
	n.moves = append(n.moves, m)
}

func (n *netting) editOf(t *thread) (e history.Edit, err error) {
	e = history.Edit{Path: t.path, Old: history.TextHash(t.before.hash), New: history.TextHash(t.after.hash), Repair: !t.edited, Tidy: t.tidy}
	if t.before.exists() {
		e.Path, e.ID = t.origin, n.idAt(t.origin)
	}
	if t.lasts() && t.path != t.origin {
		e.Ends = t.path
	}
	if t.blank != nil && e.Creates() && t.path == t.origin {
		e.Blank = &t.blank.data
	}
	for _, f := range [...]*file{t.before, t.after} {
		e.Binary = e.Binary || f.exists() && (f.data == nil || sighting.KindOf(t.path) == catalog.Attachment)
	}
	switch {
	case e.Old == e.New:
	case e.Binary && t.after.exists():
		e.After, err = n.bytesOf(t.after)
	case !e.Binary:
		e.Before, e.After = t.before.data, t.after.data
	}
	if t.lasts() && !e.Binary && len(t.repairs) > 0 {
		text := string(t.after.data)
		for _, s := range slices.Backward(t.repairs) {
			text = merge.Repeat(string(s.next.data), string(s.old.data), text) // a line that was edited since keeps its repair
		}
		e.After = []byte(text)
		e.New = review.HashOf(e.After)
	}
	return e, err
}

func (n *netting) bytesOf(f *file) ([]byte, error) {
	if f.size > maxProposalSize {
		return nil, errProposalTooLarge()
	}
	content, err := n.content(f)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(content)
}
