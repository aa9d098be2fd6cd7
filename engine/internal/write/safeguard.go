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

// keepOld makes every byte that some steps replace durable in history, together with
// their uploads and, if it is not nil, the call's intent.
func (p *plan) keepOld(steps []*step, intent *history.Intent) error {
	if err := p.committer.AnchorHistory(); err != nil {
		return err
	}
	var unkept []*file
	err := p.history.View(func(t *history.Tx) error {
		for _, s := range steps {
			// A version that is the path's head can be found, and needs no rescue.
			if s.from == "" && s.old.exists() && !s.old.kept {
				if head, _ := t.Head(s.path); head.Hash != s.old.hash || !t.Vouches(s.old.hash) {
					unkept = append(unkept, s.old)
				}
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	slices.SortFunc(unkept, func(a, b *file) int { return strings.Compare(a.path, b.path) }) // as history keys them
	rescued := make([]history.Packed, len(unkept))
	for i, f := range unkept {
		if rescued[i], err = p.pack(f); err != nil {
			return err
		}
	}
	var uploads []history.Packed
	for _, s := range steps {
		if s.from == "" && s.next.packed != nil {
			packed, err := p.pack(s.next)
			if err != nil {
				return err
			}
			uploads = append(uploads, packed)
		}
	}
	// While the log is failing, this is also how a write learns that it would not be logged.
	if len(rescued)+len(uploads) > 0 || intent != nil || p.committer.Health().LogFailing {
		if err := p.env.Intercept("keep"); err != nil {
			return err
		}
		now := p.env.Now()
		err = p.history.Update(func(t *history.Tx) error {
			t.PutAll(append(uploads, rescued...), now)
			for i, packed := range rescued {
				t.Rescue(unkept[i].path, packed, scope.ByDisk, now)
			}
			if intent != nil {
				t.SetIntent(intent)
			}
			return nil
		})
	}
	for _, s := range steps {
		if s.from == "" && err == nil {
			s.old.kept = true
		}
	}
	return err
}

// keepNew puts the new text of some steps in history ahead of the commit, which then
// has little to write and keeps others waiting the less. If the call does not happen,
// nothing refers to that text, and it is pruned.
func (p *plan) keepNew(steps []*step) error {
	now := p.env.Now()
	return p.history.Update(func(t *history.Tx) error {
		var versions []history.Packed
		for _, s := range steps {
			if next := s.next.packedData; next != nil {
				t.Succeed(history.Version{Hash: s.old.hash, Size: s.old.size}, history.Version{Hash: next.Hash, Size: next.Size})
				versions = append(versions, *next)
			}
		}
		t.PutAll(versions, now)
		return nil
	})
}

// packNew readies the new text of the steps for history, which gets it with the commit.
func (p *plan) packNew() (versions []history.Packed, err error) {
	for _, s := range p.steps {
		if s.from == "" && !s.idle() && s.next.packed == nil && s.next.data != nil {
			packed, err := p.pack(s.next)
			if err != nil {
				return nil, err
			}
			versions = append(versions, packed)
		}
	}
	return versions, nil
}

func (p *plan) pack(f *file) (history.Packed, error) {
	switch {
	case f.packed != nil:
		err := p.history.Install(f.packed)
		return *f.packed, err
	case f.data != nil:
		if f.packedData == nil {
			packed, err := p.history.Pack(f.data)
			if err != nil {
				return packed, err
			}
			f.packedData = &packed
		}
		return *f.packedData, nil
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
