package engine

import "context"

// Forgotten is what [Engine.Forget] dropped.
type Forgotten struct {
	Snapshot
	Path     string `json:"path"`
	Versions int    `json:"versions"`
}

// Forget purges a file's past from syncd's state, for good. The file itself is
// not touched. The index is then built anew, since its files can still hold old text.
func (e *Engine) Forget(ctx context.Context, c Caller, id string) (Forgotten, error) {
	if err := c.mayManage("forgetting a note's past"); err != nil {
		return Forgotten{}, err
	}
	err := e.mayWrite(c)
	if err == nil {
		err = e.awaitQuiet(ctx)
	}
	var done Forgotten
	if err == nil {
		done, err = e.forget(ctx, id)
	}
	if err != nil {
		return Forgotten{}, e.failed(err)
	}
	synced, err := e.Sync(ctx, c)
	e.views.unpinAll()
	done.Snapshot = synced.Snapshot
	return done, err
}

func (e *Engine) forget(ctx context.Context, id string) (Forgotten, error) {
	e.freshen(ctx, nil, id, true)
	e.gate.Lock()
	defer e.gate.Unlock()
	var done Forgotten
	// Once it has begun it must finish, and hold the gate until it has.
	err := e.committer.do(context.WithoutCancel(ctx), func(c *committer) error {
		path, err := finder{e, e.working.catalog(), nil, true}.pastPath(id)
		if err != nil {
			return err
		}
		versions, err := e.history.Forget(path)
		if err != nil {
			return err
		}
		done = Forgotten{Path: path, Versions: versions}
		return c.rebuild()
	})
	if err != nil {
		return Forgotten{}, err
	}
	return done, nil
}
