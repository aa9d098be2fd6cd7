package engine

import (
	"errors"
	"fmt"
	"syscall"

	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/vault"
)

// Status is how a vault is doing.
type Status struct {
	Snapshot
	Vault        string    `json:"vault"`
	Dir          string    `json:"dir"`
	State        string    `json:"state" enum:"scanning,ready,degraded"`
	Notes        int       `json:"notes"`
	Attachments  int       `json:"attachments"`
	Pending      int       `json:"pending" doc:"Paths that wait to be reconciled"`
	Behind       int       `json:"behind" doc:"Paths that the index has missed, after a failure"`
	Retries      uint64    `json:"retries"`
	ReadOnly     bool      `json:"read_only"`
	Scan         *Progress `json:"scan,omitempty" doc:"The first scan, while it runs"`
	Watching     string    `json:"watching" enum:"events,polling,off"`
	Warnings     []string  `json:"warnings"`
	HistoryBytes int64     `json:"history_bytes"`

	Embedding *EmbeddingStatus `json:"embedding,omitempty" doc:"Absent unless search by meaning is on"`
}

// Progress is how far some work has come. Total grows while it is being found.
type Progress struct {
	Done  int `json:"done"`
	Total int `json:"total"`
}

// Status reports on the vault. It never waits.
func (e *Engine) Status(c Caller) Status {
	s := Status{
		Vault: e.Name(), Dir: e.Dir(), State: "ready", ReadOnly: e.opts.ReadOnly || c.ReadOnly, Watching: "off", Warnings: []string{},
		Pending: e.reconciler.pending.Len(), Behind: int(e.committer.lag.Load()),
		Retries: e.committer.retries.Load() + e.reconciler.retries.Load(), HistoryBytes: e.history.Bytes(),
	}
	s.Stale = e.committer.stale() || e.presence.err() != nil
	select {
	case <-e.reconciler.scanned:
	default:
		total := int(e.reconciler.found.Load())
		s.State, s.Stale, s.Scan = "scanning", true, &Progress{max(0, total-s.Pending), total}
	}
	if v := e.views.take(); v != nil {
		s.Revision = v.Revision
		s.Notes, s.Attachments = (&reading{View: v, scope: c.scope()}).counts()
		s.Embedding = e.embeddingStatus(v, c)
		v.Release()
	}
	if s.Warnings = append(s.Warnings, e.troubles(s)...); len(s.Warnings) > 0 {
		s.State = "degraded"
	}
	if w := e.presence.watching(); w != nil {
		s.Watching, s.Pending = "events", s.Pending+w.Pending()
		if dirs, reason := w.Polling(); len(dirs) > 0 {
			if s.Watching = "polling"; !e.opts.Poll {
				s.Warnings = append(s.Warnings, reason)
			}
		}
	}
	if err := e.unwritable.Load(); err != nil {
		s.Warnings = append(s.Warnings, fmt.Sprintf("the last write was refused: %v", *err))
	}
	if s.Embedding != nil && s.Embedding.Error != "" {
		s.Warnings = append(s.Warnings, "cannot embed, and will keep trying: "+s.Embedding.Error)
	}
	if e.history.Notice != "" {
		s.Warnings = append(s.Warnings, e.history.Notice)
	}
	if c.Scoped() { // warnings can name any path, and these figures count every file
		s.Scan, s.HistoryBytes = nil, 0
		if len(s.Warnings) > 0 {
			s.Warnings = []string{"the vault's owner has warnings to read"}
		}
	}
	return s
}

// noteDisk remembers a write that the vault's whole disk refused, which its owner
// should hear of and not only the writer.
func (e *Engine) noteDisk(err error) {
	if errors.Is(err, vault.ErrDiskFull) || errors.Is(err, syscall.EROFS) {
		e.unwritable.Store(&err)
	} else if err == nil {
		e.unwritable.Store(nil)
	}
}

// troubles lists what makes the vault degraded.
func (e *Engine) troubles(s Status) (troubles []string) {
	add := func(err error) {
		if err != nil {
			troubles = append(troubles, fromCause(err).Error())
		}
	}
	add(e.presence.err())
	add(e.reconciler.trouble())
	if failure := e.committer.failure.Load(); failure != nil {
		troubles = append(troubles, fmt.Sprintf("the index is behind, and catches up by itself once this is mended: %v", *failure))
	} else if s.Behind > 0 && s.Scan == nil {
		troubles = append(troubles, fmt.Sprintf("the index is catching up on %d files", s.Behind))
	}
	if stuck := e.keeper.stuck.Load(); stuck != nil {
		troubles = append(troubles, fmt.Sprintf("a write is half made, and is taken back by itself once this is mended: %v", *stuck))
	}
	if e.history.Damaged() {
		add(history.ErrDamaged)
	}
	return troubles
}
