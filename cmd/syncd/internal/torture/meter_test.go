//go:build linux

package torture

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/syncd/syncd/engine"
)

const mib = 1 << 20

// shed reports whether a reply turns its client away for now.
func (r reply) shed() bool {
	return r.status == 503 && as[engine.Error](r).Code == engine.CodeOverloaded && r.header.Get("Retry-After") != ""
}

// succeed ends the test unless the request does.
func (d *daemon) succeed(route string, body any) reply {
	d.t.Helper()
	r := d.do(route, body)
	if !r.ok() {
		d.t.Fatal(r)
	}
	return r
}

// refusalOn reads a reply from a connection that begin made, and its body unless it is a success.
func (d *daemon) refusalOn(conn net.Conn) reply {
	res, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return reply{t: d.t, err: err}
	}
	var body []byte
	if res.StatusCode != http.StatusOK {
		body, err = io.ReadAll(res.Body)
	}
	return reply{t: d.t, status: res.StatusCode, header: res.Header, body: string(body), err: err}
}

// begin sends a request's head on a connection of its own, for a client that
// then misbehaves. Its small buffer makes the daemon feel a stall soon.
func (d *daemon) begin(route string, headers ...string) net.Conn {
	d.t.Helper()
	host := strings.TrimPrefix(d.url, "http://")
	conn, err := net.DialTimeout("tcp", host, 10*time.Second)
	if err != nil {
		d.t.Fatal(err)
	}
	d.t.Cleanup(func() { conn.Close() })
	_ = conn.(*net.TCPConn).SetReadBuffer(64 << 10)
	_ = conn.SetDeadline(time.Now().Add(10 * time.Minute))
	head := append([]string{route + " HTTP/1.1", "Host: " + host, "Authorization: Bearer " + d.token}, headers...)
	_, _ = io.WriteString(conn, strings.Join(head, "\r\n")+"\r\n\r\n")
	return conn
}

// gauges returns each metric without its prefix, summed over its labels.
func (d *daemon) gauges() map[string]float64 {
	d.t.Helper()
	gauges := map[string]float64{}
	for line := range strings.Lines(d.succeed("GET /metrics", nil).body) {
		if line, ok := strings.CutPrefix(strings.TrimSpace(line), "syncd_"); ok {
			value, _ := strconv.ParseFloat(line[strings.LastIndexByte(line, ' ')+1:], 64)
			gauges[line[:strings.IndexAny(line, "{ ")]] += value
		}
	}
	return gauges
}

// memory returns a figure of the daemon's status in /proc, in MiB.
func (d *daemon) memory(field string) (int, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", d.pid()))
	_, rest, _ := strings.Cut(string(status), field+":")
	var kib int
	_, scanErr := fmt.Sscan(rest, &kib)
	return kib >> 10, cmp.Or(err, scanErr)
}

// peak returns the most memory that the daemon has ever had resident, in MiB.
func (d *daemon) peak() int {
	d.t.Helper()
	peak, err := d.memory("VmHWM")
	must(d.t, err)
	return peak
}

// ownPeak returns the most memory, in MiB, that the daemon is seen to have during
// do, without the mapped files that the kernel can take back.
func (d *daemon) ownPeak(do func()) (peak int) {
	var sampler sync.WaitGroup
	defer sampler.Wait()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	sampler.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			own, err := d.memory("RssAnon")
			if peak = max(peak, own); err != nil {
				d.t.Error(err)
				return
			}
		}
	})
	do()
	return
}

func (d *daemon) mustStayUnder(mebibytes int) {
	d.t.Helper()
	peak := d.peak()
	if d.t.Logf("peak memory %d MiB", peak); peak > mebibytes {
		d.t.Errorf("memory reached %d MiB, and the cap is %d", peak, mebibytes)
	}
}

// cpu returns how long the daemon's threads have run.
func (d *daemon) cpu() (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", d.pid()))
	for _, thread := range threads {
		var ran time.Duration
		data, _ := os.ReadFile(thread)
		_, _ = fmt.Sscan(string(data), &ran)
		total += ran
	}
	return total
}

// prose returns about size bytes of lines, in words of which a few are common.
func prose(r *rand.Rand, size int) string {
	words := rand.NewZipf(r, 1.1, 2, 20_000)
	var b strings.Builder
	for n := 1; b.Len() < size; n++ {
		b.WriteString("w" + strconv.FormatUint(words.Uint64(), 26))
		if n%12 == 0 {
			b.WriteString(".\n")
		}
		b.WriteByte(' ')
	}
	return strings.ReplaceAll(b.String(), "\n ", "\n") + "\n"
}
