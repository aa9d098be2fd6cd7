package embed

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

// maxLoad is how long a request runs on after its caller has stopped waiting.
const maxLoad = 10 * time.Minute

type answer struct {
	resp *http.Response
	body []byte
	err  error
}

// exchange sends a request, and waits for the reply until ctx ends.
//
// Ollama gives up loading a model when the client that asked for it hangs up, so
// a model that loads more slowly than we wait would never load. One abandoned
// request is therefore left to run on. One is enough to keep the load going.
func (c *Client) exchange(ctx context.Context, body []byte) (*http.Response, []byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	c.mu.Lock()
	if c.open.Err() != nil {
		c.mu.Unlock()
		return nil, nil, errors.New("the client is closed")
	}
	request, hangUp := context.WithCancel(c.open)
	answers := make(chan answer, 1)
	c.exchanges.Go(func() { answers <- c.send(request, body) })
	c.exchanges.Add(1) // for the wait below
	c.mu.Unlock()
	finish := func() {
		hangUp()
		c.exchanges.Done()
	}

	select {
	case a := <-answers:
		finish()
		return a.resp, a.body, a.err
	case <-ctx.Done():
	}
	if c.runningOn.CompareAndSwap(false, true) {
		go func() {
			defer finish()
			defer c.runningOn.Store(false)
			select {
			case <-answers:
			case <-time.After(maxLoad):
			}
		}()
	} else {
		finish()
	}
	return nil, nil, fmt.Errorf("it has not answered yet, and may be loading its model (%w)", ctx.Err())
}

func (c *Client) send(ctx context.Context, body []byte) answer {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url.String(), bytes.NewReader(body))
	if err != nil {
		return answer{err: err}
	}
	req.Header.Set("Content-Type", "application/json")
	if c.key != "" {
		req.Header.Set("Authorization", "Bearer "+c.key)
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return answer{err: err}
	}
	defer resp.Body.Close()
	body, err = io.ReadAll(io.LimitReader(resp.Body, maxReply))
	return answer{resp: resp, body: body, err: err}
}
