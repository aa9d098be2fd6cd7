package write

import (
	"cmp"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/merge"
	"github.com/syncd/syncd/engine/internal/note"
)

// A proposer reads the disk, but its writes are planned on top of its pending
// proposals. This file carries what it read over to what they leave.

// overPending returns the bytes to store for a whole note that was written with a hash.
// If the hash is the disk's, the pending edits are merged in.
func overPending(old *file, ifMatch string, content []byte) []byte {
	if old.onDisk == nil || !namesVersion(ifMatch) || old.hash == old.onDisk.hash || checkMatch(old.onDisk, ifMatch) != nil {
		return content
	}
	merged, conflicts := merge.Merge(string(old.onDisk.data), string(old.data), string(content))
	if len(conflicts) > 0 { // where it changes a line again, the later word counts
		merged, _ = merge.Merge(string(old.onDisk.data), string(content), string(old.data))
	}
	return []byte(merged)
}

// linesOverPending returns ops whose lines, which are the disk's, name the same tasks
// among the pending edits. With the hash of the proposed text, they are that text's already.
func (p *plan) linesOverPending(old *file, ifMatch string, ops []edit.Op) ([]edit.Op, error) {
	if old.onDisk == nil || checkMatch(old.onDisk, ifMatch) != nil || !slices.ContainsFunc(ops, func(op edit.Op) bool { return op.Line != 0 }) {
		return ops, nil
	}
	read, proposed, carried := old.onDisk, old, slices.Clone(ops)
	for i, op := range ops {
		if op.Line != 0 {
			line := 1 + merge.LinesIn(read.text(), proposed.text())(op.Line-1)
			if task := taskAt(read, op.Line); task != "" && task == taskAt(proposed, line) {
				carried[i].Line = line
			} else if strings.TrimSpace(op.Text) == "" {
				return nil, fault.At(old.path, fault.Errorf(fault.CodeMatchCount,
					"line %d of %q has no task that your pending proposal leaves as it is; name the task by its text", op.Line, old.path))
			}
		}
		// Each op's line counts in what the ops before it leave.
		var err error
		if proposed, err = p.applyOps(proposed, carried[i:i+1]); err != nil {
			break // applying them all gives the refusal its proper form
		}
		if next, err := p.applyOps(read, ops[i:i+1]); err == nil { // else it is about text that is only proposed
			read = next
		}
	}
	return carried, nil
}

// taskAt returns the text of the task on a line, or "".
func taskAt(f *file, line int) string {
	for _, t := range cmp.Or(f.note(), &note.Note{}).Tasks {
		if t.Line == line {
			return t.Text
		}
	}
	return ""
}
