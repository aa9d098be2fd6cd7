package kv

// A compaction rewrites all tables as one sorted run, without what was deleted.
// It is started when the tables written since the last one are large beside
// that run, so its cost per byte written does not grow with the store.
type compaction struct {
	from int64 // database.written when it began
	done chan struct{}
}

// wrote notes a commit, and now and then considers compacting. A first scan
// leaves no garbage, and would only rewrite its own work again and again, so
// writes that delete nothing have a far higher bar.
func (d *database) wrote(n int64, deleted bool) {
	d.written, d.wasteful = d.written+n, d.wasteful || deleted
	d.touch(int(n))
	if d.written-d.looked < memTableSize {
		return
	}
	if d.looked = d.written; d.wasteful {
		d.compactIf(16, 1)
	} else {
		d.compactIf(512, 1)
	}
}

// maintain compacts at a lower bar, and waits for it. With no garbage to drop,
// only quicker reads are to be had.
func (d *database) maintain() {
	d.mu.Lock()
	switch {
	case d.closed:
	case d.wasteful:
		d.compactIf(4, 4)
	default:
		d.compactIf(24, 4)
	}
	c := d.compaction
	d.mu.Unlock()
	if c != nil {
		<-c.done
	}
}

// compactIf starts a compaction if there are that many new tables and they
// amount to 1/share of the rest, or so many that they slow reads down.
func (d *database) compactIf(tables int, share int64) {
	if d.compacting() {
		return
	}
	levels := d.db.Levels()
	recent, rest := levels[0], levels[1]
	due := recent.NumTables >= tables && recent.Size*share >= rest.Size || recent.NumTables >= 6*tables
	if !due || d.needSpace(recent.Size+rest.Size+2*headroom) != nil {
		return
	}
	c := &compaction{from: d.written, done: make(chan struct{})}
	d.compaction, d.wasteful = c, false
	go func() {
		defer close(c.done)
		flat := make(chan struct{})
		go func() {
			defer close(flat)
			// A failure leaves the tables as they were, for the next attempt.
			_ = guard(func() error { return d.db.Flatten(1) })
		}()
		d.releasePagesUntil(flat)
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
