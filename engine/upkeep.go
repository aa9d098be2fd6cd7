package engine

import "context"

// Forget purges a file's past from syncd's state, for good. The file itself is
// not touched. The index is then built anew, since its files can still hold old text.
func (e *Engine) Forget(ctx context.Context, c Caller, id string) (Forgotten, error) {
	return e.upkeep.Forget(ctx, c, id)
}

// Status reports on the vault. It waits at most 100 ms for changes on disk, and is
// stale if any are left.
func (e *Engine) Status(c Caller) Status {
	return e.upkeep.Status(c)
}

// Sync rescans the vault and waits until everything is reconciled.
func (e *Engine) Sync(ctx context.Context, c Caller) (Synced, error) {
	return e.upkeep.Sync(ctx, c)
}

// Reindex reads every file again and derives everything from it anew. Queries
// and writes go on meanwhile.
func (e *Engine) Reindex(ctx context.Context, c Caller) (Synced, error) {
	return e.upkeep.Reindex(ctx, c)
}

// Verify reads every file, derives everything from it again, and compares that
// with Badger and Bluge. It mends nothing, and a file that changes meanwhile is
// no difference.
func (e *Engine) Verify(ctx context.Context, c Caller) (Verdict, error) {
	return e.upkeep.Verify(ctx, c)
}
