package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/syncd/syncd/engine"
)

// A call is one use of a tool.
type call struct {
	origin
	ctx    context.Context
	server *Server
	client string // the name that the client gives itself

	proposed *engine.Result // its write, if that was only stored
}

func (s *Server) newCall(ctx context.Context, extra *mcp.RequestExtra) *call {
	from := originOf(extra)
	return &call{origin: from, ctx: engine.OnWait(ctx, from.identity.Park), server: s, client: from.session.client}
}

func (c *call) remember(project, agent string) {
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	r := c.registrations()
	if r.byProject == nil {
		r.byProject = map[string]string{}
	}
	if _, known := r.byProject[project]; known || len(r.byProject) < maxProjects {
		r.byProject[project] = agent
	}
	r.latest = agent
}

// registrations returns the connection's, which last until it ends. The caller holds the server's mu.
func (c *call) registrations() *registrations { return &c.session.registrations }

// ownAgent returns the agent that the connection goes by in a project, or "".
func (c *call) ownAgent(project string) string {
	if !c.identity.Owner {
		return c.identity.Caller.Name
	}
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	return cmp.Or(c.session.byProject[project], c.session.latest, c.agent)
}

// inVault holds the arguments that every note tool takes. The instructions explain them.
type inVault struct {
	Project      string `json:"project,omitempty"`
	OutputFormat string `json:"output_format,omitempty"`
}

// writing holds the arguments that every tool that writes takes.
type writing struct {
	inVault
	AgentName    string `json:"agent_name,omitempty"`
	ExpectedHash string `json:"expected_hash,omitempty" jsonschema:"The checksum that you read"`
	DryRun       bool   `json:"dry_run,omitempty"`

	itemize bool // have the result say what happens to each file
}

func (w writing) ifMatch() string { return strings.Trim(w.ExpectedHash, `" `) }

// A target is the vault of a call, and who calls.
type target struct {
	*engine.Engine
	ctx    context.Context
	caller engine.Caller
	name   string // the project, as this connection calls it
}

// targets returns the vaults that are open to the connection.
func (c *call) targets() []target {
	if c.basic != nil {
		return c.basicTargets()
	}
	return mapped(c.server.vaults.All(), c.targetOf)
}

func (c *call) targetOf(e *engine.Engine) target {
	return target{Engine: e, ctx: c.ctx, caller: c.identity.Caller, name: e.Name()}
}

func (c *call) open(project string) (target, error) {
	if c.basic != nil {
		return c.openBasic(project)
	}
	e, err := c.server.vaults.Get(cmp.Or(project, c.vault))
	if err != nil && project != "" {
		for _, other := range c.server.vaults.All() {
			if strings.EqualFold(other.Name(), project) || other.Dir() == filepath.Clean(project) {
				e, err = other, nil
			}
		}
	}
	if err != nil {
		return target{}, withNext(err, "Call list_memory_projects for the vaults, or leave project out.")
	}
	return c.targetOf(e), nil
}

// awaitScan gives a first scan a moment to end: a client's first call often
// comes right after it started the daemon.
func (c *call) awaitScan(project string) {
	if t, err := c.open(project); err == nil {
		ctx, cancel := context.WithTimeout(c.ctx, 2*time.Second)
		defer cancel()
		_ = t.Ready(ctx) // else the reply says that it is stale
	}
}

// address returns the vault that an identifier is in, and its {id} there.
func (c *call) address(project, identifier string) (target, string, error) {
	t, id, _, err := c.locate(project, identifier)
	return t, id, err
}

// addressToRemove is address for a delete or a move, which takes no doubtful name.
func (c *call) addressToRemove(project, identifier string) (target, string, error) {
	t, id, doubtful, err := c.locate(project, identifier)
	if doubtful {
		err = withNext(invalid("%.200q could start with a folder or with the project %q, and nothing was changed", identifier, t.name),
			fmt.Sprintf("If you mean the project, call again with project=%q and identifier=%.200q. Else call list_directory to find it.", t.name, id))
	}
	return t, id, err
}

// locate takes a leading name for a project only if nothing has the whole
// identifier, and for another project only if no folder has that name either.
// It is doubtful if the name could be a folder's all the same.
func (c *call) locate(project, identifier string) (t target, id string, doubtful bool, err error) {
	id, isURL := strings.CutPrefix(strings.TrimSpace(identifier), "memory://")
	id = strings.TrimPrefix(id, "/")
	if t, err = c.open(project); err != nil {
		return t, id, false, err
	}
	if plain, err := url.PathUnescape(id); isURL && err == nil && plain != id && !t.knows(id) {
		id = plain
	}
	head, rest, nested := strings.Cut(id, "/")
	if !nested || rest == "" {
		return t, id, false, nil
	}
	for _, other := range append([]target{t}, c.targets()...) {
		named := strings.EqualFold(other.name, head) || strings.EqualFold(strings.ReplaceAll(other.name, " ", "-"), head) || engine.Slug(other.name) == head && head != "note"
		if !named || project != "" && other.Engine != t.Engine || t.knows(id) || t.hasFolder(id) {
			continue
		}
		isFolder := t.hasFolder(head) || t.hasFolder(strings.ReplaceAll(head, "-", " ")) // as a permalink spells it
		if other.Engine == t.Engine {
			next, _, _ := strings.Cut(rest, "/")
			return t, rest, !isURL && isFolder && !strings.EqualFold(next, head), nil
		}
		if !isFolder {
			// A deleted folder leaves no trace, so a repeated call would end up here.
			t = other
			return t, rest, !isURL && t.hasFolder(rest), nil
		}
	}
	return t, id, false, nil
}

func (t target) knows(id string) bool {
	_, err := t.History(t.ctx, t.caller, engine.HistoryRequest{Page: engine.Page{Limit: 1}, ID: id})
	return codeOf(err) != engine.CodeNotFound
}

func (t target) hasFolder(path string) bool {
	list, err := t.Folder(t.ctx, t.caller, engine.FolderRequest{Page: engine.Page{Limit: 1}, Folder: strings.TrimSuffix(path, "*")})
	return err == nil && list.Total > 0
}

// writer is the agent named, else the connection's, else the client.
func (c *call) writer(project, agent string) (engine.Caller, error) {
	agent = cmp.Or(agent, c.ownAgent(project))
	caller, err := c.identity.As(agent)
	if err != nil {
		return engine.Caller{}, err
	}
	if c.identity.Owner && agent == "" {
		if client, err := c.identity.As(c.client); err == nil {
			caller = client
		}
	}
	return caller, nil
}

func (c *call) write(t target, args writing, w engine.Write) (engine.Result, error) {
	caller, err := c.writer(t.Name(), args.AgentName)
	if err != nil {
		return engine.Result{}, err
	}
	c.rememberWriter(caller.Name)
	caller.Ignore = t.caller.Ignore
	result, err := t.Write(t.ctx, caller, w, engine.WriteOptions{Itemize: args.itemize, DryRun: args.DryRun})
	if result.Action == "proposed" {
		c.proposed = &result
	}
	return result, err
}
