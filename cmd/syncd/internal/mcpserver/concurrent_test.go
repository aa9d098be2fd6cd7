package mcpserver_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
)

func atOnce(n int, do func(i int) result) []result {
	results, gate := make([]result, n), make(chan struct{})
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() {
			<-gate
			results[i] = do(i)
		})
	}
	close(gate)
	all.Wait()
	return results
}

// stored checks a reply against the file, and against a search, which takes its
// hit from Bluge and its snippet from Badger.
func stored(s *daemontest.Server, c client, r result, word string) {
	c.t.Helper()
	file := s.ReadFile(r.FilePath)
	equal(c.t, []any{strings.Contains(file, word), fmt.Sprintf("%x", sha256.Sum256([]byte(file)))}, "[true "+r.Checksum+"]")
	hits := c.call("search_notes", args{"query": word}).Results
	if len(hits) != 1 || hits[0].Permalink != r.Permalink || !strings.Contains(hits[0].Content, word) {
		c.t.Errorf("%s: found %+v, want %s", word, hits, r.Permalink)
	}
}

func word(i int) string { return fmt.Sprintf("marker%c", 'a'+i) + "x" }

func TestWritesAtOnceAllLand(t *testing.T) {
	for _, tc := range []struct {
		name       string
		n, folders int
		title      func(int) string
	}{
		{"10 into different folders", 10, 10, func(int) string { return "Same" }},
		{"12 into one folder", 12, 1, word},
		{"8 then searched", 8, 2, word},
		{"25", 25, 5, word},
		{"different titles with one slug", 4, 1, func(i int) string { return []string{"rain gauge", "rain-gauge", "rain_gauge", "rain, gauge"}[i] }},
	} {
		t.Run(tc.name, func(t *testing.T) {
			s, c := start(t, nil)
			permalinks := map[string]bool{}
			for i, r := range atOnce(tc.n, func(i int) result {
				return c.call("write_note", args{"title": tc.title(i), "directory": fmt.Sprint("f", i%tc.folders), "content": "common " + word(i), "output_format": "json"})
			}) {
				equal(t, []string{r.Action, r.Title, r.Error}, fmt.Sprint([]string{"created", tc.title(i), ""}))
				stored(s, c, r, word(i))
				permalinks[r.Permalink] = true
			}
			equal(t, []int{len(permalinks), c.call("search_notes", args{"query": "common"}).Total}, fmt.Sprint([]int{tc.n, tc.n}))
			s.Agree()
		})
	}
}

func TestOneTitleAtOnceIsCreatedOnce(t *testing.T) {
	s, c := start(t, nil)
	outcomes := map[string]int{}
	for i, r := range atOnce(10, func(i int) result {
		return c.call("write_note", args{"title": "Plan", "content": word(i), "overwrite": false, "output_format": "json"})
	}) {
		if outcomes[r.Action+" "+r.Error+" "+r.Permalink]++; r.Action == "created" {
			stored(s, c, r, word(i))
		}
	}
	equal(t, outcomes, "map[conflict NOTE_ALREADY_EXISTS plan:9 created  plan:1]")
	s.Agree()
}

func TestEditsAtOnceAllTakeEffect(t *testing.T) {
	s, c := start(t, map[string]string{"Log.md": "start\n"})
	atOnce(12, func(i int) result {
		return c.call("edit_note", args{"identifier": "Log", "operation": "append", "content": word(i)})
	})
	for i := range 12 {
		stored(s, c, c.call("read_note", args{"identifier": "Log"}), word(i))
	}
	s.Agree()
}

func TestReadsInsideAnOverwriteSeeAWholeNote(t *testing.T) {
	var armed atomic.Bool
	inside, resume := make(chan bool), make(chan bool)
	s, c := start(t, nil, daemontest.Intercept(func(point string) error {
		if point == "rename" && armed.CompareAndSwap(true, false) {
			inside <- true
			<-resume
		}
		return nil
	}))
	old := c.call("write_note", args{"title": "Plan", "content": word(0)})
	armed.Store(true)
	written := make(chan result)
	go func() { written <- c.call("write_note", args{"title": "Plan", "content": word(1), "overwrite": true}) }()
	<-inside
	stored(s, c, old, word(0))
	reads := atOnce(9, func(i int) result {
		if i == 8 {
			resume <- true
		}
		return c.call("read_note", args{"identifier": "plan"})
	})
	updated := <-written
	equal(t, []string{updated.Action, updated.Permalink}, "[updated plan]")
	for _, r := range reads {
		equal(t, strings.TrimSpace(r.Content), map[string]string{old.Checksum: word(0), updated.Checksum: word(1)}[r.Checksum])
	}
	stored(s, c, updated, word(1))
	s.Agree()
}
