package reserve

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/syncd/syncd/engine"
	"github.com/syncd/syncd/engine/reserve/internal/glob"
)

const (
	kindReservedEdit  = "reserved_edit"
	kindForcedRelease = "forced_release"

	maxEdited = 1000 // paths reported for one lease
)

// ForVault makes a vault a project, known by its name and by its folder, and
// returns what its engine enforces. The leases belong to the folder.
func (b *Book) ForVault(name, dir string) engine.Reservations {
	dir = engine.RealPath(dir)
	b.changing.Lock()
	defer b.changing.Unlock()
	b.mu.Lock()
	defer b.mu.Unlock()
	maps.DeleteFunc(b.vaults, func(served string, p *project) bool { return served == name || p.Dir == dir })
	var found *project
	for _, p := range b.projects {
		if p.Dir == dir {
			found = p
		}
	}
	if found == nil {
		found = b.addProject(projectRecord{Slug: b.freeSlug(name), Key: name, Dir: dir})
		found.unsaved = true
	}
	b.vaults[name] = found
	return enforcer{b, found}
}

// An enforcer is on a vault's write path, so it works in memory only.
type enforcer struct {
	book    *Book
	project *project
}

// covering returns the leases in force on path, matching outside the lock.
func (e enforcer) covering(path string, now time.Time) (found []*lease) {
	e.book.mu.Lock()
	live := e.project.live
	e.book.mu.Unlock()
	if len(live) == 0 {
		return nil
	}
	split := glob.Split(path)
	for _, l := range live {
		if l.heldAt(now) && l.glob.Match(split) {
			found = append(found, l)
		}
	}
	return found
}

func (e enforcer) Check(agent, path string) error {
	for _, l := range e.covering(path, e.book.now()) {
		if l.Exclusive && l.Agent != agent {
			// The pattern is left out: it may name paths that the writer cannot see.
			err := refuse(engine.CodeReserved, "%q is reserved by %s until %s; wait for its release, or write as that agent if you are it",
				path, l.Agent, l.Expires.Format(time.RFC3339))
			err.Path, err.Holder, err.Reason, err.Expires = path, l.Agent, l.Reason, new(l.Expires)
			return err
		}
	}
	return nil
}

func (e enforcer) Changed(by, path string) {
	b, now := e.book, e.book.now()
	leases := e.covering(path, now)
	b.mu.Lock()
	defer b.mu.Unlock()
	if writer := e.project.agents[by]; writer != nil {
		writer.touch(now)
	}
	for _, l := range leases {
		holder := e.project.agents[l.Agent]
		if holder.touch(now); by != engine.ByDisk {
			continue
		}
		holder.deliver(Message{
			Kind: kindReservedEdit, From: by, Path: path, Lease: l.ID, Created: now,
			Subject: fmt.Sprintf("%s was changed outside syncd", path),
			Body:    "It is under your reservation. Read it again before you write to it.",
		})
		if edited := holder.Edited[l.ID]; l.Exclusive && len(edited) < maxEdited && !slices.Contains(edited, path) {
			if holder.Edited == nil {
				holder.Edited = map[int64][]string{}
			}
			holder.Edited[l.ID] = append(edited, path)
		}
		select {
		case b.wake <- struct{}{}:
		default:
		}
	}
}

func (e enforcer) Problems() (problems []engine.Problem) {
	e.book.mu.Lock()
	defer e.book.mu.Unlock()
	now, seen := e.book.now(), map[string]bool{}
	for _, l := range e.project.live {
		for _, path := range e.project.agents[l.Agent].Edited[l.ID] {
			if l.heldAt(now) && !seen[path] {
				seen[path] = true
				problems = append(problems, engine.Problem{
					Kind: kindReservedEdit, Path: path, Line: 1,
					Message: fmt.Sprintf("changed outside syncd while %s has it reserved, until %s", l.Agent, l.Expires.Format(time.RFC3339)),
				})
			}
		}
	}
	return problems
}
