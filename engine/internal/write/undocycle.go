package write

import (
	"fmt"
	"path"
	"strings"

	"github.com/syncd/syncd/engine/internal/history"
)

// In a swap or a cycle of names, each file's old path is held by another, so none can go
// back first. One therefore waits under a spare name, as it did when the swap was made.
// Those are plain renames, which are logged and taken back after a crash as any others are.

// spareNamesTried bounds the search for a free name.
const spareNamesTried = 16

// cycleOfMoves returns the first changes if they are a cycle of renames made outside
// syncd, or nil. Newest first, each of those took the path that the next one left.
func cycleOfMoves(changes []history.Change) []history.Change {
	first := changes[0]
	for i, c := range changes {
		if c.Kind != history.Moved || c.Marks&history.Outside == 0 || c.Call != first.Call || i > 0 && c.From != changes[i-1].Path {
			break
		}
		if c.Path == first.From {
			return changes[:i+1]
		}
	}
	return nil
}

// takeBackCycle plans the inverse of what cycleOfMoves returned, for all of its files or none.
func (u *undoing) takeBackCycle(cycle []history.Change) error {
	first := cycle[0]
	spare := u.spareName(first.Path)
	if spare == "" || !u.inPlace(cycle) {
		return u.takeBackEach(cycle)
	}
	if _, err := u.rename(first.Path, spare, []*file{u.files[first.Path]}); err != nil {
		return err
	}
	u.markUndone(spare, first.Revision)
	first.Path = spare
	if err := u.takeBackEach(cycle[1:]); err != nil {
		return err
	}
	return u.takeBackEach([]history.Change{first})
}

// inPlace reports whether each file is where its move left it, and can be read.
func (u *undoing) inPlace(moves []history.Change) bool {
	for _, c := range moves {
		f, err := u.load(c.Path)
		if e := u.cat.Get(c.Path); err != nil || !f.exists() || e == nil || e.ID != c.ID || !u.scope.Sees(e) {
			return false // file by file, it is skipped or refused with its reason
		}
	}
	return true
}

// spareName returns a free path beside a file, such as "Plan.swap1.md", or "" if the caller may use none.
func (u *undoing) spareName(beside string) string {
	ext := path.Ext(beside)
	for n := 1; n <= spareNamesTried; n++ {
		spare := fmt.Sprintf("%s.swap%d%s", strings.TrimSuffix(beside, ext), n, ext)
		if u.checkTarget(spare) != nil {
			continue
		}
		if taken, err := u.occupied(spare, beside); err == nil && !taken {
			return spare
		}
	}
	return ""
}
