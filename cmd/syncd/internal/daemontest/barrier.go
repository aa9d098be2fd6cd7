package daemontest

import (
	"sync"
	"sync/atomic"
)

// A Barrier holds the next goroutine that reaches its point once it is armed.
type Barrier struct {
	point         atomic.Value
	held, release chan struct{}
}

// NewBarrier returns a barrier that is not armed.
func NewBarrier() *Barrier { return &Barrier{held: make(chan struct{}), release: make(chan struct{})} }

// Intercept is what to give to the option [Intercept].
func (b *Barrier) Intercept(point string) error {
	if b.point.CompareAndSwap(point, "") {
		b.held <- struct{}{}
		<-b.release
	}
	return nil
}

// Hold runs during while first is held at point.
func (b *Barrier) Hold(point string, first, during func()) {
	b.point.Store(point)
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(first)
	<-b.held
	defer func() { b.release <- struct{}{} }()
	during()
}
