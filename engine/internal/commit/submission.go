package commit

import (
	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/sighting"
)

// A Submission is sightings that are committed together, in order. Their changes
// make one call in the log.
type Submission struct {
	By        string
	Authors   map[int]string // in place of By, for the writes of a batch that are another's
	Outside   bool           // the sightings are of what others did on disk
	Bulk      bool           // they come from a scan, and nobody waits for them
	Sightings []*sighting.Sighting

	// Only a write sets these.
	Writing  *Writing         // ends as the ledger enters the write
	Claims   []string         // permalink claims, which end with the commit
	Versions []history.Packed // the new bytes, ready for history
	Intent   uint64           // dropped in the transaction that logs the write
	// Receipt, if set, runs inside that transaction.
	Receipt func(*history.Tx, Outcome)

	Outcome Outcome // set before Done is called
	// Revisit is set by then too. It has the paths that need another look: one that
	// a file moved from, or one whose sighting could not be used.
	Revisit []string
	Done    func() // may be nil; runs on the committer, so it must not wait

	weight int64        // its share of the backlog
	task   func() error // if set, runs on the committer after the group

	// These let it be put off; see renames.go.
	size         int64 // in memory, of a look's one sighting; 0 for any other submission
	afterOutside bool  // it is empty, and only keeps its place
	renamed      bool  // it has been found to be a rename
	entered      bool
}

// An Outcome is what became of a submission.
type Outcome struct {
	Catalog  *catalog.Catalog
	Revision uint64
	Indexed  bool  // every later query sees it
	Err      error // it is not in the log
}

// Submit queues a submission without waiting, and reports false if the committer
// has stopped. The caller is in the lanes of its paths, which is what keeps each
// path's sightings in order.
func (c *Committer) Submit(sub *Submission) bool {
	c.inboxMu.Lock()
	defer c.inboxMu.Unlock()
	if c.closing {
		return false
	}
	c.submitted(sub.Sightings)
	if sub.Outside {
		c.outside.Add(1)
	}
	c.inbox = append(c.inbox, sub)
	c.weight += sub.weight
	c.hurry = c.hurry || !sub.Bulk || c.weight >= groupBytes
	if c.hurry || len(c.inbox) == 1 {
		c.nudge()
	}
	return true
}

// AfterOutside has done called on the committer, once queries can see every outside
// sighting submitted so far. If they already can, it only reports false.
func (c *Committer) AfterOutside(bulk bool, done func()) bool {
	return c.outside.Load() > 0 && c.Submit(&Submission{Bulk: bulk, Done: done, afterOutside: true})
}

func (c *Committer) nudge() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// SubmitPaced is Submit for one background sighting, which takes the place of
// latest. It first waits until the backlog is small enough, which writes never do.
func (c *Committer) SubmitPaced(sub *Submission, latest *catalog.Entry) {
	s := sub.Sightings[0]
	sub.weight = int64(1024 + len(s.Data) + len(s.Record) + 32*len(s.Terms.Terms))
	sub.size = sub.weight
	if latest != nil && latest.HasRecord() {
		sub.weight += latest.Stat.Size // its text may go to history
	}
	sub.weight = min(sub.weight, groupBytes)
	if c.backlog.Acquire(c.env.Open, sub.weight) == nil {
		c.Submit(sub)
	}
}
