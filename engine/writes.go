package engine

import "context"

// Write makes one write. When it returns nil the write is durable, and what it
// replaced is in history.
func (e *Engine) Write(ctx context.Context, c Caller, w Write, o WriteOptions) (Result, error) {
	return e.writer.Write(ctx, c, w, o)
}

// Batch makes all of the writes, in order, or none of them, even across a crash.
func (e *Engine) Batch(ctx context.Context, c Caller, writes []Write, o WriteOptions) (BatchResult, error) {
	return e.writer.Batch(ctx, c, writes, o)
}
