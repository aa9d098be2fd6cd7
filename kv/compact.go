package kv

// A compaction merges the tables written since the last one into one sorted run,
// without what was deleted. It is started when they are large beside the part of
// that run which they overlap, so its cost per byte written does not grow with the store.
type compaction struct {
	from int64 // database.written when it began
	done chan struct{}
}

// wrote notes a commit, and now and then considers compacting. Writes that delete
// nothing are compacted in small steps, because all that a compaction writes is
// resident until it ends.
func (d *database) wrote(n int64, deleted bool) {
	d.written, d.wasteful = d.written+n, d.wasteful || deleted
	if d.touch(n) >= releaseBytes {
		d.release(releaseBytes)
	}
	if d.written-d.looked < memTableSize {
		return
	}
	if d.looked = d.written; d.wasteful {
		d.compactIf(16, 1)
	} else {
		d.compactIf(8, 0.5)
	}
}

// maintain compacts at lower bars, and waits for it.
func (d *database) maintain() {
	d.mu.Lock()
	switch {
	case d.closed:
	case d.wasteful:
		d.compactIf(4, 4)
	default:
		d.compactIf(4, 0.5)
	}
	c := d.compaction
	d.mu.Unlock()
	if c != nil {
		<-c.done
	}
}

// compactIf starts a compaction if there are that many new tables and they
// amount to 1/share of what they overlap, or so many that they slow reads down.
func (d *database) compactIf(tables int, share float64) {
	if d.compacting() {
		return
	}
	levels := d.db.Levels()
	recent, rest := levels[0], levels[1]
	overlapped := rest.Size
	if !d.wasteful { // new docs come after all older records; see keys.go
		overlapped = d.others
	}
	due := recent.NumTables >= tables && float64(recent.Size)*share >= float64(overlapped) || recent.NumTables >= 6*tables
	if !due || d.needSpace(recent.Size+rest.Size+2*headroom) != nil {
		return
	}
	c := &compaction{from: d.written, done: make(chan struct{})}
	d.compaction, d.wasteful = c, false
	go func() {
		defer close(c.done)
		// A failure leaves the tables as they were, for the next attempt.
		d.whileReleasing(func() { _ = guard(func() error { return d.db.Flatten(1) }) })
	}()
}

func (d *database) compacting() bool {
	if d.compaction == nil {
		return false
	}
	select {
	case <-d.compaction.done:
		d.compaction = nil
		return false
	default:
		return true
	}
}

// yieldToCompaction holds back a flood of writes. Flatten starts again for each
// table that appears while it runs, and would never end.
func (d *database) yieldToCompaction() {
	if d.compacting() && d.written-d.compaction.from > memTableSize/2 {
		d.awaitCompaction()
	}
}

func (d *database) awaitCompaction() {
	if d.compaction != nil {
		<-d.compaction.done
		d.compaction = nil
	}
}
