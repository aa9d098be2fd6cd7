package engine

import (
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/merge"
	"github.com/syncd/syncd/engine/internal/name"
)

// The actions of a [Result].
const (
	actionCreated   = "created"
	actionUpdated   = "updated"
	actionUnchanged = "unchanged"
	actionMoved     = "moved"
	actionDeleted   = "deleted"
)

// Result is what a write did.
type Result struct {
	Action    string    `json:"action" enum:"created,updated,unchanged,moved,deleted"`
	Path      string    `json:"path"`
	Permalink string    `json:"permalink"`
	Title     string    `json:"title"`
	Hash      string    `json:"hash" doc:"Of the file now; after a deletion, of the version that went"`
	Revision  uint64    `json:"revision"`
	Indexed   bool      `json:"indexed" doc:"Every later query sees the write"`
	From      string    `json:"from,omitempty"`
	Merged    bool      `json:"merged,omitempty"`
	DryRun    bool      `json:"dry_run,omitempty"`
	Diff      string    `json:"diff" doc:"Unified; given for a patch and for any dry run"`
	Updated   []string  `json:"updated" doc:"The other paths that were written"`
	Skipped   []Skipped `json:"skipped,omitempty" doc:"What was left alone"`

	wantsDiff bool
}

// Skipped is a change that a write left alone, and why.
type Skipped struct {
	Path     string `json:"path"`
	Revision uint64 `json:"revision"`
	Reason   string `json:"reason"`
}

// BatchResult is what each write of a batch did.
type BatchResult struct {
	Revision uint64   `json:"revision"`
	Indexed  bool     `json:"indexed"`
	DryRun   bool     `json:"dry_run,omitempty"`
	Results  []Result `json:"results"`
}

func resultFor(action string, f *file) Result {
	e := f.entry()
	r := Result{Action: action, Path: f.path, Hash: hashText(f.hash)}
	if e.Kind == catalog.Note {
		r.Title, r.Permalink = e.Title(), e.Wanted
	}
	return r
}

// describe completes the result of the write that was just planned.
func (p *plan) describe(r Result) Result {
	var diff strings.Builder
	first, _ := slices.BinarySearchFunc(p.steps, p.write, func(s *step, write int) int { return s.write - write })
	for _, s := range p.steps[first:] {
		if s.idle() || !p.scope.has(s.path) {
			continue
		}
		if last := p.lastStep[s.path]; s.path != r.Path && (last == nil || last.from == "" || last.path == s.path) { // else it has moved on
			r.Updated = append(r.Updated, s.path)
		}
		if s.from == "" && (r.wantsDiff || p.opts.DryRun) {
			diff.WriteString(merge.Diff("a/"+s.path, "b/"+s.path, s.old.text(), s.next.text()))
		}
	}
	slices.Sort(r.Updated)
	r.Updated, r.Diff, r.DryRun = listOf(slices.Compact(r.Updated)), diff.String(), p.opts.DryRun
	return r
}

// reply gives each result the revision of its last change, and its permalink in the end.
func (p *plan) reply(sightings []*sighting, out outcome) BatchResult {
	reply := BatchResult{Indexed: out.indexed, DryRun: p.opts.DryRun, Results: slices.Clone(p.results)}
	for _, s := range sightings {
		r := &reply.Results[s.write]
		r.Revision, reply.Revision = max(r.Revision, s.revision), max(reply.Revision, s.revision)
	}
	if reply.Revision == 0 {
		reply.Revision = out.revision
	}
	for i := range reply.Results {
		r := &reply.Results[i]
		if r.Indexed = out.indexed; r.Revision == 0 {
			r.Revision = reply.Revision
		}
		if e := out.catalog.Get(r.Path); e != nil && name.IsNote(r.Path) && e.HashText() == r.Hash {
			r.Permalink = out.catalog.Permalink(e)
		}
	}
	return reply
}
