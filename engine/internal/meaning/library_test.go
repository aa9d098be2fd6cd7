package meaning

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/syncd/syncd/engine/internal/embed/embedtest"
	"github.com/syncd/syncd/kv"
)

func down(c *embedtest.Call) { c.Status = http.StatusServiceUnavailable }

func halveDims(c *embedtest.Call) {
	for i := range c.Items {
		v := c.Items[i].Embedding[:embedtest.Dims/2]
		v[0]++ // never all zero
		c.Items[i].Embedding = v
	}
}

func TestOnlyNewPassagesAreSent(t *testing.T) {
	f := newFixture(t, func(c *Config) { c.PassagePrefix = "p: " })
	f.put("a.md", "oak\n\nelm\n\noak\n")
	f.settle()
	f.expectSent("p: a\nelm", "p: a\noak")
	f.put("a.md", "ash\n\noak\n")
	f.settle()
	f.expectSent("p: a\nash")
	f.put("a.md", "oak\n\nelm\n")
	f.put("sub/a.md", "ash\n")
	f.settle()
	f.restart()
	f.settle()
	f.expectSent()
	f.expectNear("elm", "a.md")
	f.expectNear("ash", "sub/a.md")
}

func TestAWaitingNoteMatchesByTheTextThatItStillHas(t *testing.T) {
	f := newFixture(t)
	f.put("a.md", "oak\n\nelm\n\nash\n\nfir\nbox\n")
	f.settle()
	old := f.view()
	defer old.Release()
	f.server.Alter(down)
	f.put("a.md", "oak\n\nelm\nyew\n\nbay\nash\n\nfir\n")
	for range 2 {
		for words, want := range map[string]string{"oak": "a.md", "elm": "a.md", "ash": "a.md", "box": "", "yew": ""} {
			f.expectNear(words, want)
		}
		if f.waiting() != 1 {
			t.Error("the note does not count as waiting")
		}
		f.restart()
	}
	stamp := f.Stamp()
	f.server.Alter(nil)
	f.settle()
	f.expectNear("yew", "a.md")
	if near(t, f.layout(), stamp, "yew") != "" {
		t.Error("a vector shows under a stamp from before it came")
	}
	layout, err := f.Layout(t.Context(), old)
	must(t, err)
	if near(t, layout, f.Stamp(), "box") != "a.md" || near(t, layout, f.Stamp(), "yew") != "" {
		t.Error("an old view does not have its own passages")
	}
	if len(f.passages) > 6 {
		t.Errorf("%d passages are in memory", len(f.passages))
	}
}

func TestFaultsLoseNothingAndEndUnaided(t *testing.T) {
	for name, fault := range map[string]func(*embedtest.Call){
		"time-out":   func(c *embedtest.Call) { <-c.Request.Context().Done() },
		"429":        func(c *embedtest.Call) { c.Status = http.StatusTooManyRequests },
		"500":        func(c *embedtest.Call) { c.Status = http.StatusInternalServerError },
		"hang-up":    func(*embedtest.Call) { panic(http.ErrAbortHandler) },
		"dimensions": halveDims,
		"NaN":        func(c *embedtest.Call) { c.Body = `{"data":[{"index":0,"embedding":[NaN]}]}` },
		"short":      func(c *embedtest.Call) { c.Items = c.Items[1:] },
		"reordered":  func(c *embedtest.Call) { slices.Reverse(c.Items) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, func(c *Config) { c.Timing.Batch = 100 * time.Millisecond })
			f.put("a.md", "oak\n")
			f.settle()
			var calls atomic.Int32
			f.server.Alter(func(c *embedtest.Call) {
				if calls.Add(1) < confirmations {
					fault(c)
				}
			})
			f.put("b.md", "elm\n\nash\n")
			f.put("c.md", "yew\n")
			f.expectNear("oak", "a.md")
			f.settle()
			for words, want := range map[string]string{"oak": "a.md", "elm": "b.md", "ash": "b.md", "yew": "c.md"} {
				f.expectNear(words, want)
			}
			if dims := f.layout().dims; dims != embedtest.Dims {
				t.Errorf("%d dimensions", dims)
			}
		})
	}
}

