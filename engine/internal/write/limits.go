package write

import (
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/lock"
)

// maxHeld is how much text a batch or a bulk edit may read and write in all.
// It holds every version that it makes until the last is on disk.
const maxHeld = 4 * MaxNoteSize

// needMemory is asked before a note is parsed. A call with a turn needs none, since
// few of those run at once.
func (p *plan) needMemory(size int64) error {
	if p.several || size <= max(lock.LargeNote, p.largestNote) {
		return nil
	}
	p.largestNote = size
	return errNeedsMemory
}

// unlimited reports a call that cannot be asked for in parts, such as a move, an undo
// or a tag's renaming, or else one that is about a single note.
func (p *plan) unlimited() bool {
	_, bulk := p.writes[0].(PatchWhere)
	return !bulk && len(p.writes) == 1
}

// count counts a file's text against maxHeld.
func (p *plan) count(f *file) error {
	p.held += len(f.data)
	if p.held <= maxHeld || p.unlimited() {
		return nil
	}
	return fault.Errorf(fault.CodeTooLarge, "a batch or a bulk edit may read and write %d MiB of notes in all; split it, or narrow its query", maxHeld>>20)
}
