package client

import (
	"context"
	"fmt"
	"io"
	"net/http"
)

// inProcess calls a handler as a server would, streaming its reply.
type inProcess struct{ handler http.Handler }

func (t inProcess) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(req.Context())
	req = req.Clone(ctx)
	req.RequestURI = req.URL.RequestURI()
	switch {
	case req.Body == nil:
		req.Body = http.NoBody
	case req.ContentLength == 0 && req.Body != http.NoBody:
		req.ContentLength = -1 // a server's way to say "unknown"
	}
	reader, writer := io.Pipe()
	w := &pipeResponse{PipeWriter: writer, header: http.Header{}, started: make(chan struct{})}
	body := &pipeBody{PipeReader: reader, cancel: cancel, ended: make(chan struct{})}
	go func() {
		defer close(body.ended)
		defer func() {
			if cause := recover(); cause != nil {
				w.WriteHeader(http.StatusInternalServerError)
				writer.CloseWithError(fmt.Errorf("the reply was cut short: %v", cause))
			}
		}()
		t.handler.ServeHTTP(w, req)
		w.WriteHeader(http.StatusOK)
		writer.Close()
	}()
	<-w.started
	return &http.Response{StatusCode: w.status, Status: http.StatusText(w.status), Body: body}, nil
}

type pipeResponse struct {
	*io.PipeWriter
	header  http.Header
	status  int
	started chan struct{}
}

func (w *pipeResponse) Header() http.Header { return w.header }

func (w *pipeResponse) WriteHeader(status int) {
	if w.status == 0 {
		w.status = status
		close(w.started)
	}
}

func (w *pipeResponse) Write(data []byte) (int, error) {
	w.WriteHeader(http.StatusOK)
	return w.PipeWriter.Write(data)
}

func (w *pipeResponse) Flush() { w.WriteHeader(http.StatusOK) }

type pipeBody struct {
	*io.PipeReader
	cancel context.CancelFunc
	ended  chan struct{}
}

// Close waits for the handler, so that what it uses can be closed next.
func (b *pipeBody) Close() error {
	b.cancel()
	err := b.PipeReader.Close()
	<-b.ended
	return err
}
