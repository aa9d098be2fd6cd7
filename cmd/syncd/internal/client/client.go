// Package client calls a daemon's HTTP API, over the network or inside this
// process. It sends its token to that daemon alone, through no proxy and no
// redirect, and returns every refusal as an [*Error].
package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine"
)

// Options say which daemon to call.
type Options struct {
	URL, Token string
	CertFile   string       // the daemon's own certificate, the only one trusted
	Handler    http.Handler // if set, is called in place of the network
}

// Client calls one daemon. It is safe for concurrent use once its fields are set.
type Client struct {
	Vault string // "" is the daemon's first
	Agent string // who writes; "" is the token's name

	url, token string
	transport  http.RoundTripper
}

// New returns a client. It does not connect.
func New(opts Options) (*Client, error) {
	c := &Client{url: opts.URL, token: opts.Token, transport: inProcess{opts.Handler}}
	if opts.Handler != nil {
		c.url = "http://localhost"
		return c, nil
	}
	var err error
	c.transport, err = Transport(opts.CertFile)
	return c, err
}

// Transport returns a transport for a daemon on this machine. The certificate
// is pinned: it is made out to the machine's public name, not to loopback.
func Transport(certFile string) (http.RoundTripper, error) {
	transport := &http.Transport{DisableCompression: true}
	if certFile == "" {
		return transport, nil
	}
	data, err := os.ReadFile(certFile)
	if err != nil {
		return nil, fmt.Errorf("cannot read the daemon's certificate: %w", err)
	}
	var pinned [][]byte
	for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
		pinned = append(pinned, block.Bytes)
	}
	transport.TLSClientConfig = &tls.Config{InsecureSkipVerify: true, VerifyConnection: func(s tls.ConnectionState) error {
		if !slices.ContainsFunc(pinned, func(der []byte) bool { return bytes.Equal(der, s.PeerCertificates[0].Raw) }) {
			return fmt.Errorf("its certificate is not the one in %s; restart the daemon if that was renewed", certFile)
		}
		return nil
	}}
	return transport, nil
}

// Request is one call.
type Request struct {
	Method string            // "" is GET
	Path   string            // not yet escaped
	Query  map[string]string // empty values are left out
	Header map[string]string // likewise
	JSON   any               // the body, unless Body is set
	Body   io.Reader
}

// Error is a refusal by the daemon.
type Error struct {
	Problem engine.Error
	Reply   []byte // as it was sent
}

func (e *Error) Error() string { return e.Problem.Detail }

// Code returns the code of the refusal in err, or "".
func Code(err error) engine.Code {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Problem.Code
	}
	return ""
}

// Open makes a call and returns the reply's body, which the caller closes.
func (c *Client) Open(ctx context.Context, r Request) (io.ReadCloser, error) {
	req, err := c.build(ctx, r)
	if err != nil {
		return nil, err
	}
	resp, err := c.transport.RoundTrip(req)
	if err != nil {
		return nil, fmt.Errorf("no answer from the daemon at %s: %w", c.url, err)
	}
	if resp.StatusCode < 300 {
		return resp.Body, nil
	}
	defer resp.Body.Close()
	refusal := &Error{}
	refusal.Reply, _ = io.ReadAll(resp.Body)
	if json.Unmarshal(refusal.Reply, &refusal.Problem) != nil || refusal.Problem.Detail == "" {
		return nil, fmt.Errorf("%s answered %s, and not as syncd does", c.url, resp.Status)
	}
	return nil, refusal
}

// Call makes a call, decodes the JSON reply into reply unless that is nil, and
// also returns it as it was sent.
func (c *Client) Call(ctx context.Context, r Request, reply any) ([]byte, error) {
	body, err := c.Open(ctx, r)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	data, err := io.ReadAll(body)
	if err == nil && reply != nil {
		err = json.Unmarshal(data, reply)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the daemon's reply: %w", err)
	}
	return data, nil
}

func (c *Client) build(ctx context.Context, r Request) (*http.Request, error) {
	query := url.Values{}
	for key, value := range r.Query {
		if value != "" {
			query.Set(key, value)
		}
	}
	if c.Vault != "" {
		query.Set("vault", c.Vault)
	}
	header := http.Header{}
	if r.Body == nil && r.JSON != nil {
		data, err := json.Marshal(r.JSON)
		if err != nil {
			return nil, err
		}
		r.Body = bytes.NewReader(data)
		header.Set("Content-Type", "application/json")
	}
	set := func(key, value string) {
		if value != "" {
			header.Set(key, value)
		}
	}
	for key, value := range r.Header {
		set(key, value)
	}
	set("Syncd-Agent", c.Agent)
	set("Authorization", strings.TrimSpace("Bearer "+c.token))
	target := url.URL{Path: r.Path, RawQuery: query.Encode()}
	req, err := http.NewRequestWithContext(ctx, r.Method, c.url+target.String(), r.Body)
	if err == nil {
		req.Header = header
	}
	return req, err
}
