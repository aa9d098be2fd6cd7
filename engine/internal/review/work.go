package review

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/merge"
)

// Start says whose work is meant, and from when.
type Start struct {
	By       string
	Revision uint64 // after this one
	Time     time.Time
}

// Files is where [Work.Each] finds the vault as it is now.
type Files interface {
	// Locate returns the path of the file with an id, or "" if it is gone.
	Locate(id uint64) string
	// Holds reports whether the file at a path has a hash.
	Holds(path string, hash history.Hash) bool
	// Read returns a file's bytes, or nil if it is not text that syncd compares.
	Read(path string) ([]byte, history.Hash, error)
	// Version is Read for a past version. Its error may be history.ErrGone.
	Version(path string, v history.Version) ([]byte, error)
}

// Work is one writer's changes, file by file.
type Work struct {
	// Lost are the changes that could not be shown, since history does not have their text.
	Lost []history.Change

	files map[uint64][]history.Change // by id, oldest first
	last  map[uint64]uint64           // by id, the revision of anyone's last change
	sees  Sees

	partial  map[uint64]uint64 // by id, the revision of the last undo that took back only some hunks
	replaced map[uint64]uint64 // by the revision that made a file, the deletion that counts as one change with it
}

// Gather reads a writer's changes up to a revision. As for an undo, a start that falls
// inside a call takes all of that call, and what has been taken back is left out.
func Gather(t *history.Tx, from Start, through uint64, sees Sees) *Work {
	w := &Work{files: map[uint64][]history.Change{}, last: map[uint64]uint64{}, sees: sees, partial: map[uint64]uint64{}, replaced: map[uint64]uint64{}}
	if next, found := t.Change(from.Revision + 1); found && from.Revision > 0 && next.By == from.By {
		from.Revision = next.Call - 1
	}
	// The log is read twice. Which of the writer's changes stand is known only at its end,
	// and holding everyone's changes until then would cost memory by the log's length.
	var own []history.Change
	for c := range t.Since(from.Revision) {
		if c.Revision <= through && c.By == from.By && !c.Time.Before(from.Time) && c.Marks&history.Initial == 0 {
			own = append(own, c)
		}
	}
	undos := t.Undos(from.Revision, through)
	standing, deleted := undos.Standing(own), map[string]history.Change{}
	for c := range t.Since(from.Revision) {
		if c.Revision > through {
			break
		}
		w.last[c.ID] = c.Revision
		if undos.Partial(c) {
			w.partial[c.ID] = c.Revision
		}
		if !standing[c.Revision] || !sees(c.Path) || c.From != "" && !sees(c.From) {
			continue
		}
		// To delete a file and make another at its path is to change it.
		if gone, ok := deleted[c.Path]; ok && c.Kind == history.Created && (gone.ID == c.ID || w.last[gone.ID] == gone.Revision) {
			if earlier := w.files[gone.ID]; len(earlier) > 0 && earlier[len(earlier)-1].Revision == gone.Revision {
				delete(w.files, gone.ID)
				w.files[c.ID], c.Kind, c.Old = earlier[:len(earlier)-1], history.Updated, gone.Old
				w.replaced[c.Revision] = gone.Revision
			}
		}
		delete(deleted, c.Path)
		if c.Kind == history.Deleted {
			deleted[c.Path] = c
		}
		w.files[c.ID] = append(w.files[c.ID], c)
	}
	return w
}

// Remains is what is left of a writer's work on one file.
type Remains struct {
	FileDiff
	// Edit leads from the file without that work to the file as it is.
	Edit    history.Edit
	Content Content
	// Old is the version that a binary file had before the work.
	Old history.Version
	// Move is the last of the writer's moves that still stand, and Deletion its deletion. Either may be nil.
	Move, Deletion *history.Change
	// Repaired are the changes that mended links for its moves.
	Repaired []history.Change
	Made     int // how many folders were made to hold the file

	// ContentRevisions are the changes that are gone once all of Content is taken back.
	// MoveRevisions are those that go with the move: the standing ones and their repairs.
	ContentRevisions, MoveRevisions []uint64
	// Revisions are all the changes that Content is made from, even those that it holds only in part.
	Revisions []uint64

	partly bool // Content lacks some of the changes, which others have rewritten
}

