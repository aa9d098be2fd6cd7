package httpapi_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/syncd/syncd/cmd/syncd/internal/config"
	"github.com/syncd/syncd/cmd/syncd/internal/daemon"
	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
	"github.com/syncd/syncd/cmd/syncd/internal/httpapi"
	"github.com/syncd/syncd/engine"
)

type files = map[string]string

func atOnce(n int, f func(i int)) {
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { f(i) })
	}
	wg.Wait()
}

func search(s *daemontest.Server, q string) engine.SearchResult {
	return daemontest.As[engine.SearchResult](s.Do("GET /v1/search?q="+q, nil).Want(200))
}

func read(s *daemontest.Server, id string) engine.Note {
	return daemontest.As[engine.Note](s.Do("GET /v1/notes/"+id, nil).Want(200))
}

func eventually(t *testing.T, what string, ok func() bool) {
	t.Helper()
	for start := time.Now(); !ok(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("never happened: " + what)
		}
	}
}

func TestWritesAtOnceAreAllStoredAndFound(t *testing.T) {
	s := daemontest.Start(t, nil)
	for _, round := range []struct{ writes, folders int }{{10, 10}, {12, 1}, {8, 2}, {25, 5}} {
		atOnce(round.writes, func(i int) {
			word, folder := fmt.Sprintf("r%dx%dz", round.writes, i), fmt.Sprint("f", i%round.folders)
			reply := s.Do("POST /v1/notes", files{"title": word, "folder": folder, "content": "body"}).Want(201)
			got := daemontest.As[engine.Result](reply)
			hits := search(s, word).Hits
			if !got.Indexed || len(hits) != 1 || hits[0].Hash != got.Hash || !strings.Contains(s.ReadFile(folder+"/"+word+".md"), "body") {
				t.Errorf("wrote %+v, found %+v", got, hits)
			}
		})
		s.Agree()
	}
}

func TestOneTitleAtOnceHasOneWinner(t *testing.T) {
	b := daemontest.NewBarrier()
	s := daemontest.Start(t, nil, daemontest.Intercept(b.Intercept))
	var winners, answered atomic.Int32
	create := func(i int) {
		defer answered.Add(1)
		text := fmt.Sprintf("from %d.", i)
		if reply := s.Do("POST /v1/notes", files{"title": "Same", "content": text}); reply.Status != 201 {
			reply.WantProblem(409, engine.CodeNoteExists)
		} else if winners.Add(1); !strings.Contains(s.ReadFile("Same.md"), text) {
			t.Error("the file is not the winner's")
		}
	}
	// One has found the name free, and is held until all the others have come.
	b.Hold("rename", func() { atOnce(25, create) }, func() {
		eventually(t, "25 creates", func() bool {
			// Counted from the last stage back, so that none is counted twice.
			done := int(answered.Load())
			parked, _ := strconv.Atoi(metric(s, "http_requests_parked"))
			running, _ := strconv.Atoi(metric(s, `http_requests_running{class="write"}`))
			return done+parked+running >= 25
		})
	})
	if winners.Load() != 1 {
		t.Errorf("%d winners", winners.Load())
	}
	s.Agree()
}

func TestOneSlugAtOnceGetsSuffixesThatSurviveARebuild(t *testing.T) {
	b := daemontest.NewBarrier()
	s := daemontest.Start(t, nil, daemontest.Intercept(b.Intercept))
	names := []string{"rain gauge", "rain-gauge", "rain_gauge", "rainGauge"}
	links := make([]string, len(names))
	create := func(i int) {
		links[i] = daemontest.As[engine.Result](s.Do("POST /v1/notes", files{"title": names[i]}).Want(201)).Permalink
	}
	// The first has picked its permalink, but has no file yet to show it.
	b.Hold("rename", func() { create(0) }, func() { atOnce(len(names)-1, func(i int) { create(i + 1) }) })
	if got := strings.Join(slices.Sorted(slices.Values(links)), " "); got != "rain-gauge rain-gauge-1 rain-gauge-2 rain-gauge-3" {
		t.Error(got)
	}
	s.Do("POST /v1/reindex", nil).Want(200)
	for i, name := range names {
		if got := read(s, name+".md").Permalink; got != links[i] {
			t.Errorf("%s: %s became %s", name, links[i], got)
		}
	}
	s.Agree()
}

