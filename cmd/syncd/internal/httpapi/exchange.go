package httpapi

import (
	"net/http"
	"sync"
	"time"

	"github.com/syncd/syncd/engine"
)

const (
	// stride is how far a client must get within each Stall.
	stride = 32 << 10
	// small bodies and replies are charged to no budget, so they get through
	// however many large ones are stuck.
	small = 64 << 10
)

// An exchange is one request's writer, and what the request holds. Its turn is
// taken after its body has come and given up before its reply goes, so no turn
// is ever spent waiting on a client.
type exchange struct {
	http.ResponseWriter
	admission *admission
	control   http.ResponseController
	route     string

	class    class
	turn     *gate
	parked   *gate
	turnMu   sync.Mutex // for those two, as park runs on another goroutine
	charged  int64      // to the budget of bodies
	promised int64      // from the budget of replies

	status int
	sent   bool // the status has been passed on
	timed  bool // a write deadline is set
	failed error
}

func (a *admission) begin(w http.ResponseWriter, r *http.Request) *exchange {
	x := &exchange{ResponseWriter: w, admission: a, control: *http.NewResponseController(w), route: "other"}
	if r.ContentLength != 0 {
		// This also bounds net/http's draining of a body that is refused unread.
		_ = x.control.SetReadDeadline(time.Now().Add(a.Stall))
	}
	return x
}

func (x *exchange) admit(r *http.Request, route *route, c class) error {
	x.class = c
	if c == uploading && r.ContentLength > engine.MaxFileSize {
		return bodyTooLarge(engine.MaxFileSize)
	}
	if r.ContentLength != 0 {
		r.Body = &pacedBody{ReadCloser: r.Body, x: x}
	}
	if err := route.refuseUnread(r); err != nil {
		return err
	}
	if route.bodyLimit > 0 {
		if err := x.readBody(r, route); err != nil {
			return err
		}
	}
	if c == free {
		return nil
	}
	gate := &x.admission.gates[c]
	if err := gate.enter(r.Context(), x.admission.Wait); err != nil {
		return err
	}
	x.turnMu.Lock()
	defer x.turnMu.Unlock()
	x.turn = gate
	return nil
}

// park gives the turn back for good. Otherwise writes that wait for a flood of
// files to be read would keep out the ones that need not.
func (x *exchange) park() {
	x.turnMu.Lock()
	defer x.turnMu.Unlock()
	if x.turn != nil && x.turn.parking.TryAcquire(1) {
		x.turn.parked.Add(1)
		x.turn.leave()
		x.turn, x.parked = nil, x.turn
	}
}

func (x *exchange) release() {
	x.turnMu.Lock()
	defer x.turnMu.Unlock()
	if x.parked != nil {
		x.parked.parked.Add(-1)
		x.parked.parking.Release(1)
		x.parked = nil
	}
	if x.turn != nil {
		x.turn.leave()
		x.turn = nil
	}
	x.admission.refund(x.admission.bodies, x.charged)
	x.charged = 0
}

// WriteHeader holds the status back until the reply's size is known.
func (x *exchange) WriteHeader(status int) {
	if x.status == 0 {
		x.status = status
	}
}

func (x *exchange) send() {
	if x.sent {
		return
	}
	x.sent = true
	x.WriteHeader(http.StatusOK)
	switch x.status {
	case http.StatusServiceUnavailable:
		x.Header().Set("Retry-After", "1")
	case http.StatusUnauthorized:
		x.Header().Set("WWW-Authenticate", `Bearer realm="syncd"`)
	}
	if x.class != streaming {
		x.release()
	}
	x.ResponseWriter.WriteHeader(x.status)
}

// expect charges for a reply of this size until it is written, and reports
// whether there is room for it. A handler that knows the size can ask before it
// spends memory on encoding.
func (x *exchange) expect(size int) bool {
	more := min(int64(size), x.admission.Bytes) - x.promised
	if size <= small || more <= 0 {
		return true
	}
	if !x.admission.charge(x.admission.replies, more) {
		return false
	}
	x.promised += more
	return true
}

func (x *exchange) delivered() {
	x.admission.refund(x.admission.replies, x.promised)
	x.promised = 0
}

func (x *exchange) Write(p []byte) (n int, err error) {
	if x.failed != nil {
		return 0, x.failed
	}
	defer x.delivered()
	if !x.expect(len(p)) && !x.sent && x.class == reading { // a write's reply must go: it has happened
		x.status = 0
		x.Header().Del("Content-Length")
		x.Header().Del("Etag")
		writeProblem(x, errOverloaded)
		return len(p), nil
	}
	x.send()
	for n < len(p) && x.failed == nil {
		x.extend()
		var wrote int
		wrote, x.failed = x.ResponseWriter.Write(p[n:min(n+stride, len(p))])
		n += wrote
	}
	return n, x.failed
}

func (x *exchange) extend() {
	_ = x.control.SetWriteDeadline(time.Now().Add(x.admission.Stall))
	x.timed = true
}

// FlushError leaves no deadline set, as one would end a quiet HTTP/2 stream.
func (x *exchange) FlushError() error {
	x.send()
	if x.failed == nil {
		x.extend()
		x.failed = x.control.Flush()
	}
	if x.failed == nil {
		_ = x.control.SetWriteDeadline(time.Time{})
		x.timed = false
	}
	return x.failed
}

func (x *exchange) Flush() { _ = x.FlushError() }

func (x *exchange) Unwrap() http.ResponseWriter { return x.ResponseWriter }

func (x *exchange) finish() {
	x.send()
	x.release()
	x.delivered()
	if !x.timed {
		x.extend()
	}
}
