package reserve

import (
	"fmt"

	"github.com/syncd/syncd/engine"
)

const kindOverwrittenEdit = "overwritten_edit"

// Overwritten implements [engine.OverwriteListener].
func (e enforcer) Overwritten(p engine.Problem) {
	e.tell(p.By, Message{
		Kind: kindOverwrittenEdit, From: engine.ByDisk, Path: p.Path, Revision: p.Revision,
		Subject: fmt.Sprintf("Your edit of %s was overwritten", p.Path), Body: p.Message,
	})
}

// tell puts a notice in a writer's inbox. A writer that never registered is given one,
// which it can then read under the name that it wrote with.
func (e enforcer) tell(name string, m Message) {
	if checkName(name) != nil {
		return // no call could name it
	}
	b := e.book
	b.mu.Lock()
	defer b.mu.Unlock()
	writer := e.project.agents[name]
	if writer == nil {
		writer = &agent{Name: name}
		e.project.agents[name] = writer
	}
	m.Created = b.now()
	writer.deliver(m)
	select {
	case b.wake <- struct{}{}:
	default:
	}
}
