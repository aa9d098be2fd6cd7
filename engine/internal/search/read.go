package search

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/syncd/syncd/engine/internal/analyze"
	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/kv"
)

// A reader is one goroutine's hold on one stored note at a time. It decodes
// only what is asked for, and its text is Badger's own memory, so whatever is
// kept after the note must be cloned.
type reader struct {
	ctx   context.Context
	store *kv.Cursor
	slot  uint32
	entry *catalog.Entry

	waited time.Duration // for memory

	record             []byte
	raw                string // the text
	forWords, forRegex string // the same without what each does not look at, once asked for
	parsed             *note.Note
	err                error

	finder   analyze.Finder
	machines map[*pattern]*machine
}

// text returns the text that words are found in.
func (r *reader) text() string {
	if r.forWords == "" {
		r.forWords = analyze.WordText(r.raw)
	}
	return r.forWords
}

// textFor returns the text that n looks at. A regex also sees base64.
func (r *reader) textFor(n *node) string {
	if n.pattern == nil {
		return r.text()
	}
	if r.forRegex == "" {
		r.forRegex = analyze.WithoutBlobs(r.raw)
	}
	return r.forRegex
}

func (r *reader) whole() note.Span { return note.Span{End: len(r.raw)} }

func (r *reader) note() *note.Note {
	if r.parsed == nil && r.record != nil {
		var err error
		r.parsed, err = note.FromRecord(r.record)
		r.fail(err)
	}
	if r.parsed == nil {
		r.parsed = &note.Note{}
	}
	return r.parsed
}

// properties share no memory with the note's text, so they may be kept.
func (r *reader) properties() note.Properties {
	if r.record == nil {
		return nil
	}
	properties, err := note.RecordProperties(r.record)
	r.fail(err)
	return properties
}

// outline returns the note's headings, and the offset at which its body starts.
func (r *reader) outline() ([]note.Heading, int) {
	if r.parsed != nil || r.record == nil {
		return r.note().Headings, r.note().Frontmatter.End
	}
	frontmatter, headings, err := note.RecordOutline(r.record)
	r.fail(err)
	return headings, frontmatter.End
}

func (r *reader) fail(err error) {
	if err != nil {
		r.err = fmt.Errorf("%w: the record of %s: %w", kv.ErrDamaged, r.entry.Path, err)
	}
}

func (r *reader) visit(s *Search, doc uint32, fn func()) (err error) {
	if r.entry, err = entryOf(s.view, doc); err != nil {
		return err
	}
	defer r.forget()
	if !r.entry.HasRecord() {
		fn()
		return nil
	}
	asked := time.Now()
	return s.req.WithMemory(r.ctx, r.entry, func() error {
		r.waited += time.Since(asked)
		return r.store.Record(doc, func(record []byte) error {
			text, err := note.RecordText(record)
			r.fail(err)
			r.record, r.raw = record, unsafe.String(unsafe.SliceData(text), len(text))
			fn()
			return r.err
		})
	})
}

// forget lets go of a note before the wait for memory for the next.
func (r *reader) forget() {
	r.record, r.raw, r.forWords, r.forRegex, r.parsed = nil, "", "", "", nil
	r.finder.Forget()
}

// A goroutine takes from minBatch to maxBatch notes at a time. Fewer than two
// batches are not worth waking another core for.
const minBatch, maxBatch = 16, 512

// read calls fn for each of count docs, on every core, with a reader that holds it.
func (s *Search) read(ctx context.Context, count int, doc func(i int) uint32, fn func(i int, r *reader)) error {
	if count == 0 {
		return ctx.Err()
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, cancel := context.WithTimeoutCause(ctx, s.maxTime, ErrTooCostly)
	defer cancel()
	// The store is much faster in the order of docs.
	order := make([]uint64, count)
	for i := range order {
		order[i] = uint64(doc(i))<<32 | uint64(i)
	}
	slices.Sort(order)
	batch := min(max(minBatch, count/16), maxBatch)
	var next atomic.Int64
	var failed atomic.Pointer[error]
	work := func() (waited time.Duration) {
		r := &reader{ctx: ctx, store: s.view.Store.Cursor()}
		defer r.store.Close()
		for start := 0; start < count; {
			start = int(next.Add(int64(batch))) - batch
			for _, key := range order[min(start, count):min(start+batch, count)] {
				if ctx.Err() != nil {
					return r.waited
				}
				if err := r.visit(s, uint32(key>>32), func() { fn(int(uint32(key)), r) }); err != nil {
					failed.CompareAndSwap(nil, &err)
					stop(err)
				}
			}
		}
		return r.waited
	}
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), count/batch) - 1 {
		helpers.Go(func() { work() })
	}
	waited := work()
	helpers.Wait()
	if err := failed.Load(); err != nil { // even if time ran out first, in a wait for memory
		return *err
	}
	// A match that was cut short looks like a miss, so this check must come last.
	err := context.Cause(ctx)
	if errors.Is(err, ErrTooCostly) && waited > s.maxTime/2 {
		return ErrCrowdedOut
	}
	return err
}
