package write

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/lock"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/sighting"
	"github.com/syncd/syncd/engine/internal/vault"
)

// expectFound tells the reconciler what is at the held paths before the first step.
func (p *plan) expectFound() {
	if p.hold == nil {
		return
	}
	for _, s := range slices.Backward(p.steps) { // so that each path's first step has the last word
		for _, f := range s.carried {
			p.hold.Expect(f.path, lock.Expected{})
			p.hold.Expect(s.source(f), lock.Expected{Hash: f.hash})
		}
		if s.from == "" {
			p.hold.Expect(s.path, lock.Expected{Hash: s.old.hash, Untouched: p.mayReplan(s) && s.old.exists()})
		}
	}
}

// beginWriting tells the committer of the files that are to be renamed, since a folder
// takes along whatever is still in it. Any other file is touched only at its own step.
func (p *plan) beginWriting() {
	p.writing = p.committer.BeginWriting()
	for _, s := range p.steps {
		for _, f := range s.carried {
			p.writing.Touch(s.source(f), f.hash, history.Hash{})
			p.writing.Touch(f.path, history.Hash{}, f.hash)
		}
	}
}

// takeSteps changes the files, durably, and returns how many steps took effect.
func (p *plan) takeSteps(intent *history.Intent) (taken int, err error) {
	left := map[string]*file{}    // what the steps so far have left at each path
	unsynced := map[string]bool{} // the folders of prepared files, which share one fsync each
	for i, s := range p.steps {
		newRun := intent.ID != 0 && i == intent.Reach
		if newRun || s.from != "" {
			err = p.syncDirs(unsynced)
		}
		if newRun && err == nil {
			err = p.setReach(intent, nextReach(intent.Steps, i))
		}
		if err == nil {
			err = p.env.Intercept("rename")
		}
		if err != nil {
			return i, err
		}
		if s.prepared != nil {
			unsynced[name.Dir(s.path)] = true
		}
		err = p.take(s, left, intent, i)
		p.noteDisk(err)
		switch {
		case errors.Is(err, vault.ErrUnsynced):
			return i + 1, err
		case fault.IsAbsent(err): // the file, or its folder, has just gone
			return i, vault.ErrChanged
		case err != nil:
			return i, p.redact(s.path, err)
		}
		if s.tidy > 0 {
			dir := name.Dir(s.vacated())
			p.vault.PruneDirsBelow(above(dir, s.tidy), dir)
		}
	}
	return len(p.steps), p.syncDirs(unsynced)
}

func (p *plan) syncDirs(dirs map[string]bool) error {
	defer clear(dirs)
	for dir := range dirs {
		if err := p.vault.SyncDir(dir); err != nil {
			return p.redact(dir, err)
		}
	}
	return nil
}

// take makes the step at a place in the intent, and records in left what it leaves.
func (p *plan) take(s *step, left map[string]*file, intent *history.Intent, place int) error {
	if s.arrives() && place > 0 { // earlier steps may have made or removed its folders
		s.made = p.missingFolders(s.path)
		intent.Steps[place] = s.record()
	}
	if s.from != "" {
		return p.takeRename(s, left)
	}
	if p.hold != nil {
		defer p.hold.EnterLane(name.Fold(s.path))()
	}
	earlier := left[s.path]
	if earlier != nil && earlier.hash != s.old.hash { // an earlier step was planned again
		if err := p.replan(s, earlier, intent, place); err != nil {
			return err
		}
	}
	err := p.swapIn(s)
	// A save on top of an earlier step could not be logged before it, so that spoils the call.
	for errors.Is(err, vault.ErrChanged) && !errors.Is(err, vault.ErrUnsynced) && earlier == nil {
		if err := p.replan(s, nil, intent, place); err != nil {
			return err
		}
		err = p.swapIn(s)
	}
	if err == nil {
		p.leaveAt(left, s.next)
	}
	return err
}

func (p *plan) takeRename(s *step, left map[string]*file) error {
	for i, f := range s.carried {
		if earlier := left[s.source(f)]; earlier != nil && earlier.hash != f.hash { // its step was planned again
			moved := *earlier
			moved.path, s.carried[i] = f.path, &moved
			p.revise(s.write, f, &moved)
		}
	}
	if p.hold != nil && !s.isFolder() {
		// A folder's files are too many to lock. A look that comes before they are expected only waits longer.
		for _, key := range slices.Compact([]string{name.Fold(s.from), name.Fold(s.path)}) {
			defer p.hold.EnterLane(key)()
		}
	}
	if err := p.vault.Rename(s.from, s.path); err != nil {
		return err
	}
	for _, f := range s.carried {
		p.leaveAt(left, &file{path: s.source(f)})
		p.leaveAt(left, f)
	}
	return nil
}

func (p *plan) leaveAt(left map[string]*file, f *file) {
	left[f.path] = f
	if p.hold != nil {
		p.hold.Expect(f.path, lock.Expected{Hash: f.hash})
	}
}

// swapIn puts a step's next in the place of its old.
func (p *plan) swapIn(s *step) (err error) {
	if s.idle() {
		return nil
	}
	p.writing.Touch(s.path, s.old.hash, s.next.hash)
	if prepared := s.prepared; prepared != nil {
		s.prepared = nil
		s.info, err = prepared.Install(s.old.hash, p.committer.Rescue)
		return err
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
	s.info, err = p.swap(s.path, s.old.hash, content, s.modes)
	return err
}

// sightingOf parses a file for the stores. It is marked racy, since an editor may
// save again within the same tick of the clock.
func sightingOf(f *file) *sighting.Sighting {
	seen := &sighting.Sighting{Path: f.path, Data: f.data}
	if f.exists() {
		seen.Entry = f.entry()
		seen.Entry.Flags |= catalog.Racy
		seen.Derive(f.note())
	}
	return seen
}

// sightings says what the steps left. Each step also keeps its own.
func (p *plan) sightings() (sightings []*sighting.Sighting) {
	add := func(s *step, seen *sighting.Sighting, stat vault.Stat) {
		seen.Repair, seen.Revives, seen.Write, seen.MadeDirs = s.repair, s.revives, s.write, s.made
		seen.Modes, seen.DeletedAs = s.modes, s.deletedAs
		if seen.Entry != nil {
			stat.Size = seen.Entry.Stat.Size
			seen.Entry.Stat = catalog.Stat(stat)
		}
		s.sightings = append(s.sightings, seen)
		sightings = append(sightings, seen)
	}
	for _, s := range p.steps {
		if s.from == "" && !s.idle() {
			if s.seen == nil {
				s.seen = sightingOf(s.next)
			}
			add(s, s.seen, s.info.Stat)
		}
		for _, f := range s.carried {
			seen := sightingOf(f)
			seen.From, seen.Carried = s.source(f), strings.Count(f.path[len(s.path):], "/")
			info, _ := p.vault.Lstat(f.path) // a later step may have moved it on
			add(s, seen, info.Stat)
		}
	}
	return sightings
}
