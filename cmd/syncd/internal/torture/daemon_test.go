//go:build linux

package torture

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// A daemon is the real binary, with a vault and a state directory of its own.
// It can be started again and again, and is killed when the test ends.
type daemon struct {
	t                  *testing.T
	home, vault, state string
	args, env          []string            // added to those of `syncd serve`
	user               *syscall.Credential // nil is the test's own

	// Each start sets the rest.
	url, token string
	client     *http.Client
	cmd        *exec.Cmd
	log        *transcript // its stderr
	exited     chan struct{}
}

// newDaemon lays a vault out, and starts nothing.
func newDaemon(t *testing.T, files map[string]string) *daemon {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	d := &daemon{t: t, home: home, vault: filepath.Join(home, "vault"), state: filepath.Join(home, "state")}
	must(t, os.Mkdir(d.vault, 0o755))
	for path, content := range files {
		d.write(path, content)
	}
	t.Cleanup(func() {
		if d.cmd == nil {
			return
		}
		d.kill()
		if log := d.log.String(); t.Failed() {
			t.Logf("the daemon's log ends:\n%s", log[max(0, len(log)-6000):])
		}
	})
	return d
}

// serve starts a daemon on these files, and waits for its first scan.
func serve(t *testing.T, files map[string]string) *daemon {
	t.Helper()
	d := newDaemon(t, files)
	d.start()
	d.ready()
	return d
}

func (d *daemon) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Dir = d.home
	cmd.Env = append([]string{"HOME=" + d.home, "SYNCD_STATE=" + d.state}, d.env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Credential: d.user}
	return cmd
}

// cli runs a command against the daemon, and returns all that it printed.
func (d *daemon) cli(args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	out, err := d.command(ctx, args...).CombinedOutput()
	return string(out), err
}

// spawn starts the process, and returns what it will print on stdout.
func (d *daemon) spawn() *transcript {
	d.t.Helper()
	out := &transcript{}
	cmd := d.command(context.Background(), append([]string{"serve", d.vault, "--addr", "127.0.0.1:0"}, d.args...)...)
	d.log = &transcript{}
	cmd.Stdout, cmd.Stderr = out, d.log
	must(d.t, cmd.Start())
	exited := make(chan struct{})
	d.cmd, d.exited = cmd, exited
	d.client = &http.Client{Timeout: patience, Transport: &http.Transport{MaxIdleConnsPerHost: 256}}
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	return out
}

// tryStart returns once the daemon listens, or fails if it exits first.
func (d *daemon) tryStart() (err error) {
	d.t.Helper()
	out := d.spawn()
	eventually(d.t, func() error {
		if line, _, whole := strings.Cut(out.String(), "\n"); whole {
			d.url = strings.TrimPrefix(line, "listening on ")
		} else if d.alive() {
			return errors.New("the daemon is not listening")
		} else {
			err = fmt.Errorf("the daemon ended with %v: %s", d.cmd.ProcessState, d.log)
		}
		return nil
	})
	if token, unread := os.ReadFile(filepath.Join(d.state, "token")); unread == nil {
		d.token = strings.TrimSpace(string(token))
	}
	return err
}

func (d *daemon) start() {
	d.t.Helper()
	must(d.t, d.tryStart())
}

func (d *daemon) pid() int { return d.cmd.Process.Pid }

func (d *daemon) alive() bool {
	select {
	case <-d.exited:
		return false
	default:
		return true
	}
}

// kill is kill -9. It fails the test if the daemon had crashed by itself.
func (d *daemon) kill() {
	d.t.Helper()
	_ = d.cmd.Process.Kill() // it may have ended already
	<-d.exited
	d.client.CloseIdleConnections()
	if log := d.log.String(); strings.Contains(log, "\ngoroutine ") {
		d.t.Errorf("the daemon crashed: %.3000s", log)
	}
}

// stop is SIGTERM, and wants exit status 0.
func (d *daemon) stop() {
	d.t.Helper()
	must(d.t, d.cmd.Process.Signal(syscall.SIGTERM))
	select {
	case <-d.exited:
	case <-time.After(patience):
		_ = d.cmd.Process.Signal(syscall.SIGQUIT) // logs where it is stuck
		<-d.exited
	}
	d.client.CloseIdleConnections()
	if !d.cmd.ProcessState.Success() {
		d.t.Fatalf("the daemon stopped with %v", d.cmd.ProcessState)
	}
}

func (d *daemon) path(path string) string { return filepath.Join(d.vault, path) }

// write saves a file in the vault, in place, as an editor would.
func (d *daemon) write(path, content string) {
	d.t.Helper()
	must(d.t, os.MkdirAll(filepath.Dir(d.path(path)), 0o755))
	must(d.t, os.WriteFile(d.path(path), []byte(content), 0o644))
}

// read returns a file of the vault, or "" if there is none.
func (d *daemon) read(path string) string {
	d.t.Helper()
	data, err := os.ReadFile(d.path(path))
	if !errors.Is(err, fs.ErrNotExist) {
		must(d.t, err)
	}
	return string(data)
}

// filesUnder returns every file below dir, by its relative path.
func filesUnder(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var data []byte
			data, err = os.ReadFile(filepath.Join(dir, path))
			files[path] = string(data)
		}
		if errors.Is(err, fs.ErrNotExist) {
			delete(files, path)
			return nil
		}
		return err
	}))
	return files
}

// diskUsage counts the files below dir, and the bytes of their blocks.
func diskUsage(dir string) (files int, bytes int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			files++
			bytes += 512 * info.Sys().(*syscall.Stat_t).Blocks
		}
		return nil
	})
	return files, bytes
}

// A transcript is output that can be read while it is being written.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (tr *transcript) Write(p []byte) (int, error) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return tr.text.Write(p)
}

func (tr *transcript) String() string {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return tr.text.String()
}
