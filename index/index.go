// Package index is an inverted index on Bluge, from terms to docs. It
// guarantees that a [Reader] shows exactly the result of the calls of Apply
// before it, with exact counts, and that after a crash the index is as it was
// after some earlier call. Any other damage is [ErrDamaged], never a panic or a
// wrong posting: from Open, or if it came later, from the call that meets it.
//
// Bluge batches, deletes, takes snapshots, persists and plans merges. Segments
// are in a format of our own, through its plugin interface, because its default
// one takes longer to build than all the rest of a first scan; BenchmarkBuild
// compares them. Terms come analysed, and scoring is left to the caller.
package index

import (
	"errors"
	"fmt"
	"sync"

	bluge "github.com/blugelabs/bluge/index"
	"github.com/blugelabs/bluge/index/mergeplan"
)

// ErrDamaged means that the folder cannot be trusted, or is of another version.
// Remove it and open it again.
var ErrDamaged = errors.New("the index is damaged")

var errClosed = errors.New("the index is closed")

// Index is safe for concurrent use.
type Index struct {
	writer    *bluge.Writer
	dir       *directory
	persister *persister

	mu     sync.Mutex
	closed bool
	live   map[uint64]*liveDocs // by segment, as the last reader found them
}

// Open opens the index in dir, or makes it.
func Open(dir string) (*Index, error) {
	return open(newDirectory(dir))
}

func open(dir *directory) (*Index, error) {
	p := newPersister()
	config := bluge.DefaultConfigWithDirectory(func() bluge.Directory { return dir }).
		WithSegmentPlugin(plugin(dir)).WithSegmentType(segmentType).WithSegmentVersion(segmentVersion).
		WithUnsafeBatches()
	config.DeletionPolicyFunc = func() bluge.DeletionPolicy { return dir }
	config.EventCallback = p.event
	config.AsyncError = p.failed
	config.NumAnalysisWorkers = 1
	config.AnalysisChan = make(chan func(), 256)
	config.MergePlanOptions = mergeplan.Options{
		MaxSegmentsPerTier:   5,
		SegmentsPerMergeTask: 5,
		TierGrowth:           6,
		FloorSegmentSize:     32,
		MaxSegmentSize:       200_000,
		ReclaimDeletesWeight: 2,
	}
	// Bluge leaks a goroutine if it fails to set up or lock, so that comes first.
	if err := dir.prepare(); err != nil {
		return nil, err
	}
	writer, err := bluge.OpenWriter(config)
	if err != nil {
		dir.close()
		return nil, dir.explain(err)
	}
	return &Index{writer: writer, dir: dir, persister: p}, nil
}

// Apply adds documents, each in place of any with its Doc, and then removes
// docs, which need not exist. It is all or nothing, and the next Reader sees it.
// The disk follows shortly; while that fails, so does Apply.
func (x *Index) Apply(add []Document, remove []uint32) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.closed {
		return errClosed
	}
	if err := x.persister.failure(); err != nil {
		return fmt.Errorf("the index cannot be saved: %w", err)
	}
	if err := x.dir.damageFound(); err != nil {
		return err
	}
	if len(add)+len(remove) == 0 {
		return nil
	}
	// Bluge applies a batch's deletions only to earlier batches, so each doc gets
	// one operation: its last.
	batch := bluge.NewBatch()
	done := make(map[uint32]bool, len(add)+len(remove))
	for _, doc := range remove {
		done[doc] = true
		batch.Delete(docID(doc))
	}
	last := make(map[uint32]int, len(add))
	for i := range add {
		last[add[i].Doc] = i
	}
	for i := range add {
		if d := &add[i]; !done[d.Doc] && last[d.Doc] == i {
			batch.Update(docID(d.Doc), (*document)(d))
		}
	}
	return x.persister.submit(x.writer, batch)
}

// Close writes out what is not yet on disk. Readers stay usable until they are closed.
func (x *Index) Close() error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.closed {
		return nil
	}
	x.closed = true
	err := errors.Join(x.persister.flush(), x.writer.Close())
	x.dir.close()
	x.dir.sweep()
	return err
}
