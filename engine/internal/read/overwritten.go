package read

import (
	"context"

	"github.com/syncd/syncd/engine/internal/env"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/overwrite"
	"github.com/syncd/syncd/engine/internal/scope"
	"github.com/syncd/syncd/engine/internal/slice"
)

const kindOverwritten = "overwritten_edit"

// OverwrittenProblem returns a lost write as a problem.
func OverwrittenProblem(e overwrite.Entry) Problem {
	return Problem{Kind: kindOverwritten, Path: e.Path, Line: e.Line, Message: e.Message, Revision: e.Revision, By: e.By}
}

// locateLost places a lost write in this view. One that a later save lost, or whose
// note is deleted or hidden, is not in it.
func (r *reading) locateLost(o history.Overwrite) string {
	if e := r.Catalog.ByID(o.ID); e != nil && o.Save <= r.Revision && r.scope.Sees(e) {
		return e.Path
	}
	return ""
}

// overwrittenEdits lists the lost writes, once every save in the view has been
// judged. If that takes too long, the reply is stale.
func (r *reading) overwrittenEdits(ctx context.Context) []Problem {
	ctx, cancel := context.WithTimeout(ctx, env.ShortWait)
	defer cancel()
	defer env.Waiting(ctx)()
	if r.overwrites.CatchUp(ctx) != nil {
		r.stale = true
	}
	return slice.Map(r.overwrites.List(r.locateLost), OverwrittenProblem)
}

func (vw *View) takeOverwritten(ctx context.Context) ([]Problem, error) {
	r, err := vw.beginRead(ctx, Page{}, "overwritten")
	if err != nil {
		return nil, err
	}
	defer r.Close()
	entries, err := r.overwrites.Untold(ctx, scope.Writer(vw.caller), r.locateLost)
	if len(entries) > 0 {
		err = nil // history did not record the telling, so at worst they are told again
	}
	return slice.Map(entries, OverwrittenProblem), err
}

// TakeOverwritten returns the caller's own overwritten edits, each of them once.
func (q *Queries) TakeOverwritten(ctx context.Context, c scope.Caller) ([]Problem, error) {
	problems, err := q.Latest(c).takeOverwritten(ctx)
	return problems, q.committer.Failed(err)
}

// Dismissed is what a call of Dismiss took off the list of problems.
//
//syncd:public
type Dismissed struct {
	Snapshot
	Path   string `json:"path"`
	Writes int    `json:"dismissed" doc:"How many overwritten writes; more than one if the problem stood for a checkout"`
	DryRun bool   `json:"dry_run,omitempty"`
}

// Dismiss ends the overwritten_edit problem of a revision. It is here, and no write
// verb, because it changes only what a query lists.
func (q *Queries) Dismiss(ctx context.Context, c scope.Caller, revision uint64, dryRun bool) (Dismissed, error) {
	if revision == 0 {
		return Dismissed{}, fault.Errorf(fault.CodeInvalidRequest, "give the revision of the overwritten edit; the list of problems has it")
	}
	r, err := q.Latest(c).beginRead(ctx, Page{}, "dismiss")
	if err != nil {
		return Dismissed{}, q.committer.Failed(err)
	}
	defer r.Close()
	path, count, err := q.overwrites.Dismiss(ctx, revision, r.locateLost, dryRun)
	if err == nil && count == 0 {
		err = fault.Errorf(fault.CodeNotFound, "no overwritten edit has the revision %d; list the problems of the kind %s", revision, kindOverwritten)
	}
	if err != nil {
		return Dismissed{}, q.committer.Failed(err)
	}
	return Dismissed{Snapshot: r.snapshot(), Path: path, Writes: count, DryRun: dryRun}, nil
}
