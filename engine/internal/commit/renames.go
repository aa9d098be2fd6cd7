package commit

import (
	"cmp"
	"slices"
	"time"

	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/sighting"
)

// In a chain of renames (3 to 4, 2 to 3, 1 to 2), a swap or a cycle, a path that one
// file leaves is taken by another. Path by path that looks like edits, and the
// sightings come in any order.
//
// A renamed file is known by its bytes, inode and mtime together, which no copy
// shares. Its sighting at a path that the log gives to another file is put off until
// that file has been seen too. The whole chain or cycle is then logged as one call.
//
// A file that may have been renamed in the middle of a write to it is put off in the
// same way, for that write; see [Writing].
const (
	// renameWait is how long after the last piece the rest of a chain may come. While
	// a scan, a slow look or a write runs, it may take until renameWaitMost after the first.
	renameWait     = 120 * time.Millisecond
	renameWaitMost = 20 * time.Second
	// renameBytes bounds the memory of the sightings that are put off.
	renameBytes = 64 << 20
)

// putOff is the submissions that wait for the rest of a chain or for a write, and those
// that must stay behind them, oldest first.
type putOff struct {
	subs        []*Submission
	first, last time.Time       // when the oldest and the newest rename among them came
	looked      <-chan struct{} // closes after the looks that were open when renameWait ran out
}

// A patience says what a submission may still be put off for.
type patience int

const (
	forChainsAndWrites patience = iota
	forWrites
	forNothing
)

// patienceLeft gives up on the rest of a chain once that is not coming, and on
// everything at the limits of time and memory.
func (c *Committer) patienceLeft() patience {
	p := &c.putOff
	var bytes int64
	for _, sub := range p.subs {
		bytes += sub.size
	}
	switch {
	case len(p.subs) == 0:
		return forChainsAndWrites
	case time.Since(p.first) > renameWaitMost || bytes > renameBytes:
		return forNothing
	case c.scanning() || time.Since(p.last) <= renameWait:
		p.looked = nil
		return forChainsAndWrites
	case p.looked == nil:
		p.looked = c.looked()
	}
	select {
	case <-p.looked:
		return forWrites
	default:
		return forChainsAndWrites
	}
}

// A rename is a look's submission of a file that was at another path.
type rename struct {
	sub  *Submission
	from string
}

func (r rename) to() string { return r.sub.Sightings[0].Path }

// enterInOrder enters a group and what was put off before it, but for what must
// still wait. It returns what it entered.
func (l *ledger) enterInOrder(group []*Submission, wait patience) []*Submission {
	p := &l.c.putOff
	if len(p.subs) == 0 && !slices.ContainsFunc(group, l.mayWait) {
		for _, sub := range group {
			l.enterSubmission(sub)
		}
		return group
	}
	for _, sub := range group {
		if sub.size > 0 || sub.afterOutside {
			p.subs = append(p.subs, sub)
			continue
		}
		// A write or a task does not wait, so whatever must come before it cannot. To a
		// task, a file that was taken from a write is a part of that write, which is yet to come.
		if sub.task != nil {
			l.enterPutOff(forWrites)
		} else if l.entangled(sub) {
			l.enterPutOff(forNothing)
		}
		l.enterSubmission(sub)
		l.entered = append(l.entered, sub)
	}
	l.enterPutOff(wait)
	return l.entered
}

// mayWait reports a rename that is more than a file's leaving one path for a free one.
func (l *ledger) mayWait(sub *Submission) bool {
	if _, found := l.takenFromWrite(sub); found {
		return true
	}
	from, refilled := l.renamedFrom(sub)
	return from != "" && (refilled || l.live(sub.Sightings[0].Path))
}

func (l *ledger) live(path string) bool {
	head := l.head(path)
	return head.ID != 0 && !head.Deleted
}

// renamedFrom returns the path at which the log has the very file that a look
// found, if it has left that path, and whether another is there now.
func (l *ledger) renamedFrom(sub *Submission) (from string, refilled bool) {
	if sub.size == 0 || !l.c.history.Scanned() {
		return "", false
	}
	s := sub.Sightings[0]
	e := s.Entry
	// Bytes that the path had already are no change, whichever file holds them.
	if e == nil || !e.IsFile() || e.Stat.Inode == 0 || s.SameBytes || l.live(s.Path) && l.head(s.Path).Hash == e.Hash {
		return "", false
	}
	for twin := range l.cat.Twins(e.Hash, e.Stat.Inode) {
		if twin.Stat.Inode != e.Stat.Inode {
			break
		}
		if twin.Stat.Mtime != e.Stat.Mtime || twin.Kind != e.Kind || twin.Path == s.Path ||
			!l.live(twin.Path) || l.head(twin.Path).Hash != e.Hash {
			continue
		}
		info, err := l.c.vault.Lstat(twin.Path)
		left := fault.IsAbsent(err) || err == nil && info.Stat.Inode != e.Stat.Inode
		if left && !l.c.beingWritten(twin.Path) {
			return twin.Path, err == nil
		}
	}
	return "", false
}

