package read

import (
	"context"
	"slices"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/lookup"
	"github.com/syncd/syncd/engine/internal/sighting"
)

// maxComparedText bounds the versions that one page of a call's changes compares.
const maxComparedText = 64 << 20

// CallRequest asks what one call changed.
//
//syncd:public
type CallRequest struct {
	Page
	Revision uint64 // of any of its changes
}

// CallChanges is a page of one call's changes. Link repairs come last.
//
//syncd:public
type CallChanges struct {
	Paged
	Changes []ChangeDiff `json:"changes"`
}

// ChangeDiff is a change, and what it did to the file's text.
//
//syncd:public
type ChangeDiff struct {
	Change
	Diff   string `json:"diff" doc:"Unified; empty for a move"`
	Notice string `json:"notice,omitempty" doc:"Why there is no diff"`
	Now    string `json:"now" doc:"The file's path now; empty if it is deleted"`
}

// Call returns the changes of the call that made a revision, each with its diff,
// whatever has become of the files since.
func (vw *View) Call(ctx context.Context, req CallRequest) (CallChanges, error) {
	r, err := vw.beginRead(ctx, req.Page, "call", req)
	if err != nil {
		return CallChanges{}, err
	}
	defer r.Close()
	var changes []history.Change
	kept := map[history.Hash]bool{}
	err = r.history.View(func(t *history.Tx) error {
		if changes = r.changesOfCall(t, req.Revision); changes == nil {
			return fault.Errorf(fault.CodeNotFound, "no change that is kept has the revision %d; list the changes to find it", req.Revision)
		}
		for _, c := range pageOf(r, changes) {
			kept[c.Old.Hash], kept[c.Hash] = t.Has(c.Old.Hash), t.Has(c.Hash)
		}
		return nil
	})
	if err != nil {
		return CallChanges{}, r.committer.Failed(err)
	}
	list, compared := CallChanges{Paged: r.paged(len(changes)), Changes: []ChangeDiff{}}, int64(0)
	for _, c := range pageOf(r, changes) {
		shown := ChangeDiff{Change: changeIn(r.scope, c)}
		now := r.Catalog.ByID(c.ID)
		if now != nil && r.scope.Sees(now) {
			shown.Now = now.Path
		} else {
			now = nil // a diff would be headed by its path
		}
		past, whole := sidesOf(c, now, kept)
		switch {
		case c.Kind == history.Moved:
		case sighting.KindOf(c.Path) == catalog.Attachment:
			shown.Notice = "it is not text that syncd compares"
		case !whole:
			shown.Notice = "history no longer has its text"
		case compared+c.Old.Size+c.Size > maxComparedText:
			shown.Notice = "it is too large to compare here; the file's history has its versions"
		default:
			compared += c.Old.Size + c.Size
			if shown.Diff, err = r.diff(ctx, past, history.HashText(c.Old.Hash), history.HashText(c.Hash)); err != nil {
				shown.Notice = fault.From(err).Error()
			}
		}
		list.Changes = append(list.Changes, shown)
	}
	return list, ctx.Err()
}

// changesOfCall returns those that the caller may see, with the repairs last.
func (r *reading) changesOfCall(t *history.Tx, revision uint64) []history.Change {
	one, found := t.Change(revision)
	if !found || revision > r.Revision {
		return nil
	}
	var main, repairs []history.Change
	for c := range t.Since(one.Call - 1) {
		switch {
		case c.Call != one.Call:
			return slices.Concat(main, repairs)
		case !r.scope.HasChange(c):
		case c.Marks&history.Repair != 0:
			repairs = append(repairs, c)
		default:
			main = append(main, c)
		}
	}
	return slices.Concat(main, repairs)
}

// sidesOf returns the versions before and after a change, and whether both can still be had.
func sidesOf(c history.Change, now *catalog.Entry, kept map[history.Hash]bool) (p lookup.Past, whole bool) {
	p.Path = c.Path
	for _, v := range [...]history.Version{c.Old, c.Version} {
		switch {
		case v.Hash == history.Hash{}:
			continue
		case kept[v.Hash]:
		case now != nil && now.Hash == v.Hash:
			p.Path = now.Path
		default:
			return p, false
		}
		p.Versions = append(p.Versions, lookup.Version{Version: v, Path: c.Path, Kept: kept[v.Hash]})
	}
	return p, true
}
