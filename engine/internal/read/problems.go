package read

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

var problemKinds = []string{
	"frontmatter", "encoding", "too_large", "unreadable", "symlink",
	"duplicate_permalink", "broken_link", "sync_conflict", "reserved_edit", kindLateSave, kindOverwritten, kindSchema,
}

// ProblemsRequest asks for problems.
//
//syncd:public
type ProblemsRequest struct {
	Page
	Kind string // "" for every kind
}

// ProblemList is a page of problems.
//
//syncd:public
type ProblemList struct {
	Paged
	Problems []Problem `json:"problems"`
}

// Problems lists what is wrong in the vault, by path and line. Overwritten edits, and
// then outside edits of reserved paths, come last: they can end without a new
// revision, and so cannot shift the rest between two pages.
func (vw *View) Problems(ctx context.Context, req ProblemsRequest) (ProblemList, error) {
	if req.Kind != "" && !slices.Contains(problemKinds, req.Kind) {
		return ProblemList{}, fault.Errorf(fault.CodeInvalidRequest, "there is no kind of problem %q; give one of %s", req.Kind, strings.Join(problemKinds, ", "))
	}
	r, err := vw.beginRead(ctx, req.Page, "problems", req.Kind)
	if err != nil {
		return ProblemList{}, vw.q.committer.Failed(err)
	}
	defer r.Close()
	wanted := func(kind string) bool { return req.Kind == "" || req.Kind == kind }
	problems, total := []Problem{}, 0
	report := func(p Problem) {
		if !wanted(p.Kind) {
			return
		}
		if total++; total > r.offset && len(problems) < r.limit {
			p.Kind, p.Message = strings.Clone(p.Kind), strings.Clone(p.Message)
			problems = append(problems, p)
		}
	}

	var breaches map[*catalog.Entry][]Problem
	if wanted(kindSchema) {
		if breaches, err = r.schemaProblems(ctx); err != nil {
			return ProblemList{}, vw.q.searchFailed(err)
		}
	}
	var suspects []*catalog.Entry
	for entry := range r.Catalog.All() {
		if r.scope.Sees(entry) && (wanted("broken_link") && entry.Is(catalog.HasLinks) || r.mayHaveProblems(entry) || breaches[entry] != nil) {
			suspects = append(suspects, entry)
		}
	}
	links := linkChecker{reading: r, ctx: ctx, ignoredAsOf: time.Now(), anchors: map[*catalog.Entry]*note.Anchors{}}
	err = r.eachNote(ctx, suspects, func(entry *catalog.Entry, n *note.Note) error {
		found := append(r.fileProblems(entry, n), breaches[entry]...)
		if wanted("broken_link") {
			broken, err := links.broken(entry, n)
			if err != nil {
				return err
			}
			found = append(found, broken...)
		}
		slices.SortStableFunc(found, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
		for _, p := range found {
			report(p)
		}
		return nil
	})
	if err != nil {
		return ProblemList{}, vw.q.committer.Failed(err)
	}
	if wanted(kindOverwritten) {
		for _, p := range r.overwrittenEdits(ctx) {
			report(p)
		}
	}
	if err := r.lateSaves(report); err != nil {
		return ProblemList{}, vw.q.committer.Failed(err)
	}
	if r.reservedEdits != nil {
		for _, p := range r.reservedEdits() {
			if r.scope.Has(p.Path) {
				report(p)
			}
		}
	}
	return ProblemList{Paged: r.paged(total), Problems: problems}, nil
}

// linkChecker finds broken links, and reads each target's anchors only once.
type linkChecker struct {
	*reading
	ctx         context.Context
	ignoredAsOf time.Time // the oldest list of ignored files that will do
	anchors     map[*catalog.Entry]*note.Anchors
}

func (c linkChecker) broken(from *catalog.Entry, n *note.Note) ([]Problem, error) {
	var problems []Problem
	filledIn := sync.OnceValue(func() []note.Span { return c.templatePlaceholders(from, n) })
	for _, link := range n.Links {
		message, err := c.fault(from, link)
		if err != nil {
			return nil, err
		}
		if message != "" && !overlapsAny(filledIn(), link.Span) && !overlapsAny(filledIn(), link.TargetSpan) {
			problems = append(problems, Problem{Kind: "broken_link", Path: from.Path, Line: link.Line, Message: message})
		}
	}
	return problems, nil
}

// fault says what is wrong with a link, or returns "".
func (c linkChecker) fault(from *catalog.Entry, link note.Link) (string, error) {
	// No reader sees these, and a base may well ask for a note that is yet to be written.
	if link.Commented || link.Form == note.Definition || link.OfBase {
		return "", nil
	}
	to := c.leadsTo(from, link)
	if to == nil && (c.leadsToFolder(from, link) || c.leadsToDotFile(from, link)) {
		return "", nil
	}
	if to == nil {
		if hidden, err := c.leadsToIgnored(c.ctx, c.ignoredAsOf, from, link); hidden || err != nil {
			return "", err
		}
		return fmt.Sprintf("the link to %q leads to no file", link.Target), nil
	}
	// Other files have anchors of their own kind, such as a PDF's "page=3".
	if link.Anchor == "" || to.Kind != catalog.Note || !to.HasRecord() {
		return "", nil
	}
	if c.anchors[to] == nil {
		n, err := c.Note(to)
		if err != nil {
			return "", err
		}
		c.anchors[to] = n.Anchors()
	}
	if c.anchors[to].Has(link.Anchor) || isViewersAnchor(link) {
		return "", nil
	}
	what := "heading"
	if link.Anchor[0] == '^' {
		what = "block"
	}
	return fmt.Sprintf("the link to %q is broken: %s has no such %s", link.Target+"#"+link.Anchor, name.Base(to.Path), what), nil
}
