package httpapi_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/syncd/syncd/cmd/syncd/internal/config"
	"github.com/syncd/syncd/cmd/syncd/internal/daemon"
	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
	"github.com/syncd/syncd/cmd/syncd/internal/httpapi"
	"github.com/syncd/syncd/engine"
)

// socketBuffer is asked for at both ends, so that little fills a connection.
const socketBuffer = 32 << 10

func startNarrow(t *testing.T, vault files, limits httpapi.Limits) *daemontest.Server {
	t.Helper()
	s := daemontest.Start(t, vault, func(_ *config.Config, o *daemon.Options) {
		o.Limits, o.Accepted = limits, func(conn net.Conn) { _ = conn.(*net.TCPConn).SetWriteBuffer(socketBuffer) }
	})
	s.Client.CloseIdleConnections()
	s.Client.Transport = &http.Transport{DialContext: func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, addr)
		if err == nil {
			err = conn.(*net.TCPConn).SetReadBuffer(socketBuffer)
		}
		return conn, err
	}}
	return s
}

// metric returns the value of one series, or "" if there is none.
func metric(s *daemontest.Server, series string) string {
	_, rest, _ := strings.Cut(s.Do("GET /metrics", nil).Want(200).Body, "\nsyncd_"+series+" ")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}

// flood makes changes whose events fill a narrow connection several times over,
// and returns the last revision.
func flood(s *daemontest.Server) (last uint64) {
	long := strings.Repeat("/"+strings.Repeat("&", 250), 3) // six bytes each in JSON
	from := "f"
	for i := range 5 {
		to := fmt.Sprint(i, long)
		last = daemontest.As[engine.Result](s.Do("POST /v1/move", files{"from": from, "to": to}).Want(200)).Revision
		from = to
	}
	return last
}

func floodable() files {
	vault := files{}
	for i := range 30 {
		vault[fmt.Sprintf("f/%d.txt", i)] = fmt.Sprint(i)
	}
	return vault
}

func TestAFeedWithAFullSocketHoldsUpNoWriteAndMissesNothing(t *testing.T) {
	s := startNarrow(t, floodable(), httpapi.Limits{Stall: time.Hour})
	seen := search(s, "").Revision
	feed := s.Follow()
	for last := flood(s); seen < last; seen++ {
		if change, err := feed.Next(); err != nil || change.Revision != seen+1 {
			t.Fatalf("after %d came %d, %v", seen, change.Revision, err)
		}
	}
}

func TestStalledClientsAreDropped(t *testing.T) {
	vault := floodable()
	vault["big.bin"] = strings.Repeat("x", 1<<20)
	s := startNarrow(t, vault, httpapi.Limits{Stall: time.Second})
	var uploads []net.Conn
	for _, route := range []string{"notes/slow.md", "files/slow.png"} {
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		fmt.Fprintf(conn, "PUT /v1/%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: 9\r\n\r\nhalf", route, s.Token)
		uploads = append(uploads, conn)
	}
	seen := search(s, "").Revision
	download, feed := s.Open("GET /v1/files/big.bin"), s.Follow()
	last := flood(s)
	eventually(t, "dropping the readers", func() bool {
		return metric(s, `http_requests_total{route="GET /v1/files/{path}",status="200"}`) == "1" && metric(s, `http_requests_running{class="stream"}`) == "0"
	})
	if n, err := io.Copy(io.Discard, download); err == nil {
		t.Errorf("%d bytes passed for the whole file", n)
	}
	for _, conn := range uploads {
		res, err := http.ReadResponse(bufio.NewReader(conn), nil)
		if err != nil {
			t.Fatal(err)
		}
		if res.Body.Close(); res.StatusCode != http.StatusRequestTimeout {
			t.Error(res.Status)
		}
	}
	if entries, _ := os.ReadDir(s.Dir); strings.Contains(fmt.Sprint(entries), "slow") {
		t.Errorf("half a body was stored: %v", entries)
	}
	for drops := 0; seen < last; {
		switch change, err := feed.Next(); {
		case err != nil && drops < 10:
			drops++
			feed = s.Follow("Last-Event-ID", fmt.Sprint(seen))
		case change.Revision != seen+1:
			t.Fatalf("after %d came %d, %v", seen, change.Revision, err)
		default:
			seen++
		}
	}
}

func TestAFinishedWriteIsAnsweredWhenLargeRepliesAreRefused(t *testing.T) {
	text := strings.Repeat(strings.Repeat("\x01", 98)+"&\n", 1000) // six times as long in JSON
	s := startNarrow(t, files{"big.md": text}, httpapi.Limits{Stall: time.Hour, Bytes: 256 << 10})
	s.Open("GET /v1/notes/big")
	s.Do("GET /v1/notes/big", nil).WantProblem(503, engine.CodeOverloaded)
	reply := s.Do("PATCH /v1/notes/big", `{"ops":[{"op":"replace","find":"&\n","content":"\n","count":1000}]}`).Want(200)
	if diff := daemontest.As[engine.Result](reply).Diff; len(diff) < len(text) || len(s.ReadFile("big.md")) != len(text)-1000 {
		t.Errorf("a diff of %d bytes", len(diff))
	}
}
