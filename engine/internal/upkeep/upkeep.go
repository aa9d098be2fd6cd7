// Package upkeep looks after a vault as a whole: its periodic chores, its status,
// and the calls that rescan, check or purge it.
//
// The chores guarantee that what an event or a failure left undone is done in the
// end: a missed change is swept up, a half-made write is taken back, and history
// and the stores stay within their bounds.
package upkeep

import (
	"sync"

	"github.com/syncd/syncd/engine/internal/commit"
	"github.com/syncd/syncd/engine/internal/derived"
	"github.com/syncd/syncd/engine/internal/env"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/lock"
	"github.com/syncd/syncd/engine/internal/overwrite"
	"github.com/syncd/syncd/engine/internal/read"
	"github.com/syncd/syncd/engine/internal/reconcile"
	"github.com/syncd/syncd/engine/internal/vault"
	"github.com/syncd/syncd/engine/internal/write"
)

// Config is what an [Upkeep] is given.
type Config struct {
	Env        *env.Env
	Stores     *derived.Stores
	Committer  *commit.Committer
	Reconciler *reconcile.Reconciler
	Queries    *read.Queries
	Writer     *write.Writer
	Vault      *vault.Vault
	History    *history.Store
	Locks      *lock.Locks
	Overwrites *overwrite.Tracker

	Name                    string // the vault's
	Retention               history.Retention
	Poll, NoWatch, ReadOnly bool // as in engine.Options
}

// Upkeep looks after one vault.
type Upkeep struct {
	env        *env.Env
	stores     *derived.Stores
	committer  *commit.Committer
	reconciler *reconcile.Reconciler
	queries    *read.Queries
	writer     *write.Writer
	vault      *vault.Vault
	history    *history.Store
	locks      *lock.Locks
	displaced  *vault.Displaced
	config     Config
	running    sync.WaitGroup

	// rescuing is held from the packing of a late save until history lists it, and by a
	// Forget, which removes what is unlisted. It comes after every lane, and before history.
	rescuing sync.Mutex
}

// Start starts the chores.
func Start(cfg Config) *Upkeep {
	k := &Upkeep{
		env: cfg.Env, stores: cfg.Stores, committer: cfg.Committer, reconciler: cfg.Reconciler, queries: cfg.Queries,
		writer: cfg.Writer, vault: cfg.Vault, history: cfg.History, locks: cfg.Locks, config: cfg,
	}
	k.displaced = k.vault.KeepDisplaced()
	k.running.Go(k.maintain)
	k.running.Go(k.followDisplaced)
	return k
}

// Stop returns once the chores have. The vault must be closing.
func (k *Upkeep) Stop() { k.running.Wait() }
