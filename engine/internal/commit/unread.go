package commit

import (
	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/wire"
)

// An attachment can be logged before it is read, with a stand-in for its hash. Reading
// it later is no change: the log is corrected in place, and no revision is used.

// A correction is a hash that the log has only a stand-in for, up to a revision.
type correction struct {
	revision      uint64
	standIn, hash history.Hash
}

// learn gives a path's head its hash, if e is the reading of the file that it stands for.
func (l *ledger) learn(path string, head history.Head, e *catalog.Entry) history.Head {
	if head.Deleted || head.Hash != e.Stat.StandIn() || e.Unread() {
		return head
	}
	l.corrections, l.extras = append(l.corrections, correction{head.Revision, head.Hash, e.Hash}), true
	head.Hash = e.Hash
	l.heads[path] = head
	return head
}

// differs reports whether e surely holds other bytes than the head. If it is unread and
// of the same size, only its reading will tell.
func differs(head history.Head, e *catalog.Entry) bool {
	undecided := e.Unread() && !wire.IsStandIn(head.Hash) && head.Size == e.Stat.Size
	return head.Hash != e.Hash && !undecided
}

// movedFromUnread is movedFrom for an attachment that was still unread at its old path.
func (l *ledger) movedFromUnread(e *catalog.Entry) string {
	if e.Kind != catalog.Attachment || e.Unread() {
		return ""
	}
	unread := *e
	unread.Hash = e.Stat.StandIn()
	return l.movedFrom(&unread)
}
