package write

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/merge"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/review"
)

// Moving a file back repairs its links anew, which spells each in the shortest way. This
// file gives the links that the first move repaired the spelling that they had.

// A respelling is one file's text before some moves are taken back, and that text
// without the repairs that those moves once made.
type respelling struct{ text, unrepaired string }

// respellings returns them by the file's id. It is asked before the moves are planned.
func (u *undoing) respellings(moved []review.Remains) (map[uint64]*respelling, error) {
	var repairs []history.Change
	for _, r := range moved {
		repairs = append(repairs, r.Repaired...)
	}
	slices.SortFunc(repairs, func(a, b history.Change) int { return cmp.Compare(b.Revision, a.Revision) })
	all, files := map[uint64]*respelling{}, plannedFiles{u.plan}
	for _, c := range repairs {
		path := files.Locate(c.ID)
		if path == "" {
			continue
		}
		old, written, err := review.Versions(files, c)
		if errors.Is(err, history.ErrGone) {
			continue
		}
		if err == nil && all[c.ID] == nil {
			var data []byte
			data, _, err = files.Read(path)
			all[c.ID] = &respelling{text: string(data), unrepaired: string(data)}
		}
		if err != nil {
			return nil, u.redact(path, err)
		}
		all[c.ID].unrepaired = merge.Repeat(written, old, all[c.ID].unrepaired)
	}
	return all, nil
}

// respell plans the old spellings, in each file where every link then leads where it does now.
func (u *undoing) respell(all map[uint64]*respelling) error {
	for _, id := range slices.Sorted(maps.Keys(all)) {
		entry := u.cat.ByID(id)
		f := u.files[entry.Path]
		if f == nil || f.note() == nil || string(f.data) == all[id].text {
			continue
		}
		text, _ := merge.Merge(all[id].text, all[id].unrepaired, string(f.data))
		next := newFile(f.path, []byte(text))
		same := func(a, b note.Link) bool { return u.cat.Resolve(entry, a) == u.cat.Resolve(entry, b) }
		if next.hash != f.hash && slices.EqualFunc(f.note().Links, next.note().Links, same) {
			if _, err := u.replace(f, next); err != nil {
				return err
			}
		}
	}
	return nil
}
