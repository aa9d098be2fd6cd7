package engine

import (
	"cmp"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/syncd/syncd/engine/internal/position"
)

// It works on the demo vault, or on the folder in SYNCD_TEST_VAULT, which is only read. An
// editor's answers are held against the queries that do not share their code.
func TestAnEditorsAnswersOnAVault(t *testing.T) {
	v := newVault(t, nil, func(o *Options) { o.Dir, o.ReadOnly = cmp.Or(os.Getenv("SYNCD_TEST_VAULT"), "../fixtures/demo"), true })
	ctx, random := t.Context(), rand.New(rand.NewPCG(18, 1))
	notes, err := v.List(ctx, owner, ListRequest{Page: Page{Limit: 1000}})
	v.must(err)
	problems := map[string][]string{}
	for page := (Page{Limit: 1000}); ; {
		list, err := v.Problems(ctx, owner, ProblemsRequest{Page: page})
		v.must(err)
		for _, p := range list.Problems {
			problems[p.Path] = append(problems[p.Path], p.Message)
		}
		if page.Cursor = list.NextCursor; page.Cursor == "" {
			break
		}
	}
	var findings, completed, references int
	for _, summary := range notes.Notes {
		n, err := v.Read(ctx, owner, ReadRequest{ID: summary.Path})
		v.must(err)
		here := Editing{Path: n.Path, Text: n.Content}

		inspection, err := v.Inspect(ctx, owner, here)
		v.must(err)
		var said []string
		for _, f := range inspection.Findings {
			said = append(said, f.Message)
		}
		if findings += len(said); !slices.Equal(slices.Sorted(slices.Values(said)), slices.Sorted(slices.Values(problems[n.Path]))) {
			t.Errorf("%s has the findings %q, and the problems %q", n.Path, said, problems[n.Path])
		}

		// On an empty last line the subject is the note, whose references are its backlinks.
		links, err := v.Links(ctx, owner, n.Path)
		v.must(err)
		uses, err := v.References(ctx, owner, Editing{Path: n.Path, Text: n.Content + "\n\n", At: Position{Line: 1 << 30}})
		v.must(err)
		if references += len(uses.References); !slices.EqualFunc(uses.References, links.Incoming, func(p Place, b Backlink) bool { return p.Path == b.Path }) {
			t.Errorf("%s has %d references, and %d backlinks", n.Path, len(uses.References), len(links.Incoming))
		}

		for _, opening := range []string{"[[", "[a]("} {
			typed := opening + string([]rune(strings.ToLower(notes.Notes[random.IntN(len(notes.Notes))].Title))[:1])
			found, err := v.Complete(ctx, owner, Editing{Path: n.Path, Text: typed, At: Position{Column: 99}})
			v.must(err)
			for _, c := range found.Candidates[:min(len(found.Candidates), 3)] {
				led, err := v.Subject(ctx, owner, Editing{Path: n.Path, Text: opening + c.Text})
				if completed++; err != nil || led.Target == nil || led.Target.Path != c.Detail {
					t.Errorf("in %s, %s%s leads to %+v, not to %s: %v", n.Path, opening, c.Text, led.Target, c.Detail, err)
				}
			}
		}

		// Anywhere at all, there is an answer, and a completion replaces text around the cursor.
		ruler := position.NewRuler(n.Content, "")
		for _, within := range []int{min(len(n.Content), 200), len(n.Content)} {
			here.At = ruler.Position(random.IntN(within + 1))
			found, err := v.Complete(ctx, owner, here)
			v.must(err)
			if at := found.Extent; at.Start.Line != here.At.Line || at.End.Line != here.At.Line || at.Start.Column > here.At.Column || at.End.Column < here.At.Column {
				t.Errorf("%s: a completion at %v replaces %v", n.Path, here.At, at)
			}
			_, err = v.Subject(ctx, owner, here)
			v.must(err)
			_, err = v.Actions(ctx, owner, here)
			v.must(err)
		}
	}
	t.Logf("%d notes: %d findings, %d references, %d completions followed", len(notes.Notes), findings, references, completed)
	if completed == 0 {
		t.Error("nothing was completed")
	}
}
