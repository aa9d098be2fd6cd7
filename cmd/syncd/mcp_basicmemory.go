package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/cmd/syncd/internal/mcpserver"
	"github.com/syncd/syncd/cmd/syncd/internal/vaults"
	"github.com/syncd/syncd/engine"
)

// basicMemoryConfig is what syncd heeds of Basic Memory's config.json. It never writes it.
type basicMemoryConfig struct {
	Projects            map[string]basicMemoryProject `json:"projects"`
	Default             string                        `json:"default_project"`
	ProjectInPermalinks bool                          `json:"permalinks_include_project"`
	KebabFileNames      bool                          `json:"kebab_filenames"`
	OverwriteByDefault  bool                          `json:"write_note_overwrite_default"`
}

type basicMemoryProject struct {
	Path string `json:"path"`
	Mode string `json:"mode"`
}

// UnmarshalJSON also takes a bare path, as older config files have.
func (p *basicMemoryProject) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &p.Path) == nil {
		return nil
	}
	type fields basicMemoryProject
	return json.Unmarshal(data, (*fields)(p))
}

func expandHome(path string) string {
	home, _ := os.UserHomeDir() // without one, the path stays as it is
	return mcpserver.ExpandHome(path, home)
}

func (a *app) basicMemoryDir() string {
	if dir := a.getenv("BASIC_MEMORY_CONFIG_DIR"); dir != "" {
		return expandHome(dir)
	}
	if dir := a.getenv("XDG_CONFIG_HOME"); dir != "" {
		return filepath.Join(dir, "basic-memory")
	}
	return expandHome("~/.basic-memory")
}

// basicMemoryFlags returns --basic-memory, and the project that --project pins.
func basicMemoryFlags(cmd *cobra.Command) (on bool, pin string, err error) {
	on, pin = cmd.Flag("basic-memory").Value.String() == "true", cmd.Flag("project").Value.String()
	switch {
	case cmd.Flag("project").Changed && !on:
		err = usagef("--project names one of Basic Memory's; add --basic-memory, or use --vault")
	case cmd.Flag("project").Changed && strings.TrimSpace(pin) == "":
		err = usagef("--project is empty; give a project's name")
	}
	return on, pin, err
}

// addBasicMemory puts the flags into a client's settings, and the config's folder if
// only this environment leads there.
func (a *app) addBasicMemory(cmd *cobra.Command, entry *mcpEntry) error {
	on, pin, err := basicMemoryFlags(cmd)
	if !on || err != nil {
		return err
	}
	entry.Args = append(entry.Args, "--basic-memory")
	if pin != "" {
		entry.Args = append(entry.Args, "--project", pin)
	}
	dir, err := filepath.Abs(a.basicMemoryDir())
	if err == nil && dir != expandHome("~/.basic-memory") {
		env := map[string]string{"BASIC_MEMORY_CONFIG_DIR": dir}
		maps.Copy(env, entry.Env)
		entry.Env = env
	}
	return err
}

