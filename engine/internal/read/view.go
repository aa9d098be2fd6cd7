package read

import (
	"context"
	"sync"
	"time"

	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/scope"
	"github.com/syncd/syncd/engine/internal/view"
)

// View answers any number of queries from one revision, for one caller, until it
// is closed. Changes made meanwhile do not show in it, and wait for nothing.
//
// A View keeps its revision's index in memory, so close it soon. Closing the engine
// closes it too. Its methods are safe for concurrent use.
//
//syncd:public
type View struct {
	q      *Queries
	caller scope.Caller
	held   *heldView // nil if each query takes the view that is current then
}

type heldView struct {
	snapshot Snapshot
	stop     func() bool // of the closing that the engine's would bring

	mu   sync.Mutex
	view *view.View // nil once closed
}

// Latest returns a View whose every query takes the newest revision. It holds
// nothing, and need not be closed.
func (q *Queries) Latest(c scope.Caller) *View { return &View{q: q, caller: c} }

// Hold returns a View of the newest revision, after bringing the files that ids
// mean up to date.
func (q *Queries) Hold(ctx context.Context, c scope.Caller, ids ...string) (*View, error) {
	fresh := true
	for _, id := range ids {
		if err := q.reconciler.Err(); err != nil {
			return nil, q.committer.Failed(err)
		}
		fresh = q.freshen(ctx, scope.Of(c), id, true) && fresh
	}
	r, err := q.Latest(c).beginRead(ctx, Page{}, "view")
	if err != nil {
		return nil, err
	}
	r.stale = r.stale || !fresh
	held := &heldView{snapshot: r.snapshot(), view: r.View}
	held.stop = context.AfterFunc(q.env.Open, held.release)
	return &View{q: q, caller: c, held: held}, nil
}

// Snapshot names the view's revision.
func (vw *View) Snapshot() Snapshot { return vw.held.snapshot }

// Close lets go of the revision. Queries that have begun still finish.
func (vw *View) Close() {
	vw.held.stop()
	vw.held.release()
}

func (h *heldView) release() {
	h.mu.Lock()
	v := h.view
	h.view = nil
	h.mu.Unlock()
	if v != nil {
		v.Release()
	}
}

// take returns the view for one query, which must release it. Unless it is stale,
// it has every outside change that was complete before the call, or before Hold.
// Every query comes through here, and waits for those changes no longer than most.
func (vw *View) take(ctx context.Context, most time.Duration) (v *view.View, stale bool, err error) {
	if vw.held == nil {
		stale = vw.q.isStale() || !vw.q.reconciler.AwaitNews(ctx, most) || vw.q.isStale()
		if v = vw.q.stores.Take(); v == nil {
			return nil, false, fault.Closed()
		}
		return v, stale, nil
	}
	vw.held.mu.Lock()
	defer vw.held.mu.Unlock()
	switch {
	case vw.held.view != nil:
		return vw.held.view.Hold(), vw.held.snapshot.Stale, nil
	case vw.q.env.Closing():
		return nil, false, fault.Closed()
	}
	return nil, false, fault.Errorf(fault.CodeInvalidRequest, "this view has been closed; take another")
}
