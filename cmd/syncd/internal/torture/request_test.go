//go:build linux

package torture

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/syncd/syncd/engine"
)

// object is JSON as a client would write it, free of the daemon's own types.
type object = map[string]any

// A reply is a whole HTTP reply, or the reason that none came.
type reply struct {
	status int // 0 if err is set
	header http.Header
	body   string
	err    error

	t     *testing.T
	route string
}

// request builds one such as "GET /v1/tags" with the owner's token. The body is
// a string, an io.Reader, nil, or a value to send as JSON. Headers are names and
// values in turn.
func (d *daemon) request(route string, body any, headers ...string) *http.Request {
	var content io.Reader
	switch body := body.(type) {
	case nil:
	case string:
		content = strings.NewReader(body)
	case io.Reader:
		content = body
	default:
		data, err := json.Marshal(body)
		if err != nil {
			panic(err)
		}
		content = bytes.NewReader(data)
		headers = append(headers, "Content-Type", "application/json")
	}
	method, path, _ := strings.Cut(route, " ")
	req, err := http.NewRequest(method, d.url+strings.ReplaceAll(path, " ", "%20"), content)
	if err != nil {
		panic(err)
	}
	req.Header.Set("Authorization", "Bearer "+d.token)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	return req
}

// do sends a request, from any goroutine. It never fails the test.
func (d *daemon) do(route string, body any, headers ...string) reply {
	r := reply{t: d.t, route: route}
	res, err := d.client.Do(d.request(route, body, headers...))
	if r.err = err; err != nil {
		return r
	}
	defer res.Body.Close()
	data, err := io.ReadAll(res.Body)
	if r.err = err; err == nil {
		r.status, r.header, r.body = res.StatusCode, res.Header, string(data)
	}
	return r
}

func (r reply) String() string {
	if r.err != nil {
		return fmt.Sprintf("%.200s: %.500v", r.route, r.err)
	}
	return fmt.Sprintf("%.200s: %d %.700s", r.route, r.status, r.body)
}

func (r reply) ok() bool { return r.status/100 == 2 }

// want ends the test unless the reply has this status. It is for the test's own goroutine.
func (r reply) want(status int) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("%v; want %d", r, status)
	}
	return r
}

// refused ends the test unless the reply is a problem of this status and code.
func (r reply) refused(status int, code engine.Code) {
	r.t.Helper()
	if problem := as[engine.Error](r.want(status)); problem.Code != code || problem.Detail == "" {
		r.t.Fatalf("%v; want %s", r, code)
	}
}

// as decodes a reply's JSON.
func as[T any](r reply) (v T) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.body), &v); err != nil {
		r.t.Errorf("%v: %v", r, err)
	}
	return v
}

func appendOp(line string) object {
	return object{"ops": []object{{"op": "append", "content": line}}}
}

func hashOf(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

func (d *daemon) status() engine.Status {
	d.t.Helper()
	return as[engine.Status](d.do("GET /v1/status", nil).want(http.StatusOK))
}

// await asks for the status, which prompts no work, until it is as wanted.
func (d *daemon) await(what string, wanted func(engine.Status) bool) (s engine.Status) {
	d.t.Helper()
	eventually(d.t, func() error {
		r := d.do("GET /v1/status", nil)
		if !d.alive() {
			d.t.Fatalf("the daemon ended with %v", d.cmd.ProcessState)
		}
		if r.ok() {
			if s = as[engine.Status](r); wanted(s) {
				return nil
			}
		}
		return fmt.Errorf("want %s; %v", what, r)
	})
	return s
}

// ready waits until the vault is healthy and has nothing left to do.
func (d *daemon) ready() engine.Status {
	d.t.Helper()
	return d.await("a ready vault", func(s engine.Status) bool { return s.State == "ready" && !s.Stale && s.Pending == 0 })
}

// agree ends the test unless the files, Badger and Bluge agree.
func (d *daemon) agree() {
	d.t.Helper()
	r := d.do("POST /v1/verify", nil).want(http.StatusOK)
	if v := as[engine.Verdict](r); !v.OK || v.Stale {
		d.t.Fatalf("the files and the stores differ: %v", r)
	}
}
