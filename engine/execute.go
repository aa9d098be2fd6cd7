package engine

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/vault"
)

// commitMost is how long a write whose file is durable waits for the index.
const commitMost = 15 * time.Second

// execute carries a plan out. Once it has begun, the caller's context no longer counts.
func (p *plan) execute() (BatchResult, error) {
	e := p.e
	p.steps = slices.DeleteFunc(p.steps, (*step).idle)
	intent := &history.Intent{}
	for _, s := range p.steps {
		intent.Steps = append(intent.Steps, s.record())
		for _, path := range s.paths() {
			e.working.takeOff(path, true)
			p.flights = append(p.flights, path)
		}
	}
	// A keyed write that a crash cut off from its receipt would be made twice.
	guarded := len(p.steps) > 1 || len(p.steps) == 1 && p.key != ""
	versions, err := p.safeguard(intent, guarded)
	if err != nil {
		return BatchResult{}, err
	}
	if done, err := p.takeSteps(intent); err != nil {
		return BatchResult{}, p.abandon(intent, done, err)
	}

	done := make(chan struct{})
	sub := &submission{
		by: p.caller.writer(), sightings: p.sightings(), claims: p.claims, versions: versions, intent: intent.ID,
		done: func() { close(done) },
	}
	if p.key != "" {
		sub.receipt = func(t *history.Tx, out outcome) { p.storeReceipt(t, p.reply(sub.sightings, out)) }
	}
	if !e.committer.submit(sub) {
		return BatchResult{}, errClosed() // only a plan that never took a lane can be this late
	}
	p.claims = nil
	var late <-chan time.Time
	if !guarded {
		p.close() // the next writer of this note can share the commit
		late = time.After(commitMost)
	}
	select {
	case <-done:
	case <-late:
		return p.reply(nil, outcome{catalog: p.cat, revision: e.history.Revision()}), nil
	}
	if sub.outcome.err != nil && guarded { // its intent stands, so a restart would take it back
		return BatchResult{}, p.abandon(intent, len(p.steps), sub.outcome.err)
	}
	if sub.outcome.err != nil {
		return p.reply(nil, sub.outcome), nil
	}
	p.tidy()
	return p.reply(sub.sightings, sub.outcome), nil
}

func (p *plan) content(f *file) (io.ReadCloser, error) {
	switch {
	case f.data != nil:
		return io.NopCloser(bytes.NewReader(f.data)), nil
	case f.origin != "":
		content, _, err := p.e.vault.OpenFile(f.origin)
		return content, err
	}
	return p.e.history.OpenVersion(f.hash)
}

// takeSteps returns how many steps took effect.
func (p *plan) takeSteps(intent *history.Intent) (done int, err error) {
	for i, s := range p.steps {
		if intent.ID != 0 && i == intent.Reach {
			if err := p.e.setReach(intent, nextReach(intent.Steps, i)); err != nil {
				return i, err
			}
		}
		if err := p.e.pause("rename"); err != nil {
			return i, err
		}
		err := p.take(s)
		if p.e.noteDisk(err); errors.Is(err, vault.ErrUnsynced) {
			return i + 1, err
		} else if isAbsent(err) { // the file, or its folder, has just gone
			return i, vault.ErrChanged
		} else if err != nil {
			return i, p.discreet(s.path, err)
		}
	}
	return len(p.steps), nil
}

func (p *plan) take(s *step) (err error) {
	if s.from != "" {
		return p.e.vault.Rename(s.from, s.path)
	}
	var content io.Reader
	if s.next.exists() {
		opened, err := p.content(s.next)
		if err != nil {
			return err
		}
		defer opened.Close()
		content = opened
	}
	s.info, err = p.e.swap(s.path, s.old.hash, content)
	return err
}

// swap puts content at a path that holds old. The zero hash and nil content are no file.
func (e *Engine) swap(path string, old history.Hash, content io.Reader) (vault.Info, error) {
	switch {
	case content == nil:
		return vault.Info{}, e.vault.Remove(path, old, e.rescue)
	case old == history.Hash{}:
		return e.vault.Create(path, content)
	}
	return e.vault.Replace(path, content, old, e.rescue)
}

// discreet keeps the name of a file that the caller cannot see out of an error.
func (p *plan) discreet(path string, err error) error {
	var known *Error
	if err == nil || p.scope.has(path) || startsAgain(err) || !errors.As(fromCause(err), &known) {
		return err
	}
	return errorf(known.Code, "a note that this write must change, and that you cannot see, could not be changed; ask the vault's owner")
}

// abandon takes back the steps that were made, and returns cause.
func (p *plan) abandon(intent *history.Intent, done int, cause error) error {
	edited := func(i int) error {
		s := p.steps[i]
		err := p.e.mergeBack(s)
		if !errors.Is(err, errEntangled) {
			return err
		}
		// Other writes can be made again with no harm. A patch would be there twice.
		switch p.writes[s.write].(type) {
		case Patch, PatchWhere:
			cause = errorf(CodeMergeConflict, "the write failed and was taken back, except in %q, where an editor has already changed what it wrote; read that note before you try again", s.path).at(s.path)
		}
		return nil
	}
	if err := p.e.rollBack(intent, done, edited); err != nil {
		p.e.log.Warn("cannot take back a write that failed; trying again", "error", err)
		p.e.keeper.unfinished.Store(true)
		cause = errorf(CodeVaultUnavailable, "the write failed, and is being taken back; check the vault's disk, and try again")
	}
	for _, s := range p.steps[:done] {
		for _, path := range s.paths() {
			p.e.reconciler.lookAt(path, hint{}, false)
		}
	}
	return cause
}

// sightings says what the steps left. Each is marked racy, since an editor may
// already have saved again within the same tick of the clock.
func (p *plan) sightings() (sightings []*sighting) {
	add := func(s *step, f *file, from string, stat vault.Stat) {
		seen := &sighting{path: f.path, from: from, data: f.data, repair: s.repair, revives: s.revives, write: s.write}
		if f.exists() {
			stat.Size = f.size
			seen.entry = f.entry()
			seen.entry.Stat, seen.entry.Flags = catalog.Stat(stat), seen.entry.Flags|catalog.Racy
			seen.derive(f.note())
		}
		sightings = append(sightings, seen)
	}
	for _, s := range p.steps {
		if s.from == "" {
			add(s, s.next, "", s.info.Stat)
		}
		for _, f := range s.carried {
			info, _ := p.e.vault.Lstat(f.path) // a later step may have moved it on
			add(s, f, s.source(f), info.Stat)
		}
	}
	return sightings
}

func (p *plan) tidy() {
	for _, s := range p.steps {
		if s.tidy && s.from != "" {
			p.e.vault.PruneDirs(name.Dir(s.from))
		} else if s.tidy {
			p.e.vault.PruneDirs(name.Dir(s.path))
		}
	}
}

func (p *plan) storeReceipt(t *history.Tx, reply BatchResult) {
	receipt := history.Receipt{Request: p.request, Time: p.e.now()}
	receipt.Reply, _ = json.Marshal(reply) // plain data
	for _, s := range p.steps {
		receipt.Paths = append(receipt.Paths, s.path)
	}
	t.SetReceipt(p.key, receipt)
}