// basicMemory reads the settings of a connection with --basic-memory, or returns nil.
func (a *app) basicMemory(cmd *cobra.Command) (*mcpserver.BasicMemory, error) {
	on, pin, err := basicMemoryFlags(cmd)
	if !on || err != nil {
		return nil, err
	}
	file, vault := filepath.Join(a.basicMemoryDir(), "config.json"), a.vaultFolder()
	cfg, source := basicMemoryConfig{ProjectInPermalinks: true}, engine.RealPath(file)
	switch data, err := os.ReadFile(file); {
	case errors.Is(err, fs.ErrNotExist) && a.flags.vault != "":
		source = cmp.Or(vault, a.flags.vault)
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no %s; set BASIC_MEMORY_CONFIG_DIR to its folder, or give --vault DIR", file)
	case err != nil:
		return nil, err
	default:
		if err := json.Unmarshal([]byte(strings.TrimPrefix(string(data), "\ufeff")), &cfg); err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", file, err)
		}
	}
	ignore, err := os.ReadFile(filepath.Join(a.basicMemoryDir(), ".bmignore"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	b := &mcpserver.BasicMemory{
		Source: source, Default: cmp.Or(pin, cfg.Default), Pinned: pin != "", Ignore: string(ignore), Home: expandHome("~"),
		ProjectInPermalinks: cfg.ProjectInPermalinks, KebabFileNames: cfg.KebabFileNames, OverwriteByDefault: cfg.OverwriteByDefault,
	}
	for _, name := range slices.Sorted(maps.Keys(cfg.Projects)) {
		p, given := mcpserver.Project{Name: name}, cfg.Projects[name]
		switch dir := expandHome(given.Path); {
		case given.Mode != "" && !strings.EqualFold(given.Mode, "local"):
			p.Problem = fmt.Sprintf("its mode is %q, and syncd serves only local folders", given.Mode)
		case !filepath.IsAbs(dir):
			p.Problem = fmt.Sprintf("its path %q is not absolute; mend it in %s", given.Path, file)
		default:
			p.Dir = engine.RealPath(dir)
		}
		b.Projects = append(b.Projects, p)
	}
	return b, nil
}

// serveProjects finds each project's vault in a daemon. The first time, it adds those
// that are missing, and settles the default; later, what was removed stays removed.
func (l *mcpLink) serveProjects(ctx context.Context) error {
	b, first := l.basic, !l.connected
	if first && l.app.flags.vault != "" {
		if err := l.addVaultAsProject(ctx); err != nil {
			return err
		}
	}
	for i := range b.Projects {
		p := &b.Projects[i]
		if p.Dir == "" || b.Pinned && !strings.EqualFold(p.Name, b.Default) {
			continue
		}
		name, err := l.serveProject(ctx, *p, first)
		p.Vault, p.Problem = name, ""
		if err != nil {
			p.Problem = err.Error()
		}
	}
	if !first {
		return nil
	}
	usual := slices.IndexFunc(b.Projects, func(p mcpserver.Project) bool { return strings.EqualFold(p.Name, b.Default) })
	if b.Default == "" {
		usual = slices.IndexFunc(b.Projects, func(p mcpserver.Project) bool { return p.Problem == "" })
	}
	for _, p := range b.Projects {
		if p.Problem != "" {
			l.app.warn("the project %q is not served: %s", p.Name, p.Problem)
		}
	}
	if usual >= 0 {
		b.Default = b.Projects[usual].Name
	} else if b.Pinned && !l.servesVaultNamed(ctx, b.Default) {
		return fmt.Errorf("%s has no project %q; check --project", b.Source, b.Default)
	}
	return nil
}

// servesVaultNamed allows for a project that a tool made, which only the daemon knows of.
func (l *mcpLink) servesVaultNamed(ctx context.Context, name string) bool {
	served, _ := l.app.servedVaults(ctx) // it has just answered
	return vaults.FreeName(served, name) != vaults.FreeName(nil, name)
}

// addVaultAsProject makes --vault the default project. If the config file does not
// name its folder, it is named by --project, or else as the daemon names it.
func (l *mcpLink) addVaultAsProject(ctx context.Context) error {
	b, dir, name := l.basic, l.app.vaultFolder(), ""
	at := func(p mcpserver.Project) bool { return p.Dir == dir && dir != "" }
	if !slices.ContainsFunc(b.Projects, at) {
		v, err := l.findOrAdd(ctx, l.app.flags.vault)
		if err != nil {
			return err
		}
		dir, name = engine.RealPath(v.Path), v.Name
	}
	named := func(name string) bool {
		return slices.ContainsFunc(b.Projects, func(p mcpserver.Project) bool { return strings.EqualFold(p.Name, name) })
	}
	if i := slices.IndexFunc(b.Projects, at); i >= 0 {
		name = b.Projects[i].Name
	} else {
		if b.Pinned {
			name = b.Default
		}
		if named(name) {
			return fmt.Errorf("--vault is %s, but the project %q is another folder in %s; leave --vault out", dir, name, b.Source)
		}
		b.Projects = append(b.Projects, mcpserver.Project{Name: name, Dir: dir})
	}
	if b.Pinned && !strings.EqualFold(name, b.Default) {
		return fmt.Errorf("--vault is the project %q, and --project is %q; give one of them", name, b.Default)
	}
	b.Default = name
	return nil
}

// serveProject returns the name of a project's vault, which is the project's if that is free.
func (l *mcpLink) serveProject(ctx context.Context, p mcpserver.Project, add bool) (name string, err error) {
	for range 3 { // another bridge may be adding it too
		served, listing := l.app.servedVaults(ctx)
		if listing != nil {
			return "", listing
		}
		if i := slices.IndexFunc(served, func(v vaults.Info) bool { return engine.RealPath(v.Path) == p.Dir }); i >= 0 {
			return served[i].Name, nil
		}
		if !add {
			return "", errors.New("the daemon no longer serves its folder; restart the MCP client")
		}
		var added vaults.Info
		body := map[string]string{"name": vaults.FreeName(served, p.Name), "path": p.Dir}
		if _, err = l.app.api.Call(ctx, client.Request{Method: http.MethodPost, Path: "/v1/vaults", JSON: body}, &added); err == nil {
			return added.Name, nil
		}
	}
	return "", err
}