func TestTheWorkerHonoursRetryAfter(t *testing.T) {
	f := newFixture(t)
	calls := make(chan time.Time, 100)
	f.server.Alter(func(c *embedtest.Call) {
		if calls <- time.Now(); len(calls) == 1 {
			c.Status = http.StatusTooManyRequests
			c.Header.Set("Retry-After", "1")
		}
	})
	f.put("a.md", "oak\n")
	f.settle()
	if first, second := <-calls, <-calls; second.Sub(first) < time.Second {
		t.Errorf("it came back after %v", second.Sub(first))
	}
}

func TestARefusedPassageHoldsUpNoOther(t *testing.T) {
	f := newFixture(t)
	f.server.Alter(func(c *embedtest.Call) {
		if strings.Contains(strings.Join(c.Texts, " "), "yew") {
			c.Status = http.StatusBadRequest
		}
	})
	f.put("a.md", "oak\n")
	f.put("b.md", "yew\n\nelm\n")
	f.eventually("one note waits", func() bool { return f.waiting() == 1 && f.Problem() != nil })
	f.expectNear("elm", "b.md")
	f.server.Alter(nil)
	f.settle()
	f.expectNear("yew", "b.md")
}

func TestAnotherModelStartsAfresh(t *testing.T) {
	f := newFixture(t)
	f.put("a.md", "oak\n")
	f.settle()
	f.server.Alter(down)
	f.config.Model = "other"
	f.restart()
	if layout := f.layout(); layout.dims != 0 || layout.Waiting(f.Stamp(), everything) != 1 {
		t.Error("the old model's vectors are in use")
	}
	f.server.Alter(nil)
	f.settle()
	f.expectNear("oak", "a.md")
}

func TestOtherDimensionsAreNeverMixedAndCanBeTakenBack(t *testing.T) {
	f := newFixture(t, func(c *Config) { c.Timing.Retry = 5 * time.Millisecond })
	f.put("a.md", "oak\n")
	f.settle()
	f.server.Alter(halveDims)
	if _, err := f.Query(t.Context(), f.layout(), "oak"); !errors.Is(err, ErrUnavailable) {
		t.Fatalf("a query of another length: got %v", err)
	}
	f.eventually("the new length is taken", func() bool { return f.layout().dims == embedtest.Dims/2 })
	f.settle()
	if !slices.Contains(f.server.Take()[1:], "a\noak") {
		t.Error("the note was not embedded again")
	}
	_, err := f.Query(t.Context(), f.layout(), "oak")
	must(t, err)

	f.server.Alter(nil)
	_, _ = f.Query(t.Context(), f.layout(), "oak")
	f.eventually("the old length is back", func() bool { return f.layout().dims == embedtest.Dims })
	f.expectNear("oak", "a.md")
	if slices.Contains(f.server.Take(), "a\noak") {
		t.Error("the first vectors were lost")
	}
}

func TestASkippedNoteIsNeverSent(t *testing.T) {
	f := newFixture(t, func(c *Config) { c.Skipped = func(path string) bool { return path == "b.md" } })
	f.put("b.md", "elm\n")
	f.put("a.md", "oak\n")
	f.eventually("one note waits", func() bool { return f.waiting() == 1 })
	f.expectSent("a\noak")
}

func TestUnusedVectorsAreCollectedAtTheSecondLook(t *testing.T) {
	f := newFixture(t)
	for _, text := range []string{"oak\n\nelm\n", "oak\n"} {
		f.put("a.md", text)
		f.settle()
	}
	w := newWorker(f.Library)
	for _, want := range []int{3, 2, 2} { // with the number of dimensions
		must(t, w.collect(t.Context()))
		got := 0
		must(t, f.cache.Retain(func(kv.VectorKey) bool { got++; return true }))
		if got != want {
			t.Errorf("the cache holds %d keys, want %d", got, want)
		}
	}
}

func TestADamagedCacheIsMadeAgain(t *testing.T) {
	f := newFixture(t)
	f.put("a.md", "oak\n")
	f.settle()
	must(t, f.Close())
	must(t, os.Truncate(filepath.Join(f.Dir, "000001.sst"), 10))
	f.restart()
	f.settle()
	f.expectSent("a\noak", "a\noak")
	f.expectNear("oak", "a.md")
}