func version(n int) string {
	return strings.Repeat(fmt.Sprintf("- [fact] shared v%dv [[T%d]]\n", n, n), 200)
}

func wantWhole(t *testing.T, note engine.Note) {
	t.Helper()
	var n int
	_, _ = fmt.Sscanf(note.Content, "- [fact] shared v%dv", &n)
	if note.Content != version(n) || len(note.Links) != 200 || note.Links[199].Target != fmt.Sprint("T", n) || len(note.Observations) != 200 {
		t.Errorf("a mixed note: %.80q with %d links", note.Content, len(note.Links))
	}
}

func TestReadsInsideAnOverwriteAreWhole(t *testing.T) {
	b := daemontest.NewBarrier()
	s := daemontest.Start(t, files{"n.md": version(0)}, daemontest.Intercept(b.Intercept))
	for i, point := range []string{"keep", "rename", "store", "index"} {
		var reads sync.WaitGroup
		b.Hold(point, func() { s.Do("PUT /v1/notes/n.md", version(i+1)).Want(200) }, func() {
			for range 4 {
				reads.Go(func() { wantWhole(t, read(s, "n")) })
			}
			if got := search(s, fmt.Sprintf("v%dv", i)); got.Total != 1 {
				t.Errorf("at %s the old version is not found", point)
			}
			if i < 2 { // once the file has changed, a read waits for the commit
				reads.Wait()
			}
		})
		reads.Wait()
	}
	s.Agree()
}

func TestOverlappingSavesEndEqualToTheFile(t *testing.T) {
	b := daemontest.NewBarrier()
	s := daemontest.Start(t, files{"n.md": version(0)}, daemontest.Intercept(b.Intercept))
	for round := range 3 {
		saves := func() { atOnce(6, func(i int) { s.Do("PUT /v1/notes/n.md", version(1+6*round+i)).Want(200) }) }
		before := read(s, "n").Hash
		b.Hold("index", saves, func() {
			if hits := search(s, "shared").Hits; len(hits) != 1 || hits[0].Hash != before {
				t.Errorf("half an update shows: %+v", hits)
			}
		})
		note := read(s, "n")
		if wantWhole(t, note); note.Content != s.ReadFile("n.md") {
			t.Error("the note is not the file")
		}
		s.Agree()
	}
}

func TestAFailingStoreNeverFailsASave(t *testing.T) {
	for _, store := range []string{"index", "store"} {
		var failing atomic.Bool
		s := daemontest.Start(t, nil, daemontest.Intercept(func(point string) error {
			if point == store && failing.Load() {
				return errors.New("injected")
			}
			return nil
		}))
		failing.Store(true)
		got := daemontest.As[engine.Result](s.Do("PUT /v1/notes/n.md", "heron").Want(201))
		if got.Indexed || !search(s, "heron").Stale || s.ReadFile("n.md") != "heron" {
			t.Errorf("%s: %+v", store, got)
		}
		failing.Store(false)
		eventually(t, "catching up", func() bool { r := search(s, "heron"); return r.Total == 1 && !r.Stale })
		s.Agree()
	}
}

func TestAPausedSearchKeepsItsRevision(t *testing.T) {
	b := daemontest.NewBarrier()
	s := daemontest.Start(t, files{"n.md": "heron old"}, daemontest.Intercept(b.Intercept))
	before := read(s, "n")
	b.Hold("view", func() {
		if got := search(s, "heron"); got.Revision != before.Revision || got.Total != 1 || got.Hits[0].Snippets[0].Text != "heron old" {
			t.Errorf("%+v", got)
		}
	}, func() { s.Do("PUT /v1/notes/n.md", "heron new").Want(200) })
	s.Agree()
}