// entangled reports whether a submission is about a path that one of those put off is.
func (l *ledger) entangled(sub *Submission) bool {
	paths := map[string]bool{}
	for _, waiting := range l.c.putOff.subs {
		for _, s := range waiting.Sightings {
			from, _ := l.renamedFrom(waiting)
			paths[s.Path], paths[from] = true, true
		}
	}
	return slices.ContainsFunc(sub.Sightings, func(s *sighting.Sighting) bool { return paths[s.Path] || s.From != "" && paths[s.From] })
}

// enterPutOff enters all that need wait no longer. Each round can free the next.
func (l *ledger) enterPutOff(wait patience) {
	p := &l.c.putOff
	for len(p.subs) > 0 {
		before := len(l.entered)
		renames := l.findRenames()
		if l.enterChains(renames, false); len(l.entered) == before {
			l.enterUnrelated(slices.Concat(renames, l.findTakenFromWrites()))
		}
		if len(l.entered) == before && wait != forChainsAndWrites {
			l.enterChains(renames, true)
		}
		if len(l.entered) == before && wait == forNothing {
			l.enterUnrelated(nil) // only the files that were taken from writes still block any
		}
		if len(l.entered) == before {
			return
		}
		for _, sub := range l.entered[before:] {
			sub.entered = true
		}
		p.subs = slices.DeleteFunc(p.subs, func(sub *Submission) bool { return sub.entered })
	}
	*p = putOff{}
}

// findRenames looks at the first that is put off of each path. No two of its renames
// start at one path or end at one, so they make up separate chains and cycles.
func (l *ledger) findRenames() (renames []rename) {
	p := &l.c.putOff
	ends, starts := map[string]bool{}, map[string]bool{}
	for _, sub := range p.subs {
		if sub.afterOutside || ends[sub.Sightings[0].Path] {
			continue
		}
		ends[sub.Sightings[0].Path] = true
		from, _ := l.renamedFrom(sub)
		if from == "" || starts[from] {
			continue
		}
		starts[from], renames = true, append(renames, rename{sub: sub, from: from})
		if !sub.renamed {
			sub.renamed, p.last = true, time.Now()
		}
		p.first = cmp.Or(p.first, p.last)
	}
	return renames
}

// findTakenFromWrites returns the renames that cannot be judged before a write is logged.
func (l *ledger) findTakenFromWrites() (renames []rename) {
	p := &l.c.putOff
	for _, sub := range p.subs {
		if from, found := l.takenFromWrite(sub); found {
			renames = append(renames, rename{sub: sub, from: from})
			p.first = cmp.Or(p.first, time.Now())
		}
	}
	return renames
}

// enterChains enters each cycle, and each chain that ends at a free path. With giveUp
// it enters the other chains too, whose last file has replaced one that is gone.
func (l *ledger) enterChains(renames []rename, giveUp bool) {
	into, left := map[string]rename{}, map[string]bool{}
	for _, r := range renames {
		into[r.to()], left[r.from] = r, true
	}
	// follow takes r out of into, with the rename into the path that it left, and so on.
	follow := func(path string) (chain []rename) {
		for r, ok := into[path]; ok; r, ok = into[r.from] {
			delete(into, r.to())
			chain = append(chain, r)
		}
		return chain
	}
	for _, r := range renames {
		if left[r.to()] {
			continue
		}
		switch chain := follow(r.to()); {
		case !l.live(r.to()):
			l.enterMoves(chain)
		case giveUp && len(chain) > 1:
			l.enterMoves(chain)
		case giveUp: // one file put over another is how many programs save
			l.enterSubmission(r.sub)
			l.entered = append(l.entered, r.sub)
		}
	}
	for _, r := range renames {
		l.enterMoves(follow(r.to())) // only cycles are left
	}
}

// enterUnrelated enters what is about no path of a rename, and is behind nothing that is.
func (l *ledger) enterUnrelated(renames []rename) {
	blocked := map[string]bool{}
	for _, r := range renames {
		blocked[r.to()], blocked[r.from] = true, true
	}
	behind := false
	for _, sub := range l.c.putOff.subs {
		if sub.afterOutside && behind || !sub.afterOutside && blocked[sub.Sightings[0].Path] {
			behind = true
			continue
		}
		l.enterSubmission(sub)
		l.entered = append(l.entered, sub)
		for _, s := range sub.Sightings {
			blocked[s.Path] = true // the path's next sighting may be a rename
		}
	}
}

// enterMoves logs a chain, from its end back, or a cycle. Every file leaves its
// path before any takes its new one.
func (l *ledger) enterMoves(chain []rename) {
	call := l.revision + 1
	heads := make([]history.Head, len(chain))
	for i, r := range chain {
		heads[i], l.heads[r.from] = l.head(r.from), history.Head{}
		l.replace(l.cat.Get(r.from), &sighting.Sighting{Path: r.from}, history.Head{})
	}
	for i, r := range chain {
		if l.live(r.to()) {
			gone := &sighting.Sighting{Path: r.to()}
			l.enter(r.sub, gone, l.template(r.sub, gone, call))
		}
		s := r.sub.Sightings[0]
		c := l.template(r.sub, s, call)
		c.Kind, c.From, c.Shadow = history.Moved, r.from, l.head(s.Path).Revision
		l.replace(l.cat.Get(s.Path), s, l.log(s, c, heads[i]))
		r.sub.Revisit = append(r.sub.Revisit, r.from)
		l.entered = append(l.entered, r.sub)
	}
}
