package mcpserver

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/syncd/syncd/cmd/syncd/internal/statefile"
	"github.com/syncd/syncd/cmd/syncd/internal/vaults"
	"github.com/syncd/syncd/engine"
)

func basicProjectTools() []tool {
	return []tool{
		define("list_workspaces", reads, "List the cloud workspaces. There are none.", listWorkspaces),
		define("create_memory_project", addsOnce, "Serve a folder as a project, making the folder if need be.", createProject),
		define("delete_project", replaces, "Stop serving a project. Its notes and their history stay.", deleteProject),
	}
}

const createdVersion = 1

// created is the projects that tools have made. They are kept in the state
// directory, since Basic Memory's config file is never written.
type created struct {
	changing sync.Mutex // one create or delete at a time

	mu       sync.Mutex
	bySource map[string]additions // nil until it is loaded
}

type additions struct {
	Projects []Project `json:"projects"`
	Default  string    `json:"default,omitempty"`
}

// with lets use see one source's additions, and saves them if it reports a change.
func (all *created) with(set *vaults.Set, log *slog.Logger, source string, use func(*additions) bool) error {
	all.mu.Lock()
	defer all.mu.Unlock()
	file := filepath.Join(set.State(), "basic-memory.json")
	if all.bySource == nil {
		loaded := map[string]additions{}
		if err := statefile.Load(file, createdVersion, &loaded, log, "create_memory_project brings each project back"); err != nil {
			return err
		}
		all.bySource = loaded
	}
	made := all.bySource[source]
	made.Projects = slices.Clone(made.Projects)
	if !use(&made) {
		return nil
	}
	all.bySource[source] = made
	return statefile.Save(file, createdVersion, all.bySource)
}

func (c *call) changeAdditions(use func(*additions) bool) error {
	return c.server.created.with(c.server.vaults, c.server.log, c.basic.Source, use)
}

// basicProjects returns the connection's projects, served or not, and its default's name.
func (c *call) basicProjects() (projects []Project, usual string, err error) {
	projects, usual = slices.Clone(c.basic.Projects), c.basic.Default
	err = c.changeAdditions(func(made *additions) bool {
		for _, p := range made.Projects {
			// It could take a configured project's name only while that one was not served.
			if i := slices.IndexFunc(projects, func(other Project) bool { return sameProject(other.Name, p.Name) }); i < 0 {
				projects = append(projects, p)
			} else if _, err := c.serving(projects[i]); err != nil {
				projects[i] = p
			}
		}
		if !c.basic.Pinned && slices.ContainsFunc(projects, func(p Project) bool { return p.Name == made.Default }) {
			usual = made.Default
		}
		return false
	})
	if c.basic.Pinned {
		projects = slices.DeleteFunc(projects, func(p Project) bool { return !sameProject(p.Name, usual) })
	}
	return projects, usual, err
}

// sameProject takes a project's name also as its permalinks spell it.
func sameProject(name, given string) bool {
	return strings.EqualFold(name, given) || given != "note" && engine.Slug(name) == given
}

func (t target) goesBy(project string) bool {
	return sameProject(t.name, project) || t.Dir() == filepath.Clean(project) || strings.EqualFold(projectID(t.Dir()), project)
}

func (c *call) serving(p Project) (*engine.Engine, error) {
	if p.Problem != "" {
		return nil, &engine.Error{Code: engine.CodeVaultUnavailable, Detail: fmt.Sprintf("the project %q is not served: %s", p.Name, p.Problem)}
	}
	e, err := c.server.vaults.Get(p.Vault)
	if codeOf(err) == engine.CodeNotFound || err == nil && e.Dir() != p.Dir {
		return nil, &engine.Error{Code: engine.CodeNotFound, Detail: fmt.Sprintf("the project %q is no longer served", p.Name)}
	}
	return e, err
}

