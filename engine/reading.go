package engine

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"hash/crc32"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/view"
	"github.com/syncd/syncd/engine/internal/wire"
)

const (
	defaultLimit = 20
	maxLimit     = 1000
)

// A reading is one query's view of the vault, as far as its caller may see.
type reading struct {
	*view.View
	e             *Engine
	scope         *scope
	stale         bool
	alone         bool // for a call that holds the gate, which must not wait for others' queries
	offset, limit int
	method        method // of a search by meaning
	list          []any  // what is being listed, and for whom

	declared map[string][]*catalog.Entry // by folded permalink; see declarers
}

// beginRead takes the current view, or the one that the page's cursor pinned.
// what and request identify the list, so that a cursor fits no other.
func (e *Engine) beginRead(ctx context.Context, c Caller, page Page, what string, request ...any) (*reading, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if page.Limit < 0 || page.Limit > maxLimit || page.Offset < 0 || page.Offset > 1<<30 {
		return nil, errorf(CodeInvalidRequest, "limit must be from 1 to %d, and offset not negative; follow next_cursor for more", maxLimit)
	}
	r := &reading{e: e, scope: c.scope(), offset: page.Offset, limit: cmp.Or(page.Limit, defaultLimit)}
	r.list = append([]any{what, c.Allow, c.Deny}, request...)
	// Staleness is read first: it ends only after the view that ends it is published.
	r.stale = e.committer.stale() || e.presence.err() != nil
	if page.Cursor != "" {
		if err := r.resume(string(page.Cursor)); err != nil {
			return nil, err
		}
	} else if r.View = e.views.take(); r.View == nil {
		return nil, errClosed()
	}
	if err := e.pause("view"); err != nil {
		r.Close()
		return nil, e.failed(err)
	}
	return r, nil
}

// Close lets go of the view.
func (r *reading) Close() { r.Release() }

func (r *reading) snapshot() Snapshot { return Snapshot{r.Revision, r.stale || r.Partial} }

// fingerprint leaves out any Page in the request, which may change between pages.
func (r *reading) fingerprint() uint64 {
	data, _ := json.Marshal(r.list) // only ever plain data
	return uint64(crc32.ChecksumIEEE(data))
}

// paged heads a page of a list of total items, and pins the view if more follow.
func (r *reading) paged(total int) Paged {
	p := Paged{Snapshot: r.snapshot(), Total: total}
	if next := r.offset + r.limit; next < total {
		r.e.views.pin(r.View, r.e.now())
		var w wire.Writer
		for _, n := range [...]uint64{r.Serial, r.Revision, uint64(next), r.fingerprint(), r.method.encode()} {
			w.Uint(n)
		}
		p.NextCursor = Cursor(base64.RawURLEncoding.EncodeToString(w))
	}
	return p
}

func (r *reading) resume(cursor string) error {
	data, err := base64.RawURLEncoding.DecodeString(cursor)
	fields := wire.NewReader(data)
	serial, revision, offset, fingerprint := fields.Uint(), fields.Uint(), fields.Uint(), fields.Uint()
	r.method = decodeMethod(fields.Uint())
	if err != nil || fields.Err() != nil || offset > 1<<30 || fingerprint != r.fingerprint() {
		return errorf(CodeInvalidRequest, "the cursor is not one that this list gave; send next_cursor as it came, with the rest of the request unchanged")
	}
	r.offset = int(offset)
	if r.View = r.e.views.pinned(serial, r.e.now()); r.View != nil && r.Revision == revision {
		return nil
	}
	if r.View != nil {
		r.Close()
	}
	return errorf(CodeRevisionConflict, "revision %d, which the cursor belongs to, is no longer held; start again from the first page", revision)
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
		case !e.IsFile() || !r.scope.sees(e):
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
		if entry.Is(flag) && r.scope.sees(entry) {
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
	return r.glance(ctx, entry, func() error {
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
	return Summary{e.Path, r.Catalog.Permalink(e), e.Title(), e.HashText(), e.Stat.Size, e.Modified()}
}
