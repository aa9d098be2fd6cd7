package reconcile

import (
	"cmp"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/queue"
)

// A Hint says that a path, or a folder's whole tree, is worth a look.
type Hint struct {
	Ticket   queue.Ticket // keeps it pending until what it found is committed
	Force    bool         // derive it again even if it is unchanged
	Final    bool         // it has been held back already
	Thorough bool         // of a scan: compare with the change log too

	since      time.Time // of the outside event behind it, if there was one
	unlistable bool      // a scan found a folder here that it could not read
	waiters    []chan struct{}
	hashed     *catalog.Entry // an attachment that has just been read

	isNews     bool // queries wait for it, by newsTicket
	newsTicket queue.Ticket
}

// Hints are the looks and scans that wait for a worker. They exist apart from the
// [Reconciler] so that the committer can ask for a look without knowing of it.
// Adding one never waits.
type Hints struct {
	Pending      queue.Pending
	news         news
	looks, scans *queue.Queue[Hint]

	OnLooked func() // if set, tells a test of each call of Looked
}

// NewHints returns empty queues.
func NewHints() *Hints {
	h := &Hints{}
	h.looks, h.scans = queue.New(h.join), queue.New(h.join)
	return h
}

// join makes one hint of two for the same path.
func (h *Hints) join(a, b Hint) Hint {
	if a.since.IsZero() {
		a.since = b.since
	}
	if a.isNews && b.isNews {
		a.newsTicket = h.news.tickets.Join(a.newsTicket, b.newsTicket)
	} else if b.isNews {
		a.isNews, a.newsTicket = true, b.newsTicket
	}
	return Hint{
		isNews: a.isNews, newsTicket: a.newsTicket, hashed: cmp.Or(b.hashed, a.hashed),
		Ticket: h.Pending.Join(a.Ticket, b.Ticket), since: a.since, waiters: append(a.waiters, b.waiters...),
		Force: a.Force || b.Force, Final: a.Final && b.Final, unlistable: b.unlistable, Thorough: a.Thorough || b.Thorough,
	}
}

// fork makes child part of the work of a hint that is still open. Whoever waits
// for that waits for child too.
func (h *Hints) fork(parent, child Hint) Hint {
	child.Ticket = h.Pending.Fork(parent.Ticket)
	if parent.isNews {
		child.isNews, child.newsTicket = true, h.news.tickets.Fork(parent.newsTicket)
	}
	return child
}

// LookAt asks for a look at a path, ahead of any scan's work if it is urgent.
func (h *Hints) LookAt(path string, hint Hint, urgent bool) {
	hint.Ticket = h.Pending.Start()
	h.looks.Add(path, hint, urgent)
}

// LookAgain asks for a path to be derived anew, changed or not.
func (h *Hints) LookAgain(path string, urgent bool) { h.LookAt(path, Hint{Force: true}, urgent) }

// Refresh asks for an urgent look, and returns a channel that closes when it is done.
func (h *Hints) Refresh(path string) <-chan struct{} {
	done := make(chan struct{})
	h.LookAt(path, Hint{waiters: []chan struct{}{done}}, true)
	return done
}

// ScanTree asks for a comparison of a folder's tree with the catalog.
func (h *Hints) ScanTree(dir string, hint Hint) {
	hint.Ticket = h.Pending.Start()
	h.scans.Add(dir, hint, false)
}

// Scanning reports whether a scan, or the work that one made, is under way.
func (h *Hints) Scanning() bool { return h.scans.Bulk()+h.looks.Bulk() > 0 }

// Looked returns a channel that closes once each look that is queued or under way has
// ended. By then it has submitted any new file that it found, unless a write holds the path.
func (h *Hints) Looked() <-chan struct{} {
	if h.OnLooked != nil {
		defer h.OnLooked()
	}
	return h.looks.Done()
}

func (h *Hints) finish(hint Hint) {
	if hint.isNews {
		h.news.tickets.Finish(hint.newsTicket)
	}
	h.Pending.Finish(hint.Ticket)
	for _, w := range hint.waiters {
		close(w)
	}
}
