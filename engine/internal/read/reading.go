package read

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"hash/crc32"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/reconcile"
	"github.com/syncd/syncd/engine/internal/scope"
	"github.com/syncd/syncd/engine/internal/view"
	"github.com/syncd/syncd/engine/internal/wire"
)

// The size of a page.
const (
	defaultLimit = 20
	MaxLimit     = 1000
)

// A reading is one query at work: its view, as far as its caller may see, and the
// page that it is to give.
type reading struct {
	*view.View
	*Queries
	caller        scope.Caller
	scope         *scope.Scope
	began         time.Time
	now           time.Time // that "2h" or now() counts from: the first page's, or a later one could repeat and skip items
	stale         bool
	exclusive     bool // for a write that has the vault to itself, which must not wait for others' queries
	resumed       bool // from a cursor
	offset, limit int
	method        method   // of a search by meaning
	basis         checksum // see restsOn
	list          []any    // what is being listed, and for whom

	declared map[string][]*catalog.Entry // by folded permalink; see declarers
	disk     *diskFacts                  // see diskFacts
}

// beginRead is how every query starts. It takes the view that the page's cursor
// pinned, or else the one that vw stands for. what and request identify the list,
// so that a cursor fits no other. The reading must be closed.
func (vw *View) beginRead(ctx context.Context, page Page, what string, request ...any) (*reading, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if page.Limit < 0 || page.Limit > MaxLimit || page.Offset < 0 || page.Offset > 1<<30 {
		return nil, fault.Errorf(fault.CodeInvalidRequest, "limit must be from 1 to %d, and offset not negative; follow next_cursor for more", MaxLimit)
	}
	r := &reading{
		Queries: vw.q, caller: vw.caller, scope: scope.Of(vw.caller), began: time.Now(), now: vw.q.env.Now(),
		resumed: page.Cursor != "", offset: page.Offset, limit: cmp.Or(page.Limit, defaultLimit),
	}
	r.list = append([]any{what, vw.caller.Allow, vw.caller.Deny, vw.caller.Ignore}, request...)
	var err error
	if page.Cursor == "" {
		r.View, r.stale, err = vw.take(ctx, reconcile.QueryWait)
	} else {
		err = vw.resume(ctx, r, string(page.Cursor))
	}
	if err != nil {
		return nil, err
	}
	if err := r.env.Intercept("view"); err != nil {
		r.Close()
		return nil, r.committer.Failed(err)
	}
	return r, nil
}

// Close lets go of the view.
func (r *reading) Close() { r.Release() }

func (r *reading) snapshot() Snapshot {
	return Snapshot{Revision: r.Revision, Stale: r.stale || r.Partial}
}

func (r *reading) fingerprint() uint64 { return uint64(crc32.ChecksumIEEE([]byte(r.listName()))) }

// paged heads a page of a list of total items, and pins the view if more follow.
func (r *reading) paged(total int) Paged {
	p := Paged{Snapshot: r.snapshot(), Total: total}
	if next := r.offset + r.limit; next < total {
		r.stores.Pin(r.View, r.env.Now())
		var w wire.Writer
		var stale uint64
		if p.Stale {
			stale = 1
		}
		for _, n := range [...]uint64{r.Serial, r.Revision, uint64(next), r.fingerprint(), r.method.encode(), stale, uint64(r.now.UnixNano()), uint64(r.basis)} {
			w.Uint(n)
		}
		p.NextCursor = Cursor(base64.RawURLEncoding.EncodeToString(w))
	}
	return p
}

// pageOf returns the items that are on the page.
func pageOf[T any](r *reading, items []T) []T {
	if r.offset >= len(items) {
		return []T{}
	}
	return items[r.offset:min(len(items), r.offset+r.limit)]
}

