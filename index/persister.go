package index

import (
	"fmt"
	"strings"
	"sync"
	"time"

	bluge "github.com/blugelabs/bluge/index"
	"github.com/cenkalti/backoff/v4"
)

const (
	// rest is the pause between two saves, in which batches gather to be saved
	// as one segment. Bluge's own pause cannot be cut short for a flush.
	rest = 250 * time.Millisecond
	// maxUnsaved batches end the pause, for each one slows every read and write.
	maxUnsaved = 48
)

// persister paces Bluge's background saving, and knows how far it has come.
// Bluge calls event and failed on its own goroutines, which wait meanwhile.
type persister struct {
	crowded chan struct{} // many batches wait
	closing chan struct{}

	mu               sync.Mutex
	changed          sync.Cond
	submitted, saved uint64 // batches
	err              error  // why the last save failed, if it did
	failures         uint64
	saves, merges    backoff.BackOff
}

func newPersister() *persister {
	delays := func() backoff.BackOff {
		return backoff.NewExponentialBackOff(backoff.WithInitialInterval(50*time.Millisecond),
			backoff.WithMaxInterval(3*time.Second), backoff.WithMaxElapsedTime(0))
	}
	p := &persister{crowded: make(chan struct{}, 1), closing: make(chan struct{}), saves: delays(), merges: delays()}
	p.changed.L = &p.mu
	return p
}

// submit applies a batch. Calls do not overlap.
func (p *persister) submit(writer *bluge.Writer, batch *bluge.Batch) error {
	n := p.submitted + 1
	batch.SetPersistedCallback(func(error) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.saved = n
		p.changed.Broadcast()
	})
	if err := writer.Batch(batch); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.submitted = n
	if n-p.saved >= maxUnsaved {
		select {
		case p.crowded <- struct{}{}:
		default:
		}
	}
	return nil
}

func (p *persister) event(e bluge.Event) {
	switch e.Kind {
	case bluge.EventKindPersisterProgress:
		p.mu.Lock()
		p.err = nil
		p.saves.Reset()
		p.mu.Unlock()
		select {
		case <-time.After(rest):
		case <-p.crowded:
		case <-p.closing:
		}
	case bluge.EventKindMergerProgress:
		p.mu.Lock()
		p.merges.Reset()
		p.mu.Unlock()
	}
}

// failed waits, because Bluge tries again at once and without end. A failed
// merge loses nothing, so only a failed save is reported.
func (p *persister) failed(err error) {
	p.mu.Lock()
	delays := p.merges
	if !strings.HasPrefix(err.Error(), "merging err") {
		delays = p.saves
		p.err = err
		p.failures++
		p.changed.Broadcast()
	}
	delay := delays.NextBackOff()
	p.mu.Unlock()
	select {
	case <-time.After(delay):
	case <-p.closing:
	}
}

func (p *persister) failure() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.err
}

// flush ends all pauses, and waits until every batch is saved or a fresh attempt
// has failed. Bluge's Close would drop them.
func (p *persister) flush() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	close(p.closing)
	for limit := p.failures + 2; p.saved < p.submitted; p.changed.Wait() {
		if p.failures >= limit && p.err != nil {
			return fmt.Errorf("the index cannot be saved: %w", p.err)
		}
	}
	return nil
}
