// Package doctor looks for what would keep the daemon from working. Every fault
// that it finds comes with a remedy, and it leaves a vault as it was.
package doctor

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/syncd/syncd/engine"
)

const embedderTime = 20 * time.Second

// Setup is what to examine. Its paths are absolute, with no symlinks.
type Setup struct {
	State     string
	Vaults    []string
	Addr      string // should be free; "" when the daemon is running
	Poll      bool
	ReadOnly  bool // so no trial is made
	Embedding engine.Embedding
	Proc      string // where procfs is, if anywhere
}

// Finding is the outcome of one check.
type Finding struct {
	Check  string `json:"check"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
}

// OK reports whether there is nothing to mend.
func (f Finding) OK() bool { return f.Remedy == "" }

// Examine runs every check.
func Examine(ctx context.Context, s Setup) (findings []Finding) {
	if s.Addr != "" {
		findings = append(findings, port(s.Addr))
	}
	findings = append(findings, state(s.State), location(s.State, s.Vaults), space(s.State))
	folders := 0
	for _, dir := range s.Vaults {
		finding, n := vault(ctx, dir)
		findings, folders = append(findings, finding, space(dir)), folders+n
		if !s.ReadOnly && writable(dir) == nil {
			findings = append(findings, try(ctx, s, dir)...)
		}
	}
	if !s.Poll {
		findings = append(findings, inotify(s.Proc, folders)...)
	}
	return append(findings, embedder(ctx, s.Embedding))
}

func port(addr string) Finding {
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return Finding{"port", err.Error(), "Stop the program that has it, or choose another with --addr or in the config file."}
	}
	listener.Close()
	return Finding{"port", addr + " is free; no daemon is running", ""}
}

func embedder(ctx context.Context, e engine.Embedding) Finding {
	if e.URL == "" {
		return Finding{"embedder", "none is set, so search is by words only", ""}
	}
	dimensions, err := embed(ctx, e)
	if err != nil {
		return Finding{"embedder", err.Error(), "Start it, and check SYNCD_EMBED_URL (a base that ends in /v1), SYNCD_EMBED_MODEL and SYNCD_EMBED_KEY."}
	}
	return Finding{"embedder", fmt.Sprintf("%s answers with %d dimensions", e.Model, dimensions), ""}
}

func embed(ctx context.Context, e engine.Embedding) (dimensions int, err error) {
	ctx, cancel := context.WithTimeout(ctx, embedderTime)
	defer cancel()
	body, _ := json.Marshal(struct {
		Model string   `json:"model"`
		Input []string `json:"input"`
	}{e.Model, []string{"test"}})
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimRight(e.URL, "/")+"/embeddings", bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	req.Header.Set("Content-Type", "application/json")
	if e.Key != "" {
		req.Header.Set("Authorization", "Bearer "+e.Key)
	}
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	resp, err := client.Do(req)
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return 0, fmt.Errorf("%s answered %s", req.URL.Redacted(), resp.Status)
	}
	var reply struct {
		Data []struct{ Embedding []float32 }
	}
	if json.NewDecoder(resp.Body).Decode(&reply) != nil || len(reply.Data) != 1 || len(reply.Data[0].Embedding) == 0 {
		return 0, errors.New(req.URL.Redacted() + " answered with no embedding")
	}
	return len(reply.Data[0].Embedding), nil
}
