//go:build linux

package torture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/syncd/syncd/engine"
)

// A crowd is clients of one kind, each sending one request after another.
type crowd struct {
	name    string
	clients int
	mayShed bool
	backOff time.Duration // a client rests this many times as long as it waited
	request func(r *rand.Rand, client, n int) (route string, body any)

	served, shed atomic.Int64
	mu           sync.Mutex
	slowest      time.Duration
}

func (c *crowd) run(ctx context.Context, d *daemon, r *rand.Rand, client int) {
	for n := 0; n < 3000 && ctx.Err() == nil; {
		route, body := c.request(r, client, n)
		start := time.Now()
		a := d.do(route, body)
		took := time.Since(start)
		c.mu.Lock()
		c.slowest = max(c.slowest, took)
		c.mu.Unlock()
		switch {
		case a.ok():
			c.served.Add(1)
			n++
		case a.shed() && c.mayShed:
			c.shed.Add(1)
		default:
			d.t.Errorf("%s: %s: %v", c.name, route, a)
			return
		}
		select {
		case <-time.After(c.backOff*took + time.Duration(100+r.IntN(sized(400, 1000)))*time.Millisecond):
		case <-ctx.Done():
		}
	}
}

// misbehave starts 30 clients that stall and 10 that crawl.
func misbehave(ctx context.Context, d *daemon, clients *sync.WaitGroup) (conns []net.Conn) {
	for i := range 10 {
		upload := d.begin(fmt.Sprintf("PUT /v1/notes/stalled/%d.md", i), "Content-Length: 100000")
		_, _ = io.WriteString(upload, "never finished")
		slow := d.begin("GET /v1/files/large.bin")
		clients.Go(func() {
			for buf := make([]byte, 1024); ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
				if _, err := slow.Read(buf); err != nil {
					return
				}
			}
		})
		conns = append(conns, upload, slow, d.begin("GET /v1/files/large.bin"), d.begin("GET /v1/changes?since=0", "Accept: text/event-stream"))
	}
	return conns
}

func TestLoadOfClientsDuringAFloodOfFiles(t *testing.T) {
	files, memoryCap := 1500, 300
	if long {
		files, memoryCap = 50_000, 1024
	}
	r, d, staging := seeded(t), newDaemon(t, nil), newDaemon(t, nil)
	const appenders = 30
	for i := range appenders {
		d.write(fmt.Sprintf("logs/%d.md", i), "")
	}
	d.write("large.bin", strings.Repeat("x", 16*mib))
	for i := range files {
		// Half arrive as one folder, and half with an event each.
		path := fmt.Sprintf("tree/%d/%d.md", i%100, i)
		if i%2 == 0 {
			path = fmt.Sprintf("loose/%d.md", i)
		}
		staging.write(path, fmt.Sprintf("#flood [[%d]]\n%s", r.IntN(files), prose(r, 1000)))
	}
	d.start()
	d.ready()

	appends := &crowd{name: "appends", clients: appenders, request: func(_ *rand.Rand, client, n int) (string, any) {
		return fmt.Sprintf("PATCH /v1/notes/logs/%d.md", client), appendOp(fmt.Sprint("line ", n))
	}}
	// A create waits for the flood. There are more of them than writes may run at once.
	creates := &crowd{name: "creates", clients: 80, mayShed: true, request: func(_ *rand.Rand, client, n int) (string, any) {
		return "POST /v1/notes", fmt.Sprintf(`{"title":"made %d %d","folder":"made","content":"new"}`, client, n)
	}}
	// Queries and indexing share the cores, so on a busy machine these would make the flood last.
	queries := &crowd{name: "queries", clients: 50, backOff: 15, mayShed: true, request: func(r *rand.Rand, _, _ int) (string, any) {
		return []string{"GET /v1/search?q=w1", "GET /v1/search?q=w2+w3a", "GET /v1/notes", "GET /v1/tags", "GET /v1/notes/logs/0.md"}[r.IntN(5)], nil
	}}
	crowds := []*crowd{appends, creates, queries}

	ctx, stop := context.WithTimeout(t.Context(), 10*time.Minute)
	var clients sync.WaitGroup
	defer clients.Wait()
	defer stop()
	conns := misbehave(ctx, d, &clients)
	for _, c := range crowds {
		for client := range c.clients {
			own := fork(r)
			clients.Go(func() { c.run(ctx, d, own, client) })
		}
	}

	start, before := time.Now(), appends.served.Load()
	must(t, os.Rename(staging.path("tree"), d.path("tree")))
	for i := 0; i < files; i += 2 {
		must(t, os.Rename(staging.path(fmt.Sprint("loose/", i, ".md")), d.path(fmt.Sprint(i, ".md"))))
	}
	var deepest, goroutines float64
	for indexed := 0; indexed < files; time.Sleep(200 * time.Millisecond) {
		if ctx.Err() != nil {
			t.Fatalf("only %d files were indexed", indexed)
		}
		g := d.gauges()
		deepest, goroutines = max(deepest, g["queue_depth"]), max(goroutines, g["go_goroutines"])
		if a := d.do("GET /v1/search?q=tag:flood&limit=1", nil); a.ok() {
			indexed = as[engine.Paged](a).Total
		}
	}
	took, during := time.Since(start), appends.served.Load()-before
	stop()
	for _, conn := range conns {
		conn.Close()
	}
	clients.Wait()

	t.Logf("200 clients, %d files indexed in %v, %d appends meanwhile; deepest queue %.0f, most goroutines %.0f", files, took.Round(time.Millisecond), during, deepest, goroutines)
	for _, c := range crowds {
		t.Logf("%s: %d served, %d got 503, slowest %v", c.name, c.served.Load(), c.shed.Load(), c.slowest.Round(time.Millisecond))
	}
	// A path can be with the watcher, in the queue and on its way to the stores at once.
	if deepest > float64(3*files) || goroutines > 600 {
		t.Error("the queue or the goroutines are not bounded by the files and the clients")
	}
	if long && (during < appenders || appends.slowest > took/2) {
		t.Error("appends waited for the flood")
	}
	d.mustStayUnder(memoryCap)

	lines := 0
	for client := range appenders {
		for n, line := range strings.FieldsFunc(d.read(fmt.Sprint("logs/", client, ".md")), func(c rune) bool { return c == '\n' }) {
			if lines++; line != fmt.Sprint("line ", n) {
				t.Fatalf("line %d of client %d is %q", n, client, line)
			}
		}
	}
	synced := as[engine.Synced](d.succeed("POST /v1/sync", nil))
	if want := files + appenders + int(creates.served.Load()); synced.Notes != want || lines != int(appends.served.Load()) {
		t.Errorf("%d notes and %d lines; want %d and %d", synced.Notes, lines, want, appends.served.Load())
	}
	d.agree()
}

