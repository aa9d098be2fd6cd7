package read

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/scope"
	"github.com/syncd/syncd/engine/internal/slice"
)

// Change is one entry of the change log.
//
//syncd:public
type Change struct {
	Revision uint64    `json:"revision"`
	Kind     string    `json:"kind" enum:"created,updated,moved,deleted"`
	Path     string    `json:"path"`
	From     string    `json:"from" doc:"The path before a move"`
	Hash     string    `json:"hash" doc:"Empty for a deletion, and for a version of an attachment that was never read"`
	By       string    `json:"by" doc:"The writer, or disk for an outside change"`
	Time     time.Time `json:"time"`
	ID       uint64    `json:"id" doc:"The file's lasting id, which outlives moves"`
	Call     uint64    `json:"call" doc:"The same for all the changes of one call, which an undo takes back together"`
	Repair   bool      `json:"repair,omitempty" doc:"It only mended links, after a move or a rename"`
	Initial  bool      `json:"initial,omitempty" doc:"The file was there when the vault was first scanned"`
}

// ChangesRequest asks for part of the change log.
//
//syncd:public
type ChangesRequest struct {
	Page
	Since     uint64    // only changes after this revision; 0 is all that are kept
	NoGap     bool      // a Since of 0 too is refused if any change after it is no longer kept
	SinceTime time.Time // only changes from this time on
	By        string    // only this writer's
	Newest    bool      // newest first
}

// ChangeList is a page of the change log.
//
//syncd:public
type ChangeList struct {
	Paged
	Changes []Change `json:"changes"`
}

// Changes lists changes, oldest first.
func (vw *View) Changes(ctx context.Context, req ChangesRequest) (ChangeList, error) {
	page, after, err := cutPlace(req.Page)
	if err != nil {
		return ChangeList{}, err
	}
	r, err := vw.beginRead(ctx, page, "changes", req)
	if err != nil {
		return ChangeList{}, err
	}
	defer r.Close()
	var list ChangeList
	err = vw.q.history.View(func(t *history.Tx) error {
		// The log is pruned from its start, so nothing has gone since a page whose last change is there.
		_, unpruned := t.Change(after)
		if from := max(req.Since, after); (from > 0 || req.NoGap) && !unpruned {
			if err := vw.q.lookup.CheckSince(t, from); err != nil {
				return err
			}
		}
		revisions, err := r.revisionsOf(ctx, t, req, after)
		if err != nil {
			return err
		}
		list = ChangeList{r.paged(len(revisions)), slice.Map(pageOf(r, revisions), func(revision uint64) Change {
			logged, _ := t.Change(revision)
			return changeIn(r.scope, logged)
		})}
		if list.NextCursor != "" && !req.Newest {
			list.NextCursor += Cursor("." + strconv.FormatUint(revisions[r.offset+r.limit-1], 10))
		}
		return ctx.Err()
	})
	r.fillHashes(ctx, vw.q, list.Changes)
	return list, vw.q.committer.Failed(err)
}

// revisionsOf returns the revisions that a request asks for, and moves r's page to
// the one that follows after. A view does not hold the log, so a list that a cursor
// has kept is made again if its oldest change, or one of this page, has since been dropped.
func (r *reading) revisionsOf(ctx context.Context, t *history.Tx, req ChangesRequest, after uint64) (revisions []uint64, err error) {
	find := func() (found []uint64, _ error) {
		for logged := range t.Since(req.Since) {
			if logged.Revision > r.Revision || ctx.Err() != nil {
				break
			}
			if (req.By == "" || logged.By == req.By) && !logged.Time.Before(req.SinceTime) && r.scope.HasChange(logged) {
				found = append(found, logged.Revision)
			}
		}
		if req.Newest {
			slices.Reverse(found)
		}
		return found, ctx.Err()
	}
	dropped := func(revision uint64) bool {
		_, logged := t.Change(revision)
		return !logged
	}
	for range 2 {
		if revisions, err = keptList(r, find); err != nil || len(revisions) == 0 {
			break
		}
		if !req.Newest && after > 0 {
			r.offset, _ = slices.BinarySearch(revisions, after+1)
		}
		if !r.resumed || !dropped(min(revisions[0], revisions[len(revisions)-1])) && !slices.ContainsFunc(pageOf(r, revisions), dropped) {
			break
		}
		r.Kept.Drop(r.keptName())
	}
	return revisions, err
}

// cutPlace takes the last revision that was listed off a cursor. A pinned view
// does not hold the log, so after a prune an offset alone would skip changes.
func cutPlace(page Page) (_ Page, after uint64, err error) {
	cursor, place, found := strings.Cut(string(page.Cursor), ".")
	if !found {
		return page, 0, nil
	}
	if after, err = strconv.ParseUint(place, 10, 64); err != nil || cursor == "" {
		return page, 0, fault.Errorf(fault.CodeInvalidRequest, "the cursor is not one that this list gave; send next_cursor as it came")
	}
	page.Cursor = Cursor(cursor)
	return page, after, nil
}

// changeIn shows a move across the edge of the scope as a creation or a deletion.
func changeIn(s *scope.Scope, c history.Change) Change {
	if c.Kind == history.Moved && !s.Has(c.Path) {
		c.Kind, c.Path, c.From, c.Hash = history.Deleted, c.From, "", history.Hash{}
	} else if c.Kind == history.Moved && !s.Has(c.From) {
		c.Kind, c.From = history.Created, ""
	}
	return Change{
		Revision: c.Revision, Kind: c.Kind.String(), Path: c.Path, From: c.From, Hash: history.HashText(c.Hash),
		By: c.By, Time: c.Time, ID: c.ID, Call: c.Call,
		Repair: c.Marks&history.Repair != 0, Initial: c.Marks&history.Initial != 0,
	}
}
