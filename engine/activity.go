package engine

import "context"

// Activity lists calls, newest first. What the first scan found is no call.
func (e *Engine) Activity(ctx context.Context, c Caller, req ActivityRequest) (Activity, error) {
	return e.queries.Latest(c).Activity(ctx, req)
}

// Call returns the changes of the call that made a revision, each with its diff,
// whatever has become of the files since.
func (e *Engine) Call(ctx context.Context, c Caller, req CallRequest) (CallChanges, error) {
	return e.queries.Latest(c).Call(ctx, req)
}

// Timeline lists a file's versions, as History does, with its moves and deletions among them.
func (e *Engine) Timeline(ctx context.Context, c Caller, req HistoryRequest) (Timeline, error) {
	return e.queries.Latest(c).Timeline(ctx, req)
}

// Locate follows a file through its moves. One that left the caller's scope reads as deleted.
func (e *Engine) Locate(ctx context.Context, c Caller, req LocateRequest) (Location, error) {
	return e.queries.Latest(c).Locate(ctx, req)
}
