// Package meaning keeps a vector for each passage of a vault, and finds the
// nearest. It guarantees that a search sees the passages of its own view and no
// others, with vectors of one model; that no passage is embedded twice; and that
// nothing here makes a save wait.
//
// A vector is known by a hash of its text, so it is a fact that no edit makes
// false. A [Layout] says which of those facts a view consists of. It is worked
// out from the view alone, by whoever first needs it.
package meaning

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/embed"
	"github.com/syncd/syncd/engine/internal/vector"
	"github.com/syncd/syncd/engine/internal/view"
	"github.com/syncd/syncd/kv"
)

// cacheVersion changes with the encoding of a vector, or of the keys below.
const cacheVersion = 1

// ErrUnavailable wraps what keeps a search by meaning from being answered now.
var ErrUnavailable = errors.New("search by meaning is unavailable")

// Config is what a library needs.
type Config struct {
	Dir                        string // of the cache
	Client                     *embed.Client
	Model                      string
	QueryPrefix, PassagePrefix string
	// View returns the current view, held, or nil if there is none to work on.
	View func() *view.View
	// Allowed reports whether a note may have vectors. The answer never changes.
	Allowed func(*catalog.Entry) bool
	// Skipped is asked just before text is sent, since a view can be out of date.
	Skipped func(path string) bool
	// Damaged is told when the worker finds that a view's store is damaged.
	Damaged func(error)
	Log     *slog.Logger
	Timing  Timing
}

// Timing says how long things may take. The zero value is the usual one.
type Timing struct {
	Query   time.Duration // for the embedder to answer a search
	Batch   time.Duration // for it to answer the worker, at first
	Retry   time.Duration // the first pause after a failure
	Settle  time.Duration // from a change until the worker looks, so that a burst is one look
	Collect time.Duration // between two looks for unused vectors
}

// Library is a vault's vectors, and the worker that fetches them.
type Library struct {
	Config
	wake    chan struct{}
	open    context.Context // ends at Close
	stop    context.CancelFunc
	stopped sync.WaitGroup

	latest  atomic.Pointer[Layout]
	clock   atomic.Uint32 // counts arrivals of vectors; see [Library.Stamp]
	doubt   atomic.Bool   // a search has seen another number of dimensions
	problem atomic.Pointer[error]

	lock     chan struct{} // a mutex that a search can give up on, for what follows
	cache    *kv.Vectors
	closed   bool
	dims     int // 0 until the first vector comes
	model    [8]byte
	passages map[passageKey]*passage // those of the latest layout
	unsaved  map[kv.VectorKey][]byte
}

type passageKey = [16]byte

// passage is a text that one or more notes have.
type passage struct {
	key     passageKey
	arrived atomic.Uint32 // by the library's clock; 0 until vector is set
	users   int32
	vector  vector.Vector
}

// fromCache is when a vector that was not fetched just now arrived.
const fromCache = 1

// Open starts a library. It does nothing until it is told of a change.
func Open(config Config) *Library {
	if config.Timing == (Timing{}) {
		config.Timing = Timing{Query: 10 * time.Second, Batch: 30 * time.Second, Retry: 250 * time.Millisecond,
			Settle: 50 * time.Millisecond, Collect: 15 * time.Minute}
	}
	ctx, stop := context.WithCancel(context.Background())
	l := &Library{Config: config, wake: make(chan struct{}, 1), open: ctx, stop: stop, lock: make(chan struct{}, 1),
		unsaved: map[kv.VectorKey][]byte{}}
	l.clock.Store(fromCache)
	l.stopped.Go(func() { newWorker(l).run(ctx) })
	return l
}

// Changed says that there is a new view. It never blocks.
func (l *Library) Changed() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

// Problem returns why the worker's last attempt failed, or nil.
func (l *Library) Problem() error {
	if err := l.problem.Load(); err != nil {
		return *err
	}
	return nil
}

// Close stops the worker, and returns when it holds no view.
func (l *Library) Close() error {
	l.stop()
	l.stopped.Wait()
	l.lock <- struct{}{}
	defer l.release()
	cache := l.cache
	if l.cache, l.closed = nil, true; cache == nil {
		return nil
	}
	return cache.Close()
}

// acquire takes the lock, with the cache open.
func (l *Library) acquire(ctx context.Context) error {
	select {
	case l.lock <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	if l.cache == nil {
		if err := l.openCache(); err != nil {
			l.release()
			return fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
	}
	return nil
}

func (l *Library) release() { <-l.lock }

func (l *Library) openCache() error {
	if l.closed {
		return errors.New("the vault is closed")
	}
	cache, err := kv.OpenVectors(l.Dir, cacheVersion)
	if errors.Is(err, kv.ErrDamaged) {
		l.Log.Warn("the cache of vectors cannot be used; embedding everything again", "error", err)
		if err = os.RemoveAll(l.Dir); err == nil {
			cache, err = kv.OpenVectors(l.Dir, cacheVersion)
		}
	}
	if err != nil {
		return err
	}
	l.cache = cache
	stored, _ := cache.Get(l.dimsKey()) // without it, the first reply says
	dims, _ := strconv.Atoi(string(stored))
	l.useDims(dims)
	return nil
}

// modelKey stands for all that a vector depends on besides its passage.
func (l *Library) modelKey(dims int) [8]byte {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %d", l.Model, l.PassagePrefix, dims))
	return [8]byte(sum[:])
}

// dimsKey is where the cache says how many dimensions the model was last seen
// to have, so that a restart need not ask.
func (l *Library) dimsKey() kv.VectorKey { return kv.VectorKey{Model: l.modelKey(0)} }

// useDims forgets all vectors of another length. They stay in the cache until
// they are collected, in case the server goes back to it.
func (l *Library) useDims(dims int) {
	l.dims, l.model, l.passages = dims, l.modelKey(dims), map[passageKey]*passage{}
	l.latest.Store(nil)
}

// find returns the passage with a key, with its vector if there is one.
func (l *Library) find(key passageKey) *passage {
	if p := l.passages[key]; p != nil {
		return p
	}
	p := &passage{key: key}
	if l.dims > 0 {
		k := kv.VectorKey{Model: l.model, Passage: key}
		data := l.unsaved[k]
		if data == nil {
			data, _ = l.cache.Get(k) // a damaged vector is fetched again, and replaced
		}
		if v, ok := vector.Decode(data, l.dims); ok {
			p.vector = v
			p.arrived.Store(fromCache)
		}
	}
	return p
}

// add takes in vectors of the current length. They can be searched at once, and
// are written to the cache by save.
func (l *Library) add(keys []passageKey, vectors [][]float32) {
	now := l.clock.Load() + 1
	for i, values := range vectors {
		if values == nil {
			continue
		}
		v := vector.Quantise(values)
		l.unsaved[kv.VectorKey{Model: l.model, Passage: keys[i]}] = v.Encode()
		if p := l.passages[keys[i]]; p != nil && p.arrived.Load() == 0 {
			p.vector = v
			p.arrived.Store(now)
		}
	}
	l.clock.Store(now)
}

func (l *Library) save() error {
	if err := l.cache.Put(l.unsaved); err != nil {
		return fmt.Errorf("cannot save vectors: %w", err)
	}
	clear(l.unsaved)
	return nil
}
