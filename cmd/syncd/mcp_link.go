package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/syncd/syncd/cmd/syncd/internal/auth"
	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/cmd/syncd/internal/config"
	"github.com/syncd/syncd/cmd/syncd/internal/daemon"
	"github.com/syncd/syncd/cmd/syncd/internal/mcpbridge"
	"github.com/syncd/syncd/cmd/syncd/internal/mcpserver"
	"github.com/syncd/syncd/cmd/syncd/internal/vaults"
	"github.com/syncd/syncd/engine"
)

// restartGrace is how long a daemon that went away gets to come back by itself.
// It outlasts the service's RestartSec, whose daemon has the user's settings.
const restartGrace = 8 * time.Second

// An mcpLink finds the daemon for the bridge, as often as it is lost. A later
// daemon gives it no more access than the first did, and the same vault.
type mcpLink struct {
	app   *app
	cfg   config.Config
	token string                 // a named one; "" is the owner's
	tools string                 // the groups to offer; "" is all
	basic *mcpserver.BasicMemory // nil without --basic-memory
	known bool                   // there has been a daemon

	connected bool
	readOnly  bool        // the first daemon was
	home      vaults.Info // the connection's default vault, once it has one
	serveArgs []string    // what starts a daemon like the last one
}

func (l *mcpLink) connect(ctx context.Context) (mcpbridge.Endpoint, error) {
	for attempt := 1; ; attempt++ {
		endpoint, err := l.connectOnce(ctx)
		if err == nil || attempt == 3 || endpoint.URL == "" || client.Code(err) != "" {
			return endpoint, err
		}
		if err := sleep(ctx, 300*time.Millisecond); err != nil { // it may have been stopping
			return endpoint, err
		}
	}
}

func (l *mcpLink) connectOnce(ctx context.Context) (endpoint mcpbridge.Endpoint, err error) {
	info, err := l.daemon(ctx)
	if err != nil {
		return endpoint, err
	}
	endpoint.Token = cmp.Or(l.token, l.cfg.Token)
	if endpoint.Token == "" {
		if endpoint.Token, err = auth.OwnerToken(l.cfg.State); err != nil {
			return endpoint, err
		}
	}
	transport, err := client.Transport(info.Cert)
	if err != nil {
		return endpoint, err
	}
	endpoint.URL = info.URL + "/mcp"
	endpoint.Client = &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	if l.app.api, err = clientOf(info, endpoint.Token); err != nil {
		return endpoint, err
	}
	readOnly, err := l.isReadOnly(ctx, info)
	if err != nil {
		return endpoint, err
	}
	if l.readOnly && !readOnly {
		return endpoint, errors.New("the daemon was read-only when this connection began, and now takes writes; restart the MCP client to use it")
	}
	served, err := l.app.servedVaults(ctx)
	if err != nil {
		return endpoint, err
	}
	var home vaults.Info
	if l.basic != nil {
		err = l.serveProjects(ctx)
		endpoint.Header = l.basic.Header()
	} else {
		home, err = l.vault(ctx, served)
	}
	if err != nil {
		return endpoint, err
	}
	if !l.connected {
		l.connected, l.readOnly = true, readOnly
	}
	l.serveArgs = l.argsFor(served, readOnly)
	l.home = home
	endpoint.URL += "?" + url.Values{"vault": {home.Name}, "tools": {l.tools}}.Encode()
	return endpoint, nil
}

// isReadOnly reports whether the daemon refuses everyone's writes.
func (l *mcpLink) isReadOnly(ctx context.Context, info daemon.Info) (bool, error) {
	var who struct {
		Owner    bool `json:"owner"`
		ReadOnly bool `json:"read_only"`
	}
	whoami := client.Request{Path: "/v1/whoami"}
	if _, err := l.app.api.Call(ctx, whoami, &who); err != nil || who.Owner || !who.ReadOnly {
		return who.ReadOnly, err
	}
	// A named token's answer may be about the token, so this one question is the owner's.
	token, err := auth.OwnerToken(l.cfg.State)
	if err != nil {
		return false, err
	}
	owner, err := clientOf(info, token)
	if err == nil {
		_, err = owner.Call(ctx, whoami, &who)
	}
	return who.ReadOnly, err
}