func TestConcurrentAppendsAllLand(t *testing.T) {
	s := daemontest.Start(t, files{"log.md": ""})
	atOnce(25, func(w int) {
		for i := range 20 {
			s.Do("PATCH /v1/notes/log.md", fmt.Sprintf(`{"ops":[{"op":"append","content":"w%d-%d"}]}`, w, i)).Want(200)
		}
	})
	lines := strings.Fields(s.ReadFile("log.md"))
	if slices.Sort(lines); len(lines) != 500 || len(slices.Compact(lines)) != 500 {
		t.Errorf("%d lines", len(lines))
	}
	s.Agree()
}

func TestPagesHoldOneRevision(t *testing.T) {
	s := daemontest.Start(t, files{"a.md": "a", "b.md": "b"})
	first := daemontest.As[engine.NoteList](s.Do("GET /v1/notes?limit=1", nil))
	s.Do("DELETE /v1/notes/b", nil).Want(200)
	next := "GET /v1/notes?limit=1&cursor=" + string(first.NextCursor)
	if got := daemontest.As[engine.NoteList](s.Do(next, nil)); got.Revision != first.Revision || len(got.Notes) != 1 || got.Notes[0].Path != "b.md" {
		t.Errorf("%+v", got)
	}
	s.Restart()
	s.Do(next, nil).WantProblem(409, engine.CodeRevisionConflict)
}

func TestTheFeedResumesAndEndsWithItsToken(t *testing.T) {
	s := daemontest.Start(t, files{"seed.md": ""})
	token := s.NewToken(`{"name":"reader"}`)
	slow := s.Follow("Authorization", "Bearer "+token)
	for i := range 20 { // while nothing reads
		s.Do(fmt.Sprintf("PUT /v1/notes/%d.md", i), fmt.Sprint(i), "Syncd-Agent", "ant").Want(201)
	}
	first, _ := slow.Next()
	resumed := s.Follow("Last-Event-ID", fmt.Sprint(first.Revision))
	for i := 1; i < 20; i++ {
		a, _ := slow.Next()
		if b, _ := resumed.Next(); a.Path != fmt.Sprint(i, ".md") || a.Revision != b.Revision || a.By != "ant" {
			t.Fatalf("%d: %+v and %+v", i, a, b)
		}
	}
	s.Do("DELETE /v1/tokens/reader", nil).Want(200)
	if got, err := slow.Next(); !errors.Is(err, io.EOF) {
		t.Error(got, err)
	}
}

func TestWritesGetPastStuckReadsAndStalledBodies(t *testing.T) {
	b := daemontest.NewBarrier()
	s := daemontest.Start(t, nil, daemontest.Intercept(b.Intercept), func(_ *config.Config, o *daemon.Options) {
		o.Limits = httpapi.Limits{Running: 1, Wait: time.Millisecond, Bytes: 1 << 20}
	})
	for _, route := range []string{"notes/slow.md", "notes/slower.md", "files/slow.png"} {
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		fmt.Fprintf(conn, "PUT /v1/%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nExpect: 100-continue\r\nContent-Length: 900000\r\n\r\n", route, s.Token)
		_, _ = bufio.NewReader(conn).ReadString('\n') // the daemon now waits for the body
	}
	b.Hold("view", func() { search(s, "x") }, func() {
		reply := s.Do("GET /v1/tags", nil)
		if reply.WantProblem(503, engine.CodeOverloaded); reply.Header.Get("Retry-After") == "" {
			t.Error("no Retry-After")
		}
		s.Do("PUT /v1/notes/n.md", strings.Repeat("word ", 100_000)).Want(201)
	})
	s.Do("PUT /v1/notes/big.md", strings.Repeat("x", 1<<20+1)).WantProblem(503, engine.CodeOverloaded)
}
