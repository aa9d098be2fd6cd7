package engine

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/syncd/syncd/engine/internal/embed/embedtest"
	"github.com/syncd/syncd/engine/internal/read"
)

// embeddedVault is a vault with an embedder and a reranker on loopback.
type embeddedVault struct {
	*testVault
	server *embedtest.Server
}

func newEmbeddedVault(t *testing.T, files map[string]string, configure ...func(*Options)) embeddedVault {
	server := embedtest.Start(t)
	withServer := func(o *Options) {
		o.NoWatch, o.Embedding = true, Embedding{URL: server.URL, Model: "m", RerankURL: server.URL, RerankModel: "r"}
	}
	v := embeddedVault{newVault(t, files, append([]func(*Options){withServer}, configure...)...), server}
	v.awaitVectors()
	return v
}

func (v embeddedVault) awaitEmbedding(holds func(*EmbeddingStatus) bool) {
	v.t.Helper()
	for end := time.Now().Add(time.Minute); !holds(v.Status(owner).Embedding); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(end) {
			v.t.Fatalf("gave up at %+v", v.Status(owner).Embedding)
		}
	}
}

func (v embeddedVault) awaitVectors() {
	v.t.Helper()
	v.awaitEmbedding(func(s *EmbeddingStatus) bool { return s.Waiting == 0 })
}

// expect checks a search's hits, each as its path and what it was matched by.
func (v embeddedVault) expect(c Caller, req SearchRequest, want ...string) SearchResult {
	v.t.Helper()
	result, err := v.Search(v.t.Context(), c, req)
	v.must(err)
	var got []string
	for _, h := range result.Hits {
		got = append(got, h.Path+" "+strings.Join(h.MatchedBy, "+"))
	}
	if !slices.Equal(got, want) {
		v.t.Errorf("%+v finds %q, want %q", req, got, want)
	}
	return result
}

func embedderDown(c *embedtest.Call) { c.Status = http.StatusServiceUnavailable }

func TestSearchByMeaningIsOffUntilConfigured(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "oak"})
	for _, req := range []SearchRequest{{Query: "oak", Mode: "vector"}, {Query: "oak", Mode: "hybrid"}, {Like: "a"}, {Query: "oak", Rerank: true}} {
		_, err := v.Search(t.Context(), owner, req)
		if detail := wantCode(t, err, CodeCapabilityNotSupported).Detail; !strings.Contains(detail, "_URL") {
			t.Errorf("%q does not say how to turn it on", detail)
		}
	}
	if _, err := os.Stat(filepath.Join(v.options.StateDir, "derived", "vectors")); err == nil || v.Status(owner).Embedding != nil {
		t.Error("there is a cache of vectors, or a status for it")
	}
}

func TestBadEmbeddingSettingsAreRefused(t *testing.T) {
	for _, bad := range []Embedding{{URL: "localhost"}, {RerankURL: "x"}, {Weight: 2}, {Exclude: []string{"[a"}}} {
		_, err := Open(Options{Dir: t.TempDir(), StateDir: t.TempDir(), Embedding: bad})
		wantCode(t, err, CodeInvalidRequest)
	}
}

func TestVectorHybridLikeAndRerank(t *testing.T) {
	v := newEmbeddedVault(t, map[string]string{
		"both.md":   "intro\n\noak elm\n",
		"near.md":   "---\ntags: [tree]\n---\nfirst words\n\n## Later\noak oak ash\n",
		"words.md":  "---\nkinds: oak elm\n---\nnothing\n",
		"absent.md": "turnip\n",
	})
	result := v.expect(owner, SearchRequest{Query: "oak elm", Mode: "vector"}, "both.md vector", "near.md vector")
	if s := result.Hits[1].Snippets[0]; s.Line != 7 || s.Heading != "Later" || result.Mode != "vector" {
		t.Errorf("the snippet is %+v, in mode %s", s, result.Mode)
	}
	v.expect(owner, SearchRequest{Query: "oak elm", Mode: "hybrid"}, "both.md fts+vector", "words.md fts", "near.md vector")
	v.expect(owner, SearchRequest{Query: "oak elm tag:tree", Mode: "hybrid"}, "near.md vector")
	v.expect(owner, SearchRequest{Query: "oak elm -intro", Mode: "vector"}, "near.md vector")
	v.expect(owner, SearchRequest{Query: "tag:tree", Mode: "vector"}, "near.md fts")
	v.expect(owner, SearchRequest{Like: "both"}, "near.md vector")
	v.expect(owner, SearchRequest{Like: "both", Query: "-tag:tree"})
	_, err := v.Search(t.Context(), Caller{Deny: []string{"both.md"}}, SearchRequest{Like: "both"})
	wantCode(t, err, CodeNotFound)

	v.server.Alter(func(c *embedtest.Call) {
		for i := range c.Items {
			c.Items[i].Score = float32(i)
		}
	})
	v.expect(owner, SearchRequest{Query: "oak elm", Mode: "hybrid", Rerank: true}, "near.md vector", "words.md fts", "both.md fts+vector")

	v.server.Alter(nil)
	v.options.Embedding.Weight = 1
	v.reopen()
	v.expect(owner, SearchRequest{Query: "oak elm", Mode: "hybrid"}, "both.md fts+vector", "near.md vector", "words.md fts")
}

