package engine

import (
	"context"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/syncd/syncd/engine/internal/history"
)

// Change is one entry of the change log.
type Change struct {
	Revision uint64    `json:"revision"`
	Kind     string    `json:"kind" enum:"created,updated,moved,deleted"`
	Path     string    `json:"path"`
	From     string    `json:"from" doc:"The path before a move"`
	Hash     string    `json:"hash" doc:"Empty for a deletion"`
	By       string    `json:"by" doc:"The writer, or disk for an outside change"`
	Time     time.Time `json:"time"`
	ID       uint64    `json:"id" doc:"The file's lasting id, which outlives moves"`
	Initial  bool      `json:"initial,omitempty" doc:"The file was there when the vault was first scanned"`
}

// ChangesRequest asks for part of the change log.
type ChangesRequest struct {
	Page
	Since     uint64    // only changes after this revision; 0 is all that are kept
	NoGap     bool      // a Since of 0 too is refused if any change after it is no longer kept
	SinceTime time.Time // only changes from this time on
	By        string    // only this writer's
	Newest    bool      // newest first
}

// ChangeList is a page of the change log.
type ChangeList struct {
	Paged
	Changes []Change `json:"changes"`
}

// Changes lists changes, oldest first.
func (e *Engine) Changes(ctx context.Context, c Caller, req ChangesRequest) (ChangeList, error) {
	page, after, err := cutPlace(req.Page)
	if err != nil {
		return ChangeList{}, err
	}
	r, err := e.beginRead(ctx, c, page, "changes", req)
	if err != nil {
		return ChangeList{}, err
	}
	defer r.Close()
	var list ChangeList
	err = e.history.View(func(t *history.Tx) error {
		if from := max(req.Since, after); from > 0 || req.NoGap {
			if err := e.checkSince(t, from); err != nil {
				return err
			}
		}
		var revisions []uint64
		for logged := range t.Since(req.Since) {
			if logged.Revision > r.Revision || ctx.Err() != nil {
				break
			}
			if (req.By == "" || logged.By == req.By) && !logged.Time.Before(req.SinceTime) && r.scope.hasChange(logged) {
				revisions = append(revisions, logged.Revision)
			}
		}
		if req.Newest {
			slices.Reverse(revisions)
		} else if after > 0 {
			r.offset, _ = slices.BinarySearch(revisions, after+1)
		}
		list = ChangeList{r.paged(len(revisions)), mapped(pageOf(r, revisions), func(revision uint64) Change {
			logged, _ := t.Change(revision)
			return r.scope.change(logged)
		})}
		if list.NextCursor != "" && !req.Newest {
			list.NextCursor += Cursor("." + strconv.FormatUint(revisions[r.offset+r.limit-1], 10))
		}
		return ctx.Err()
	})
	return list, e.failed(err)
}

// cutPlace takes the last revision that was listed off a cursor. A pinned view
// does not hold the log, so after a prune an offset alone would skip changes.
func cutPlace(page Page) (_ Page, after uint64, err error) {
	cursor, place, found := strings.Cut(string(page.Cursor), ".")
	if !found {
		return page, 0, nil
	}
	if after, err = strconv.ParseUint(place, 10, 64); err != nil || cursor == "" {
		return page, 0, errorf(CodeInvalidRequest, "the cursor is not one that this list gave; send next_cursor as it came")
	}
	page.Cursor = Cursor(cursor)
	return page, after, nil
}

func (e *Engine) checkSince(t *history.Tx, since uint64) error {
	if since < t.Floor() {
		return errorf(CodeRevisionConflict, "changes up to revision %d are no longer kept; list the notes again, and go on from that list's revision", t.Floor())
	}
	if last := e.history.Revision(); since > last {
		return errorf(CodeRevisionConflict, "revision %d has not happened: the last is %d; list the notes again, and go on from that list's revision", since, last)
	}
	return nil
}

// Follow calls fn for every change after a revision, as queries come to see it,
// until fn fails, ctx ends or the engine closes. It reads the log, so a slow fn
// holds nothing up; if it falls behind what is kept, Follow fails.
func (e *Engine) Follow(ctx context.Context, c Caller, since uint64, fn func(Change) error) error {
	const batch = 256
	scope := c.scope()
	for {
		next := e.views.next()
		v := e.views.take()
		if v == nil {
			return errClosed()
		}
		through := v.Revision
		v.Release()

		var changes []history.Change
		err := e.history.View(func(t *history.Tx) error {
			for logged := range t.Since(since) {
				if logged.Revision > through || len(changes) == batch {
					break
				}
				changes = append(changes, logged)
			}
			return e.checkSince(t, since)
		})
		if err != nil {
			return e.failed(err)
		}
		for _, logged := range changes {
			if since = logged.Revision; scope.hasChange(logged) {
				if err := fn(scope.change(logged)); err != nil {
					return err
				}
			}
		}
		if err = ctx.Err(); err == nil && len(changes) < batch {
			err = e.await(ctx, next)
		}
		if err != nil {
			return err
		}
	}
}

func (s *scope) hasChange(c history.Change) bool {
	return s.has(c.Path) || c.From != "" && s.has(c.From)
}

// change shows a move across the edge of the scope as a creation or a deletion.
func (s *scope) change(c history.Change) Change {
	if c.Kind == history.Moved && !s.has(c.Path) {
		c.Kind, c.Path, c.From, c.Hash = history.Deleted, c.From, "", history.Hash{}
	} else if c.Kind == history.Moved && !s.has(c.From) {
		c.Kind, c.From = history.Created, ""
	}
	return Change{c.Revision, c.Kind.String(), c.Path, c.From, hashText(c.Hash), c.By, c.Time, c.ID, c.Marks&history.Initial != 0}
}

func hashText(h history.Hash) string {
	if h == (history.Hash{}) {
		return ""
	}
	return hex.EncodeToString(h[:])
}

// announce tells the reservations of changes that were logged.
func (e *Engine) announce(changes []history.Change) {
	if e.opts.Reservations == nil {
		return
	}
	for _, c := range changes {
		if c.Marks&history.Initial != 0 {
			continue
		}
		if e.opts.Reservations.Changed(c.By, c.Path); c.From != "" {
			e.opts.Reservations.Changed(c.By, c.From)
		}
	}
}
