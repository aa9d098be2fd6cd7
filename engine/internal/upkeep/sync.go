package upkeep

import (
	"context"
	"errors"

	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/read"
	"github.com/syncd/syncd/engine/internal/reconcile"
	"github.com/syncd/syncd/engine/internal/scope"
)

// Synced is the state of a vault once everything is reconciled.
//
//syncd:public
type Synced struct {
	read.Snapshot
	Notes int `json:"notes"`
}

// Sync rescans the vault and waits until everything is reconciled.
func (k *Upkeep) Sync(ctx context.Context, c scope.Caller) (Synced, error) {
	return k.rescan(ctx, c, reconcile.Hint{Thorough: true})
}

// Reindex reads every file again and derives everything from it anew. Queries
// and writes go on meanwhile.
func (k *Upkeep) Reindex(ctx context.Context, c scope.Caller) (Synced, error) {
	if err := scope.MayManage(c, "reindex"); err != nil {
		return Synced{}, err
	}
	// Outside changes go first: the text that they replaced is only in Badger.
	if _, err := k.Sync(ctx, c); err != nil {
		return Synced{}, err
	}
	if err := k.committer.MendIndex(ctx); err != nil {
		return Synced{}, k.committer.Failed(err)
	}
	return k.rescan(ctx, c, reconcile.Hint{Thorough: true, Force: true})
}

func (k *Upkeep) rescan(ctx context.Context, c scope.Caller, h reconcile.Hint) (Synced, error) {
	if err := k.reconciler.CheckPresence(); err != nil {
		return Synced{}, k.committer.Failed(err)
	}
	k.reconciler.ScanTree("", h)
	err := k.reconciler.CatchUp(ctx)
	if err == nil && k.reconciler.Shortage() != nil { // it may be from before this call, and be over
		k.reconciler.Retry()
		err = k.reconciler.CatchUp(ctx)
	}
	if err == nil {
		err = k.committer.Retry(ctx)
	}
	if err == nil {
		err = k.reconciler.AwaitAttachments(ctx)
	}
	if err == nil {
		trouble := k.reconciler.Shortage()
		if trouble != nil && c.Scoped() { // it can name any path
			trouble = fault.Errorf(fault.CodeOverloaded, "part of the vault could not be read; try again shortly, or ask the vault's owner")
		}
		err = errors.Join(k.reconciler.Err(), trouble)
	}
	if err != nil {
		return Synced{}, k.committer.Failed(err)
	}
	_ = k.config.Overwrites.CatchUp(ctx) // so that inboxes are up to date; it logs a failure itself, at its next try
	totals, err := k.queries.Totals(c)
	return Synced{Snapshot: totals.Snapshot, Notes: totals.Notes}, err
}
