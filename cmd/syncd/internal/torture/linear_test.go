//go:build linux

package torture

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/syncd/syncd/engine"
)

// A shelf is the model's state: the text of each note, or "" if there is none.
// Batches and searches span the notes, so a history is not split by note.
type shelf [3]string

// A call is one request, in the model's terms.
type call struct {
	kind        string
	note, other int
	text        string // to write, or to search for
	ifMatch     string
}

// An answer is all of a reply that the model predicts.
type answer struct {
	status int
	hashes shelf
}

var colours = []string{"red", "green", "blue"}

func (s shelf) apply(c call) (shelf, answer) {
	a, old := answer{status: http.StatusOK}, s[c.note]
	switch {
	case c.kind == "search":
		for i, text := range s {
			if strings.Contains(text, c.text) {
				a.hashes[i] = hashOf(text)
			}
		}
		return s, a
	case c.kind == "batch":
		s[c.note], s[c.other] = c.text, c.text
		return s, a
	case c.kind == "create" && old == "":
		s[c.note], a.status = c.text, http.StatusCreated
	case old == "" && c.kind != "put":
		return s, answer{status: http.StatusNotFound}
	case c.kind == "create", c.ifMatch != "" && (old == "" || c.ifMatch != hashOf(old)):
		return s, answer{status: http.StatusPreconditionFailed}
	case c.kind == "put":
		s[c.note] = c.text
	case c.kind == "append":
		s[c.note] += c.text
	case c.kind == "delete":
		s[c.note], a.hashes[c.note] = "", hashOf(old)
		return s, a
	}
	a.hashes[c.note] = hashOf(s[c.note])
	return s, a
}

var shelfModel = porcupine.Model{
	Init: func() any { return shelf{} },
	Step: func(state, input, output any) (bool, any) {
		next, want := state.(shelf).apply(input.(call))
		return want == output, next
	},
}

// send makes a call on the notes in a folder. It fails on a reply that
// contradicts itself.
func (c call) send(d *daemon, folder string) (answer, error) {
	path := func(i int) string { return fmt.Sprintf("%s/%s-%d.md", folder, folder, i) }
	var r reply
	switch route := " /v1/notes/" + path(c.note); c.kind {
	case "read":
		r = d.do("GET"+route, nil)
	case "create":
		r = d.do("PUT"+route, c.text, "If-None-Match", "*")
	case "put":
		r = d.do("PUT"+route, c.text, "If-Match", `"`+c.ifMatch+`"`)
	case "append":
		r = d.do("PATCH"+route, appendOp(c.text))
	case "delete":
		r = d.do("DELETE"+route, nil)
	case "batch":
		r = d.do("POST /v1/batch", object{"writes": []object{{"path": path(c.note), "content": c.text}, {"path": path(c.other), "content": c.text}}})
	case "search":
		r = d.do("GET /v1/search?q="+c.text+" path:"+folder+"/", nil)
	}
	a := answer{status: r.status}
	switch {
	case r.status == http.StatusNotFound, r.status == http.StatusPreconditionFailed:
	case !r.ok():
		return a, fmt.Errorf("%v", r)
	case c.kind == "search":
		for _, hit := range as[engine.SearchResult](r).Hits {
			a.hashes[hit.Path[len(hit.Path)-len("0.md")]-'0'] = hit.Hash
			if len(hit.Snippets) == 0 || !strings.Contains(hit.Snippets[0].Text, c.text) {
				return a, fmt.Errorf("a hit and its snippet are of different versions: %v", r)
			}
		}
	case c.kind != "batch":
		note := as[struct{ Hash, Content string }](r)
		if a.hashes[c.note] = note.Hash; c.kind == "read" && hashOf(note.Content) != note.Hash {
			return a, fmt.Errorf("a hash and its text are of different versions: %v", r)
		}
	}
	return a, nil
}

func recordHistory(d *daemon, folder string, r *rand.Rand) (history []porcupine.Operation) {
	kinds := []string{"read", "read", "search", "search", "search", "create", "put", "put", "put", "append", "append", "delete", "batch"}
	var mu sync.Mutex
	var clients sync.WaitGroup
	start := time.Now()
	for id := range 6 {
		r := fork(r)
		clients.Go(func() {
			seen := shelf{hashOf(""), hashOf(""), hashOf("")}
			for n := range 25 {
				c := call{kind: kinds[r.IntN(len(kinds))], note: r.IntN(len(seen)), text: colours[r.IntN(len(colours))]}
				if c.other = (c.note + 1) % len(seen); c.kind != "search" {
					c.text += fmt.Sprintf(" %d.%d\n", id, n)
				}
				if c.kind == "put" {
					c.ifMatch = seen[c.note]
				}
				called := time.Since(start)
				a, err := c.send(d, folder)
				returned := time.Since(start)
				if err != nil {
					d.t.Error(err)
					return
				}
				for i, hash := range a.hashes {
					if hash != "" {
						seen[i] = hash
					}
				}
				mu.Lock()
				history = append(history, porcupine.Operation{ClientId: id, Input: c, Call: int64(called), Output: a, Return: int64(returned)})
				mu.Unlock()
			}
		})
	}
	clients.Wait()
	return history
}

func TestHistoriesAreLinearizable(t *testing.T) {
	t.Parallel()
	r, d := seeded(t), serve(t, nil)
	histories, calls, outcomes := sized(6, 200), 0, map[string]int{}
	for i := range histories {
		history := recordHistory(d, fmt.Sprint("h", i), r)
		if t.Failed() {
			return
		}
		if result, info := porcupine.CheckOperationsVerbose(shelfModel, history, patience); result != porcupine.Ok {
			t.Fatalf("history %d is %s. No order fits, from about here:\n%s", i, result, stuckAt(history, info))
		}
		calls += len(history)
		for _, op := range history {
			outcomes[fmt.Sprint(op.Input.(call).kind, " ", op.Output.(answer).status)]++
		}
	}
	for _, outcome := range []string{"put 200", "put 412", "create 201", "create 412", "append 200", "append 404", "delete 200"} {
		if outcomes[outcome] == 0 {
			t.Errorf("no call ended in %q, so the histories say nothing of it", outcome)
		}
	}
	d.agree()
	t.Logf("%d histories of %d calls in all: %v", histories, calls, outcomes)
}

// stuckAt lists the calls around the end of the longest order that was found.
func stuckAt(history []porcupine.Operation, info porcupine.LinearizationInfo) string {
	longest := slices.MaxFunc(info.PartialLinearizations()[0], func(a, b []int) int { return len(a) - len(b) })
	var out strings.Builder
	for i := max(0, len(longest)-10); i < min(len(history), len(longest)+10); i++ {
		op := history[i]
		c, a := op.Input.(call), op.Output.(answer)
		fmt.Fprintf(&out, "%d-%d us: %s %d %q if %.6q: %d %.6q, placed %v\n",
			op.Call/1000, op.Return/1000, c.kind, c.note, c.text, c.ifMatch, a.status, a.hashes, slices.Contains(longest, i))
	}
	return out.String()
}
