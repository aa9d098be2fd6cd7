//go:build linux

package torture

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/syncd/syncd/engine"
)

func TestAQueryRightAfterASaveSeesIt(t *testing.T) {
	// Few notes, so that each is saved many times a second.
	notes := []string{"a.md", "b.md", "deep/down/c.md"}
	files := map[string]string{}
	for _, note := range notes {
		files[note] = "first\n"
	}
	d := serve(t, files)
	run := func(args ...string) {
		if out, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%q: %v: %s", args, err, out)
		}
	}
	var made []string // the words of the notes in new folders, which are named for them
	newNote := func(word string) string { return "new/" + word + "/in/note.md" }

	// Each style saves a new word, and returns what to search for and how many notes have it.
	styles := []struct {
		name string
		save func(note, word string) (string, int)
	}{
		{"rename over", func(note, word string) (string, int) {
			must(t, os.WriteFile(d.path(".saving"), []byte(word+"\n"), 0o644))
			must(t, os.Rename(d.path(".saving"), d.path(note)))
			return word, 1
		}},
		{"rename away, then create", func(note, word string) (string, int) {
			must(t, os.Rename(d.path(note), d.path(note+"~")))
			must(t, os.WriteFile(d.path(note), []byte(word+"\n"), 0o644))
			must(t, os.Remove(d.path(note+"~")))
			return word, 1
		}},
		{"truncate and write", func(note, word string) (string, int) {
			must(t, os.WriteFile(d.path(note), []byte(word+"\n"), 0o644))
			return word, 1
		}},
		{">>", func(note, word string) (string, int) {
			run("sh", "-c", `echo "$1" >> "$2"`, "sh", word, d.path(note))
			return word, 1
		}},
		{"sed -i", func(note, word string) (string, int) {
			run("sed", "-i", "1s/.*/"+word+"/", d.path(note))
			return word, 1
		}},
		{"a new folder", func(_, word string) (string, int) {
			d.write(newNote(word), word+"\n")
			made = append(made, word)
			return word, 1
		}},
		{"a deletion", func(string, string) (string, int) {
			word := made[0]
			if made = made[1:]; word[len(word)-2]%2 == 0 {
				must(t, os.Remove(d.path(newNote(word))))
			} else {
				must(t, os.RemoveAll(d.path("new/"+word)))
			}
			return word, 0
		}},
	}

	random, start := seeded(t), d.status().Revision
	queries, stale := sized(105, 10_000), 0
	took := make([][]time.Duration, len(styles))
	for i := range queries {
		style := i % len(styles)
		word, want := styles[style].save(notes[random.IntN(len(notes))], fmt.Sprintf("zq%dx", 1e6+i))
		began := time.Now()
		found := as[engine.SearchResult](d.do("GET /v1/search?q="+word, nil).want(http.StatusOK))
		took[style] = append(took[style], time.Since(began))
		if found.Stale {
			stale++
			d.ready() // the next save is to meet a quiet vault
		} else if found.Total != want {
			t.Fatalf("query %d, after %s: %d notes have %s, not %d, and the reply is not stale", i, styles[style].name, found.Total, word, want)
		}
	}
	for i, style := range styles {
		slices.Sort(took[i])
		t.Logf("%-25s %5d queries, median %v", style.name, len(took[i]), took[i][len(took[i])/2].Round(10*time.Microsecond))
	}
	t.Logf("of %d queries, %d saw the save and %d were stale", queries, queries-stale, stale)
	if stale*100 > queries {
		t.Errorf("more than one query in a hundred was stale")
	}

	for since := start; ; {
		list := as[engine.ChangeList](d.do(fmt.Sprint("GET /v1/changes?limit=1000&since=", since), nil).want(http.StatusOK))
		if len(list.Changes) == 0 {
			break
		}
		for _, c := range list.Changes {
			if since = c.Revision; slices.Contains(notes, c.Path) && c.Kind != "updated" {
				t.Errorf("a save was logged as %+v", c)
			}
		}
	}
	d.agree()
}
