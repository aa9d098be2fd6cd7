package queue

import (
	"slices"
	"sync"
)

// A Ticket stands for one piece of unfinished work. A lower one is older.
type Ticket uint64

// Pending tells when the work that was unfinished at some moment is done,
// however much has been added since. The zero value is ready to use.
type Pending struct {
	mu      sync.Mutex
	now     Ticket
	open    map[Ticket]int
	total   int
	waiters []waiter
}

type waiter struct {
	through Ticket
	done    chan struct{}
}

// Start opens a ticket for new work.
func (p *Pending) Start() Ticket {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.add(p.now)
}

// Fork opens a ticket for work that the still open t gave rise to. Whoever
// waits for t waits for it too.
func (p *Pending) Fork(t Ticket) Ticket {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.add(t)
}

func (p *Pending) add(t Ticket) Ticket {
	if p.open == nil {
		p.open = map[Ticket]int{}
	}
	p.open[t]++
	p.total++
	return t
}

// Join closes the newer of two tickets, and returns the one that stands for both.
func (p *Pending) Join(a, b Ticket) Ticket {
	p.Finish(max(a, b))
	return min(a, b)
}

// Finish closes a ticket.
func (p *Pending) Finish(t Ticket) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.total--
	if p.open[t]--; p.open[t] == 0 {
		delete(p.open, t)
		p.wake()
	}
}

// Done returns a channel that closes once every ticket now open is closed.
func (p *Pending) Done() <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	w := waiter{p.now, make(chan struct{})}
	p.now++
	p.waiters = append(p.waiters, w)
	p.wake()
	return w.done
}

func (p *Pending) wake() {
	oldest := p.now
	for t := range p.open {
		oldest = min(oldest, t)
	}
	p.waiters = slices.DeleteFunc(p.waiters, func(w waiter) bool {
		if w.through < oldest {
			close(w.done)
		}
		return w.through < oldest
	})
}

// Len returns the number of open tickets.
func (p *Pending) Len() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.total
}
