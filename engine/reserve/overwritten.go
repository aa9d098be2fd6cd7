package reserve

import (
	"fmt"

	"github.com/syncd/syncd/engine"
)

const kindOverwrittenEdit = "overwritten_edit"

// Overwritten implements [engine.OverwriteListener]. A writer that never registered
// is given an inbox, which it can then read under the name that it wrote with.
func (e enforcer) Overwritten(p engine.Problem) {
	if checkName(p.By) != nil {
		return // no call could name it
	}
	b := e.book
	b.mu.Lock()
	defer b.mu.Unlock()
	writer := e.project.agents[p.By]
	if writer == nil {
		writer = &agent{Name: p.By}
		e.project.agents[p.By] = writer
	}
	writer.deliver(Message{
		Kind: kindOverwrittenEdit, From: engine.ByDisk, Path: p.Path, Revision: p.Revision, Created: b.now(),
		Subject: fmt.Sprintf("Your edit of %s was overwritten", p.Path), Body: p.Message,
	})
	select {
	case b.wake <- struct{}{}:
	default:
	}
}
