// Package llamatest runs the syncd binary against llama.cpp's real server, which
// SYNCD_TEST_LLAMA names. With the tiny random model that it makes, that proves
// the protocol and nothing about ranking. SYNCD_TEST_MODEL and SYNCD_TEST_RERANKER
// name real GGUF files to use in its place.
package llamatest

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run starts a program. The function returned stops it, as the test's end does.
func run(t *testing.T, cmd *exec.Cmd) (stop func()) {
	var log bytes.Buffer
	cmd.Stderr = &log
	must(t, cmd.Start())
	stop = sync.OnceFunc(func() {
		if cmd.Process.Signal(os.Interrupt) != nil {
			_ = cmd.Process.Kill()
		}
		_ = cmd.Wait()
	})
	t.Cleanup(func() {
		if stop(); t.Failed() {
			t.Logf("%s said:\n%s", cmd.Path, log.Bytes()[max(0, log.Len()-3000):])
		}
	})
	return stop
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// startLlama returns the server's base address.
func startLlama(t *testing.T, model, mode string) (base string, stop func()) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	port := strconv.Itoa(free.Addr().(*net.TCPAddr).Port)
	must(t, free.Close())
	stop = run(t, exec.Command(os.Getenv("SYNCD_TEST_LLAMA"), "--model", model, mode,
		"--host", "127.0.0.1", "--port", port, "--threads", "1"))
	eventually(t, "llama-server is up", func() bool {
		resp, err := http.Get("http://127.0.0.1:" + port + "/health")
		return err == nil && resp.Body.Close() == nil && resp.StatusCode == http.StatusOK
	})
	return "http://127.0.0.1:" + port + "/v1", stop
}

type reply struct {
	State, Mode, Notice string
	Waiting             int
	Embedding           struct{ Notes, Waiting int }
	Hits                []struct {
		Path      string
		Score     float64
		MatchedBy []string `json:"matched_by"`
	}
}

type daemon struct {
	t    *testing.T
	url  string
	stop func()
}

func startSyncd(t *testing.T, binary, vault, state string, env ...string) daemon {
	cmd := exec.Command(binary, "serve", vault, "--addr", "127.0.0.1:0", "--state", state)
	cmd.Env = append(env, "SYNCD_TOKEN=a-token-for-this-test-alone", "HOME="+t.TempDir())
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	stop := run(t, cmd)
	line, err := bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	return daemon{t, strings.TrimSpace(strings.TrimPrefix(line, "listening on ")), stop}
}

func (d daemon) get(path string, status int) (r reply) {
	d.t.Helper()
	req, err := http.NewRequest(http.MethodGet, d.url+path, nil)
	must(d.t, err)
	req.Header.Set("Authorization", "Bearer a-token-for-this-test-alone")
	resp, err := http.DefaultClient.Do(req)
	must(d.t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	must(d.t, err)
	if resp.StatusCode != status {
		d.t.Fatalf("%s: %s: %s", path, resp.Status, body)
	}
	must(d.t, json.Unmarshal(body, &r))
	return r
}

func (d daemon) awaitVectors(notes int) {
	eventually(d.t, "every note is embedded", func() bool {
		s := d.get("/v1/status", 200)
		return s.State == "ready" && s.Embedding.Notes == notes && s.Embedding.Waiting == 0
	})
}

func TestSearchByMeaningWithLlamaServer(t *testing.T) {
	if os.Getenv("SYNCD_TEST_LLAMA") == "" {
		t.Skip("run `make test-llama`")
	}
	dir, vault, state := t.TempDir(), t.TempDir(), t.TempDir()
	binary, tiny := filepath.Join(dir, "syncd.exe"), filepath.Join(dir, "tiny.gguf")
	if out, err := exec.Command("go", "build", "-o", binary, "../..").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	must(t, os.WriteFile(tiny, tinyModel(), 0o600))
	notes := map[string]string{
		"Heron": "The heron stands in the shallows, waiting for fish.",
		"Long":  strings.Repeat("One paragraph of more tokens than the model takes at once. ", 60),
	}
	for i := range 40 {
		notes[fmt.Sprint("Invoice ", i)] = fmt.Sprintf("The payment of %d is due by bank transfer.", 17*i)
	}
	for title, text := range notes {
		must(t, os.WriteFile(filepath.Join(vault, title+".md"), []byte(text+"\n"), 0o600))
	}
	embedder, stopEmbedder := startLlama(t, cmp.Or(os.Getenv("SYNCD_TEST_MODEL"), tiny), "--embeddings")
	reranker, _ := startLlama(t, cmp.Or(os.Getenv("SYNCD_TEST_RERANKER"), tiny), "--reranking")
	env := []string{"SYNCD_EMBED_URL=" + embedder, "SYNCD_EMBED_MODEL=test", "SYNCD_RERANK_URL=" + reranker, "SYNCD_RERANK_MODEL=test"}
	d := startSyncd(t, binary, vault, state, env...)
	d.awaitVectors(len(notes))

	// Whatever the weights, a passage's own text is nearest to it.
	search := "/v1/search?limit=50&q=" + url.QueryEscape("Heron "+notes["Heron"])
	if r := d.get(search+"&mode=vector", 200); len(r.Hits) < 2 || r.Hits[0].Path != "Heron.md" || r.Hits[0].Score < 0.9 {
		t.Errorf("vector: %+v", r)
	}
	hybrid := d.get(search+"&mode=hybrid", 200)
	if len(hybrid.Hits) < 2 || hybrid.Hits[0].Path != "Heron.md" || len(hybrid.Hits[0].MatchedBy) != 2 {
		t.Errorf("hybrid: %+v", hybrid)
	}
	paths := func(r reply) (paths []string) {
		for _, h := range r.Hits {
			paths = append(paths, h.Path)
		}
		return paths
	}
	reranked := d.get(search+"&mode=hybrid&rerank=true", 200)
	if reranked.Notice != "" || len(reranked.Hits) != len(hybrid.Hits) || slices.Equal(paths(reranked), paths(hybrid)) {
		t.Errorf("rerank: %+v", reranked)
	}

	d.stop()
	stopEmbedder()
	d = startSyncd(t, binary, vault, state, env...)
	d.awaitVectors(len(notes)) // from the cache alone
	if r := d.get("/v1/search?like="+url.QueryEscape("Invoice 3"), 200); len(r.Hits) == 0 || !strings.HasPrefix(r.Hits[0].Path, "Invoice") {
		t.Errorf("like: %+v", r)
	}
	if r := d.get(search+"&mode=hybrid", 200); r.Mode != "fts" || r.Notice == "" || !slices.Equal(paths(r), []string{"Heron.md"}) {
		t.Errorf("hybrid with no embedder: %+v", r)
	}
	d.get(search+"&mode=vector", 503)
}