// targetOfProject hides what .bmignore and the project's .gitignore name.
func (c *call) targetOfProject(p Project) (target, error) {
	e, err := c.serving(p)
	if err != nil {
		return target{}, err
	}
	t := c.targetOf(e)
	own, err := os.ReadFile(filepath.Join(e.Dir(), ".gitignore"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return target{}, &engine.Error{Code: engine.CodeVaultUnavailable, Detail: fmt.Sprintf("the .gitignore of %q cannot be read, so what it hides is not known; check its permissions", p.Name)}
	}
	t.name = p.Name
	if rules := c.basic.Ignore + "\n" + strings.TrimPrefix(string(own), "\ufeff"); strings.TrimSpace(rules) != "" {
		t.caller.Ignore = rules
	}
	return t, nil
}

func (c *call) basicTargets() (all []target) {
	projects, _, _ := c.basicProjects() // opening one reports the error
	for _, p := range projects {
		if t, err := c.targetOfProject(p); err == nil {
			all = append(all, t)
		}
	}
	return all
}

func (c *call) openBasic(project string) (target, error) {
	projects, usual, err := c.basicProjects()
	if err != nil {
		return target{}, err
	}
	if project == "" || c.basic.Pinned {
		project = usual
	}
	i := slices.IndexFunc(projects, func(p Project) bool { return sameProject(p.Name, project) })
	if i < 0 { // reservations and notices go by the vault
		i = slices.IndexFunc(projects, func(p Project) bool { return p.Vault == project || p.Dir == filepath.Clean(project) })
	}
	var t target
	if i >= 0 {
		t, err = c.targetOfProject(projects[i])
	} else {
		err = &engine.Error{
			Code: engine.CodeNotFound, Detail: fmt.Sprintf("no project is named %.80q", project),
			Suggestions: mapped(c.basicTargets(), func(t target) string { return t.name }),
		}
	}
	return t, withNext(err, "Call list_memory_projects for the projects.")
}

func listWorkspaces(*call, struct {
	OutputFormat string `json:"output_format,omitempty"`
}) (reply, error) {
	return reply{data: json.RawMessage(`{"workspaces":[],"count":0}`)}, nil
}

func (c *call) mayChangeProjects() error {
	switch {
	case c.identity.Caller.ReadOnly:
		return &engine.Error{Code: engine.CodeReadOnly, Detail: "this connection only reads, so it cannot make or remove a project"}
	case !c.identity.Owner:
		return &engine.Error{Code: engine.CodeForbidden, Detail: "only the owner makes and removes projects, and this connection has a named token"}
	case c.basic.Pinned:
		return &engine.Error{Code: engine.CodeForbidden, Detail: fmt.Sprintf("this connection is pinned to the project %q by --project, so it cannot make or remove one", c.basic.Default)}
	}
	return nil
}

func createProject(c *call, args struct {
	Name         string `json:"project_name"`
	Path         string `json:"project_path" jsonschema:"Absolute, or from ~"`
	SetDefault   bool   `json:"set_default,omitempty"`
	OutputFormat string `json:"output_format,omitempty"`
}) (reply, error) {
	if err := c.mayChangeProjects(); err != nil {
		return reply{}, err
	}
	name, dir := strings.TrimSpace(args.Name), ExpandHome(args.Path, c.basic.Home)
	if name == "" || !filepath.IsAbs(dir) {
		return reply{}, invalid("give a project_name, and a project_path that is absolute or starts with ~/")
	}
	c.server.created.changing.Lock()
	defer c.server.created.changing.Unlock()
	p, existed := Project{Name: name, Dir: engine.RealPath(dir)}, false
	for _, t := range c.basicTargets() {
		if named, same := sameProject(t.name, name), t.Dir() == p.Dir; named && same {
			p.Name, existed = t.name, true
		} else if named || same {
			return reply{}, invalid("the project %q is %s already; a name stands for one folder, and a folder has one name", t.name, t.Dir())
		}
	}
	if !existed {
		var err error
		if p.Vault, err = c.serveFolder(name, dir); err != nil {
			return reply{}, err
		}
		p.Dir = engine.RealPath(dir)
	}
	err := c.changeAdditions(func(made *additions) bool {
		if !existed {
			made.Projects = append(slices.DeleteFunc(made.Projects, func(old Project) bool { return sameProject(old.Name, name) }), p)
		}
		if args.SetDefault {
			made.Default = p.Name
		}
		return !existed || args.SetDefault
	})
	_, usual, _ := c.basicProjects()
	return reply{data: struct {
		Name          string `json:"name"`
		ID            string `json:"external_id"`
		Path          string `json:"path"`
		IsDefault     bool   `json:"is_default"`
		Created       bool   `json:"created"`
		AlreadyExists bool   `json:"already_exists"`
	}{p.Name, projectID(p.Dir), p.Dir, usual == p.Name, !existed, existed}}, err
}

// serveFolder returns the name of the vault that dir is, or now becomes.
func (c *call) serveFolder(name, dir string) (string, error) {
	served := c.server.vaults.List(c.identity.Caller)
	for _, v := range served {
		if engine.RealPath(v.Path) == engine.RealPath(dir) {
			return v.Name, nil
		}
	}
	_, missing := os.Stat(dir)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", invalid("cannot make the folder: %v", err)
	}
	info, err := c.server.vaults.Add(vaults.FreeName(served, name), dir)
	if err != nil && missing != nil {
		_ = os.Remove(dir) // only if it is still empty
	}
	return info.Name, err
}

