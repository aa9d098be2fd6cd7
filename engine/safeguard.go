package engine

import (
	"io"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/vault"
)

// safeguard makes every byte that the steps replace durable in history, with
// the intent if there is to be one. It returns the new versions, for the log.
func (p *plan) safeguard(intent *history.Intent, guarded bool) (fresh []history.Packed, err error) {
	h := p.e.history
	if err := p.e.anchorHistory(); err != nil {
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
	if len(rescued)+len(uploads) == 0 && !guarded && !p.e.committer.logFailing.Load() {
		return fresh, nil
	}
	if err := p.e.pause("keep"); err != nil {
		return nil, err
	}
	now := p.e.now()
	return fresh, h.Update(func(t *history.Tx) error {
		t.PutAll(append(uploads, rescued...), now)
		for i, packed := range rescued {
			t.Rescue(doomed[i].path, packed, ByDisk, now)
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
		err := p.e.history.Install(f.packed)
		return *f.packed, err
	case f.data != nil:
		return p.e.history.Pack(f.data)
	}
	content, err := p.content(f)
	if isAbsent(err) {
		err = vault.ErrChanged
	}
	if err != nil {
		return history.Packed{}, err
	}
	defer content.Close()
	packed, err := p.e.history.PackFrom(content)
	if err == nil && packed.Hash != f.hash {
		// Its stat misled, so have it read afresh before the next attempt.
		p.e.reconciler.lookAt(f.origin, hint{force: true}, true)
		p.settled, err = false, vault.ErrChanged
	}
	return packed, err
}

// anchorHistory comes before anything that counts on history's being durable.
func (e *Engine) anchorHistory() error {
	restored, err := e.history.Anchor()
	if restored && err == nil {
		e.log.Warn("history's file was deleted while it was in use, and has been put back; stop syncd before removing its state")
	}
	return err
}

// rescue is the vault's Keep: it makes displaced bytes durable in history.
func (e *Engine) rescue(path string, content io.Reader) error {
	packed, err := e.history.PackFrom(content)
	if err != nil {
		return err
	}
	return e.history.Update(func(t *history.Tx) error {
		t.Rescue(path, packed, ByDisk, e.now())
		return nil
	})
}

func (e *Engine) recoverTemp(path string) {
	if e.opts.ReadOnly {
		return
	}
	if err := e.vault.RecoverTemp(path, e.rescue); err != nil {
		e.log.Warn("cannot clear away a temp file that a crash left; it stays until the next scan", "path", path, "error", err)
	}
}
