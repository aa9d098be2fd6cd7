package write

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"syscall"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/commit"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/reconcile"
	"github.com/syncd/syncd/engine/internal/scope"
	"github.com/syncd/syncd/engine/internal/sighting"
	"github.com/syncd/syncd/engine/internal/vault"
)

// commitMost is how long a write whose file is durable waits for the index.
const commitMost = 15 * time.Second

// execute carries a plan out: it makes the old bytes durable in history, changes
// the files, and has the committer log that. Once it has begun, the caller's context
// no longer counts.
//
// A plan of several steps is guarded by an intent, a record in history that is
// dropped in the transaction that logs the call. Whatever stops the call in
// between, a failure or a crash, the intent says what to take back.
func (p *plan) execute() (BatchResult, error) {
	p.steps = slices.DeleteFunc(p.steps, (*step).idle)
	intent := &history.Intent{}
	for _, s := range p.steps {
		intent.Steps = append(intent.Steps, s.record())
		for _, path := range s.paths() {
			p.committer.BeginAccess(path, true)
			p.accesses = append(p.accesses, path)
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
	sub := &commit.Submission{
		By: scope.Writer(p.caller), Sightings: p.sightings(), Claims: p.claims, Versions: versions, Intent: intent.ID,
		Done: func() { close(done) },
	}
	if p.key != "" {
		sub.Receipt = func(t *history.Tx, out commit.Outcome) { p.storeReceipt(t, p.reply(sub.Sightings, out)) }
	}
	if !p.committer.Submit(sub) {
		return BatchResult{}, fault.Closed() // only a plan that never took a lane can be this late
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
		return p.reply(nil, commit.Outcome{Catalog: p.cat, Revision: p.history.Revision()}), nil
	}
	if sub.Outcome.Err != nil && guarded { // its intent stands, so a restart would take it back
		return BatchResult{}, p.abandon(intent, len(p.steps), sub.Outcome.Err)
	}
	if sub.Outcome.Err != nil {
		return p.reply(nil, sub.Outcome), nil
	}
	p.tidy()
	return p.reply(sub.Sightings, sub.Outcome), nil
}

func (p *plan) content(f *file) (io.ReadCloser, error) {
	switch {
	case f.data != nil:
		return io.NopCloser(bytes.NewReader(f.data)), nil
	case f.origin != "":
		content, _, err := p.vault.OpenFile(f.origin)
		return content, err
	}
	return p.history.OpenVersion(f.hash)
}

// takeSteps returns how many steps took effect.
func (p *plan) takeSteps(intent *history.Intent) (done int, err error) {
	for i, s := range p.steps {
		if intent.ID != 0 && i == intent.Reach {
			if err := p.setReach(intent, nextReach(intent.Steps, i)); err != nil {
				return i, err
			}
		}
		if err := p.env.Intercept("rename"); err != nil {
			return i, err
		}
		err := p.take(s)
		p.noteDisk(err)
		if errors.Is(err, vault.ErrUnsynced) {
			return i + 1, err
		} else if fault.IsAbsent(err) { // the file, or its folder, has just gone
			return i, vault.ErrChanged
		} else if err != nil {
			return i, p.redact(s.path, err)
		}
	}
	return len(p.steps), nil
}

func (p *plan) take(s *step) (err error) {
	if s.from != "" {
		return p.vault.Rename(s.from, s.path)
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
	s.info, err = p.swap(s.path, s.old.hash, content)
	return err
}

// swap puts content at a path that holds old. The zero hash and nil content are no file.
func (wr *Writer) swap(path string, old history.Hash, content io.Reader) (vault.Info, error) {
	switch {
	case content == nil:
		return vault.Info{}, wr.vault.Remove(path, old, wr.committer.Rescue)
	case old == history.Hash{}:
		return wr.vault.Create(path, content)
	}
	return wr.vault.Replace(path, content, old, wr.committer.Rescue)
}

// redact keeps the name of a file that the caller cannot see out of an error.
func (p *plan) redact(path string, err error) error {
	var refusal *fault.Error
	if err == nil || p.scope.Has(path) || startsAgain(err) || !errors.As(fault.From(err), &refusal) {
		return err
	}
	return fault.Errorf(refusal.Code, "a note that this write must change, and that you cannot see, could not be changed; ask the vault's owner")
}

// abandon takes back the steps that were made, and returns cause.
func (p *plan) abandon(intent *history.Intent, done int, cause error) error {
	edited := func(i int) error {
		s := p.steps[i]
		err := p.mergeBack(s)
		if !errors.Is(err, errEntangled) {
			return err
		}
		// Other writes can be made again with no harm. A patch would be there twice.
		switch p.writes[s.write].(type) {
		case Patch, PatchWhere:
			cause = fault.At(s.path, fault.Errorf(fault.CodeMergeConflict, "the write failed and was taken back, except in %q, where an editor has already changed what it wrote; read that note before you try again", s.path))
		}
		return nil
	}
	if err := p.rollBack(intent, done, edited); err != nil {
		p.env.Log.Warn("cannot take back a write that failed; trying again", "error", err)
		p.unfinished.Store(true)
		cause = fault.Errorf(fault.CodeVaultUnavailable, "the write failed, and is being taken back; check the vault's disk, and try again")
	}
	for _, s := range p.steps[:done] {
		for _, path := range s.paths() {
			p.reconciler.LookAt(path, reconcile.Hint{}, false)
		}
	}
	return cause
}

// sightings says what the steps left. Each is marked racy, since an editor may
// already have saved again within the same tick of the clock.
func (p *plan) sightings() (sightings []*sighting.Sighting) {
	add := func(s *step, f *file, from string, stat vault.Stat) {
		seen := &sighting.Sighting{Path: f.path, From: from, Data: f.data, Repair: s.repair, Revives: s.revives, Write: s.write}
		if f.exists() {
			stat.Size = f.size
			seen.Entry = f.entry()
			seen.Entry.Stat, seen.Entry.Flags = catalog.Stat(stat), seen.Entry.Flags|catalog.Racy
			seen.Derive(f.note())
		}
		sightings = append(sightings, seen)
	}
	for _, s := range p.steps {
		if s.from == "" {
			add(s, s.next, "", s.info.Stat)
		}
		for _, f := range s.carried {
			info, _ := p.vault.Lstat(f.path) // a later step may have moved it on
			add(s, f, s.source(f), info.Stat)
		}
	}
	return sightings
}

func (p *plan) tidy() {
	for _, s := range p.steps {
		if s.tidy && s.from != "" {
			p.vault.PruneDirs(name.Dir(s.from))
		} else if s.tidy {
			p.vault.PruneDirs(name.Dir(s.path))
		}
	}
}

// noteDisk remembers a write that the vault's whole disk refused, which its owner
// should hear of and not only the writer.
func (wr *Writer) noteDisk(err error) {
	if errors.Is(err, vault.ErrDiskFull) || errors.Is(err, syscall.EROFS) {
		wr.unwritable.Store(&err)
	} else if err == nil {
		wr.unwritable.Store(nil)
	}
}
