// Package embed cuts notes into passages, and asks a model's server to embed or
// rerank them. It guarantees that a vector which it returns is usable and
// belongs to its text, whatever the server replies, and that text goes only to
// the address given.
package embed

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	maxReply      = 64 << 20
	maxRetryAfter = time.Hour
	minQuote      = 3 // a shorter input is in most messages by chance
)

// Client talks to one endpoint. It is safe for concurrent use.
type Client struct {
	url        *url.URL
	model, key string
	http       *http.Client

	mu        sync.Mutex
	notBefore time.Time // from a Retry-After

	open      context.Context // ends at Close
	close     context.CancelFunc
	exchanges sync.WaitGroup
	runningOn atomic.Bool // a request that nobody waits for is still under way
}

// NewEmbedder returns a client of the OpenAI-compatible /embeddings under base.
func NewEmbedder(base, model, key string) (*Client, error) {
	return newClient(base, "embeddings", model, key)
}

// NewReranker returns a client of llama.cpp's /rerank under base. It shares the
// embedder's key only if it is the same server; embedder may be nil.
func NewReranker(base, model string, embedder *Client) (*Client, error) {
	c, err := newClient(base, "rerank", model, "")
	if err == nil && embedder != nil && embedder.url.Scheme == c.url.Scheme && embedder.url.Host == c.url.Host {
		c.key = embedder.key
	}
	return c, err
}

func newClient(base, endpoint, model, key string) (*Client, error) {
	u, err := url.Parse(base)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("it must be an http or https address, such as http://127.0.0.1:11434/v1")
	}
	u.Path, u.RawPath = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/"+endpoint)+"/"+endpoint, ""
	open, stop := context.WithCancel(context.Background())
	return &Client{open: open, close: stop, url: u, model: model, key: key, http: &http.Client{
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// Close ends every request and connection.
func (c *Client) Close() {
	c.mu.Lock() // so that no exchange starts after the wait has
	c.close()
	c.mu.Unlock()
	c.exchanges.Wait()
	c.http.CloseIdleConnections()
}

// Wait returns how much longer the server has asked to be left alone. Until then
// calls fail without reaching it.
func (c *Client) Wait() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return max(0, time.Until(c.notBefore))
}

// A replyError is a reply that is a refusal, or makes no sense. It holds the
// server's own words only if they quote no input, which is a note's text.
type replyError struct {
	reason string
	// ofInput says that other input might fare better: servers refuse one that is
	// too long with 400, 413, 422 or 500, and some make NaN of a few.
	ofInput bool
}

func (e *replyError) Error() string { return e.reason }

func blamesInput(err error) bool {
	var reply *replyError
	return errors.As(err, &reply) && reply.ofInput
}

func (c *Client) describe(err error) error {
	if err == nil {
		return nil
	}
	var withURL *url.Error // would show a secret in the address
	if errors.As(err, &withURL) {
		err = withURL.Err
	}
	return fmt.Errorf("%s://%s%s: %w", c.url.Scheme, c.url.Host, c.url.Path, err)
}

func (c *Client) post(ctx context.Context, inputs []string, request, reply any) error {
	if wait := c.Wait(); wait > 0 {
		return &replyError{reason: fmt.Sprintf("it has asked for a pause, of %v more", wait.Round(time.Second))}
	}
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	resp, body, err := c.exchange(ctx, body)
	if err != nil {
		return err
	}
	if resp.StatusCode != http.StatusOK {
		return c.refused(resp)
	}
	if said, failed := errorIn(body); failed {
		if quotes(said, inputs) {
			said = "(left out, since it quotes the text that was sent)"
		}
		return &replyError{fmt.Sprintf("it answered with the error %.300q", said), true}
	}
	if json.Unmarshal(body, reply) != nil {
		return &replyError{"its reply is not the JSON expected", true}
	}
	return nil
}

// errorIn reads the error that some servers put in a reply of 200: as text, or as
// an object with a message.
func errorIn(body []byte) (message string, found bool) {
	var reply struct{ Error json.RawMessage }
	var object struct{ Message string }
	switch {
	case json.Unmarshal(body, &reply) != nil:
	case json.Unmarshal(reply.Error, &message) == nil:
	case json.Unmarshal(reply.Error, &object) == nil:
		message = cmp.Or(object.Message, string(reply.Error))
	}
	return Clip(message, 300), message != ""
}

// quotes reports whether a message holds one of the inputs, or a few words of one.
func quotes(message string, inputs []string) bool {
	const run = 20 // bytes
	return slices.ContainsFunc(inputs, func(input string) bool {
		for i := 0; i+run <= len(message); i++ {
			if strings.Contains(input, message[i:i+run]) {
				return true
			}
		}
		return len(input) >= minQuote && strings.Contains(message, input)
	})
}

func (c *Client) refused(resp *http.Response) error {
	err := &replyError{reason: fmt.Sprintf("it answered %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))}
	switch resp.StatusCode {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity, http.StatusInternalServerError:
		err.ofInput = true
	case http.StatusUnauthorized, http.StatusForbidden:
		err.reason += "; check SYNCD_EMBED_KEY"
	case http.StatusNotFound:
		err.reason += fmt.Sprintf("; check the address, and that it has the model %q", c.model)
	case http.StatusNotImplemented:
		err.reason += "; start llama-server with --embeddings or --reranking"
	}
	if wait := retryAfter(resp.Header.Get("Retry-After")); wait > 0 {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.notBefore, err.ofInput = time.Now().Add(wait), false
	}
	return err
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	if at, err := http.ParseTime(header); err == nil {
		return min(time.Until(at), maxRetryAfter)
	}
	return 0
}

// places returns, for each of a reply's items, which of n inputs it is for.
// Items without an index are in order.
func places(n, items int, index func(item int) *int) ([]int, error) {
	if items != n {
		return nil, &replyError{reason: fmt.Sprintf("it gave %d results for %d inputs", items, n), ofInput: n > 1}
	}
	out, seen := make([]int, n), make([]bool, n)
	for item := range out {
		at := item
		if i := index(item); i != nil {
			at = *i
		}
		if at < 0 || at >= n || seen[at] {
			return nil, &replyError{reason: "its results are not numbered like the inputs", ofInput: n > 1}
		}
		out[item], seen[at] = at, true
	}
	return out, nil
}
