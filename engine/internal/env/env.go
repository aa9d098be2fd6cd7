// Package env is what every part of one open vault shares: its lifetime, its
// log, its clock and its settings. Every wait that goes through it ends when the
// vault closes.
package env

import (
	"context"
	"log/slog"
	"time"

	"github.com/cenkalti/backoff/v4"

	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/settings"
)

// Env surrounds the parts of an engine. It holds none of them.
type Env struct {
	Open context.Context // ends when the vault starts to close
	Log  *slog.Logger
	Now  func() time.Time

	Settings settings.Vault

	// These are engine.Options' Intercept and Observe. Either may be nil.
	OnIntercept func(point string) error
	OnObserve   func(what string, took time.Duration)
}

// Closing reports whether the vault has started to close.
func (e *Env) Closing() bool { return e.Open.Err() != nil }

// Await waits for a channel to close, the caller to give up, or the vault to close.
func (e *Env) Await(ctx context.Context, done <-chan struct{}) error {
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-e.Open.Done():
		return fault.Closed()
	}
}

// Intercept lets a test hold the engine at a point, or fail there. The points are
// released names, and no more are added: a new test hook is a typed field.
func (e *Env) Intercept(point string) error {
	if e.OnIntercept == nil {
		return nil
	}
	return e.OnIntercept(point)
}

// Observe reports how long something took.
func (e *Env) Observe(what string, start time.Time) {
	if e.OnObserve != nil {
		e.OnObserve(what, time.Since(start))
	}
}

// NewBackoff returns the delays between tries at something that must succeed in the end.
func NewBackoff() *backoff.ExponentialBackOff {
	return backoff.NewExponentialBackOff(
		backoff.WithInitialInterval(50*time.Millisecond), backoff.WithMaxInterval(3*time.Second),
		backoff.WithMaxElapsedTime(0)) // the default gives up after 15 minutes
}