func TestFiltersAndScopeComeBeforeTheCut(t *testing.T) {
	files := map[string]string{"mine/far.md": "oak and many other words #far\n"}
	for i := range read.NearestNotes + 5 {
		files[fmt.Sprintf("theirs/%d/n.md", i)] = "oak\n"
	}
	v := newEmbeddedVault(t, files)
	v.expect(owner, SearchRequest{Query: "oak tag:far", Mode: "vector"}, "mine/far.md vector")
	v.expect(owner, SearchRequest{Query: "oak", Filter: "path:mine", Mode: "vector"}, "mine/far.md vector")
	v.server.Alter(func(c *embedtest.Call) {
		if c.Texts[0] != "oak" {
			embedderDown(c)
		}
	})
	v.do(owner, Put{Path: "theirs/new.md", Content: []byte("elm")})
	scoped := Caller{Allow: []string{"mine"}}
	result := v.expect(scoped, SearchRequest{Query: "oak", Mode: "vector"}, "mine/far.md vector")
	if s := v.Status(scoped).Embedding; result.Waiting != 0 || s.Notes != 1 || s.Waiting != 0 {
		t.Errorf("hidden notes are counted: %d, %+v", result.Waiting, s)
	}
}

// The append is in the fact's own paragraph, and its vector is held back, so the
// search after it must lean on what the paragraph was.
func TestASearchPausedAcrossAnAppendRanksTheFactFirst(t *testing.T) {
	files := map[string]string{"fact.md": "the heron nests by the weir\n"}
	for i := range 100 {
		files[fmt.Sprintf("other %d.md", i)] = fmt.Sprintf("a heron was seen on day %d, far from any water\n", i)
	}
	var pauseAt atomic.Value
	paused, resume := make(chan struct{}), make(chan struct{})
	barrier := func(point string) error {
		if pauseAt.CompareAndSwap(point, "") {
			paused <- struct{}{}
			<-resume
		}
		return nil
	}
	v := newEmbeddedVault(t, files, func(o *Options) { o.Intercept = barrier })
	v.server.Alter(func(c *embedtest.Call) {
		switch {
		case c.Rerank:
			_ = barrier("rerank")
		case strings.Contains(c.Texts[0], "appended"):
			<-c.Request.Context().Done()
		default:
			_ = barrier("embed")
		}
	})
	for _, test := range []struct{ mode, point string }{
		{"fts", "view"}, {"vector", "view"}, {"hybrid", "view"}, {"vector", "embed"}, {"hybrid", "embed"},
		{"fts", "rerank"}, {"vector", "rerank"}, {"hybrid", "rerank"},
	} {
		req := SearchRequest{Query: "heron nests weir", Match: "any", Mode: test.mode, Rerank: test.point == "rerank"}
		check := func(revision uint64, hash string) {
			result, err := v.Search(t.Context(), owner, req)
			if err != nil || result.Total != 101 || result.Mode != test.mode || result.Notice != "" || result.Revision != revision ||
				result.Hits[0].Path != "fact.md" || result.Hits[0].Hash != hash {
				t.Errorf("%v, at revision %d: got %.400v, %v", test, revision, fmt.Sprintf("%+v", result), err)
			}
		}
		before, err := v.Read(t.Context(), owner, ReadRequest{ID: "fact"})
		v.must(err)
		pauseAt.Store(test.point)
		done := make(chan struct{})
		go func() {
			defer close(done)
			check(before.Revision, before.Hash)
		}()
		select {
		case <-paused:
		case <-done:
			t.Fatalf("%v: the search did not pause", test)
		}
		after, err := v.Write(t.Context(), owner, Patch{ID: "fact", Ops: []Op{{Op: "append", Content: "appended"}}}, WriteOptions{})
		if check(after.Revision, after.Hash); err != nil || after.Revision <= before.Revision {
			t.Errorf("the append: %+v, %v", after, err)
		}
		resume <- struct{}{}
		<-done
	}
}

