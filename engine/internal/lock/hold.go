package lock

import (
	"context"
	"slices"
	"sync"

	"github.com/syncd/syncd/engine/internal/env"
	"github.com/syncd/syncd/engine/internal/name"
)

// A Hold keeps the paths of a call that changes several files, from before its
// first change until all are committed. Nobody else writes them, and what the call
// has written so far is not logged as an outside change. The rest of the vault goes on.
type Hold struct {
	locks    *Locks
	paths    Paths
	released chan struct{}

	mu       sync.Mutex
	expected map[string]Expected // by path
	parked   []func()            // nil once released
}

// Paths is a set of files and of whole folders, all folded.
type Paths struct {
	Files   map[string]bool
	Folders map[string]bool
}

func (p Paths) has(key string) bool {
	if p.Files[key] {
		return true
	}
	for dir := key; dir != "" && len(p.Folders) > 0; dir = name.Dir(dir) {
		if p.Folders[dir] {
			return true
		}
	}
	return false
}

// count returns how many of other's files and folders are in p, and how many there are.
func (p Paths) count(other Paths) (in, all int) {
	for _, keys := range [...]map[string]bool{other.Files, other.Folders} {
		for key := range keys {
			if all++; p.has(key) {
				in++
			}
		}
	}
	return in, all
}

func (p Paths) overlaps(other Paths) bool {
	ours, _ := p.count(other)
	theirs, _ := other.count(p)
	return ours+theirs > 0
}

// Expected is what the holder of a path knows to be there.
type Expected struct {
	Hash [32]byte // zero for no file
	// Untouched says that the call has not changed the file yet, and can cope with
	// any content. Until it does, a save there is logged like any other.
	Untouched bool
}

// Hold waits until no other call holds any of the paths, takes them, and waits for
// whoever is still in their lanes. The caller has a turn, and holds nothing else.
//
// The files in untouched are [Expected.Untouched] from the start, so that a save
// there is not kept waiting while the call makes its last checks.
func (l *Locks) Hold(ctx context.Context, paths Paths, untouched []string) (*Hold, error) {
	h := &Hold{locks: l, paths: paths, released: make(chan struct{}), expected: map[string]Expected{}, parked: []func(){}}
	for _, path := range untouched {
		h.expected[path] = Expected{Untouched: true}
	}
	for other := l.tryHold(h); other != nil; other = l.tryHold(h) {
		if err := other.Await(ctx); err != nil {
			return nil, err
		}
	}
	for _, key := range l.paths.Keys() {
		if paths.has(key) {
			l.paths.Enter(key)()
		}
	}
	return h, nil
}

// tryHold returns the hold that is in the way, if one is.
func (l *Locks) tryHold(h *Hold) *Hold {
	l.holdsMu.Lock()
	defer l.holdsMu.Unlock()
	for _, other := range l.holds {
		if other.paths.overlaps(h.paths) {
			return other
		}
	}
	l.holds = append(l.holds, h)
	return nil
}

func (l *Locks) holdOn(key string) *Hold {
	l.holdsMu.Lock()
	defer l.holdsMu.Unlock()
	for _, h := range l.holds {
		if h.paths.has(key) {
			return h
		}
	}
	return nil
}

// Covers reports whether h, which may be nil, holds all of these paths.
func (h *Hold) Covers(paths Paths) bool {
	if h == nil {
		return false
	}
	for key := range paths.Folders {
		if !h.paths.Folders[key] {
			return false
		}
	}
	in, all := h.paths.count(paths)
	return in == all
}

// Await waits for the hold's release.
func (h *Hold) Await(ctx context.Context) error {
	defer env.Waiting(ctx)()
	return h.locks.env.Await(ctx, h.released)
}

// EnterLane lets the holder into a lane, even while the vault is closing.
func (h *Hold) EnterLane(key string) (leave func()) { return h.locks.paths.Enter(key) }

// Expect records what is at a path. Once the call has begun to change files, it
// does so in the path's lane.
func (h *Hold) Expect(path string, e Expected) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.expected[path] = e
}

// ExpectNothing forgets all that was expected, so that every look waits for the release.
func (h *Hold) ExpectNothing() {
	h.mu.Lock()
	defer h.mu.Unlock()
	clear(h.expected)
}

// Expected returns what was last recorded for a path.
func (h *Hold) Expected(path string) (e Expected, known bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	e, known = h.expected[path]
	return e, known
}

// Park has resume called at the release, or now if that has happened.
func (h *Hold) Park(resume func()) {
	h.mu.Lock()
	held := h.parked != nil
	if held {
		h.parked = append(h.parked, resume)
	}
	h.mu.Unlock()
	if !held {
		resume()
	}
}

// Release gives the paths back. It does nothing to a nil Hold.
func (h *Hold) Release() {
	if h == nil {
		return
	}
	l := h.locks
	l.holdsMu.Lock()
	l.holds = slices.DeleteFunc(l.holds, func(other *Hold) bool { return other == h })
	l.holdsMu.Unlock()
	h.mu.Lock()
	parked := h.parked
	h.parked = nil
	h.mu.Unlock()
	close(h.released)
	for _, resume := range parked {
		resume()
	}
}
