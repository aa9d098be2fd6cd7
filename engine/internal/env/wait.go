package env

import (
	"context"
	"time"
)

const (
	// LongWait is how long a call waits for the rest of the vault, or for memory.
	LongWait = 30 * time.Second
	// ShortWait is how long a call waits for the index when it can answer without it.
	ShortWait = 2 * time.Second
	// waitGrace is how long a wait may last and still count as work.
	waitGrace = 100 * time.Millisecond
)

type onWaitKey struct{}

// OnWait returns a context whose long waits call notify; see engine.OnWait.
func OnWait(ctx context.Context, notify func()) context.Context {
	return context.WithValue(ctx, onWaitKey{}, notify)
}

// Waiting marks a wait that may be long, until the result is called.
func Waiting(ctx context.Context) (done func()) {
	notify, _ := ctx.Value(onWaitKey{}).(func())
	if notify == nil {
		return func() {}
	}
	timer := time.AfterFunc(waitGrace, notify)
	return func() { timer.Stop() }
}
