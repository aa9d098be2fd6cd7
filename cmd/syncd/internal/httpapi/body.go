package httpapi

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"time"
	"unicode/utf8"

	"github.com/syncd/syncd/engine"
)

const (
	// maxJSON has room for the largest note with its escapes.
	maxJSON = 2 * engine.MaxNoteSize
	// maxValues bounds what a body decodes to, which is many times its size when
	// it is all brackets and commas.
	maxValues = 200_000
)

// A pacedBody fails once its client stalls or trickles, and remembers why.
type pacedBody struct {
	io.ReadCloser
	x      *exchange
	due    int // bytes until the deadline is extended
	failed error
}

func (b *pacedBody) Read(p []byte) (int, error) {
	if b.due <= 0 {
		_ = b.x.control.SetReadDeadline(time.Now().Add(b.x.admission.Stall))
		b.due = stride
	}
	n, err := b.ReadCloser.Read(p)
	b.due -= n
	switch {
	case err == nil:
		return n, nil
	case errors.Is(err, io.EOF):
		_ = b.x.control.SetReadDeadline(time.Time{})
		b.due = stride
		return n, io.EOF
	case errors.Is(err, os.ErrDeadlineExceeded):
		b.failed = problem(http.StatusRequestTimeout, engine.CodeInvalidRequest, "the body stopped coming, and nothing was written; send it again")
	default:
		b.failed = badRequest("the body was cut short (%v), and nothing was written; send it again", err)
	}
	return n, b.failed
}

// A heldBody is a body in memory.
type heldBody struct {
	*bytes.Reader
	data []byte
}

func (heldBody) Close() error { return nil }

// readBody charges for bytes as they arrive, not as they are announced, so that
// a client cannot reserve memory by promising a body.
func (x *exchange) readBody(r *http.Request, route *route) error {
	limit := route.bodyLimit
	if r.ContentLength > limit {
		return bodyTooLarge(limit)
	}
	if r.ContentLength > 0 {
		limit = r.ContentLength
	}
	var data []byte
	for r.ContentLength != 0 {
		if len(data) == cap(data) {
			size := min(max(2*int64(len(data)), stride), limit+1) // one more, to meet the end
			if size > small {
				if !x.admission.charge(x.admission.bodies, size-x.charged) {
					return errOverloaded
				}
				x.charged = size
			}
			data = append(make([]byte, 0, size), data...)
		}
		n, err := r.Body.Read(data[len(data):cap(data)])
		if data = data[:len(data)+n]; int64(len(data)) > limit {
			return bodyTooLarge(route.bodyLimit)
		}
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
	}
	r.Body = heldBody{bytes.NewReader(data), data}
	if route.json {
		r.Header.Set("Content-Type", jsonType) // curl -d calls it a form
	}
	if route.json || route.class == calling {
		return checkJSON(data)
	}
	return nil
}

func bodyTooLarge(limit int64) error {
	switch limit {
	case engine.MaxNoteSize:
		return refuse(engine.CodeTooLarge, "a note is at most %d MiB; split it, or store it as an attachment", limit>>20)
	case engine.MaxFileSize:
		return refuse(engine.CodeTooLarge, "an attachment upload is at most %d GiB; copy a larger file into the vault's folder", limit>>30)
	}
	return refuse(engine.CodeTooLarge, "a JSON body is at most %d MiB, and a note %d MiB; send less at once", limit>>20, engine.MaxNoteSize>>20)
}

func checkJSON(data []byte) error {
	// The decoder would put U+FFFD in the note, and say nothing.
	if !utf8.Valid(data) {
		return badRequest("the body is not UTF-8; convert it, or PUT the note's bytes as they are")
	}
	values, quoted := 0, false
	for i := 0; i < len(data) && values <= maxValues; i++ {
		switch c := data[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case !quoted && (c == ',' || c == '[' || c == '{'):
			values++
		}
	}
	if values > maxValues {
		return refuse(engine.CodeTooLarge, "a JSON body holds at most %d values, and a batch %d writes; send less at once", maxValues, engine.MaxBatch)
	}
	return nil
}
