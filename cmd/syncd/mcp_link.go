package main

import (
	"cmp"
	"context"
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
	"github.com/syncd/syncd/cmd/syncd/internal/vaults"
)

// restartGrace is how long a daemon that went away gets to come back by itself.
const restartGrace = 3 * time.Second

// An mcpLink finds the daemon for the bridge, as often as it is lost.
type mcpLink struct {
	app   *app
	cfg   config.Config
	token string // a named one; "" is the owner's
	known bool   // there has been a daemon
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
	if endpoint.Token = cmp.Or(l.token, l.cfg.Token); endpoint.Token == "" {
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
	if l.app.api, err = client.New(client.Options{URL: info.URL, Token: endpoint.Token, CertFile: info.Cert}); err != nil {
		return endpoint, err
	}
	name, err := l.vault(ctx)
	if name != "" {
		endpoint.URL += "?vault=" + url.QueryEscape(name)
	}
	return endpoint, err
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
	args := []string{"serve", "--state", l.cfg.State}
	if file := l.app.flags.config; file != "" {
		args = append(args, "--config", file)
	}
	// A named token in the environment must not become the new daemon's owner.
	named := l.cfg.Token == l.token || auth.Named(l.cfg.State, l.cfg.Token)
	env := slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "SYNCD_MCP_TOKEN=") || named && strings.HasPrefix(v, "SYNCD_TOKEN=")
	})
	err = mcpbridge.StartDaemon(ctx, args, env, filepath.Join(l.cfg.State, "daemon.log"), found)
	l.known = err == nil
	return info, err
}

// vault returns the name under which the daemon serves --vault, adding it if need be.
func (l *mcpLink) vault(ctx context.Context) (string, error) {
	wanted, dir := l.app.flags.vault, l.app.vaultFolder()
	for attempt := 1; ; attempt++ {
		served, err := l.app.servedVaults(ctx)
		if err != nil || wanted == "" {
			return "", err
		}
		named := func(name string) bool {
			return slices.ContainsFunc(served, func(v vaults.Info) bool { return strings.EqualFold(v.Name, name) })
		}
		if !named(wanted) {
			wanted = cmp.Or(dir, wanted)
		}
		found, err := findVault(served, wanted)
		if err == nil || dir == "" {
			return found.Name, err
		}
		if l.token != "" {
			return "", fmt.Errorf("%w (a named token cannot)", err)
		}
		name := filepath.Base(dir)
		for n := 2; named(name); n++ {
			name = fmt.Sprintf("%s-%d", filepath.Base(dir), n)
		}
		// Another bridge may be adding it too, so look again whatever comes of this.
		_, err = l.app.api.Call(ctx, client.Request{Method: http.MethodPost, Path: "/v1/vaults", JSON: map[string]string{"name": name, "path": dir}}, &vaults.Info{})
		if err == nil || attempt == 3 {
			return name, err
		}
	}
}
