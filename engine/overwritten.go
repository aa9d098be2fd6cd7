package engine

import "context"

// OverwriteListener is what [Options.Reservations] may implement as well, to hear of
// each overwritten_edit problem as it arises. The method must be quick, and not call
// the engine.
type OverwriteListener interface {
	Overwritten(Problem)
}

// TakeOverwritten returns the overwritten_edit problems about the caller's own
// writes, each of them once. They stay in [Engine.Problems].
func (e *Engine) TakeOverwritten(ctx context.Context, c Caller) ([]Problem, error) {
	return e.queries.TakeOverwritten(ctx, c)
}

// Dismiss ends the overwritten_edit problem of a revision, because the person
// meant it. No file changes, and [Reapply] can still bring the write back.
func (e *Engine) Dismiss(ctx context.Context, c Caller, revision uint64, dryRun bool) (Dismissed, error) {
	if err := e.writer.MayWrite(c); err != nil {
		return Dismissed{}, e.committer.Failed(err)
	}
	return e.queries.Dismiss(ctx, c, revision, dryRun)
}
