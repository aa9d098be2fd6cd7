package derived

import (
	"sync"
	"time"

	"github.com/syncd/syncd/engine/internal/view"
)

const (
	// A cursor holds its view for pinLife after it was last used. A minute is promised,
	// and no more is given: a view keeps every index segment that has since been merged.
	pinLife = 65 * time.Second
	maxPins = 2048
)

// views holds the current view, and the older ones that cursors have pinned.
type views struct {
	mu      sync.Mutex
	current *view.View
	source  *generation
	pins    map[uint64]*pin
	changed chan struct{} // closed at the next publish
}

type pin struct {
	view     *view.View
	until    time.Time
	followed bool // someone has asked for a later page
}

func (vs *views) replace(source *generation, v *view.View) {
	vs.mu.Lock()
	old := vs.current
	vs.current, vs.source = v, source
	vs.mu.Unlock()
	vs.Wake()
	if old != nil {
		old.Release()
	}
}

// Wake tells those who wait for the next view to look again.
func (vs *views) Wake() {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	if vs.changed != nil {
		close(vs.changed)
		vs.changed = nil
	}
}

// Take returns the current view, which must be released, or nil after close.
func (vs *views) Take() *view.View {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	if vs.current == nil {
		return nil
	}
	return vs.current.Hold()
}

// Next returns a channel that closes when another view is published, or sooner.
func (vs *views) Next() <-chan struct{} {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	if vs.changed == nil {
		vs.changed = make(chan struct{})
	}
	return vs.changed
}

// reads reports whether the current view is of this generation.
func (vs *views) reads(g *generation) bool {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	return vs.source == g
}

func (vs *views) isCurrent(v *view.View, g *generation) bool {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	return vs.current == v && vs.source == g
}

// Pinned returns the view with a serial, which must be released, or nil.
func (vs *views) Pinned(serial uint64, now time.Time) *view.View {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	if p := vs.pins[serial]; p != nil && now.Before(p.until) {
		p.followed = true
		return p.view.Hold()
	}
	if vs.current != nil && vs.current.Serial == serial {
		return vs.current.Hold()
	}
	return nil
}

// Pin keeps a view for a cursor. When too many are kept, the oldest one goes
// that nobody has followed: most first pages are the only one that is read.
func (vs *views) Pin(v *view.View, now time.Time) {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	if vs.current == nil {
		return
	}
	if p := vs.pins[v.Serial]; p != nil {
		p.until = now.Add(pinLife)
		return
	}
	if len(vs.pins) >= maxPins {
		var victim *pin
		for _, p := range vs.pins {
			if victim == nil || victim.followed && !p.followed || victim.followed == p.followed && p.until.Before(victim.until) {
				victim = p
			}
		}
		delete(vs.pins, victim.view.Serial)
		victim.view.Release()
	}
	if vs.pins == nil {
		vs.pins = map[uint64]*pin{}
	}
	vs.pins[v.Serial] = &pin{view: v.Hold(), until: now.Add(pinLife)}
}

// Expire drops the pins whose time is up, or that a clock set back left far ahead.
func (vs *views) Expire(now time.Time) {
	vs.unpin(func(p *pin) bool { return !now.Before(p.until) || p.until.Sub(now) > 2*pinLife })
}

// UnpinAll drops every pin.
func (vs *views) UnpinAll() { vs.unpin(func(*pin) bool { return true }) }

func (vs *views) unpin(due func(*pin) bool) {
	var dropped []*view.View
	vs.mu.Lock()
	for serial, p := range vs.pins {
		if due(p) {
			dropped = append(dropped, p.view)
			delete(vs.pins, serial)
		}
	}
	vs.mu.Unlock()
	for _, v := range dropped {
		v.Release()
	}
}
