package search

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/view"
	"github.com/syncd/syncd/index"
	"github.com/syncd/syncd/kv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parse(path, text string) (*catalog.Entry, *note.Note) {
	n := note.Parse([]byte(text))
	return (&catalog.Entry{Path: path, OwnTitle: n.Title, Wanted: note.Slug(path), Tags: n.Tags}).Seal(), n
}

// viewOf indexes files in real stores.
func viewOf(t testing.TB, files map[string]string) *view.View {
	store, x := must(kv.Open(t.TempDir(), 1)), must(index.Open(t.TempDir()))
	var entries []*catalog.Entry
	for paths := range slices.Chunk(slices.Sorted(maps.Keys(files)), 1000) {
		var puts []kv.Put
		var docs []index.Document
		for _, path := range paths {
			e, n := parse(path, files[path])
			doc := Document(e, n)
			e.Doc = uint32(len(entries) + 1)
			doc.Doc = e.Doc
			entries, docs, puts = append(entries, e), append(docs, doc), append(puts, kv.Put{Doc: e.Doc, Entry: e.Encode(), Record: n.AppendRecord(nil)})
		}
		if err := errors.Join(store.Apply(puts, nil), x.Apply(docs, nil)); err != nil {
			t.Fatal(err)
		}
	}
	v := &view.View{Catalog: catalog.New(entries), Store: store.Snapshot(), Index: must(x.Reader())}
	t.Cleanup(func() {
		v.Release()
		if err := errors.Join(store.Close(), x.Close()); err != nil {
			t.Error(err)
		}
	})
	return v
}

// realVault reads the notes of the folder that $SYNCD_TEST_VAULT names.
func realVault(t testing.TB) map[string]string {
	dir := os.Getenv("SYNCD_TEST_VAULT")
	if dir == "" {
		t.Skip("set SYNCD_TEST_VAULT to a vault's folder")
	}
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() && name.IsNote(path) && !strings.Contains("/"+path, "/.") {
			files[path] = string(must(os.ReadFile(dir + "/" + path)))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// top returns the first hits of a request as a reply would have them, and the total.
func top(v *view.View, req Request, limit int) ([]Detail, int) {
	ctx, s := context.Background(), must(New(v, req))
	hits := must(s.Ranked(ctx))
	return must(s.Details(ctx, must(s.Page(ctx, hits, Order{}, 0, limit)), nil)), len(hits)
}

func TestABlobAddsNoTerms(t *testing.T) {
	var blob strings.Builder
	for i := 0; blob.Len() < 5<<20; i++ {
		fmt.Fprintf(&blob, "%x+/", i)
	}
	doc := Document(parse("a.md", "![](data:image/png;base64,"+blob.String()+") heron"))
	if len(doc.Terms) > 8 || !slices.ContainsFunc(doc.Terms, func(t index.Term) bool { return t.Text == wordTerm("heron") }) {
		t.Errorf("got %d terms", len(doc.Terms))
	}
}

func TestADocumentDoesNotDependOnEarlierOnes(t *testing.T) {
	var long strings.Builder
	for i := range 5 * maxVocabulary {
		fmt.Fprintf(&long, "w%d ", i)
	}
	want := Document(parse("a.md", "w1 running w2 w1"))
	for _, size := range []int{100, long.Len() / 4, long.Len()} {
		text := long.String()[:size]
		if doc, words := Document(parse("w0.md", text+text)), len(strings.Fields(text)); len(doc.Terms) < words || len(doc.Terms) > words+1 {
			t.Errorf("%d words give %d terms", words, len(doc.Terms))
		}
		if got := Document(parse("a.md", "w1 running w2 w1")); !slices.Equal(got.Terms, want.Terms) {
			t.Errorf("got %v, want %v", got.Terms, want.Terms)
		}
	}
}

func TestACostlyQueryIsWholeOrAnError(t *testing.T) {
	files := map[string]string{"other.md": "nothing"}
	for i := range 100 {
		var words []string
		for j := range maxExpansion / 90 {
			words = append(words, fmt.Sprintf("w%dx%d", i, j))
		}
		files[fmt.Sprint(i, ".md")] = strings.Join(words, " ")
	}
	v := viewOf(t, files)
	if _, total := top(v, Request{Query: "w*"}, 1); total != 100 {
		t.Errorf("a prefix of too many terms finds %d notes of 100", total)
	}

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, c := range []struct {
		name   string
		ctx    context.Context
		starve func(*Search)
		want   error
	}{
		{"time", t.Context(), func(s *Search) { s.maxTime = 0 }, ErrTooCostly},
		{"memory", t.Context(), func(s *Search) { s.memory = maxMemory }, ErrTooCostly},
		{"cancelled", cancelled, func(*Search) {}, context.Canceled},
	} {
		s := must(New(v, Request{Query: `-/x\d\d\d/`}))
		c.starve(s)
		if hits, err := s.Ranked(c.ctx); hits != nil || !errors.Is(err, c.want) {
			t.Errorf("%s: got %d hits and %v", c.name, len(hits), err)
		}
	}
}

func TestTimeThatWentOnWaitingForMemoryIsNotBlamedOnTheQuery(t *testing.T) {
	v := viewOf(t, map[string]string{"a.md": "x"})
	for wait, want := range map[time.Duration]error{maxTime / 4: ErrTooCostly, maxTime * 3 / 4: ErrCrowdedOut} {
		synctest.Test(t, func(t *testing.T) {
			s := must(New(v, Request{WithMemory: func(_ context.Context, _ *catalog.Entry, look func() error) error {
				time.Sleep(wait)
				return look()
			}}))
			err := s.read(t.Context(), 1, func(int) uint32 { return 1 }, func(int, *reader) { time.Sleep(maxTime) })
			if !errors.Is(err, want) {
				t.Errorf("after a wait of %v: got %v, want %v", wait, err, want)
			}
		})
	}
}

func TestReadingStopsWhenTheCallerLeaves(t *testing.T) {
	s := must(New(viewOf(t, map[string]string{"a.md": "x"}), Request{}))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var reads atomic.Int32
	err := s.read(ctx, 10_000, func(int) uint32 { return 1 }, func(int, *reader) {
		cancel()
		reads.Add(1)
	})
	if !errors.Is(err, context.Canceled) || int(reads.Load()) > runtime.GOMAXPROCS(0) {
		t.Errorf("got %v after %d reads", err, reads.Load())
	}
}

func BenchmarkDocument(b *testing.B) {
	var entries []*catalog.Entry
	var notes []*note.Note
	files, size := realVault(b), 0
	for _, path := range slices.Sorted(maps.Keys(files)) {
		e, n := parse(path, files[path])
		entries, notes, size = append(entries, e), append(notes, n), size+len(n.Text)
	}
	b.SetBytes(int64(size))
	for b.Loop() {
		for i, e := range entries {
			Document(e, notes[i])
		}
	}
}

func BenchmarkTopTen(b *testing.B) {
	v := viewOf(b, realVault(b))
	for _, q := range []string{
		"kubernetes", "file", "create directory", `"current directory"`, `"of the"`, "conf*", "a*", "diretcory~", "文件",
		`/\d{4}-\d\d-\d\d/`, "/foo.*bar/", "line:(git commit)", "[title:graph]", "[updated:>1650000000000]", "path:common -git",
		"any how do I list the files in a directory",
	} {
		b.Run(q, func(b *testing.B) {
			text, any := strings.CutPrefix(q, "any ")
			total := 0
			for b.Loop() {
				_, total = top(v, Request{Query: text, Any: any}, 10)
			}
			b.ReportMetric(float64(total), "hits")
		})
	}
}
