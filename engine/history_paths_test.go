package engine

import (
	"strings"
	"testing"

	"github.com/syncd/syncd/engine/internal/slice"
)

// draftOverPlan returns a vault where an older note has been moved to a deleted one's path.
func draftOverPlan(t *testing.T) *testVault {
	v := newVault(t, nil)
	v.do(owner, put("Draft.md", "draft 1\n"))
	v.do(owner, put("Plan.md", "plan 1\n"))
	v.do(owner, put("Draft.md", "draft 2\n"))
	v.do(owner, put("Plan.md", "plan 2\n"))
	v.do(owner, Delete{ID: "Plan.md"})
	v.do(owner, Move{From: "Draft.md", To: "Plan.md"})
	return v
}

func TestANotesOwnVersionsComeBeforeThoseOfOneWhosePathItTook(t *testing.T) {
	v := draftOverPlan(t)
	wantStrings(t, v.versions("Plan.md"), "draft 2\n", "draft 1\n", "plan 2\n", "plan 1\n")
	diff, err := v.Diff(t.Context(), owner, "Plan.md", "", "")
	if v.must(err); !strings.HasSuffix(diff, "-draft 1\n+draft 2\n") {
		t.Errorf("its last change is\n%s", diff)
	}
}

func TestRestoreBringsBackTheNoteThatWasDeletedLast(t *testing.T) {
	v := draftOverPlan(t)
	v.do(owner, Delete{ID: "Plan.md"})
	v.do(owner, Restore{Path: "Plan.md"})
	v.holds(map[string]string{"Plan.md": "draft 2\n"})
}

func TestATimelineKeepsEachDeletionWithItsOwnNote(t *testing.T) {
	v := draftOverPlan(t)
	v.do(owner, Delete{ID: "Plan.md"})
	timeline, err := v.Timeline(t.Context(), owner, HistoryRequest{ID: "Plan.md"})
	v.must(err)
	wantStrings(t, slice.Map(timeline.Entries, func(e TimelineEntry) string { return e.Kind + " " + e.Before }),
		"deleted "+hashOf("draft 2\n"), "moved "+hashOf("draft 2\n"), "updated "+hashOf("draft 1\n"), "created "+hashOf("plan 2\n"),
		"deleted "+hashOf("plan 2\n"), "updated "+hashOf("plan 1\n"), "created ")
}
