package read

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/slice"
)

// runPause is the longest gap between two calls of one run.
const runPause = 30 * time.Minute

// ActivityRequest asks for the calls that changed the vault.
//
//syncd:public
type ActivityRequest struct {
	Page
	By string // only this writer's
}

// Activity is a page of calls, newest first.
//
//syncd:public
type Activity struct {
	Paged
	Calls   []Call    `json:"calls"`
	Writers []string  `json:"writers" doc:"Everyone who made a change that is kept, whichever page this is"`
	Scanned time.Time `json:"scanned,omitzero" doc:"When the vault was first scanned, if the log goes back that far"`
}

// Call is the changes of one write or batch, or one outside change.
//
//syncd:public
type Call struct {
	First   Change `json:"first" doc:"Its first change that is no link repair, if it has one"`
	Changes int    `json:"changes" doc:"How many it made, with its repairs"`
	Repairs int    `json:"repairs"`
	Run     Run    `json:"run"`
}

// Run is one writer's calls that follow each other in a list, with no long pause.
// It is whole, wherever a page ends.
//
//syncd:public
type Run struct {
	Since   uint64    `json:"since" doc:"The revision before its first change: what an undo or a review of it starts from"`
	Began   time.Time `json:"began"`
	Changes int       `json:"changes"`
	Earlier int       `json:"earlier" doc:"How many changes its writer made before it"`
}

// Activity lists calls, newest first. What the first scan found is no call.
func (vw *View) Activity(ctx context.Context, req ActivityRequest) (Activity, error) {
	r, err := vw.beginRead(ctx, req.Page, "activity", req)
	if err != nil {
		return Activity{}, err
	}
	defer r.Close()
	var list Activity
	err = r.history.View(func(t *history.Tx) error {
		tally := callTally{made: map[string]int{}}
		for logged := range t.Since(0) {
			if logged.Revision > r.Revision || ctx.Err() != nil {
				break
			}
			switch {
			case !r.scope.HasChange(logged):
			case logged.Marks&history.Initial != 0:
				list.Scanned = logged.Time
			default:
				if req.By == "" || logged.By == req.By {
					tally.add(logged)
				}
				tally.made[logged.By]++
			}
		}
		slices.Reverse(tally.calls)
		list.Paged, list.Writers = r.paged(len(tally.calls)), slice.OrEmpty(slices.Sorted(maps.Keys(tally.made)))
		list.Calls = slice.Map(pageOf(r, tally.calls), func(c countedCall) Call {
			first, _ := t.Change(c.first)
			return Call{First: changeIn(r.scope, first), Changes: c.changes, Repairs: c.repairs, Run: *c.run}
		})
		return ctx.Err()
	})
	return list, r.committer.Failed(err)
}

// A callTally sorts changes, oldest first, into calls and runs.
type callTally struct {
	calls []countedCall
	made  map[string]int // how many changes each writer has made so far
	last  history.Change
	run   *Run
}

type countedCall struct {
	first            uint64 // a revision
	changes, repairs int
	run              *Run
}

func (t *callTally) add(c history.Change) {
	if t.run == nil || c.By != t.last.By || c.Call != t.last.Call && c.Time.Sub(t.last.Time) > runPause {
		t.run = &Run{Since: c.Revision - 1, Began: c.Time, Earlier: t.made[c.By]}
	}
	if t.run.Changes == 0 || c.Call != t.last.Call {
		t.calls = append(t.calls, countedCall{first: c.Revision, run: t.run})
	}
	call := &t.calls[len(t.calls)-1]
	if c.Marks&history.Repair != 0 {
		call.repairs++
	} else if call.changes == call.repairs {
		call.first = c.Revision
	}
	call.changes++
	t.run.Changes++
	t.last = c
}
