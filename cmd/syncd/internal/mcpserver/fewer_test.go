package mcpserver_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/syncd/syncd/cmd/syncd/internal/config"
	"github.com/syncd/syncd/cmd/syncd/internal/daemon"
)

// at returns what lies at a path such as "results.*.title" in a reply, with spaces between.
func at(r result, path string) string {
	var value any
	_ = json.Unmarshal([]byte(r.json), &value)
	values := []any{value}
	for step := range strings.SplitSeq(path, ".") {
		var next []any
		for _, v := range values {
			if list, ok := v.([]any); ok && step == "*" {
				next = append(next, list...)
			} else if object, ok := v.(map[string]any); ok {
				if member, has := object[step]; has {
					next = append(next, member)
				}
			}
		}
		values = next
	}
	return strings.TrimSpace(fmt.Sprintln(values...))
}

func titles(r result) string {
	var all []string
	for _, hit := range r.Results {
		all = append(all, hit.Title)
	}
	slices.Sort(all)
	return strings.Join(all, ", ")
}

func TestSearchNarrowsSortsAndAnswersAQuestion(t *testing.T) {
	_, c := start(t, map[string]string{
		"Bäume (1)/Oak.md": "---\nheight: 30\n---\ntree: prune the oak in winter\n", "Bäume (1)/Elm.md": "---\nheight: 9\n---\ntree\n",
		"Bäume (1)x/Ash.md": "tree", "Log.md": "when " + strings.Repeat("word ", 300) + "do i\n\nprune\n\nthe\n\noak",
	})
	r := c.call("search_notes", args{"query": "tree", "folder": "/Bäume (1)/", "sort": "[height]", "fields": "height"})
	equal(t, at(r, "results.*.fields.height"), "9 30")
	equal(t, strings.Contains(r.text, `{"height":9}`), "true")
	const asked = "when do I prune the oak?"
	equal(t, at(c.call("search_notes", args{"query": asked}), "results.*.title"), "Oak Log")
	equal(t, titles(c.call("search_notes", args{"query": asked, "match": "all"})), "Log")
	equal(t, titles(c.call("search_notes", args{"query": "winter tree", "match": "any"})), "Ash, Elm, Oak")
	equal(t, titles(c.call("search_notes", args{"query": "winter absent", "match": "all"})), "")
	c.refused("search_notes", args{"query": "tree", "match": "most"}, "all or any")
	c.refused("search_notes", args{"query": "tree", "sort": "age"}, "sort")
}

func TestSearchOfEveryVaultPages(t *testing.T) {
	s, c := start(t, map[string]string{"Oak.md": "tree", "Elm.md": "tree"})
	if _, err := s.Vaults.Add("other", t.TempDir()); err != nil {
		t.Fatal(err)
	}
	c.call("write_note", args{"title": "Ash", "content": "tree", "project": "other"})
	var seen []string
	for page := 1; page <= 2; page++ {
		r := c.call("search_notes", args{"query": "tree", "search_all_projects": true, "page": page, "page_size": 2})
		equal(t, r.Total, "3")
		seen = append(seen, strings.Fields(at(r, "results.*.project"))...)
	}
	slices.Sort(seen)
	equal(t, seen, "[other vault vault]")
}

func TestALeastSimilarityDropsFarNotes(t *testing.T) {
	embedder := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input []string }
		_ = json.NewDecoder(r.Body).Decode(&request)
		var items []string
		for _, text := range request.Input {
			items = append(items, fmt.Sprintf(`{"embedding":[1,%d]}`, 2*strings.Count(text, "stone"))) // a cosine of 0.45
		}
		fmt.Fprintf(w, `{"data":[%s]}`, strings.Join(items, ","))
	}))
	t.Cleanup(embedder.Close)
	_, c := start(t, map[string]string{"Oak.md": "wood", "Flint.md": "stone"}, func(cfg *config.Config, _ *daemon.Options) {
		cfg.Embedding.URL, cfg.Embedding.Model = embedder.URL, "m"
	})
	for deadline := time.Now().Add(time.Minute); c.call("search_notes", args{"query": "tree", "search_type": "vector"}).Total < 2; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the notes were never embedded")
		}
	}
	for _, kind := range []string{"vector", "hybrid"} {
		equal(t, titles(c.call("search_notes", args{"query": "tree", "search_type": kind, "min_similarity": 0.4})), "Flint, Oak")
		equal(t, titles(c.call("search_notes", args{"query": "tree", "search_type": kind, "min_similarity": "0.5"})), "Oak")
	}
	equal(t, strings.Contains(c.call("search_notes", args{"query": "wood", "min_similarity": 0.5}).Notice, "by meaning"), "true")
	c.refused("search_notes", args{"query": "wood", "min_similarity": 7}, "from 0 to 1")
}

