package meaning

import (
	"crypto/sha256"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/embed"
	"github.com/syncd/syncd/engine/internal/embed/embedtest"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/vector"
	"github.com/syncd/syncd/engine/internal/view"
	"github.com/syncd/syncd/index"
	"github.com/syncd/syncd/kv"
)

// fixture is a library on a real store and a loopback server, with short pauses.
type fixture struct {
	*Library
	t      *testing.T
	server *embedtest.Server
	config Config
	store  *kv.Store

	mu      sync.Mutex
	current *view.View
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFixture(t *testing.T, adjust ...func(*Config)) *fixture {
	f := &fixture{t: t, server: embedtest.Start(t)}
	client, err := embed.NewEmbedder(f.server.URL, "m", "")
	must(t, err)
	f.store, err = kv.Open(t.TempDir(), 1)
	must(t, err)
	f.current = &view.View{Catalog: catalog.New(nil), Store: f.store.Snapshot(), Index: &index.Reader{}}
	f.config = Config{Dir: t.TempDir(), Client: client, Model: "m", View: f.view, Allowed: everything,
		Skipped: func(string) bool { return false }, Log: slog.New(slog.DiscardHandler),
		Timing: Timing{Query: time.Minute, Batch: time.Minute, Retry: time.Millisecond, Collect: time.Hour}}
	for _, fn := range adjust {
		fn(&f.config)
	}
	f.Library = Open(f.config)
	t.Cleanup(func() {
		must(t, f.Close())
		client.Close()
		f.current.Release()
		must(t, f.store.Close())
	})
	return f
}

func (f *fixture) view() *view.View {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.current.Hold()
}

func (f *fixture) restart() {
	must(f.t, f.Close())
	f.Library = Open(f.config)
	f.Changed()
}

// put publishes a view with a note changed.
func (f *fixture) put(path, text string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	old := f.current
	serial := old.Serial + 1
	e := (&catalog.Entry{Path: path, ID: serial, Revision: serial, Doc: uint32(serial), Hash: sha256.Sum256([]byte(text))}).Seal()
	if before := old.Catalog.Get(path); before != nil {
		e.ID = before.ID
	}
	must(f.t, f.store.Apply([]kv.Put{{Doc: e.Doc, Record: note.Parse([]byte(text)).AppendRecord(nil)}}, nil))
	f.current = &view.View{Serial: serial, Catalog: old.Catalog.Clone(), Store: f.store.Snapshot(), Index: &index.Reader{}}
	f.current.Catalog.Put(e)
	old.Release()
	f.Changed()
}

func (f *fixture) eventually(what string, holds func() bool) {
	f.t.Helper()
	for end := time.Now().Add(30 * time.Second); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(end) {
			f.t.Fatalf("gave up waiting until %s; the problem is %v", what, f.Problem())
		}
	}
}

func (f *fixture) waiting() int {
	v := f.view()
	defer v.Release()
	_, waiting := f.Progress(v, everything)
	return waiting
}

func (f *fixture) settle() {
	f.t.Helper()
	f.eventually("nothing waits", func() bool { return f.waiting() == 0 && f.Problem() == nil })
}

func (f *fixture) layout() *Layout {
	v := f.view()
	defer v.Release()
	layout, err := f.Layout(f.t.Context(), v)
	must(f.t, err)
	return layout
}

// expectSent checks which passages were sent since it was last called.
func (f *fixture) expectSent(want ...string) {
	f.t.Helper()
	if got := f.server.Take(); !slices.Equal(got, want) {
		f.t.Errorf("sent %q, want %q", got, want)
	}
}

// expectNear checks the notes that are near some words, without asking the server.
func (f *fixture) expectNear(words, want string) {
	f.t.Helper()
	if got := near(f.t, f.layout(), f.Stamp(), words); got != want {
		f.t.Errorf("near %q are %q, want %q", words, got, want)
	}
}

func near(t *testing.T, layout *Layout, stamp uint32, words string) string {
	matches, err := layout.Nearest(t.Context(), vector.NewQuery(embedtest.Vector(words)[:layout.dims]), stamp, 10, everything)
	must(t, err)
	var paths []string
	for _, m := range matches {
		paths = append(paths, m.Entry.Path)
	}
	return strings.Join(paths, " ")
}