// counts returns how many notes and other files the caller can see.
func (r *reading) counts() (notes, attachments int) {
	if r.scope == nil {
		return r.Catalog.Notes(), r.Catalog.Attachments()
	}
	for e := range r.Catalog.All() {
		switch {
		case !e.IsFile() || !r.scope.Sees(e):
		case e.Kind == catalog.Note:
			notes++
		default:
			attachments++
		}
	}
	return notes, attachments
}

// entriesWith returns the entries in scope that have a flag, in path order.
func (r *reading) entriesWith(flag catalog.Flags) []*catalog.Entry {
	var entries []*catalog.Entry
	for entry := range r.Catalog.All() {
		if entry.Is(flag) && r.scope.Sees(entry) {
			entries = append(entries, entry)
		}
	}
	return entries
}

// withNote loads an entry's note for visit. A string that visit keeps holds all of
// the note in memory, unless it is cloned.
func (r *reading) withNote(ctx context.Context, entry *catalog.Entry, visit func(*note.Note) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return r.withMemory(ctx, entry, func() error {
		n, err := r.Note(entry)
		if err != nil {
			return err
		}
		return visit(n)
	})
}

// eachNote is withNote for each entry in turn.
func (r *reading) eachNote(ctx context.Context, entries []*catalog.Entry, visit func(*catalog.Entry, *note.Note) error) error {
	for _, entry := range entries {
		if err := r.withNote(ctx, entry, func(n *note.Note) error { return visit(entry, n) }); err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) summary(e *catalog.Entry) Summary {
	return Summary{Path: e.Path, Permalink: r.Catalog.Permalink(e), Title: e.Title(), Hash: e.HashText(), Size: e.Stat.Size, Modified: e.Modified()}
}

// find returns the note or attachment with an id.
func (r *reading) find(id string) (*catalog.Entry, error) {
	e, _, err := r.lookup.In(r.Catalog, r.scope, true).Find(id)
	if refusal, ok := errors.AsType[*fault.Error](err); ok && refusal.Code == fault.CodeNotFound && r.stale {
		refusal.Detail += "; the index is stale, so try again if the file is new"
	}
	return e, err
}

// resume gives r the view, the place and the time that a cursor names. A later page waits
// for no change, and is stale if the first was.
func (vw *View) resume(ctx context.Context, r *reading, cursor string) error {
	data, err := base64.RawURLEncoding.DecodeString(cursor)
	fields := wire.NewReader(data)
	serial, revision, offset, fingerprint := fields.Uint(), fields.Uint(), fields.Uint(), fields.Uint()
	r.method = decodeMethod(fields.Uint())
	wasStale := fields.Uint() != 0
	r.now = time.Unix(0, int64(fields.Uint())).In(r.now.Location())
	r.basis = checksum(fields.Uint())
	if err != nil || fields.Err() != nil || offset > 1<<30 || fingerprint != r.fingerprint() {
		return fault.Errorf(fault.CodeInvalidRequest, "the cursor is not one that this list gave; send next_cursor as it came, with the rest of the request unchanged")
	}
	r.offset = int(offset)
	if vw.held == nil {
		r.stale = wasStale || r.isStale()
		r.View = r.stores.Pinned(serial, r.env.Now())
	} else if r.View, r.stale, err = vw.take(ctx, 0); err != nil {
		return err
	}
	if r.View != nil && r.Serial == serial && r.Revision == revision {
		return nil
	}
	if r.View != nil {
		r.Close()
	}
	return fault.Errorf(fault.CodeRevisionConflict, "revision %d, which the cursor belongs to, is no longer held; start again from the first page", revision)
}

// withMemory runs look once there is memory for a query to load an entry's record.
// look must not wait, nor load another record in this way.
func (r *reading) withMemory(ctx context.Context, entry *catalog.Entry, look func() error) error {
	if entry.HasRecord() && !r.exclusive {
		release, err := r.locks.QueryMemory.TakeAnother(ctx, entry.Stat.Size, r.began)
		if err != nil {
			return err
		}
		defer release()
	}
	return look()
}
