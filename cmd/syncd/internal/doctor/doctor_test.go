package doctor

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/syncd/syncd/engine"
)

func TestEachFaultIsFoundAlone(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/embeddings" {
			_, _ = w.Write([]byte(`{"data": [{"embedding": [1, 0]}]}`))
		}
	}))
	defer server.Close()
	write := func(path, text string) {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const watches = "sys/fs/inotify/max_user_watches"
	for _, c := range []struct {
		name  string
		spoil func(*Setup)
		want  []string
	}{
		{"nothing", func(*Setup) {}, nil},
		{"a taken port", func(s *Setup) { s.Addr = server.Listener.Addr().String() }, []string{"port"}},
		{"state is a file", func(s *Setup) { write(s.State, "") }, []string{"state"}},
		{"state is synced", func(s *Setup) { write(filepath.Join(s.State, "../.stfolder"), "") }, []string{"location"}},
		{"state in the vault", func(s *Setup) { s.State = filepath.Join(s.Vaults[0], "state") }, []string{"location"}},
		{"a missing vault", func(s *Setup) { s.Vaults[0] += "-gone" }, []string{"vault"}},
		{"few watches", func(s *Setup) { write(filepath.Join(s.Proc, watches), "3\n") }, []string{"inotify"}},
		{"a wrong embedder", func(s *Setup) { s.Embedding.URL = server.URL }, []string{"embedder"}},
	} {
		dir := t.TempDir()
		s := Setup{
			State: filepath.Join(dir, "state"), Vaults: []string{filepath.Join(dir, "notes")}, Proc: filepath.Join(dir, "proc"),
			ReadOnly: true, Addr: "127.0.0.1:0", Embedding: engine.Embedding{URL: server.URL + "/v1", Model: "m"},
		}
		write(filepath.Join(s.Vaults[0], "a", "note.md"), "x")
		write(filepath.Join(s.Proc, watches), "8192\n")
		c.spoil(&s)
		var got []string
		findings := Examine(t.Context(), s)
		for _, f := range findings {
			if !f.OK() {
				got = append(got, f.Check)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: faults in %q, want %q: %+v", c.name, got, c.want, findings)
		}
	}
}
