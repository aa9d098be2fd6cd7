package upkeep

import (
	"context"
	"slices"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/lookup"
	"github.com/syncd/syncd/engine/internal/read"
	"github.com/syncd/syncd/engine/internal/scope"
)

// Forgotten is what a call of Forget dropped.
//
//syncd:public
type Forgotten struct {
	read.Snapshot
	Path     string `json:"path"`
	Versions int    `json:"versions"`
}

// Forget purges a file's past from syncd's state, for good. The file itself is
// not touched. The index is then built anew, since its files can still hold old text.
func (k *Upkeep) Forget(ctx context.Context, c scope.Caller, id string) (Forgotten, error) {
	if err := scope.MayManage(c, "forgetting a note's past"); err != nil {
		return Forgotten{}, err
	}
	err := k.writer.MayWrite(c)
	if err == nil {
		err = k.reconciler.AwaitQuiet(ctx)
	}
	var done Forgotten
	if err == nil {
		done, err = k.forget(ctx, id)
	}
	if err != nil {
		return Forgotten{}, k.committer.Failed(err)
	}
	synced, err := k.Sync(ctx, c)
	k.stores.UnpinAll()
	done.Snapshot = synced.Snapshot
	return done, err
}

func (k *Upkeep) forget(ctx context.Context, id string) (Forgotten, error) {
	k.queries.Freshen(ctx, id)
	k.writer.Recover()
	defer k.locks.Exclusive()()
	k.rescuing.Lock()
	defer k.rescuing.Unlock()
	if err := k.history.View(checkNoIntent); err != nil {
		return Forgotten{}, err
	}
	// Once it has begun it must finish, and keep writes out until it has.
	ctx = context.WithoutCancel(ctx)
	path, versions, err := k.committer.Forget(ctx, func(cat *catalog.Catalog) (string, error) {
		path, err := lookup.New(k.vault, k.history).In(cat, nil, true).PastPath(id)
		if err != nil {
			paths := lookup.PathsFor(id, true)
			if i := slices.IndexFunc(paths, k.history.Knows); i >= 0 {
				return paths[i], nil
			}
		}
		return path, err
	})
	if err == nil {
		err = k.config.Overwrites.Forget(ctx, path)
	}
	if err == nil {
		err = k.history.EndForget()
	}
	return Forgotten{Path: path, Versions: versions}, err
}

// checkNoIntent refuses while a write is half made. History may have the only copy of what it replaced.
func checkNoIntent(t *history.Tx) error {
	if len(t.Intents()) > 0 {
		return fault.Errorf(fault.CodeOverloaded, "a write is half made, and taking it back needs history, so nothing was forgotten; `syncd status` says what to mend")
	}
	return nil
}
