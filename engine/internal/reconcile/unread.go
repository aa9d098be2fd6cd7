package reconcile

import (
	"context"
	"errors"
	"sync"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/lock"
	"github.com/syncd/syncd/engine/internal/queue"
	"github.com/syncd/syncd/engine/internal/sighting"
	"github.com/syncd/syncd/engine/internal/vault"
)

// unread holds the attachments that the first scan listed but did not read. One worker
// hashes them once the vault is ready. It is in no lane meanwhile, and no query or
// write waits for it.
type unread struct {
	paths   *queue.Queue[struct{}]
	hashing sync.Map // path to *hashing

	mu     sync.Mutex       // guards the next two
	of     *catalog.Catalog // what byStat was made from
	byStat map[catalog.Stat]*catalog.Entry
}

// A hashing is a reading of an attachment that is under way.
type hashing struct {
	done  chan struct{}
	entry *catalog.Entry // set before done closes; nil if it failed
}

// survey is a look's reading of a path.
func (r *Reconciler) survey(path string, latest *catalog.Entry, h Hint) (*sighting.Sighting, error) {
	s, readLater, err := r.examiner.Survey(path, sighting.Survey{
		Latest: latest, Force: h.Force, ReadAttachments: r.Progress().Scanned, Hashed: h.hashed, Lookalike: r.lookalike,
	})
	if readLater {
		r.readLater(path)
	}
	return s, err
}

// outOfReach reports a file that is still there but cannot be read for now, because a
// cloud drive has evicted it or a program has it to itself. What is indexed of it stays.
func (r *Reconciler) outOfReach(s *sighting.Sighting, latest *catalog.Entry) bool {
	busy := errors.Is(s.Cause, vault.ErrBusy)
	if !busy && !errors.Is(s.Cause, vault.ErrEvicted) || latest == nil || !latest.IsFile() {
		return false
	}
	if s.Force && r.committer.Stale() { // a store may lack it, so there is nothing to keep
		return false
	}
	if busy && s.Entry != nil && s.Entry.Stat != latest.Stat {
		r.retryLater(s.Cause) // it has changed, so queries are stale until it is read
	}
	return true
}

func (r *Reconciler) readLater(path string) {
	r.unread.paths.Add(path, struct{}{}, false)
}

func (r *Reconciler) readUnread() {
	if r.env.Await(r.env.Open, r.scanned) != nil {
		return
	}
	r.unread.paths.Work(func(path string, _ struct{}, _ bool) {
		info, err := r.vault.Lstat(path)
		known := r.committer.Catalog().Get(path)
		if err != nil || info.Evicted || known != nil && !known.Unread() && sighting.Vouches(known, info) {
			return
		}
		_, committed, _ := r.hash(r.env.Open, path, false) // the look that follows reports a failure
		if info.Stat.Size > lock.LargeNote {               // so that it is not read twice if it is queued again
			_ = r.env.Await(r.env.Open, committed)
		}
	})
}

// HashAttachment reads an attachment now, and downloads it if it is evicted. The
// channel closes once the catalog and the log have its hash.
func (r *Reconciler) HashAttachment(ctx context.Context, path string) (*catalog.Entry, <-chan struct{}, error) {
	return r.hash(ctx, path, true)
}

func (r *Reconciler) hash(ctx context.Context, path string, urgent bool) (*catalog.Entry, <-chan struct{}, error) {
	hashed, err := r.hashOnce(ctx, path)
	if ctx.Err() != nil {
		return nil, nil, ctx.Err()
	}
	committed := make(chan struct{})
	r.LookAt(path, Hint{hashed: hashed, waiters: []chan struct{}{committed}}, urgent)
	return hashed, committed, err
}

// hashOnce joins a reading that is under way, since a video takes seconds.
func (r *Reconciler) hashOnce(ctx context.Context, path string) (_ *catalog.Entry, err error) {
	mine := &hashing{done: make(chan struct{})}
	for {
		stored, joined := r.unread.hashing.LoadOrStore(path, mine)
		if !joined {
			break
		}
		other := stored.(*hashing)
		if err := r.env.Await(ctx, other.done); err != nil {
			return nil, err
		}
		if other.entry != nil {
			return other.entry, nil
		}
	}
	defer close(mine.done)
	defer r.unread.hashing.Delete(path)
	mine.entry, err = r.examiner.HashAttachment(ctx, path)
	return mine.entry, err
}

// AwaitAttachments waits until every attachment that a scan has listed, and that is on
// this disk, has been read.
func (r *Reconciler) AwaitAttachments(ctx context.Context) error {
	if err := r.env.Await(ctx, r.unread.paths.Done()); err != nil {
		return err
	}
	return r.env.Await(ctx, r.Pending.Done())
}

// lookalike finds the attachment that a file was before it was moved, without reading it.
func (r *Reconciler) lookalike(stat catalog.Stat) *catalog.Entry {
	if !r.history.Scanned() {
		return nil // nothing was known before
	}
	u, cat := &r.unread, r.committer.Catalog()
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.of != cat {
		u.of, u.byStat = cat, map[catalog.Stat]*catalog.Entry{}
		for e := range cat.All() {
			if e.Kind == catalog.Attachment && !e.Unread() {
				u.byStat[lasting(e.Stat)] = e
			}
		}
	}
	return u.byStat[lasting(stat)]
}

// lasting is what a rename leaves of a stat. Where there is no inode, Ctime is the time of creation.
func lasting(stat catalog.Stat) catalog.Stat {
	if stat.Inode != 0 {
		stat.Ctime = 0
	}
	return stat
}

// forgetLookalikes lets go of an old catalog.
func (u *unread) forgetLookalikes() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.of, u.byStat = nil, nil
}