// ExpandHome reads a leading ~ as a shell would, since a client's settings pass through none.
func ExpandHome(path, home string) string {
	if home != "" && (path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/")) {
		return filepath.Join(home, path[1:])
	}
	return path
}

func deleteProject(c *call, args struct {
	Name         string `json:"project_name"`
	DeleteNotes  bool   `json:"delete_notes,omitempty" jsonschema:"Always refused"`
	OutputFormat string `json:"output_format,omitempty"`
}) (reply, error) {
	if err := c.mayChangeProjects(); err != nil {
		return reply{}, err
	}
	if args.DeleteNotes {
		return reply{}, withNext(invalid("syncd never deletes a project's notes with it, since that could not be undone, and nothing was changed"),
			"Call again without delete_notes. The user can then remove the folder.")
	}
	c.server.created.changing.Lock()
	defer c.server.created.changing.Unlock()
	t, err := c.open(cmp.Or(strings.TrimSpace(args.Name), " "))
	if err != nil {
		return reply{}, err
	}
	if usual, err := c.open(""); err == nil && usual.Engine == t.Engine {
		return reply{}, withNext(invalid("%q is the default project, and nothing was changed", t.name), "Call create_memory_project with set_default for another first.")
	}
	if _, err := c.server.vaults.Remove(t.Name()); err != nil {
		return reply{}, err
	}
	r := reply{data: struct {
		Name    string `json:"name"`
		Path    string `json:"path"`
		Deleted bool   `json:"deleted"`
	}{t.name, t.Dir(), true}, notice: "Its notes and their history stay."}
	if slices.ContainsFunc(c.basic.Projects, func(p Project) bool { return p.Dir == t.Dir() }) {
		r.notice += " The next connection serves it again, unless the user takes it out of Basic Memory's config.json."
	}
	return r, c.changeAdditions(func(made *additions) bool {
		made.Projects = slices.DeleteFunc(made.Projects, func(p Project) bool { return p.Dir == t.Dir() })
		return true
	})
}

func withConstrainedProject(c *call, _ members, r reply, err error) (reply, error) {
	data := membersOf(r.data)
	data.set("constrained_project", nil)
	if c.basic.Pinned {
		data.set("constrained_project", c.basic.Default)
	}
	r.data = data
	for _, p := range c.basic.Projects {
		if p.Problem != "" && (!c.basic.Pinned || p.Name == c.basic.Default) {
			r.notice += fmt.Sprintf("The project %q is not served: %s. ", p.Name, p.Problem)
		}
	}
	return r, err
}
