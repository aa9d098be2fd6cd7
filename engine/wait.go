package engine

import (
	"context"
	"time"
)

// waitGrace is how long a wait may last and still count as work.
const waitGrace = 100 * time.Millisecond

type onWaitKey struct{}

// OnWait returns a context that tells a server when a call has been waiting for
// a while, on changes from disk or on memory, so that it can let another request
// run. notify is called on another goroutine, perhaps more than once, and
// perhaps after the call has returned. A nil one is never called.
func OnWait(ctx context.Context, notify func()) context.Context {
	return context.WithValue(ctx, onWaitKey{}, notify)
}

// waiting marks a wait that may be long, until the result is called.
func waiting(ctx context.Context) (done func()) {
	notify, _ := ctx.Value(onWaitKey{}).(func())
	if notify == nil {
		return func() {}
	}
	timer := time.AfterFunc(waitGrace, notify)
	return func() { timer.Stop() }
}
