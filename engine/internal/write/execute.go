package write

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"syscall"
	"time"

	"github.com/syncd/syncd/engine/internal/commit"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/reconcile"
	"github.com/syncd/syncd/engine/internal/scope"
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
	if err := p.awaitWriters(); err != nil {
		return BatchResult{}, err
	}
	intent := &history.Intent{}
	for _, s := range p.steps {
		if s.arrives() {
			s.made = p.missingFolders(s.path)
		} else if !s.next.exists() {
			s.modes = p.modesOf(s)
		}
		intent.Steps = append(intent.Steps, s.record())
		for _, path := range s.paths() {
			p.committer.BeginAccess(path)
			p.accesses = append(p.accesses, path)
		}
	}
	// A write that a crash cut off from its receipt, its proposal's decision or its undo's record would be made twice.
	recorded := p.key != "" || p.accepted != nil || p.undos != nil
	guarded := len(p.steps) > 1 || len(p.steps) == 1 && recorded
	var stored *history.Intent
	if guarded {
		intent.Reach, stored = nextReach(intent.Steps, 0), intent
	}
	p.expectFound()
	p.beginWriting()
	versions, err := p.packNew()
	if err == nil {
		err = p.keepOld(p.steps, stored)
	}
	if err != nil {
		return BatchResult{}, err
	}
	taken, err := p.takeSteps(intent)
	if err == nil && p.replans > 0 {
		versions, err = p.packNew()
	}
	if err != nil {
		return BatchResult{}, p.abandon(intent, taken, err)
	}

	done := make(chan struct{})
	sub := &commit.Submission{
		By: scope.Writer(p.caller), Authors: p.authors(), Sightings: p.sightings(), Claims: p.claims, Versions: versions, Intent: intent.ID,
		Writing: p.writing, Done: func() { close(done) },
	}
	p.markFolderMoves()
	if recorded {
		sub.Receipt = func(t *history.Tx, out commit.Outcome) {
			p.storeUndos(t)
			reply := p.reply(sub.Sightings, out)
			p.storeAccepted(t, reply)
			if p.key != "" {
				p.storeReceipt(t, reply)
			}
		}
	}
	if !p.committer.Submit(sub) {
		return BatchResult{}, fault.Closed() // only a plan that never took a lane can be this late
	}
	p.claims = nil
	var late <-chan time.Time
	if !guarded {
		p.writing = nil
		p.close() // the next writer of this note can share the commit
		p.releaseLocks()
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
	return p.reply(sub.Sightings, sub.Outcome), nil
}

// modesOf returns the permissions of what a deletion takes away, before any step is made.
func (p *plan) modesOf(s *step) vault.Modes {
	if origin := s.old.origin; origin != "" && origin != s.path { // an earlier step moves it
		return p.vault.ModesOf(origin, 0)
	}
	return p.vault.ModesOf(s.path, s.tidy)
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

// swap puts content at a path that holds old. The zero hash and nil content are no file.
// modes are for a file that comes back, and may be nil.
func (wr *Writer) swap(path string, old history.Hash, content io.Reader, modes vault.Modes) (vault.Info, error) {
	switch {
	case content == nil:
		return vault.Info{}, wr.vault.Remove(path, old, wr.committer.Rescue)
	case old == history.Hash{}:
		return wr.vault.Create(path, content, modes...)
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
	if p.hold != nil {
		p.hold.ExpectNothing()
	}
	for _, s := range p.steps { // or they would keep their folders from going
		s.prepared.Discard()
	}
	edited := func(i int) error {
		s := p.steps[i]
		err := p.mergeBack(s)
		if !errors.Is(err, errEntangled) {
			return err
		}
		// Other writes can be made again with no harm. These would add their text twice,
		// or find it gone.
		switch p.writes[s.write].(type) {
		case Patch, PatchWhere, PatchDaily, Merge, Extract:
			cause = fault.At(s.path, fault.Errorf(fault.CodeMergeConflict, "the write failed and was taken back, except in %q, where an editor has already changed what it wrote; read that note before you try again", s.path))
		}
		return err
	}
	if err := p.rollBack(intent, done, edited); err != nil {
		p.env.Log.Warn("cannot take back a write that failed; trying again", "error", err)
		p.unfinished.Store(true)
		cause = fault.Errorf(fault.CodeVaultUnavailable, "the write failed, and is being taken back; check the vault's disk, and try again")
	}
	for _, s := range p.steps[:done] {
		// rollBack has put a renamed file's text back. This is for the log, which may
		// meet the file with the call's bytes and must still see a move.
		if p.hasLeft(s.record()) && s.next.size > 0 {
			p.committer.NoteRenamedMidCall(s.path, s.next.hash)
			p.settled = false // so that the next attempt knows where it went
		}
		for _, path := range s.paths() {
			p.reconciler.LookAt(path, reconcile.Hint{}, false)
		}
	}
	if done > 0 {
		p.releasePaths() // so that those looks come before the next attempt's
	}
	return cause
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
