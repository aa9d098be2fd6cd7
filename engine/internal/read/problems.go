package read

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/note"
)

const kindBrokenLink = "broken_link"

var problemKinds = []string{
	"frontmatter", "encoding", "too_large", "unreadable", "symlink",
	"duplicate_permalink", kindBrokenLink, "sync_conflict", "reserved_edit", kindLateSave, kindOverwritten, kindSchema,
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
	count := &problemCount{}
	if !slices.Contains([]string{"reserved_edit", kindLateSave, kindOverwritten}, req.Kind) {
		if count, err = keptList(r, func() (*problemCount, error) { return r.countProblems(ctx, wanted) }); err != nil {
			return ProblemList{}, vw.q.searchFailed(err)
		}
	}
	problems, err := r.pageOfProblems(ctx, count, wanted)
	if err != nil {
		return ProblemList{}, vw.q.committer.Failed(err)
	}

	total := count.total()
	report := func(p Problem) {
		if !wanted(p.Kind) {
			return
		}
		if total++; total > r.offset && len(problems) < r.limit {
			problems = append(problems, p)
		}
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

// pageOfProblems reads the files whose problems are on the page.
func (r *reading) pageOfProblems(ctx context.Context, c *problemCount, wanted func(kind string) bool) ([]Problem, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	r.disk = c.disk
	page, links := []Problem{}, r.linkChecker(ctx)
	first, _ := slices.BinarySearch(c.ends, r.offset+1)
	for i := first; i < len(c.files) && len(page) < r.limit; i++ {
		if e := c.files[i]; e != c.last {
			found, err := links.problemsOf(ctx, e, c.breaches[e], wanted)
			if err != nil {
				return nil, err
			}
			c.last, c.lastProblems = e, found
		}
		left := c.lastProblems[max(0, len(c.lastProblems)-(c.ends[i]-r.offset)):]
		page = append(page, left[:min(len(left), r.limit-len(page))]...)
	}
	return page, nil
}

// problemsOf returns one file's problems, by line.
func (c linkChecker) problemsOf(ctx context.Context, e *catalog.Entry, breaches []Problem, wanted func(kind string) bool) (found []Problem, err error) {
	err = c.withNote(ctx, e, func(n *note.Note) error {
		for _, p := range c.fileProblems(e, n) {
			if wanted(p.Kind) {
				p.Kind, p.Message = strings.Clone(p.Kind), strings.Clone(p.Message)
				found = append(found, p)
			}
		}
		if found = append(found, breaches...); !wanted(kindBrokenLink) {
			return nil
		}
		broken, err := c.broken(e, n)
		found = append(found, broken...)
		return err
	})
	slices.SortStableFunc(found, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	return found, err
}
