package read

import (
	"context"
	"errors"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
)

// LocateRequest asks where a file is now.
//
//syncd:public
type LocateRequest struct {
	ID string // any id that it has, or a path that it once had
	// Lasting is its lasting id, if that is known. It goes before ID while that file exists.
	Lasting uint64
}

// Location is where a file is, or where it was when it was deleted.
//
//syncd:public
type Location struct {
	Snapshot
	ID       uint64    `json:"id" doc:"The file's lasting id, which outlives moves"`
	Path     string    `json:"path"`
	Hash     string    `json:"hash" doc:"Empty if it is deleted"`
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified" doc:"Or when it was deleted"`
	Deleted  bool      `json:"deleted"`
	By       string    `json:"by,omitempty" doc:"Who deleted it"`
}

// Locate follows a file through its moves. One that left the caller's scope reads as deleted.
func (vw *View) Locate(ctx context.Context, req LocateRequest) (Location, error) {
	r, err := vw.beginRead(ctx, Page{}, "locate")
	if err != nil {
		return Location{}, err
	}
	defer r.Close()
	if at, found := r.locateByID(req.Lasting); found {
		return at, nil
	}
	e, missing := r.find(req.ID)
	if missing == nil {
		return r.location(e), nil
	}
	if refusal, ok := errors.AsType[*fault.Error](missing); !ok || refusal.Code != fault.CodeNotFound {
		return Location{}, r.committer.Failed(missing)
	}
	var last Change // of the file that had the path last
	err = r.history.View(func(t *history.Tx) error {
		for logged := range t.Since(0) {
			if logged.Revision > r.Revision || ctx.Err() != nil {
				break
			}
			if !r.scope.HasChange(logged) {
				continue
			}
			if c := changeIn(r.scope, logged); c.Path == req.ID || c.From != "" && c.From == req.ID || c.ID == last.ID {
				last = c
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return Location{}, r.committer.Failed(err)
	}
	if at, found := r.locateByID(last.ID); found {
		return at, nil
	}
	if last.Kind != history.Deleted.String() {
		return Location{}, missing
	}
	return Location{Snapshot: r.snapshot(), ID: last.ID, Path: last.Path, Modified: last.Time, Deleted: true, By: last.By}, nil
}

func (r *reading) locateByID(id uint64) (Location, bool) {
	e := r.Catalog.ByID(id)
	if id == 0 || e == nil || !e.IsFile() || !r.scope.Sees(e) {
		return Location{}, false
	}
	return r.location(e), true
}

func (r *reading) location(e *catalog.Entry) Location {
	return Location{Snapshot: r.snapshot(), ID: e.ID, Path: e.Path, Hash: e.HashText(), Size: e.Stat.Size, Modified: e.Modified()}
}
