package engine

import (
	"io"
	"strings"
	"testing"

	"github.com/syncd/syncd/engine/internal/slice"
)

func TestAViewAnswersFromItsRevisionWhateverChanges(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "heron [[b]] #bird", "b.md": "b", "p.png": "old"})
	ctx := t.Context()
	view, err := v.View(ctx, owner)
	v.must(err)
	defer view.Close()
	revision := view.Snapshot().Revision
	v.do(owner, Move{From: "b", To: "c"})
	v.write("a.md", "egret")
	v.write("p.png", "new!")
	v.sync()

	note, err := view.Read(ctx, ReadRequest{ID: "a"})
	if v.must(err); note.Content != "heron [[b]] #bird" || note.Revision != revision || note.Stale {
		t.Errorf("read %+v", note)
	}
	found, err := view.Search(ctx, SearchRequest{Query: "heron"})
	if v.must(err); found.Total != 1 || found.Revision != revision {
		t.Errorf("found %+v", found)
	}
	links, err := view.Links(ctx, "b")
	if v.must(err); len(links.Incoming) != 1 {
		t.Errorf("links %+v", links)
	}
	past, err := view.History(ctx, HistoryRequest{ID: "a"})
	v.must(err)
	wantStrings(t, slice.Map(past.Versions, func(v Version) string { return v.Hash }), hashOf(note.Content))
	first, err := view.List(ctx, ListRequest{Page: Page{Limit: 1}})
	v.must(err)
	second, err := view.List(ctx, ListRequest{Page: Page{Limit: 1, Cursor: first.NextCursor}})
	v.must(err)
	wantStrings(t, []string{first.Notes[0].Path, second.Notes[0].Path}, "a.md", "b.md")
	content, _, err := view.OpenFile(ctx, "a.md")
	v.must(err)
	if data, _ := io.ReadAll(content); !strings.HasPrefix(string(data), "heron") {
		t.Errorf("opened %q", data)
	}
	_, _, err = view.OpenFile(ctx, "p.png")
	wantCode(t, err, CodeRevisionConflict)

	newer, err := v.List(ctx, owner, ListRequest{Page: Page{Limit: 1}})
	v.must(err)
	wantCode(t, failure(view.List(ctx, ListRequest{Page: Page{Cursor: newer.NextCursor}})), CodeRevisionConflict)
	view.Close()
	wantCode(t, failure(view.Tags(ctx, Page{})), CodeInvalidRequest)
}

func TestAViewKeepsToItsCallersScope(t *testing.T) {
	v := newVault(t, map[string]string{"open/a.md": "word", "private/b.md": "word"})
	view, err := v.View(t.Context(), Caller{Allow: []string{"open"}})
	v.must(err)
	defer view.Close()
	if found, err := view.Search(t.Context(), SearchRequest{Query: "word"}); err != nil || found.Total != 1 {
		t.Errorf("%+v, %v", found, err)
	}
	wantCode(t, failure(view.Read(t.Context(), ReadRequest{ID: "private/b"})), CodeNotFound)
}

func TestAViewBringsTheNamedFilesUpToDate(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "old"}, func(o *Options) { o.NoWatch = true })
	v.write("a.md", "newer")
	view, err := v.View(t.Context(), owner, "a")
	v.must(err)
	defer view.Close()
	if note, err := view.Read(t.Context(), ReadRequest{ID: "a"}); err != nil || note.Content != "newer" {
		t.Errorf("%+v, %v", note, err)
	}
}

func TestAViewThatIsLeftOpenDoesNotKeepTheEngineOpen(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "a"})
	view, err := v.View(t.Context(), owner)
	v.must(err)
	v.must(v.Close())
	wantCode(t, failure(view.Tags(t.Context(), Page{})), CodeVaultUnavailable)
}
