package read

import (
	"context"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/scope"
)

// An attachment is read only once the vault is ready, and an evicted one not at all.
// A query that needs the hash of an unread one gets it here.

// withHash returns an entry with its hash, for which it downloads the file if it must.
// An entry whose file has been replaced comes back as it is.
func (q *Queries) withHash(ctx context.Context, e *catalog.Entry) (*catalog.Entry, error) {
	if !e.Unread() {
		return e, nil
	}
	hashed, _, err := q.reconciler.HashAttachment(ctx, e.Path)
	if err != nil || hashed.Stat.StandIn() != e.Hash {
		return e, err
	}
	read := *e
	read.Hash = hashed.Hash
	return &read, nil
}

// listedHash is a hash for a list, which downloads nothing: "" if the file was never on this disk.
func (q *Queries) listedHash(ctx context.Context, e *catalog.Entry) string {
	if !e.Unread() {
		return e.HashText()
	}
	if now := q.committer.Catalog().Get(e.Path); now != nil && !now.Unread() && now.Stat == e.Stat {
		return now.HashText() // it has been read since the view was taken
	}
	if info, err := q.vault.Lstat(e.Path); err == nil && !info.Evicted {
		e, _ = q.withHash(ctx, e) // a file that cannot be read is reported as a problem
	}
	return e.HashText()
}

// fillHashes gives their hashes to the changes that were logged before their files were read.
func (r *reading) fillHashes(ctx context.Context, q *Queries, changes []Change) {
	for i, c := range changes {
		if c.Hash != "" || c.Kind == "deleted" {
			continue
		}
		if e := r.Catalog.ByID(c.ID); e != nil && e.Revision == c.Revision {
			changes[i].Hash = q.listedHash(ctx, e)
		}
	}
}

// logHash has the log told the hash of the file that id names, if it lacks it.
func (q *Queries) logHash(ctx context.Context, s *scope.Scope, id string) {
	e, _, _ := q.lookup.In(q.committer.Catalog(), s, true).Try(id)
	if e == nil || !e.Unread() {
		return
	}
	if _, committed, err := q.reconciler.HashAttachment(ctx, e.Path); err == nil { // its other versions can be listed all the same
		_ = q.env.Await(ctx, committed)
	}
}