// Clients that never finish hold whatever they are given, so the excess is certain.
func TestLoadInExcessIsShed(t *testing.T) {
	for _, c := range []struct {
		name, route, header string
		clients, sent, most int
	}{
		{"note bodies", "PUT /v1/notes/%d.md", "Content-Length: 30000000", 60, 7 * mib, 16},
		{"uploads", "PUT /v1/files/%d.bin", "Content-Length: 30000000", 300, 256 << 10, 256},
		{"feeds", "GET /v1/changes?since=0", "Accept: text/event-stream", 1100, 0, 1024},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := serve(t, nil)
			var clients sync.WaitGroup
			var shed atomic.Int64
			var conns []net.Conn
			part := make([]byte, c.sent)
			for i := range c.clients {
				conn := d.begin(strings.Replace(c.route, "%d", fmt.Sprint(i), 1), c.header)
				conns = append(conns, conn)
				clients.Go(func() { _, _ = conn.Write(part) })
				clients.Go(func() {
					if d.refusalOn(conn).shed() {
						shed.Add(1)
					}
				})
			}
			// The daemon drops a stalled client after 20 seconds, which would make room.
			for deadline := time.Now().Add(30 * time.Second); int(shed.Load()) < c.clients-c.most && time.Now().Before(deadline); {
				time.Sleep(20 * time.Millisecond)
			}
			if t.Logf("%d of %d clients got 503 with Retry-After", shed.Load(), c.clients); int(shed.Load()) < c.clients-c.most {
				t.Errorf("at most %d should be let in", c.most)
			}
			d.succeed("PUT /v1/notes/small.md", "heron\n")
			d.succeed("GET /v1/search?q=heron", nil)
			d.mustStayUnder(400)
			for _, conn := range conns {
				conn.Close()
			}
			clients.Wait()
			eventually(t, func() error {
				if g := d.gauges(); g["http_requests_running"]+g["http_requests_parked"]+g["http_buffered_bytes"] > 0 {
					return errors.New("what the clients held was not given back")
				}
				return nil
			})
			if left, _ := os.ReadDir(d.vault); len(left) != 1 {
				t.Errorf("unfinished requests left files in the vault: %v", left)
			}
		})
	}
}

// A small request can name a large note, so the bound on bodies does not cover it.
func TestLoadOnLargeNotes(t *testing.T) {
	if !long {
		t.Skip("it has only a long form")
	}
	const notes, size, memoryCap = 24, 16 * mib, 1024
	d, text := newDaemon(t, nil), prose(seeded(t), size)
	for i := range notes {
		d.write(fmt.Sprint(i, ".md"), fmt.Sprintf("- [ ] [[%d]]\n", (i+1)%notes)+text)
	}
	d.start()
	bounded := func(what string, do func()) {
		own := d.ownPeak(do)
		if t.Logf("%s: %d MiB of its own, %d so far with mapped files", what, own, d.peak()); own > memoryCap {
			t.Errorf("%s: the cap is %d MiB", what, memoryCap)
		}
	}
	bounded("the first scan", func() { d.ready() })
	for _, request := range []struct {
		route string
		body  any
	}{
		{"GET /v1/notes/%d.md", nil}, {"GET /v1/search?q=w%d", nil}, {"GET /v1/tasks?offset=%d", nil},
		{"GET /v1/links/%d.md", nil}, {"PATCH /v1/notes/%d.md", appendOp("more")},
	} {
		var served atomic.Int64
		bounded(request.route, func() {
			var clients sync.WaitGroup
			for i := range notes {
				clients.Go(func() {
					if a := d.do(fmt.Sprintf(request.route, i), request.body); a.ok() {
						served.Add(1)
					} else if !a.shed() {
						t.Errorf("%s: %v", request.route, a)
					}
				})
			}
			clients.Wait()
		})
		if t.Logf("%d of %d were served", served.Load(), notes); served.Load() == 0 {
			t.Errorf("%s: none was served", request.route)
		}
	}
	bounded("a batch", func() {
		batch := `{"writes":[` + numbered(`{"action":"patch","id":"0.md","ops":[{"op":"append","content":"%d"}]}`, ",", engine.MaxBatch) + `]}`
		if a := d.do("POST /v1/batch", batch); a.status != 413 || !strings.Contains(a.body, "128 MiB") {
			t.Errorf("a batch that would hold a thousand versions of a large note got %v", a)
		}
	})
}
