package write

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/lock"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/vault"
)

// A call that changes several files must be all or none, and yet stop nobody. So it
// does its slow work first, holding nothing: it plans, and writes each new file
// beside its target. Only then does it hold its own paths, check that they are as it
// planned, and exchange the names. This file is the part between planning and that.

const (
	// fewSteps is how many steps are quick enough to make with their paths held throughout.
	fewSteps = 8
	// prepareChunk is how many files' versions go to history in one transaction, which
	// every other write and save has to wait for.
	prepareChunk = 64
)

// getReady returns with the plan's paths held, and the plan right for them as far as
// the change log knows. If that takes planning anew, it fails with vault.ErrChanged.
func (p *plan) getReady() error {
	if len(p.steps) > fewSteps {
		p.releasePaths()
		if err := p.prepare(); err != nil {
			return err
		}
	}
	if err := p.catchUp(); err != nil {
		return err
	}
	if paths := p.pathsToHold(); !p.hold.Covers(paths) {
		p.releasePaths()
		var err error
		if p.hold, err = p.locks.Hold(p.ctx, paths, p.replannable()); err != nil {
			return err
		}
	}
	if err := p.committer.Flush(p.ctx); err != nil {
		return err
	}
	if _, err := p.refreshCarried(); err != nil {
		return err
	}
	return cmp.Or(p.checkUnchanged(), p.checkPlan())
}

// replannable returns the files whose first step can be made anew for any content.
func (p *plan) replannable() (paths []string) {
	for _, s := range p.steps {
		if s.from == "" && s.old == p.found[s.path] && s.old.exists() && p.repeatable(s) {
			paths = append(paths, s.path)
		}
	}
	return paths
}

// prepare does ahead of time all that is slow about replacing files.
func (p *plan) prepare() error {
	for steps := range slices.Chunk(p.steps, prepareChunk) {
		var replacing []*step
		for _, s := range steps {
			// A file that an earlier step moves or changes is not yet there to stand beside.
			if s.from == "" && !s.idle() && s.old == p.found[s.path] && s.old.data != nil {
				replacing = append(replacing, s)
			}
		}
		if err := p.keepOld(replacing, nil); err != nil {
			return err
		}
		for _, s := range replacing {
			if err := p.prepareStep(s); err != nil {
				return err
			}
		}
		if err := p.keepNew(replacing); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) prepareStep(s *step) (err error) {
	if p.env.Closing() {
		return fault.Closed()
	}
	if s.next.data == nil || p.ctx.Err() != nil {
		return p.ctx.Err()
	}
	s.seen = sightingOf(s.next)
	if _, err = p.pack(s.next); err != nil {
		return err
	}
	s.prepared, err = p.vault.Prepare(s.path, bytes.NewReader(s.next.data))
	p.noteDisk(err)
	if errors.Is(err, vault.ErrChanged) {
		return nil // it is being saved, which its step will deal with
	}
	return p.redact(s.path, err)
}

// refreshCarried reads again the files that renames carry, where the log has news
// of them, and returns those by their old paths.
func (p *plan) refreshCarried() (map[string]*file, error) {
	refreshed, touched, current := map[string]*file{}, map[string]bool{}, p.committer.Catalog()
	for _, s := range p.steps {
		for i, f := range s.carried {
			source := s.source(f)
			if touched[source] || hashAt(current, source) == f.hash {
				continue
			}
			now, err := p.readAside(source, true)
			if err != nil || s.pinned || !now.exists() {
				return nil, vault.ErrChanged
			}
			moved := *now
			moved.path = f.path
			p.found[source], s.carried[i], refreshed[source] = now, &moved, &moved
			if p.files[f.path] == f {
				p.setFile(&moved)
			}
			p.revise(s.write, f, &moved)
		}
		for _, path := range s.paths() {
			touched[path] = true
		}
	}
	return refreshed, nil
}

func hashAt(cat *catalog.Catalog, path string) history.Hash {
	if e := cat.Get(path); e != nil {
		return e.Hash
	}
	return history.Hash{}
}

// pathsToHold returns what the plan changes, and what it rests on having read.
func (p *plan) pathsToHold() lock.Paths {
	paths := lock.Paths{Files: map[string]bool{}, Folders: map[string]bool{}}
	for path := range p.found {
		if !p.browsed[path] {
			paths.Files[name.Fold(path)] = true
		}
	}
	for _, s := range p.steps {
		for _, path := range s.paths() {
			paths.Files[name.Fold(path)] = true
		}
		if s.isFolder() {
			paths.Folders[name.Fold(s.from)], paths.Folders[name.Fold(s.path)] = true, true
		}
		if s.arrives() { // nobody may make its new folders in another spelling
			if missing := p.missingFolders(s.path); missing > 0 {
				paths.Folders[name.Fold(above(s.path, missing))] = true
			}
		}
	}
	return paths
}

// checkUnchanged fails with vault.ErrChanged if the log has news that the plan cannot
// deal with step by step.
func (p *plan) checkUnchanged() error {
	current, first := p.committer.Catalog(), map[string]*step{}
	respelled := slices.ContainsFunc(p.steps, func(s *step) bool { return s.isFolder() || s.tidy > 0 })
	for _, s := range p.steps {
		for _, path := range s.paths() {
			first[path] = cmp.Or(first[path], s)
		}
		if s.isFolder() { // it would carry a file that it does not know of
			for e := range current.Under(s.from) {
				if e.IsFile() && name.Under(e.Path, s.from) && first[e.Path] == nil {
					return vault.ErrChanged
				}
			}
		} else if s.arrives() { // a name that differs only in case may have been taken
			if twin := current.Find(s.path); twin != nil && p.found[twin.Path] == nil && p.view.Catalog.Get(twin.Path) == nil {
				return vault.ErrChanged
			}
			if !respelled && p.missingFolders(s.path) > 0 && p.spellDirs(s.path) != s.path && s.revives == nil && s.from == "" {
				return vault.ErrChanged
			}
		}
	}
	for path, f := range p.found {
		s := first[path]
		if hashAt(current, path) != f.hash && (s == nil && !p.browsed[path] || s != nil && !p.mayReplan(s)) && !p.committer.Stale() {
			return vault.ErrChanged
		}
	}
	return nil
}

// missingFolders returns how many of the folders over a path are not on disk.
func (p *plan) missingFolders(path string) (missing int) {
	for dir := name.Dir(path); dir != ""; dir = name.Dir(dir) {
		if _, err := p.vault.Lstat(dir); !fault.IsAbsent(err) {
			break
		}
		missing++
	}
	return missing
}