// Each visits the files where some of the work remains, in the order of their paths.
func (w *Work) Each(ctx context.Context, files Files, visit func(Remains) error) error {
	type placed struct {
		id   uint64
		path string
	}
	var order []placed
	moves, anchors := map[uint64][]history.Change{}, map[uint64]uint64{} // by id; by call, the id that its repairs go under
	for _, id := range slices.Sorted(maps.Keys(w.files)) {
		changes := w.files[id]
		path := files.Locate(id)
		if path == "" && w.deletionStands(files, id) {
			path = changes[len(changes)-1].Path
		}
		if path == "" || !w.sees(path) {
			continue
		}
		moves[id] = standingMoves(changes, path)
		for _, m := range moves[id] {
			anchors[m.Call] = cmp.Or(anchors[m.Call], id)
		}
		order = append(order, placed{id, path})
	}
	slices.SortStableFunc(order, func(a, b placed) int { return strings.Compare(a.path, b.path) })
	folded := func(c history.Change) bool { return c.Marks&history.Repair != 0 && anchors[c.Call] != 0 }
	repairs, repaired := map[uint64][]LinkRepair{}, map[uint64][]history.Change{}
	for _, f := range order {
		for _, c := range w.files[f.id] {
			if folded(c) {
				repair, err := repairOf(files, c, f.path)
				if err != nil && !errors.Is(err, history.ErrGone) || ctx.Err() != nil {
					return cmp.Or(err, ctx.Err())
				}
				under := anchors[c.Call]
				repairs[under], repaired[under] = append(repairs[under], repair), append(repaired[under], c)
			}
		}
	}
	for _, f := range order {
		r, err := w.content(files, f.id, folded)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		for _, c := range w.files[f.id] {
			if c.Kind != history.Moved && !folded(c) {
				r.Revisions = append(r.Revisions, c.Revision)
			}
		}
		if !r.partly {
			r.ContentRevisions = w.wholeAmong(f.id, r.Revisions)
		}
		r.Content = contentOf(r.Edit)
		r.Path, r.Kind, r.Binary, r.Hunks = f.path, cmp.Or(r.Kind, kindOf(r.Edit)), r.Edit.Binary, r.Content.Hunks
		if standing := moves[f.id]; len(standing) > 0 {
			r.Move, r.From = &standing[0], standing[len(standing)-1].From
			r.Repairs, r.Repaired, r.Repair = repairs[f.id], repaired[f.id], false
			for _, c := range slices.Concat(standing, r.Repaired) {
				r.MoveRevisions = append(r.MoveRevisions, c.Revision)
			}
		}
		if now := files.Locate(f.id); r.Move != nil && now != "" { // else its move goes with its deletion
			r.Kind, r.Hunks = history.Moved.String(), append([]DiffHunk{moveOf(r.From, r.Path, 0)}, r.Hunks...)
		}
		if len(r.Hunks) > 0 {
			if err := visit(r); err != nil {
				return err
			}
		}
	}
	return nil
}

// wholeAmong returns those of a file's changes that its hunks hold whole. One that an undo has
// taken some hunks out of is not among them, since undoing that undo brings those back.
func (w *Work) wholeAmong(id uint64, revisions []uint64) (whole []uint64) {
	for _, revision := range revisions {
		if revision < w.partial[id] {
			continue
		}
		whole = append(whole, revision)
		if deletion := w.replaced[revision]; deletion != 0 {
			whole = append(whole, deletion)
		}
	}
	return whole
}

// deletionStands reports whether the writer deleted a file that is gone, and nobody has restored it.
func (w *Work) deletionStands(files Files, id uint64) bool {
	last := w.files[id][len(w.files[id])-1]
	return last.Kind == history.Deleted && w.last[id] == last.Revision && !files.Holds(last.Path, last.Old.Hash)
}

// standingMoves returns the moves that brought a file to where it is, newest first.
// A file that the writer made, or that is back where it was, has none.
func standingMoves(changes []history.Change, path string) (moves []history.Change) {
	at := path
	for _, c := range slices.Backward(changes) {
		if c.Kind == history.Moved && c.Path == at {
			moves, at = append(moves, c), c.From
		}
	}
	if at == path || changes[0].Kind == history.Created {
		return nil
	}
	return moves
}

func repairOf(files Files, c history.Change, path string) (LinkRepair, error) {
	old, written, err := Versions(files, c)
	return LinkRepair{Path: path, Diff: merge.Diff("a/"+path, "b/"+path, merge.Readable(old), merge.Readable(written))}, err
}

// Versions returns a file's text before and after a change.
func Versions(files Files, c history.Change) (old, written string, err error) {
	var texts [2][]byte
	for i, v := range [...]history.Version{c.Old, c.Version} {
		if v.Hash == (history.Hash{}) {
			continue
		}
		if texts[i], err = files.Version(c.Path, v); err == nil && texts[i] == nil {
			err = history.ErrGone // it was too large to be text then
		}
		if err != nil {
			return "", "", err
		}
	}
	return string(texts[0]), string(texts[1]), nil
}
