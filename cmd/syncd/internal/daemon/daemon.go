// Package daemon puts syncd's parts together. One process at a time holds a
// state directory, and when it stops it finishes the writes that it accepted.
package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/syncd/syncd/cmd/syncd/internal/auth"
	"github.com/syncd/syncd/cmd/syncd/internal/config"
	"github.com/syncd/syncd/cmd/syncd/internal/httpapi"
	"github.com/syncd/syncd/cmd/syncd/internal/mcpserver"
	"github.com/syncd/syncd/cmd/syncd/internal/reserveapi"
	"github.com/syncd/syncd/cmd/syncd/internal/statefile"
	"github.com/syncd/syncd/cmd/syncd/internal/vaults"
	"github.com/syncd/syncd/cmd/syncd/internal/web"
	"github.com/syncd/syncd/engine"
	"github.com/syncd/syncd/engine/reserve"
)

const (
	// settleWait is how long a start waits to learn that no vault will open.
	settleWait = time.Second
	// drainWait is how long a stop waits for clients. Writes are waited for to the end.
	drainWait = 10 * time.Second
	// replyWait is how long the replies of those writes then have to go out.
	replyWait = 2 * time.Second
)

// Options are what a daemon needs besides its user's settings.
type Options struct {
	Version string
	Log     *slog.Logger // nil logs nothing
	// Listening is called once, just before the first request is served.
	// [Once] calls it with no URL, as its vault's scan begins.
	Listening func(url string, set *vaults.Set)
	Intercept func(point string) error // see [engine.Options]
	Limits    httpapi.Limits
	// Accepted lets a test adjust each connection before it is served.
	Accepted  func(net.Conn)
	DrainWait time.Duration // how long a stop waits for clients; 0 is 10 seconds
}

// Run serves until ctx ends, and then returns nil once everything is closed.
func Run(ctx context.Context, cfg config.Config, opts Options) (err error) {
	p, err := claim(ctx, cfg, opts)
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.Close()) }()

	at, err := listen(cfg)
	if err != nil {
		return err
	}
	defer at.Close()
	if err := p.assemble(httpapi.Options{Hosts: at.hosts, Origins: cfg.Origins, Remote: at.remote}); err != nil {
		return err
	}
	settling, cancel := context.WithTimeout(ctx, settleWait)
	defer cancel()
	if err := p.set.Settle(settling); err != nil {
		return err
	}

	at.local.PID = os.Getpid()
	withdraw := announce(p.cfg.State, at.local, p.opts.Log)
	if opts.Listening != nil {
		opts.Listening(at.url, p.set)
	}
	return p.serve(ctx, at, withdraw)
}

// Once returns the daemon's handler for one command, with no listener and no
// watcher. Every request is the owner's, unless cfg.Token is a named token: then
// each must bring its token. It serves the vault at vaultDir, fully scanned; with
// "" it opens none, which is enough to manage tokens and vaults.
func Once(ctx context.Context, cfg config.Config, vaultDir string, opts Options) (http.Handler, io.Closer, error) {
	if vaultDir != "" {
		if err := vaults.CheckApart(cfg.State, vaultDir); err != nil {
			return nil, nil, err
		}
	}
	p, err := claim(ctx, cfg, opts)
	if err != nil {
		return nil, nil, err
	}
	named := auth.Named(p.cfg.State, cfg.Token)
	p.once = true
	if named {
		p.cfg.Token = ""
	}
	if err = p.assemble(httpapi.Options{InProcess: !named}); err == nil && vaultDir != "" {
		var e *engine.Engine
		if e, err = p.set.Use(vaultDir); err == nil {
			if opts.Listening != nil {
				opts.Listening("", p.set)
			}
			err = e.Ready(ctx)
		}
	}
	if err != nil {
		return nil, nil, errors.Join(err, p.Close())
	}
	return p.server, p, nil
}

// A process is the holder of a state directory.
type process struct {
	cfg     config.Config
	opts    Options
	once    bool // it serves one command
	set     *vaults.Set
	server  *httpapi.Server
	closers []io.Closer // closed last first
}