// argsFor returns what a daemon had on its command line, as far as that decides
// what an agent reaches.
func (l *mcpLink) argsFor(served []vaults.Info, readOnly bool) (args []string) {
	if readOnly {
		args = append(args, "--read-only")
	}
	for _, v := range served {
		inFile := slices.ContainsFunc(l.cfg.Vaults, func(c config.Vault) bool { return engine.RealPath(c.Path) == engine.RealPath(v.Path) })
		if v.Configured && !inFile {
			args = append(args, v.Path)
		}
	}
	return args
}

func (l *mcpLink) daemon(ctx context.Context) (info daemon.Info, err error) {
	found := func() (ok bool) {
		info, ok = daemon.Find(l.cfg.State)
		return ok
	}
	grace, cancel := context.WithTimeout(ctx, restartGrace)
	defer cancel()
	if found() || l.known && mcpbridge.Await(grace, found) {
		l.known = true
		return info, nil
	}
	args := append([]string{"serve", "--state", l.cfg.State}, l.serveArgs...)
	if file := l.app.flags.config; file != "" {
		args = append(args, "--config", file)
	}
	// A named token in the environment must not become the new daemon's owner.
	named := l.cfg.Token == l.token || auth.Named(l.cfg.State, l.cfg.Token)
	env := slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "SYNCD_MCP_TOKEN=") || named && strings.HasPrefix(v, "SYNCD_TOKEN=")
	})
	err = mcpbridge.StartDaemon(ctx, args, env, filepath.Join(l.cfg.State, "daemon.log"), found)
	l.known = l.known || err == nil
	return info, err
}

// vault returns the connection's default vault: the one it has had, else --vault,
// else the first.
func (l *mcpLink) vault(ctx context.Context, served []vaults.Info) (vaults.Info, error) {
	switch {
	case l.home.Name != "":
		i := slices.IndexFunc(served, func(v vaults.Info) bool { return engine.RealPath(v.Path) == engine.RealPath(l.home.Path) })
		if dir := l.app.vaultFolder(); i < 0 && dir == engine.RealPath(l.home.Path) {
			return l.findOrAdd(ctx, dir)
		} else if i < 0 {
			return vaults.Info{}, fmt.Errorf("the daemon no longer serves %s, this connection's vault; add it with `syncd vault add DIR`, or restart the MCP client", l.home.Path)
		}
		return served[i], nil
	case l.app.flags.vault != "":
		return l.findOrAdd(ctx, l.app.flags.vault)
	case len(served) > 0:
		return served[0], nil
	}
	return vaults.Info{}, nil
}

// findOrAdd returns --vault as the daemon serves it, adding it if need be.
func (l *mcpLink) findOrAdd(ctx context.Context, wanted string) (vaults.Info, error) {
	dir := l.app.vaultFolder()
	for attempt := 1; ; attempt++ {
		served, err := l.app.servedVaults(ctx)
		if err != nil {
			return vaults.Info{}, err
		}
		named := func(name string) bool {
			return slices.ContainsFunc(served, func(v vaults.Info) bool { return strings.EqualFold(v.Name, name) })
		}
		if !named(wanted) {
			wanted = cmp.Or(dir, wanted)
		}
		found, err := findVault(served, wanted)
		if err == nil || dir == "" {
			return found, err
		}
		if l.token != "" {
			return found, fmt.Errorf("%w (a named token cannot)", err)
		}
		name := filepath.Base(dir)
		for n := 2; named(name); n++ {
			name = fmt.Sprintf("%s-%d", filepath.Base(dir), n)
		}
		// Another bridge may be adding it too, so look again whatever comes of this.
		_, err = l.app.api.Call(ctx, client.Request{Method: http.MethodPost, Path: "/v1/vaults", JSON: map[string]string{"name": name, "path": dir}}, &found)
		if err == nil || attempt == 3 {
			return found, err
		}
	}
}
