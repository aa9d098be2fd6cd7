package write

import (
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/reconcile"
	"github.com/syncd/syncd/engine/internal/scope"
	"github.com/syncd/syncd/engine/internal/vault"
)

// safeguard makes every byte that the steps replace durable in history, with
// the intent if there is to be one. It returns the new versions, for the log.
func (p *plan) safeguard(intent *history.Intent, guarded bool) (fresh []history.Packed, err error) {
	h := p.history
	if err := p.committer.AnchorHistory(); err != nil {
		return nil, err
	}
	var doomed []*file
	err = h.View(func(t *history.Tx) error {
		for _, s := range p.steps {
			// A version that is the path's head can be found, and needs no rescue.
			if s.from == "" && s.old.exists() {
				if head, _ := t.Head(s.path); head.Hash != s.old.hash || !t.Vouches(s.old.hash) {
					doomed = append(doomed, s.old)
				}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(doomed, func(a, b *file) int { return strings.Compare(a.path, b.path) }) // as history keys them
	rescued := make([]history.Packed, len(doomed))
	for i, f := range doomed {
		if rescued[i], err = p.pack(f); err != nil {
			return nil, err
		}
	}
	var uploads []history.Packed
	for _, s := range p.steps {
		if s.from == "" && s.next.packed != nil {
			packed, err := p.pack(s.next)
			if err != nil {
				return nil, err
			}
			uploads = append(uploads, packed)
		} else if s.from == "" && s.next.data != nil {
			packed, err := p.pack(s.next)
			if err != nil {
				return nil, err
			}
			fresh = append(fresh, packed)
		}
	}
	// While the log is failing, this is also how a write learns that it would not be logged.
	if len(rescued)+len(uploads) == 0 && !guarded && !p.committer.Health().LogFailing {
		return fresh, nil
	}
	if err := p.env.Intercept("keep"); err != nil {
		return nil, err
	}
	now := p.env.Now()
	return fresh, h.Update(func(t *history.Tx) error {
		t.PutAll(append(uploads, rescued...), now)
		for i, packed := range rescued {
			t.Rescue(doomed[i].path, packed, scope.ByDisk, now)
		}
		if guarded {
			intent.Reach = nextReach(intent.Steps, 0)
			t.SetIntent(intent)
		}
		return nil
	})
}

func (p *plan) pack(f *file) (history.Packed, error) {
	switch {
	case f.packed != nil:
		err := p.history.Install(f.packed)
		return *f.packed, err
	case f.data != nil:
		return p.history.Pack(f.data)
	}
	content, err := p.content(f)
	if fault.IsAbsent(err) {
		err = vault.ErrChanged
	}
	if err != nil {
		return history.Packed{}, err
	}
	defer content.Close()
	packed, err := p.history.PackFrom(content)
	if err == nil && packed.Hash != f.hash {
		// Its stat misled, so have it read afresh before the next attempt.
		p.reconciler.LookAt(f.origin, reconcile.Hint{Force: true}, true)
		p.settled, err = false, vault.ErrChanged
	}
	return packed, err
}
