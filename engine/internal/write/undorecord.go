package write

import (
	"github.com/syncd/syncd/engine/internal/history"
)

// An undoRecord is what history must know of a plan's undos, and their steps do not say.
type undoRecord struct {
	undid      map[stepFile][]uint64 // the revisions that are taken back whole
	cutInto    []uint64              // those of which only some hunks are
	withFolder map[*step]folderMove  // the renames by which a folder goes back file by file
}

// A folderMove is the Carried and MadeDirs that a [history.Change] would have, had its folder moved whole.
type folderMove struct{ carried, madeDirs int }

// A stepFile is one file of a step, by the path that the step gives it. It becomes one change.
type stepFile struct {
	step *step
	path string
}

// markUndone notes that the latest step at a path takes some revisions back whole.
func (u *undoing) markUndone(path string, revisions ...uint64) {
	u.markStep(u.lastStep[path], path, revisions...)
}

func (u *undoing) markStep(s *step, path string, revisions ...uint64) {
	key := stepFile{step: s, path: path}
	u.undos.undid[key] = append(u.undos.undid[key], revisions...)
}

// markFolderMoves has a folder that went back file by file logged as a folder's move.
func (p *plan) markFolderMoves() {
	if p.undos == nil {
		return
	}
	for s, move := range p.undos.withFolder {
		for _, seen := range s.sightings {
			seen.Carried, seen.MadeDirs = move.carried, move.madeDirs
		}
	}
}

// storeUndos records what the plan took back, in the transaction that logs its changes.
func (p *plan) storeUndos(t *history.Tx) {
	if p.undos == nil {
		return
	}
	for _, revision := range p.undos.cutInto {
		t.MakePartial(revision)
	}
	for _, s := range p.steps {
		_, isUndo := p.writes[s.write].(Undo)
		for _, seen := range s.sightings {
			if isUndo && seen.Revision != 0 {
				t.SetUndo(seen.Revision, p.undos.undid[stepFile{step: s, path: seen.Path}])
			}
		}
	}
}