func TestAFailingEmbedderFailsNoSaveAndIsSaidToFail(t *testing.T) {
	v := newEmbeddedVault(t, map[string]string{"a.md": "oak\n", "b.md": "oak ash\n"})
	v.server.Alter(embedderDown)
	if saved := v.do(owner, Put{Path: "c.md", Content: []byte("elm\n")}); !saved.Indexed {
		t.Error("the save is not indexed")
	}
	_, err := v.Search(t.Context(), owner, SearchRequest{Query: "elm", Mode: "vector"})
	wantCode(t, err, CodeEmbedderUnavailable)
	if r := v.expect(owner, SearchRequest{Query: "elm", Mode: "hybrid"}, "c.md fts"); r.Mode != "fts" || r.Notice == "" || r.Waiting != 1 {
		t.Errorf("hybrid: %+v", r)
	}
	if r := v.expect(owner, SearchRequest{Query: "oak", Rerank: true}, "a.md fts", "b.md fts"); r.Notice == "" {
		t.Errorf("rerank: %+v", r)
	}
	v.awaitEmbedding(func(s *EmbeddingStatus) bool { return s.Notes == 3 && s.Waiting == 1 && s.Error != "" })
	v.server.Alter(nil)
	v.awaitEmbedding(func(s *EmbeddingStatus) bool { return s.Waiting == 0 && s.Error == "" })
	v.expect(owner, SearchRequest{Query: "elm", Mode: "vector"}, "c.md vector")
}

func TestRestartsMovesAndRebuildsEmbedNothing(t *testing.T) {
	v := newEmbeddedVault(t, map[string]string{"a.md": "oak\n", "b.md": "---\ntitle: B\n---\nelm\n"})
	v.server.Take()
	v.do(owner, Move{From: "a.md", To: "sub/a.md"})
	v.do(owner, Move{From: "b.md", To: "c.md"})
	v.awaitVectors()
	_, err := v.Reindex(t.Context(), owner)
	v.must(err)
	v.awaitVectors()
	v.reopen()
	v.awaitVectors()
	if sent := v.server.Take(); len(sent) > 0 {
		t.Errorf("sent %q", sent)
	}

	v.server.Alter(func(c *embedtest.Call) {
		if c.Texts[0] != "oak" {
			embedderDown(c)
		}
	})
	v.do(owner, Move{From: "sub/a.md", To: "retitled.md"})
	if r := v.expect(owner, SearchRequest{Query: "oak", Mode: "vector"}, "retitled.md vector"); r.Waiting != 1 {
		t.Errorf("%d notes wait for their new title", r.Waiting)
	}
}

func TestTextThatIsKeptBackIsNeverSent(t *testing.T) {
	v := newEmbeddedVault(t, map[string]string{
		"a.md": "oak one two\n", "b.md": "oak one two three\n", "Journal/day.md": "oak secret\n", ".trash/old.md": "oak secret\n",
		"skipped/c.md": "oak secret\n", ".syncdignore": "skipped/\n", "meta.md": "---\nkey: secret\n---\nelm\n",
	}, func(o *Options) { o.Embedding.Exclude = []string{"journal"} })
	v.server.Alter(func(c *embedtest.Call) {
		for i := range c.Items {
			c.Items[i].Score = float32(i)
		}
	})
	v.expect(owner, SearchRequest{Query: "oak", Rerank: true}, "Journal/day.md fts", "b.md fts", "a.md fts")
	v.expect(owner, SearchRequest{Like: "Journal/day"})

	// This one is indexed but not embedded, and is hidden while syncd is stopped.
	v.reopen(func() { v.options.Embedding.URL = "" })
	v.do(owner, Put{Path: "later.md", Content: []byte("secret")})
	v.reopen(func() {
		v.options.Embedding.URL = v.server.URL
		v.write(".syncdignore", "skipped/\nlater.md\n")
	})
	v.awaitVectors()
	if sent := v.server.Take(); len(sent) == 0 || strings.Contains(strings.Join(sent, " "), "secret") {
		t.Errorf("sent %q", sent)
	}
}

func TestPagesUseTheVectorsOfTheFirst(t *testing.T) {
	v := newEmbeddedVault(t, map[string]string{"a.md": "oak elm\n", "b.md": "oak elm ash\n"})
	release := make(chan struct{})
	v.server.Alter(func(c *embedtest.Call) {
		if c.Texts[0] != "oak" {
			select {
			case <-release:
			case <-c.Request.Context().Done():
			}
		}
	})
	v.do(owner, Put{Path: "oak.md", Content: []byte("oak\n")})
	req := SearchRequest{Page: Page{Limit: 1}, Query: "oak", Mode: "vector"}
	cursor := v.expect(owner, req, "a.md vector").NextCursor
	close(release)
	v.awaitVectors()
	v.expect(owner, req, "oak.md vector")
	req.Cursor = cursor
	v.expect(owner, req, "b.md vector")

	req = SearchRequest{Page: Page{Limit: 1}, Query: "oak", Mode: "hybrid"}
	req.Cursor = v.expect(owner, req, "oak.md fts+vector").NextCursor
	v.server.Alter(embedderDown)
	_, err := v.Search(t.Context(), owner, req)
	wantCode(t, err, CodeEmbedderUnavailable)
}
