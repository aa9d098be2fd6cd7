//go:build linux

package torture

import (
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/syncd/syncd/engine"
)

// numbered repeats a format n times, with each %d the count so far.
func numbered(format, between string, n int) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.ReplaceAll(format, "%d", fmt.Sprint(i))
	}
	return strings.Join(parts, between)
}

func searching(query string) string { return "GET /v1/search?q=" + url.QueryEscape(query) }

func batchOf(folder string, n int) string {
	return `{"writes":[` + numbered(`{"action":"put","path":"`+folder+`/%d.md","content":"note %d"}`, ",", n) + `]}`
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) { clear(p); return len(p), nil }

// cost returns the CPU time that the daemon spent, and the bytes that it allocated, during do.
func (d *daemon) cost(do func()) (time.Duration, float64) {
	const allocated = "go_memstats_alloc_bytes_total"
	bytes := d.gauges()[allocated]
	cpu := d.cpu()
	do()
	cpu = d.cpu() - cpu
	return cpu, d.gauges()[allocated] - bytes
}

func TestLoadLimitsRefuseWhatIsPastThem(t *testing.T) {
	d := newDaemon(t, nil)
	d.write("small.md", "kept\n")
	d.start()
	d.ready()
	sending := func(route, body string) func() reply { return func() reply { return d.do(route, body) } }
	announcing := func(route string, size int) func() reply {
		return func() reply {
			return d.refusalOn(d.begin(route, fmt.Sprint("Content-Length: ", size)))
		}
	}
	streaming := func(route string, size int64) func() reply {
		return func() reply { return d.do(route, io.LimitReader(zeros{}, size)) }
	}
	type refusal struct {
		name       string
		send       func() reply
		status     int
		code, says string
		allocates  float64 // MiB, at most
	}
	overMiB := `"` + strings.Repeat("x", mib+1) + `"`
	cases := []refusal{
		{"a note, announced", announcing("PUT /v1/notes/a.md", 32*mib+1), 413, "too_large", "32 MiB", 2},
		{"a note, streamed", streaming("PUT /v1/notes/a.md", 32*mib+1), 413, "too_large", "32 MiB", 128},
		{"a note, in JSON", sending("POST /v1/notes", `{"title":"a","content":"`+strings.Repeat("x", 32*mib+1)+`"}`), 413, "too_large", "32 MiB", 400},
		{"a note, by a patch that multiplies", sending("PATCH /v1/notes/a.md",
			`{"create":true,"ops":[{"op":"append","content":"`+strings.Repeat("x", 100_000)+`"},{"op":"replace","find":"x","count":100000,"content":"`+strings.Repeat("y", 100_000)+`"}]}`), 413, "too_large", "32 MiB", 16},
		{"frontmatter of a new note", sending("POST /v1/notes", `{"title":"a","properties":{"p":`+overMiB+`}}`), 413, "too_large", "1 MiB", 64},
		{"frontmatter, by a patch", sending("PATCH /v1/notes/small.md", `{"ops":[{"op":"set_property","key":"p","value":`+overMiB+`}]}`), 413, "too_large", "1 MiB", 64},
		{"an attachment, announced", announcing("PUT /v1/files/a.bin", 1<<30+1), 413, "too_large", "1 GiB", 2},
		{"a query's length", sending(searching(strings.Repeat("a ", 4096)+"a"), ""), 400, "invalid_query", "8", 2},
		{"a query's depth", sending(searching(strings.Repeat("(", 65)+"a"+strings.Repeat(")", 65)), ""), 400, "invalid_query", "64", 2},
		{"a batch", sending("POST /v1/batch", batchOf("b", 1001)), 413, "too_large", "1000", 8},
		{"a batch of millions", sending("POST /v1/batch", `{"writes":[`+strings.Repeat("{},", 2_000_000)+`{}]}`), 413, "too_large", "1000", 32},
	}
	if long {
		cases = append(cases, refusal{"an attachment, streamed", streaming("PUT /v1/files/a.bin", 1<<30+1), 413, "too_large", "1 GiB", 32})
	}
	for _, c := range cases {
		var a reply
		cpu, allocated := d.cost(func() { a = c.send() })
		t.Logf("%s: %v of CPU, %.1f MiB allocated", c.name, cpu.Round(100*time.Microsecond), allocated/mib)
		if a.status != c.status || !strings.Contains(a.body, c.code) || !strings.Contains(a.body, c.says) {
			t.Errorf("%s: got %v; want %d %s, naming %q", c.name, a, c.status, c.code, c.says)
		}
		if allocated > c.allocates*mib || cpu > 5*time.Second {
			t.Errorf("%s costs too much to refuse", c.name)
		}
	}
	d.mustStayUnder(400)
	left, _ := os.ReadDir(d.vault)
	if kept := d.read("small.md"); len(left) != 1 || kept != "kept\n" {
		t.Errorf("refused requests changed the vault: %v, %.40q", left, kept)
	}
	if _, used := diskUsage(d.state); used > 8*mib {
		t.Errorf("refused requests left %d MiB of state", used/mib)
	}
}

// A file cannot be refused, so it is reported, and the part past the limit is not read.
func TestLoadLimitsReportFilesThatArePastThem(t *testing.T) {
	d := newDaemon(t, nil)
	bomb := "---\nk0: &k0 [x, x, x, x, x, x, x, x, x]\n"
	for i := range 30 {
		bomb += fmt.Sprintf("k%d: &k%[1]d [%s]\n", i+1, numbered(fmt.Sprint("*k", i), ", ", 9))
	}
	d.write("aliases.md", bomb+"---\nheron\n")
	d.write("long.md", "---\nk: "+strings.Repeat("x", 2*mib)+"\n---\nheron\n")
	d.write("heron.md", "")
	must(t, os.Truncate(d.path("heron.md"), sized[int64](33, 1024)*mib))
	d.start()
	d.ready()
	for route, want := range map[string]int{"GET /v1/problems?kind=frontmatter": 2, "GET /v1/problems?kind=too_large": 1, searching("heron"): 3} {
		if list := as[engine.Paged](d.succeed(route, nil)); list.Total != want {
			t.Errorf("%s finds %d; want %d", route, list.Total, want)
		}
	}
	d.mustStayUnder(200)
}
