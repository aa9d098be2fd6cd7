package upkeep

import (
	"fmt"

	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/read"
	"github.com/syncd/syncd/engine/internal/scope"
)

// Status is how a vault is doing.
//
//syncd:public
type Status struct {
	read.Snapshot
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

	Embedding *read.EmbeddingStatus `json:"embedding,omitempty" doc:"Absent unless search by meaning is on"`
}

// Progress is how far some work has come. Total grows while it is being found.
//
//syncd:public
type Progress struct {
	Done  int `json:"done"`
	Total int `json:"total"`
}

// Status reports on the vault. It never waits.
func (k *Upkeep) Status(c scope.Caller) Status {
	health, progress := k.committer.Health(), k.reconciler.Progress()
	s := Status{
		Vault: k.config.Name, Dir: k.vault.Dir(), State: "ready", ReadOnly: k.config.ReadOnly || c.ReadOnly, Watching: "off", Warnings: []string{},
		Pending: k.reconciler.Pending.Len(), Behind: health.Behind, Retries: health.Retries + progress.Retries, HistoryBytes: k.history.Bytes(),
	}
	totals, _ := k.queries.Totals(c) // a vault that has closed has none
	s.Snapshot, s.Notes, s.Attachments, s.Embedding = totals.Snapshot, totals.Notes, totals.Attachments, totals.Embedding
	if !progress.Scanned {
		s.State, s.Stale, s.Scan = "scanning", true, &Progress{Done: max(0, progress.Found-s.Pending), Total: progress.Found}
	}
	s.Warnings = append(s.Warnings, k.troubles(s, health.Failure)...)
	if len(s.Warnings) > 0 {
		s.State = "degraded"
	}
	if w := k.reconciler.Watcher(); w != nil {
		s.Watching, s.Pending = "events", s.Pending+w.Pending()
		if dirs, reason := w.Polling(); len(dirs) > 0 {
			s.Watching = "polling"
			if !k.config.Poll {
				s.Warnings = append(s.Warnings, reason)
			}
		}
	}
	if _, err := k.writer.Troubles(); err != nil {
		s.Warnings = append(s.Warnings, fmt.Sprintf("the last write was refused: %v", err))
	}
	if s.Embedding != nil && s.Embedding.Error != "" {
		s.Warnings = append(s.Warnings, "cannot embed, and will keep trying: "+s.Embedding.Error)
	}
	s.Warnings = append(s.Warnings, k.historyWarnings()...)
	if c.Scoped() { // warnings can name any path, and these figures count every file
		s.Scan, s.HistoryBytes = nil, 0
		if len(s.Warnings) > 0 {
			s.Warnings = []string{"the vault's owner has warnings to read"}
		}
	}
	return s
}

// troubles lists what makes the vault degraded.
func (k *Upkeep) troubles(s Status, failure error) (troubles []string) {
	add := func(err error) {
		if err != nil {
			troubles = append(troubles, fault.From(err).Error())
		}
	}
	add(k.reconciler.Err())
	add(k.reconciler.Shortage())
	if failure != nil {
		troubles = append(troubles, fmt.Sprintf("the index is behind, and catches up by itself once this is mended: %v", failure))
	} else if s.Behind > 0 && s.Scan == nil {
		troubles = append(troubles, fmt.Sprintf("the index is catching up on %d files", s.Behind))
	}
	if stuck, _ := k.writer.Troubles(); stuck != nil {
		troubles = append(troubles, fmt.Sprintf("a write is half made, and is taken back by itself once this is mended: %v", stuck))
	}
	if k.history.Damaged() {
		add(history.ErrDamaged)
	}
	return troubles
}
