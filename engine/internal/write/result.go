package write

import (
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/commit"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/merge"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/sighting"
	"github.com/syncd/syncd/engine/internal/slice"
)

// The actions of a [Result].
const (
	actionCreated   = "created"
	actionUpdated   = "updated"
	actionUnchanged = "unchanged"
	actionMoved     = "moved"
	actionDeleted   = "deleted"
	actionProposed  = "proposed"
)

// Result is what a write did.
//
//syncd:public
type Result struct {
	Action    string    `json:"action" enum:"created,updated,unchanged,moved,deleted,proposed"`
	Path      string    `json:"path"`
	Permalink string    `json:"permalink"`
	Title     string    `json:"title"`
	Hash      string    `json:"hash" doc:"Of the file now; after a deletion, of the version that went"`
	Revision  uint64    `json:"revision"`
	Indexed   bool      `json:"indexed" doc:"Every later query sees the write"`
	From      string    `json:"from,omitempty"`
	Merged    bool      `json:"merged,omitempty"`
	DryRun    bool      `json:"dry_run,omitempty"`
	Plan      string    `json:"plan,omitempty" doc:"Of a dry run. The same write with it does exactly what was shown, or nothing"`
	Diff      string    `json:"diff" doc:"Unified; given for a patch and for any dry run"`
	Updated   []string  `json:"updated" doc:"The other paths that were written"`
	Skipped   []Skipped `json:"skipped,omitempty" doc:"What was left alone"`
	Items     []Item    `json:"items,omitempty" doc:"What happens to each file. Given with itemize, or if one of the other paths is created, moved or deleted"`

	Proposal uint64 `json:"proposal,omitempty" doc:"The proposal that holds the write, which has changed no file; or the one that it accepted"`

	BrokenLinks []BrokenLink `json:"broken_links,omitempty" doc:"The first 200 links that the write breaks"`
	BrokenCount int          `json:"broken_count,omitempty" doc:"How many it breaks in all"`
	Warnings    []string     `json:"warnings,omitempty" doc:"What else the writer should know"`

	wantsDiff bool
}

// Skipped is a change that a write left alone, and why.
//
//syncd:public
type Skipped struct {
	Path     string `json:"path"`
	Revision uint64 `json:"revision"`
	Reason   string `json:"reason"`
}

// BatchResult is what each write of a batch did.
//
//syncd:public
type BatchResult struct {
	Revision uint64   `json:"revision"`
	Indexed  bool     `json:"indexed"`
	DryRun   bool     `json:"dry_run,omitempty"`
	Plan     string   `json:"plan,omitempty" doc:"Of a dry run. The same batch with it does exactly what was shown, or nothing"`
	Results  []Result `json:"results"`

	Action   string `json:"action,omitempty" enum:"proposed" doc:"Only if the batch was stored as a proposal, and has changed no file"`
	Proposal uint64 `json:"proposal,omitempty"`
	Diff     string `json:"diff,omitempty" doc:"Of a batch that was proposed"`
}

func resultFor(action string, f *file) Result {
	e := f.entry()
	r := Result{Action: action, Path: f.path, Hash: history.HashText(f.hash)}
	if e.Kind == catalog.Note {
		r.Title, r.Permalink = e.Title(), e.Wanted
	}
	return r
}

// describe completes the result of one write from its steps.
func (p *plan) describe(write int) Result {
	r := p.planned[write]
	var diff strings.Builder
	itemize := p.opts.Itemize
	for _, s := range p.steps {
		if s.write != write || s.idle() || s.from != "" && len(s.carried) == 0 || !p.scope.Has(s.path) {
			continue
		}
		if last := p.lastStep[s.path]; s.path != r.Path && (last == nil || last.from == "" || last.path == s.path) { // else it has moved on
			r.Updated = append(r.Updated, s.path)
			itemize = itemize || s.arrives() || !s.next.exists() // "updated" alone would mislead
		}
		if s.from == "" && (r.wantsDiff || p.opts.DryRun || p.caller.Propose) {
			diff.WriteString(merge.Diff("a/"+s.path, "b/"+s.path, s.old.text(), s.next.text()))
		}
	}
	if itemize {
		courses := p.courses(write)
		r.Items, r.Updated = p.itemize(courses), withoutPassing(courses, r.Updated)
	}
	slices.Sort(r.Updated)
	r.Updated, r.Diff, r.DryRun = slice.OrEmpty(slices.Compact(r.Updated)), diff.String(), p.opts.DryRun
	r.wantsDiff = false // so that it equals the reply that a receipt keeps
	return r
}

// reply gives each result the revision of its last change, and its permalink in the end.
func (p *plan) reply(sightings []*sighting.Sighting, out commit.Outcome) BatchResult {
	reply := BatchResult{Indexed: out.Indexed, DryRun: p.opts.DryRun, Results: slices.Clone(p.results)}
	if p.opts.DryRun {
		reply.Plan = p.fingerprint()
		if !p.batch {
			reply.Results[0].Plan = reply.Plan
		}
	}
	for _, s := range sightings {
		r := &reply.Results[s.Write]
		r.Revision, reply.Revision = max(r.Revision, s.Revision), max(reply.Revision, s.Revision)
	}
	if reply.Revision == 0 {
		reply.Revision = out.Revision
	}
	for i := range reply.Results {
		r := &reply.Results[i]
		r.Indexed = out.Indexed
		if r.Revision == 0 {
			r.Revision = reply.Revision
		}
		if e := out.Catalog.Get(r.Path); e != nil && name.IsNote(r.Path) && (!p.opts.DryRun || p.scope == nil) && e.HashText() == r.Hash {
			r.Permalink = out.Catalog.Permalink(e)
		}
	}
	return reply
}

// summary names the file that the steps were about, if there is just one.
func (p *plan) summary(steps []*step) Result {
	steps = slices.DeleteFunc(slices.Clone(steps), func(s *step) bool { return s.idle() })
	main := slices.DeleteFunc(slices.Clone(steps), func(s *step) bool {
		return s.repair || !p.scope.Has(s.path) && !s.isFolder() || s.from != "" && len(s.carried) == 0
	})
	switch {
	case len(steps) == 0:
		return Result{Action: actionUnchanged}
	case len(main) != 1:
		return Result{Action: actionUpdated}
	}
	switch s := main[0]; {
	case s.isFolder():
		return Result{Action: actionMoved, Path: s.path, From: s.from}
	case s.from != "":
		result := resultFor(actionMoved, p.files[s.path])
		result.From = s.from
		return result
	case !s.next.exists():
		return resultFor(actionDeleted, s.old)
	case !s.old.exists():
		return resultFor(actionCreated, s.next)
	default:
		return resultFor(actionUpdated, s.next)
	}
}
