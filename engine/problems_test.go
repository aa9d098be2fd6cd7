package engine

import (
	"fmt"
	"testing"
)

func describeProblem(p Problem) string { return fmt.Sprintf("%s:%d %s", p.Path, p.Line, p.Kind) }

// reservedEdits reserves nothing, and reports outside edits of these paths.
type reservedEdits []string

func (reservedEdits) Check(_, _ string) error { return nil }
func (reservedEdits) Changed(_, _ string)     {}
func (paths reservedEdits) Problems() (problems []Problem) {
	for _, path := range paths {
		problems = append(problems, Problem{Kind: "reserved_edit", Path: path})
	}
	return problems
}

func TestProblemsOfEveryKindAreListed(t *testing.T) {
	v := newVault(t, map[string]string{
		"a.md":         "---\ncrop: \"kale\n---\n[[Ghost]]\n",
		"b.md":         "[[Ghost]]\nna\xefve\n",
		"c.md":         "<<<<<<< a\n=======\n>>>>>>> b\n[[Private/d]]",
		"Private/d.md": "[[Ghost]]",
	}, func(o *Options) { o.Reservations = reservedEdits{"a.md", "Private/d.md"} })
	const inNotes = "a.md:2 frontmatter; a.md:4 broken_link; b.md:1 broken_link; b.md:2 encoding; c.md:1 sync_conflict; "
	for _, c := range []struct {
		caller Caller
		req    ProblemsRequest
		want   string
		total  int
	}{
		{Caller{}, ProblemsRequest{}, inNotes + "Private/d.md:1 broken_link; a.md:0 reserved_edit; Private/d.md:0 reserved_edit", 8},
		{outsider, ProblemsRequest{}, inNotes + "c.md:4 broken_link; a.md:0 reserved_edit", 7},
		{Caller{}, ProblemsRequest{Kind: "encoding"}, "b.md:2 encoding", 1},
		{Caller{}, ProblemsRequest{Kind: "broken_link", Page: Page{Offset: 1, Limit: 1}}, "b.md:1 broken_link", 3},
	} {
		list, err := v.Problems(t.Context(), c.caller, c.req)
		wantList(t, list.Problems, err, describeProblem, c.want)
		if list.Total != c.total {
			t.Errorf("the total of %+v is %d, want %d", c.req, list.Total, c.total)
		}
	}
	_, err := v.Problems(t.Context(), Caller{}, ProblemsRequest{Kind: "typo"})
	wantRefusal(t, err, CodeInvalidRequest)
}

func TestMissingHeadingsAndBlocksAreBrokenLinks(t *testing.T) {
	v := newVault(t, map[string]string{
		"a.md":  "# Top\n[[b#tools saw]] [[b#^k]] [[#Top]] [[c.pdf#page=3]]\n[[b#Tool]] [[b#^j]] [[#Low]] [[d]]\n",
		"b.md":  "# Tools: saw\ntext ^k\n",
		"c.pdf": "%PDF",
	})
	list, err := v.Problems(t.Context(), Caller{}, ProblemsRequest{})
	wantList(t, list.Problems, err, func(p Problem) string { return p.Message },
		`the link to "b#Tool" is broken: b.md has no such heading; the link to "b#^j" is broken: b.md has no such block; `+
			`the link to "#Low" is broken: a.md has no such heading; the link to "d" leads to no file`)
}
