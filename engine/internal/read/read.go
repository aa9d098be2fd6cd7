// Package read answers queries.
//
// It guarantees that each reply comes from one revision, which it names, and holds
// nothing of a path outside the caller's scope. That revision has every outside change
// that was complete before the query began, or the reply is stale. A query takes one
// view and looks nowhere else, but for the past, which is history's. So it needs no
// retry. An answer about the whole vault starts from the last one's facts; see [survey].
//
// Each query is a method of [View], in a file of its own with its request and reply.
package read

import (
	"time"

	"github.com/syncd/syncd/engine/internal/commit"
	"github.com/syncd/syncd/engine/internal/derived"
	"github.com/syncd/syncd/engine/internal/env"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/lock"
	"github.com/syncd/syncd/engine/internal/lookup"
	"github.com/syncd/syncd/engine/internal/overwrite"
	"github.com/syncd/syncd/engine/internal/reconcile"
	"github.com/syncd/syncd/engine/internal/scope"
	"github.com/syncd/syncd/engine/internal/sighting"
	"github.com/syncd/syncd/engine/internal/vault"
)

// Config is what [Queries] is given.
type Config struct {
	Env        *env.Env
	Stores     *derived.Stores
	Committer  *commit.Committer
	Reconciler *reconcile.Reconciler
	Vault      *vault.Vault
	History    *history.Store
	Locks      *lock.Locks
	Models     *Models
	Overwrites *overwrite.Tracker
	// ReservedEdits, if set, lists the outside edits of paths that are reserved.
	ReservedEdits func() []Problem
}

// Queries is what all the queries of one vault share.
type Queries struct {
	env           *env.Env
	stores        *derived.Stores
	committer     *commit.Committer
	reconciler    *reconcile.Reconciler
	vault         *vault.Vault
	history       *history.Store
	locks         *lock.Locks
	models        *Models
	overwrites    *overwrite.Tracker
	reservedEdits func() []Problem
	lookup        lookup.Lookup
	examiner      sighting.Examiner
	lastUsage     lastUsage
	ignored       ignoredFiles

	linkSurveys     perScope[linkSurvey]
	propertySurveys perScope[propertySurvey]
}

// New starts nothing; see [Queries.StartEmbedding].
func New(cfg Config) *Queries {
	return &Queries{
		env: cfg.Env, stores: cfg.Stores, committer: cfg.Committer, reconciler: cfg.Reconciler, vault: cfg.Vault,
		history: cfg.History, locks: cfg.Locks, models: cfg.Models, overwrites: cfg.Overwrites, reservedEdits: cfg.ReservedEdits,
		lookup: lookup.New(cfg.Vault, cfg.History), examiner: sighting.Examiner{Env: cfg.Env, Vault: cfg.Vault},
	}
}

// isStale is asked before a view is taken: staleness ends only after the view
// that ends it is published.
func (q *Queries) isStale() bool { return q.committer.Stale() || q.reconciler.Err() != nil }

// Totals is how much of a vault a caller can see.
type Totals struct {
	Snapshot
	Notes, Attachments int
	Embedding          *EmbeddingStatus // nil unless search by meaning is on
}

// totalsWait is short, because a status must answer whatever the vault is doing.
const totalsWait = 100 * time.Millisecond

// Totals counts in the current view.
func (q *Queries) Totals(c scope.Caller) (Totals, error) {
	v, stale, err := q.Latest(c).take(q.env.Open, totalsWait)
	if err != nil {
		return Totals{}, err
	}
	defer v.Release()
	r := &reading{View: v, Queries: q, scope: scope.Of(c), stale: stale}
	t := Totals{Snapshot: r.snapshot(), Embedding: q.embeddingStatus(v, c)}
	t.Notes, t.Attachments = r.counts()
	return t, nil
}
