package torture

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/syncd/syncd/engine"
)

// The tests in the files for Windows need the path of syncd.exe in SYNCD_TEST_BINARY.
// `make test-windows` runs them under Wine.

// A machine is a vault, its state, and at times a daemon.
type machine struct {
	t                  testing.TB
	home, vault, state string
	daemon             *exec.Cmd
	stdin              io.Closer
	url, token         string
}

func newMachine(t testing.TB) *machine {
	if os.Getenv("SYNCD_TEST_BINARY") == "" {
		t.Skip("SYNCD_TEST_BINARY is not set")
	}
	home := t.TempDir()
	m := &machine{t: t, home: home, vault: filepath.Join(home, "My Notes 庭"), state: filepath.Join(home, "state")}
	m.must(os.Mkdir(m.vault, 0o777))
	t.Cleanup(m.kill)
	return m
}

func (m *machine) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *machine) command(args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Clean(os.Getenv("SYNCD_TEST_BINARY")), args...)
	cmd.Env = append(os.Environ(), "SYNCD_STATE="+m.state, "LOCALAPPDATA="+m.home, "APPDATA="+m.home)
	return cmd
}

// run returns what a command that must succeed prints.
func (m *machine) run(args ...string) string {
	m.t.Helper()
	var complaints strings.Builder
	cmd := m.command(args...)
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		m.t.Fatalf("syncd %q: %v\n%s%s", args, err, out, &complaints)
	}
	return strings.TrimSpace(string(out))
}

func (m *machine) start() {
	m.t.Helper()
	m.daemon = m.command("serve", m.vault, "--addr", "127.0.0.1:0", "--supervised")
	m.daemon.Stderr = m.t.Output()
	stdout, err := m.daemon.StdoutPipe()
	m.must(err)
	m.stdin, err = m.daemon.StdinPipe()
	m.must(err)
	m.must(m.daemon.Start())
	line, err := bufio.NewReader(stdout).ReadString('\n')
	m.must(err)
	m.url = strings.TrimSpace(strings.TrimPrefix(line, "listening on "))
	token, err := os.ReadFile(filepath.Join(m.state, "token"))
	m.must(err)
	m.token = strings.TrimSpace(string(token))
	m.eventually("the vault is ready", func() bool { return m.status().State == "ready" })
}

// stop wants the daemon to end by itself, and well.
func (m *machine) stop() {
	m.t.Helper()
	m.must(m.stdin.Close())
	hung := time.AfterFunc(time.Minute, func() { _ = m.daemon.Process.Kill() })
	defer hung.Stop()
	m.must(m.daemon.Wait())
	m.daemon = nil
}

func (m *machine) kill() {
	if m.daemon != nil {
		_ = m.daemon.Process.Kill()
		_ = m.daemon.Wait()
		m.daemon = nil
	}
}

// eventually has a limit only to end a hang.
func (m *machine) eventually(what string, done func() bool) {
	m.t.Helper()
	for start := time.Now(); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > 3*time.Minute {
			m.t.Fatalf("it never came about that %s", what)
		}
	}
}

// send makes a request with a JSON body, or none, and decodes the reply into reply, unless that is nil.
func (m *machine) send(method, path, body string, reply any) (*http.Response, error) {
	req, err := http.NewRequest(method, m.url+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+m.token)
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	if err == nil && reply != nil {
		err = json.Unmarshal(data, reply)
	}
	return resp, err
}

// call is send for a request that must succeed.
func (m *machine) call(method, path, body string, reply any) {
	m.t.Helper()
	var raw json.RawMessage
	resp, err := m.send(method, path, body, &raw)
	if m.must(err); resp.StatusCode >= 300 {
		m.t.Fatalf("%s %s: %s: %s", method, path, resp.Status, raw)
	}
	if reply != nil {
		m.must(json.Unmarshal(raw, reply))
	}
}

func (m *machine) status() (s engine.Status) {
	m.t.Helper()
	m.call("GET", "/v1/status", "", &s)
	return s
}

func (m *machine) search(query string) (paths []string, stale bool) {
	m.t.Helper()
	var found engine.SearchResult
	m.call("GET", "/v1/search?q="+url.QueryEscape(query), "", &found)
	for _, hit := range found.Hits {
		paths = append(paths, hit.Path)
	}
	return paths, found.Stale
}

// wantFound wants the first answer that is not stale to be these paths. No scan
// is asked for, and none comes by itself before a minute is up.
func (m *machine) wantFound(query string, want ...string) {
	m.t.Helper()
	var got []string
	m.eventually("a search is not stale", func() (fresh bool) {
		paths, stale := m.search(query)
		got = paths
		return !stale
	})
	if !slices.Equal(got, want) {
		m.t.Fatalf("a search for %q found %q, want %q; the status is %+v", query, got, want, m.status())
	}
}

// wantSound wants events to be working, and the index to agree with the files.
func (m *machine) wantSound() {
	m.t.Helper()
	if s := m.status(); s.State != "ready" || s.Watching != "events" {
		m.t.Errorf("the status is %+v", s)
	}
	m.run("verify")
}

func (m *machine) abs(path string) string { return filepath.Join(m.vault, path) }

func (m *machine) save(path, text string) {
	m.t.Helper()
	m.must(os.MkdirAll(filepath.Dir(m.abs(path)), 0o777))
	m.must(os.WriteFile(m.abs(path), []byte(text), 0o666))
}

func (m *machine) read(path string) string {
	m.t.Helper()
	data, err := os.ReadFile(m.abs(path))
	m.must(err)
	return string(data)
}

// rename tries again, as Explorer does: syncd may be reading a file in the folder.
func (m *machine) rename(from, to string) {
	m.t.Helper()
	m.eventually(from+" is renamed", func() bool { return os.Rename(m.abs(from), m.abs(to)) == nil })
}

func appending(line string) string { return `{"ops": [{"op": "append", "content": "` + line + `"}]}` }
