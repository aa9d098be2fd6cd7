package watcher

const (
	// probeTicks is how often a cookie is sent unasked, so that a source that has
	// stopped is noticed while nobody calls Flush.
	probeTicks = 6
	// maxRetryTicks is the longest pause between tries at a source that keeps stopping.
	maxRetryTicks = 64
)

// health is whether the source still delivers. One that ends, hangs or stays silent
// about a cookie is given up, and everything is polled until a new one has passed a cookie.
type health struct {
	heard   bool   // an event has come since the last cookie was sent
	stopped string // why everything is polled; "" while the source works

	ticks      int // since the last probe or try
	retryTicks int // how many the next try waits for
}

func (w *Watcher) probe() {
	if w.health.ticks++; w.health.ticks >= probeTicks && !w.Flushed() {
		w.health.ticks = 0
		w.awaitCookie(make(chan struct{}))
	}
}

func (w *Watcher) cookieOverdue() {
	if w.health.heard && w.health.stopped == "" { // it works, but is far behind or has lost the cookie
		w.startOver()
	} else {
		w.sourceStopped("the system's watcher has stopped reporting changes")
	}
}

func (w *Watcher) sourceStopped(cause string) {
	w.health = health{stopped: w.announce("", cause, ""), retryTicks: min(max(1, 2*w.health.retryTicks), maxRetryTicks)}
	w.publishPolling()
	w.pending.add(Event{Tree: true})
	w.endFlush(everyCookie)
	w.closeSource()
}

// retrySource puts a new source on trial, when that is due.
func (w *Watcher) retrySource() {
	if w.health.ticks++; w.health.ticks < w.health.retryTicks || len(w.cookie.waiting) > 0 {
		return
	}
	w.health.ticks = 0
	w.startOver()
	w.awaitCookie(make(chan struct{}))
}

// sourceWorks ends the trial of a source that has delivered a cookie.
func (w *Watcher) sourceWorks() {
	if w.health.stopped != "" {
		w.health, w.polledChanged = health{}, true
		w.pending.add(Event{Tree: true})
	}
}
