package main

import (
	"bufio"
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

//go:embed testdata/describe_commands.go
var describeCommands []byte

// readTree builds a source tree and reads its surface. It writes nothing in the tree.
func readTree(tree string) (*surface, error) {
	tree, err := filepath.Abs(tree)
	if err != nil {
		return nil, err
	}
	temp, err := os.MkdirTemp("", "syncd-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(temp)

	s := &surface{}
	if s.packages, s.importer, err = readPackages(tree); err != nil {
		return nil, err
	}
	binary, err := build(tree, temp)
	if err != nil {
		return nil, err
	}
	described, err := output(temp, binary, "describe-commands")
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(described, &s.commands); err != nil {
		return nil, err
	}
	d, stop, err := serve(binary, temp)
	if err != nil {
		return nil, err
	}
	defer stop()
	var document json.RawMessage
	if err := d.call("GET", "/openapi.json", nil, &document); err != nil {
		return nil, err
	}
	if s.http, err = parseOpenAPI(document); err != nil {
		return nil, err
	}
	if s.mcp, err = readMCP(d); err != nil {
		return nil, err
	}
	s.results, err = readResults(d)
	return s, err
}

// build makes the tree's binary with one more file, which describes its commands.
func build(tree, temp string) (binary string, err error) {
	source, overlay := filepath.Join(temp, "describe.go"), filepath.Join(temp, "overlay.json")
	replace, err := json.Marshal(struct{ Replace map[string]string }{
		map[string]string{filepath.Join(tree, "cmd", "syncd", "zz_describe_commands.go"): source},
	})
	if err != nil {
		return "", err
	}
	for path, data := range map[string][]byte{source: describeCommands, overlay: replace} {
		if err := os.WriteFile(path, data, 0o600); err != nil {
			return "", err
		}
	}
	binary = filepath.Join(temp, "syncd.exe") // Windows needs the ending, and no system minds it
	_, err = output(tree, "go", "build", "-buildvcs=false", "-ldflags=-s", "-overlay", overlay, "-o", binary, "./cmd/syncd")
	return binary, err
}

func output(dir, program string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w\n%s", program, args[0], err, &stderr)
	}
	return out, nil
}

// A daemon serves an empty vault on loopback, with state and settings of its own.
type daemon struct {
	url, token string
	session    string // MCP's, once there is one
}

var listening = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

func serve(binary, temp string) (d *daemon, stop func(), err error) {
	vault, config := filepath.Join(temp, "vault"), filepath.Join(temp, "config.toml")
	if err := os.Mkdir(vault, 0o700); err != nil {
		return nil, nil, err
	}
	if err := os.WriteFile(config, nil, 0o600); err != nil {
		return nil, nil, err
	}
	d = &daemon{token: "the-token-of-the-release-check"}
	cmd := exec.Command(binary, "serve", vault, "--state", filepath.Join(temp, "state"), "--config", config)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SYNCD_") })
	cmd.Env = append(cmd.Env, "SYNCD_ADDR=127.0.0.1:0", "SYNCD_TOKEN="+d.token)
	said, err := cmd.StdoutPipe()
	if err != nil {
		return nil, nil, err
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		return nil, nil, err
	}
	kill := func() { _ = cmd.Process.Kill() } // its state is thrown away
	stop = func() { kill(); _ = cmd.Wait() }
	defer time.AfterFunc(time.Minute, kill).Stop()
	var log strings.Builder
	for lines := bufio.NewScanner(said); lines.Scan(); {
		if d.url = listening.FindString(lines.Text()); d.url != "" {
			return d, stop, nil
		}
		fmt.Fprintln(&log, lines.Text())
	}
	stop()
	return nil, nil, fmt.Errorf("syncd serve did not say where it listens:\n%s", &log)
}

// call sends and receives JSON. Either body may be nil.
func (d *daemon) call(method, path string, request, reply any) error {
	var body bytes.Buffer
	if request != nil {
		if err := json.NewEncoder(&body).Encode(request); err != nil {
			return err
		}
	}
	req, err := http.NewRequest(method, d.url+path, &body)
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+d.token)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	if d.session != "" {
		req.Header.Set("Mcp-Session-Id", d.session)
	}
	res, err := (&http.Client{Timeout: time.Minute}).Do(req)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	data, err := io.ReadAll(res.Body)
	if err != nil {
		return err
	}
	if res.StatusCode >= 300 {
		return fmt.Errorf("%s %s: %s: %s", method, path, res.Status, data)
	}
	if session := res.Header.Get("Mcp-Session-Id"); session != "" {
		d.session = session
	}
	if reply == nil {
		return nil
	}
	return json.Unmarshal(data, reply)
}
