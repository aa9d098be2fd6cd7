package lspserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/engine"
)

// Search is what [Options.Connect] has to go by.
type Search struct {
	Folders []string // the workspace's
	Files   []string // the open ones
	Start   bool     // start the daemon if none runs
}

// Vault is one vault of a running daemon.
type Vault struct {
	API    *client.Client
	Dir    string
	Locate func(file string) (path string, inside bool)
}

// ErrNoVault is Connect's answer where there is nothing to serve. The editor is not told.
var ErrNoVault = errors.New("no vault holds this workspace")

const (
	reconnectEvery = 500 * time.Millisecond
	searchEvery    = 5 * time.Second // for a vault, where there has been none
	pollEvery      = 2 * time.Second
)

// A signal wakes a goroutine. Several that are sent while it is busy count as one.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) send() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// A link is the way to the daemon, while there is one.
type link struct {
	vault      atomic.Pointer[Vault]
	connecting chan struct{} // a lock whose waiters can be cancelled
	retry      signal
}

func newLink() link { return link{connecting: make(chan struct{}, 1), retry: newSignal()} }

// connect returns the vault, finding it first if need be.
func (s *server) connect(ctx context.Context, start bool) (*Vault, error) {
	select {
	case s.link.connecting <- struct{}{}:
		defer func() { <-s.link.connecting }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if v := s.link.vault.Load(); v != nil {
		return v, nil
	}
	search := Search{Folders: s.folders, Start: start}
	for _, b := range s.newCall().buffers {
		search.Files = append(search.Files, b.file)
	}
	v, err := s.opts.Connect(ctx, search)
	if err == nil {
		s.link.vault.Store(v)
		s.link.retry.send()
	}
	return v, err
}

// followChanges keeps a feed open, and wakes the documents for what it tells. Only its
// first try starts a daemon: one that the person has stopped stays so until they ask for something.
func (s *server) followChanges() {
	pause := searchEvery
	for first := true; s.life.Err() == nil; first = false {
		v, err := s.connect(s.life, first)
		if err == nil {
			pause = reconnectEvery
			s.readFeed(v)
			s.link.vault.CompareAndSwap(v, nil)
		} else if first && !errors.Is(err, ErrNoVault) {
			s.warn("%v", err)
		}
		if err == nil { // connect has sent a signal, which would make a refused feed a busy loop
			sleep(s.life, reconnectEvery)
			continue
		}
		select {
		case <-s.life.Done():
		case <-s.link.retry:
		case <-time.After(pause):
		}
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// readFeed returns when the feed ends.
func (s *server) readFeed(v *Vault) {
	feed, err := v.API.Open(s.life, client.Request{Path: "/v1/changes", Header: map[string]string{"Accept": "text/event-stream"}})
	if err != nil {
		return
	}
	defer feed.Close()
	s.eachDocument(func(d *document) { d.inStep = false }) // for whatever happened while there was no feed
	for lines := bufio.NewScanner(feed); lines.Scan(); {
		var change engine.Change
		if data, isEvent := strings.CutPrefix(lines.Text(), "data: "); isEvent && json.Unmarshal([]byte(data), &change) == nil {
			s.eachDocument(func(d *document) { d.hear(change) })
		}
	}
}

// poll wakes the documents for what no feed tells of: a change of reservations, or
// typing in another buffer, which is not worth a look at each of them for each key.
func (s *server) poll() {
	var last, now []byte
	for s.life.Err() == nil {
		sleep(s.life, pollEvery)
		if v := s.link.vault.Load(); v != nil {
			now, _ = v.API.Call(s.life, client.Request{Path: "/v1/reservations"}, nil) // the feed finds out if the daemon is gone
		}
		s.mu.Lock()
		if s.typed || !bytes.Equal(now, last) {
			s.wakeAll()
		}
		last, s.typed = now, false
		s.mu.Unlock()
	}
}

// eachDocument updates every document, and wakes it.
func (s *server) eachDocument(update func(*document)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, d := range s.documents {
		update(d)
		d.wake.send()
	}
}
