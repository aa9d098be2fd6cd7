package embed

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/syncd/syncd/engine/internal/embed/embedtest"
)

func start(t *testing.T) (*embedtest.Server, *Client) {
	server := embedtest.Start(t)
	c, err := NewEmbedder(server.URL+"/?token=hush", "m", "key")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return server, c
}

func refuseOver(limit int) func(*embedtest.Call) {
	return func(c *embedtest.Call) {
		if slices.ContainsFunc(c.Texts, func(s string) bool { return len(s) > limit || strings.Contains(s, "poison") }) {
			c.Status = http.StatusInternalServerError
		}
	}
}

func TestVectorsFollowTheirIndexNotTheirOrder(t *testing.T) {
	server, c := start(t)
	server.Alter(func(c *embedtest.Call) {
		if slices.Reverse(c.Items); c.Model != "m" || c.Request.Header.Get("Authorization") != "Bearer key" {
			c.Status = http.StatusUnauthorized
		}
	})
	got, err := c.Embed(t.Context(), "doc: ", []string{"oak", "elm"})
	if err != nil || !slices.Equal(got[0], embedtest.Vector("doc oak")) || !slices.Equal(got[1], embedtest.Vector("doc elm")) {
		t.Fatalf("wrong vectors, or %v", err)
	}
}

func TestABadReplyIsAnErrorThatQuotesNothing(t *testing.T) {
	for name, alter := range map[string]func(*embedtest.Call){
		"500":       func(c *embedtest.Call) { c.Status, c.Body = 500, "cannot embed oak" },
		"redirect":  func(c *embedtest.Call) { c.Status = 307; c.Header.Set("Location", "/v1/rerank") },
		"NaN":       func(c *embedtest.Call) { c.Body = `{"data":[{"embedding":[NaN,1]}]}` },
		"null":      func(c *embedtest.Call) { c.Body = `{"data":[{"embedding":[null,1]}]}` },
		"too large": func(c *embedtest.Call) { c.Body = `{"data":[{"embedding":[1e99,1]}]}` },
		"zero":      func(c *embedtest.Call) { clear(c.Items[0].Embedding) },
		"short":     func(c *embedtest.Call) { c.Items = c.Items[1:] },
		"long":      func(c *embedtest.Call) { c.Items = append(c.Items, c.Items[0]) },
		"index":     func(c *embedtest.Call) { c.Items[0].Index = -1 },
		"ragged":    func(c *embedtest.Call) { c.Items[0].Embedding = []float32{1} },
		"not JSON":  func(c *embedtest.Call) { c.Body = "<html>oak" },
	} {
		server, c := start(t)
		server.Alter(alter)
		_, err := c.Embed(t.Context(), "", []string{"oak", "elm"})
		if err == nil || strings.Contains(err.Error(), "oak") || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: got %v", name, err)
		}
		if n := len(server.Take()); n > 3 {
			t.Errorf("%s: a server that is down was sent %d texts", name, n)
		}
	}
}

func TestOneBadTextDoesNotFailTheOthers(t *testing.T) {
	server, c := start(t)
	server.Alter(refuseOver(100))
	long := strings.Repeat("oak ", 50) + strings.Repeat("elm ", 50)
	got, err := c.Embed(t.Context(), "", []string{"ash", long, "poison", "yew"})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(got[0], embedtest.Vector("ash")) || got[2] != nil || !slices.Equal(got[3], embedtest.Vector("yew")) {
		t.Error("the short texts have the wrong vectors")
	}
	for d, count := range embedtest.Vector(long) {
		if (count > 0) != (got[1][d] > 0) {
			t.Fatalf("the long text's vector is wrong in dimension %d", d)
		}
	}
}

func TestRetryAfterKeepsRequestsFromTheServer(t *testing.T) {
	for _, header := range []string{"120", time.Now().Add(2 * time.Minute).UTC().Format(http.TimeFormat)} {
		server, c := start(t)
		server.Alter(func(c *embedtest.Call) { c.Status = 429; c.Header.Set("Retry-After", header) })
		for range 2 {
			if _, err := c.Embed(t.Context(), "", []string{"oak"}); err == nil {
				t.Error("no error")
			}
		}
		if sent, wait := server.Take(), c.Wait(); len(sent) != 1 || wait < time.Minute || wait > 2*time.Minute {
			t.Errorf("%s: sent %q, and waits %v", header, sent, wait)
		}
	}
}

func TestRerankShortensWhatIsRefused(t *testing.T) {
	server, embedder := start(t)
	c, _ := NewReranker(server.URL+"/rerank", "r", embedder)
	defer c.Close()
	server.Alter(func(c *embedtest.Call) { slices.Reverse(c.Items); refuseOver(200)(c) })
	got, err := c.Rerank(t.Context(), "oak elm", []string{"ash", "oak elm " + strings.Repeat("yew ", 500), "elm"})
	if err != nil || !slices.Equal(got, []float64{0, 2, 1}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestTheKeyStaysWithItsServer(t *testing.T) {
	server, embedder := start(t)
	for base, want := range map[string]string{server.URL: "key", embedtest.Start(t).URL: ""} {
		if c, _ := NewReranker(base, "r", embedder); c.key != want {
			t.Errorf("%s gets the key %q", base, c.key)
		}
	}
}

func TestAnAddressMustBeHTTP(t *testing.T) {
	for _, base := range []string{"", "localhost:11434", "ftp://127.0.0.1", "http://"} {
		if _, err := NewEmbedder(base, "m", ""); err == nil {
			t.Errorf("%q is accepted", base)
		}
	}
}
