//go:build linux

package torture

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestASignalFinishesTheWriteInFlight(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT} {
		d := serve(t, map[string]string{"n.md": "old"})
		conn, err := net.Dial("tcp", strings.TrimPrefix(d.url, "http://"))
		must(t, err)
		defer conn.Close()
		replies := bufio.NewReader(conn)
		want := func(status int) {
			res, err := http.ReadResponse(replies, nil)
			must(t, err)
			if res.Body.Close(); res.StatusCode != status {
				t.Fatalf("%v: got %s, want %d", signal, res.Status, status)
			}
		}
		fmt.Fprintf(conn, "PUT /v1/notes/n.md HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nExpect: 100-continue\r\nContent-Length: 3\r\n\r\n", d.token)
		want(http.StatusContinue) // the write is accepted, and waits for its body
		must(t, d.cmd.Process.Signal(signal))
		eventually(t, func() error {
			if _, err := os.Stat(filepath.Join(d.state, "daemon.json")); err == nil {
				return errors.New("the daemon has not begun to stop")
			}
			return nil
		})
		fmt.Fprint(conn, "new")
		want(http.StatusOK)
		if <-d.exited; !d.cmd.ProcessState.Success() || d.read("n.md") != "new" {
			t.Errorf("%v: the daemon ended with %v, and left %q", signal, d.cmd.ProcessState, d.read("n.md"))
		}
	}
}