func TestOneCallReadsSeveralNotesOrTheirOutlines(t *testing.T) {
	long := strings.Repeat("a line\n", 9000)
	_, c := start(t, map[string]string{"A.md": "# One\ntext\n## Two\n", "B.md": "b", "L.md": long, "M.md": long, "N.md": long})
	r := c.call("read_note", args{"identifiers": []string{"A", "Gone", "B"}})
	equal(t, at(r, "notes.*.file_path")+" "+at(r, "notes.*.code"), "A.md B.md not_found")
	r = c.call("read_note", args{"identifier": []string{"A", "B"}, "outline": true})
	equal(t, at(r, "notes.*.outline.*.text")+"|"+at(r, "notes.*.content"), "One Two|")
	r = c.call("read_note", args{"identifiers": []string{"L", "M", "N"}})
	equal(t, []any{at(r, "notes.*.truncated"), len(r.text) < 66<<10}, "[true true true true]")
	c.refused("read_note", nil, "identifier is missing")
	c.refused("read_note", args{"identifiers": slices.Repeat([]string{"A"}, 21)}, "at most 20")
}

func TestANoteThatIsNotWrittenHasBacklinks(t *testing.T) {
	_, c := start(t, map[string]string{"A.md": "see [[Next Step]]\n[[other/Next Step]]\n", "B.md": "[b](Next%20Step.md)"})
	equal(t, at(c.call("list_backlinks", args{"identifier": "next step"}), "backlinks.*.path"), "A.md A.md B.md")
	equal(t, at(c.call("list_backlinks", args{"identifier": "plans/Next Step.md"}), "backlinks.*.line"), "1 1")
	c.refused("list_backlinks", args{"identifier": "Never"}, "not_found")
}

func TestBasesAndCanvasesAreReadAndWritten(t *testing.T) {
	s, c := start(t, nil)
	for name, texts := range map[string][3]string{
		"Books.base":  {"filters: rating > 5\n", "filters: rating > 6\n", "filters: [\n"},
		"Plan.canvas": {`{"nodes":[]}`, `{"nodes":[],"edges":[]}`, `{"nodes":`},
	} {
		write := func(text string, overwrite bool) args {
			return args{"title": name, "directory": "a", "content": text, "overwrite": overwrite}
		}
		equal(t, c.call("write_note", write(texts[0], true)).Action, "created")
		equal(t, c.call("write_note", write(texts[1], false)).Action, "conflict")
		c.refused("write_note", write(texts[2], true), "othing was written")
		c.refused("edit_note", args{"identifier": "a/" + name, "operation": "append", "content": "x"}, "write_note")
		equal(t, c.call("read_note", args{"identifier": "a/" + name}).Content, texts[0])
		c.call("write_note", write(texts[1], true))
		equal(t, s.ReadFile("a/"+name), texts[1])
		c.call("delete_note", args{"identifier": "a/" + name})
		if _, err := os.Stat(filepath.Join(s.Dir, "a", name)); err == nil {
			t.Errorf("%s is still there", name)
		}
	}
}

func TestAnUndoSaysWhatItDidToEachFile(t *testing.T) {
	_, c := start(t, map[string]string{"A.md": "a\n", "B.md": "b\n", "C.md": "c\n"})
	c.call("edit_note", args{"identifier": "A", "operation": "append", "content": "more"})
	c.call("delete_note", args{"identifier": "B"})
	c.call("move_note", args{"identifier": "C", "to": "D.md"})
	c.call("write_note", args{"title": "E", "content": "e"})
	for _, dry := range []bool{true, false} {
		r := c.call("undo_changes", args{"by": "tester", "timeframe": "1h", "dry_run": dry})
		for _, want := range []string{"updated: A.md", "created: B.md", "moved: C.md (from D.md)", "deleted: E.md"} {
			if !strings.Contains(r.text, want) {
				t.Errorf("no %q in %s", want, r.text)
			}
		}
		equal(t, len(strings.Fields(at(r, "files.*.action"))), "4")
	}
}