func claim(ctx context.Context, cfg config.Config, opts Options) (_ *process, err error) {
	if opts.Log == nil {
		opts.Log = slog.New(slog.DiscardHandler)
	}
	if cfg.State, err = filepath.Abs(cfg.State); err != nil {
		return nil, err
	}
	// Before anything is made there: nothing of syncd's is kept in a vault.
	for _, v := range cfg.Vaults {
		if err := vaults.CheckApart(cfg.State, v.Path); err != nil {
			return nil, err
		}
	}
	lock, err := lockState(ctx, cfg.State)
	if err != nil {
		return nil, err
	}
	return &process{cfg: cfg, opts: opts, closers: []io.Closer{lock}}, nil
}

// assemble opens the state and the vaults, and registers every front end.
func (p *process) assemble(api httpapi.Options) error {
	cfg, log := p.cfg, p.opts.Log
	keys, err := auth.Open(cfg.State, cfg.Token, log)
	if err != nil {
		return err
	}
	p.closers = append(p.closers, keys)

	book, err := reserve.Open(cfg.State, reserve.Options{StaleAfter: cfg.StaleAfter, Log: log})
	if err != nil {
		return err
	}
	p.closers = append(p.closers, book)

	metrics := httpapi.NewMetrics()
	p.set, err = vaults.Open(vaults.Options{
		State: cfg.State, Vaults: cfg.Vaults, Log: log, Manual: p.once, Moved: book.MoveVault,
		Engine: func(name, dir string) engine.Options {
			daily, templates := cfg.NotesOf(dir)
			return engine.Options{
				ReadOnly: cfg.ReadOnly, Poll: cfg.Poll, NoWatch: p.once, Daily: daily, Templates: templates,
				Retention: cfg.Retention, Embedding: cfg.Embedding, Reservations: book.ForVault(name, dir),
				Log: log, Observe: metrics.Observer(name), Intercept: p.opts.Intercept,
			}
		},
	})
	if err != nil {
		return err
	}
	p.closers = append(p.closers, p.set)

	api.Version, api.Log, api.Limits = p.opts.Version, log, p.opts.Limits
	api.Vaults, api.Keys, api.Metrics, api.ReadOnly = p.set, keys, metrics, cfg.ReadOnly
	api.Revoked = func(name string) error {
		if _, err := book.ReleaseAll(name, "owner"); err != nil {
			return fmt.Errorf("the token is revoked, but its reservations could not be ended, and last until they expire: %w", err)
		}
		return nil
	}
	api.Warnings = func() []string {
		warnings := append(statefile.Warnings(cfg.State), p.set.Warnings()...)
		if book.Notice != "" {
			warnings = append(warnings, book.Notice)
		}
		return warnings
	}
	p.server = httpapi.New(api)
	reserveapi.Register(p.server.API(), book, p.set)
	if !p.once { // one command has no use for it, and starts sooner without
		agents := mcpserver.New(p.set, book, p.opts.Version, log)
		p.closers = append(p.closers, agents)
		p.server.Mount("/mcp", agents)
	}
	return web.Register(p.server, p.set)
}

func (p *process) serve(ctx context.Context, at *endpoint, withdraw func()) error {
	var silent silentConns
	server := &http.Server{
		Handler:           p.server,
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		ConnState:         silent.track,
		ErrorLog:          slog.NewLogLogger(p.opts.Log.Handler(), slog.LevelWarn),
	}
	if accepted := p.opts.Accepted; accepted != nil {
		server.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
			accepted(conn)
			return ctx
		}
	}
	served := make(chan error, 1)
	go func() {
		served <- server.Serve(at.Listener)
		silent.close()
	}()
	var err error
	select {
	case err = <-served:
	case <-ctx.Done():
	}

	withdraw() // from here, a new daemon waits for the lock instead of giving up
	p.server.Drain()
	if shutDown(server, cmp.Or(p.opts.DrainWait, drainWait)) {
		return err
	}
	// A write that has begun will be made, so its client must stay to hear of it.
	err = errors.Join(err, p.set.Close())
	if !shutDown(server, replyWait) {
		server.Close()
	}
	return err
}

// shutDown reports whether every request ended in time.
func shutDown(server *http.Server, wait time.Duration) bool {
	ctx, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	return !errors.Is(server.Shutdown(ctx), context.DeadlineExceeded)
}

// Close gives up the state directory, after all that uses it.
func (p *process) Close() error {
	var failures []error
	for _, c := range slices.Backward(p.closers) {
		failures = append(failures, c.Close())
	}
	p.closers = nil
	return errors.Join(failures...)
}
