package meaning

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v4"

	"github.com/syncd/syncd/engine/internal/embed"
	"github.com/syncd/syncd/kv"
)

const (
	maxBatch = 32
	// confirmations is how many replies in a row, with growing pauses between,
	// must have another number of dimensions before it counts as a new model.
	confirmations = 4
	// rechecks is how often the worker then asks again, in case it was a fault.
	rechecks = 8
)

// worker fetches missing vectors, one request at a time.
type worker struct {
	*Library
	retry     backoff.BackOff
	batchSize int
	patience  time.Duration
	queue     queue
	otherDims struct{ dims, seen int }
	rechecks  int
	unused    map[kv.VectorKey]bool // at the last collection
}

func newWorker(l *Library) *worker {
	return &worker{Library: l, batchSize: maxBatch, patience: l.Timing.Batch,
		queue: queue{refused: map[passageKey]bool{}},
		retry: backoff.NewExponentialBackOff(backoff.WithInitialInterval(l.Timing.Retry), backoff.WithMultiplier(2),
			backoff.WithMaxInterval(32*l.Timing.Retry), backoff.WithMaxElapsedTime(0))}
}

func (w *worker) run(ctx context.Context) {
	collect := time.NewTicker(w.Timing.Collect)
	defer collect.Stop()
	var again <-chan time.Time // when to come back to a doubt or a refused passage
	refusals := 0
	for {
		select {
		case <-ctx.Done():
			return
		case <-collect.C:
			if err := w.collect(ctx); err != nil && ctx.Err() == nil {
				w.Log.Warn("cannot remove unused vectors", "error", err)
			}
			continue
		case <-w.wake:
			sleep(ctx, w.Timing.Settle)
		case <-again:
			again = nil
			w.queue.forgive()
			if w.rechecks > 0 {
				w.rechecks--
				w.doubt.Store(true)
			}
		}
		w.drain(ctx)
		switch refused := len(w.queue.refused); {
		case refused > 0:
			w.report(fmt.Errorf("the embedder refuses %d passages; they will be offered again", refused))
			if again == nil {
				again, refusals = time.After(w.Timing.Retry<<min(2+refusals, 13)), refusals+1
			}
		case w.rechecks > 0 && again == nil:
			again = time.After(w.Timing.Retry << (2 + rechecks - w.rechecks))
			fallthrough
		default:
			refusals = 0
			w.report(nil)
		}
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

// drain works until there is nothing left to fetch.
func (w *worker) drain(ctx context.Context) {
	for ctx.Err() == nil {
		worked, err := w.step(ctx)
		switch {
		case ctx.Err() != nil, err == nil && !worked:
			return
		case err != nil:
			if errors.Is(err, kv.ErrDamaged) && !errors.Is(err, ErrUnavailable) {
				w.Damaged(err)
			}
			w.report(err)
			sleep(ctx, max(w.retry.NextBackOff(), w.Client.Wait()))
		default:
			w.retry.Reset()
			if len(w.queue.refused) == 0 {
				w.report(nil)
			}
		}
	}
}

func (w *worker) report(err error) {
	switch before := w.problem.Swap(&err); {
	case err != nil && (before == nil || *before == nil):
		w.Log.Warn("cannot embed; trying again", "error", err)
	case err == nil && before != nil && *before != nil:
		w.Log.Info("embedding works again")
	}
}

// step makes one request, if there is one to make.
func (w *worker) step(ctx context.Context) (worked bool, err error) {
	// What has been paid for is saved before more is asked for.
	if err := w.acquire(ctx); err != nil {
		return false, err
	}
	err = w.save()
	w.release()
	if err != nil {
		return false, err
	}
	keys, texts, err := w.queue.next(ctx, w.Library, w.batchSize)
	if err != nil {
		return false, err
	}
	if len(texts) == 0 {
		if !w.doubt.Load() {
			return false, nil
		}
		texts = []string{embed.Probe}
	}
	vectors, err := w.fetch(ctx, texts)
	if err != nil {
		return false, err
	}
	for i, key := range keys {
		if vectors[i] == nil {
			w.queue.refused[key] = true
		}
	}
	i := slices.IndexFunc(vectors, func(v []float32) bool { return v != nil })
	if i < 0 {
		w.doubt.Store(false)
		return true, nil
	}
	// Not ctx: a reply that has come is worth keeping, even at the end.
	if err := w.acquire(context.Background()); err != nil {
		return false, err
	}
	defer w.release()
	if err := w.checkDims(len(vectors[i])); err != nil {
		return false, err
	}
	w.add(keys, vectors[:len(keys)])
	return true, w.save()
}

// fetch adapts to a slow server: after a time-out it asks for less and waits
// longer, and quick replies undo that.
func (w *worker) fetch(ctx context.Context, texts []string) ([][]float32, error) {
	ctx, cancel := context.WithTimeout(ctx, w.patience)
	defer cancel()
	start := time.Now()
	vectors, err := w.Client.Embed(ctx, w.PassagePrefix, texts)
	if errors.Is(err, context.DeadlineExceeded) {
		w.batchSize, w.patience = max(1, w.batchSize/2), min(w.patience*3/2, 10*w.Timing.Batch)
	} else if err == nil && time.Since(start) < w.Timing.Batch/4 {
		w.batchSize, w.patience = min(maxBatch, w.batchSize*2), w.Timing.Batch
	}
	return vectors, err
}

// checkDims returns nil if a reply's vectors are to be kept. The lock is held.
func (w *worker) checkDims(dims int) error {
	if dims != w.dims && w.dims != 0 {
		if w.otherDims.dims != dims {
			w.otherDims.dims, w.otherDims.seen = dims, 0
		}
		if w.otherDims.seen++; w.otherDims.seen < confirmations {
			return errDims(dims, w.dims)
		}
		w.Log.Info("the model has changed; embedding all notes again", "dimensions", dims, "before", w.dims)
		w.rechecks = rechecks
	}
	if dims != w.dims {
		w.useDims(dims)
		w.unsaved[w.dimsKey()] = []byte(strconv.Itoa(dims))
	}
	w.otherDims.seen = 0
	w.doubt.Store(false)
	return nil
}

// collect removes from the cache what no note had at the last collection, nor
// has now. The wait serves cursors, undo and a switch between Git branches.
func (w *worker) collect(ctx context.Context) error {
	v := w.View()
	if v == nil {
		return nil
	}
	layout, err := w.Layout(ctx, v)
	if v.Release(); err != nil || layout.dims == 0 {
		return err
	}
	if err := w.acquire(ctx); err != nil {
		return err
	}
	defer w.release()
	dimsKey, before := w.dimsKey(), w.unused
	w.unused = map[kv.VectorKey]bool{}
	return w.cache.Retain(func(key kv.VectorKey) bool {
		if key == dimsKey || key.Model == w.model && w.passages[key.Passage] != nil {
			return true
		}
		if !before[key] {
			w.unused[key] = true
		}
		return !before[key]
	})
}
