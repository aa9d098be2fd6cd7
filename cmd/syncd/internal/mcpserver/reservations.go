package mcpserver

import (
	"cmp"

	"github.com/syncd/syncd/engine"
	"github.com/syncd/syncd/engine/reserve"
)

func reservationTools() []tool {
	return []tool{
		define("ensure_project", addsOnce, "Make a project for reservations. A vault is one already, by its name or path.", ensureProject),
		define("register_agent", adds, "Get a name to reserve and write under. This connection's writes use it from then on.", registerAgent),
		define("file_reservation_paths", adds, "Reserve paths or globs for a time. In a vault, nobody else can write to what you hold exclusively. Check conflicts: those were not granted.", reservePaths),
		define("release_file_reservations", replaces, "Release your reservations: all of them, or those named.", releasePaths),
		define("renew_file_reservations", adds, "Extend your reservations: all of them, or those named.", renewPaths),
		define("force_release_file_reservation", replaces, "Release the reservation of an agent that has been idle for long, and tell it.", forceRelease),
		define("list_file_reservations", reads, "List who has reserved what.", listReservations),
		define("fetch_inbox", reads, "Read your notices, newest first: forced releases, and outside edits of what you hold.", fetchInbox),
	}
}

type inProject struct {
	ProjectKey string `json:"project_key,omitempty"`
}

type acting struct {
	inProject
	AgentName string `json:"agent_name,omitempty"`
}

type selecting struct {
	acting
	Paths []string `json:"paths,omitempty"`
	IDs   []int64  `json:"file_reservation_ids,omitempty"`
}

// project returns the key to use, and the name under which registrations in it are remembered.
func (c *call) project(args inProject) (key, name string) {
	key = args.ProjectKey
	if t, err := c.open(key); err == nil { // which waits for a vault that is opening
		key = t.Name()
	}
	p, _ := c.server.book.EnsureProject(engine.Caller{ReadOnly: true}, key) // only looks
	return key, cmp.Or(p.Vault, p.Slug)
}

func (c *call) actor(args acting) (reserve.Actor, error) {
	key, name := c.project(args.inProject)
	return c.actorNamed(key, cmp.Or(args.AgentName, c.ownAgent(name)))
}

func (c *call) actorNamed(key, agent string) (reserve.Actor, error) {
	caller, err := c.identity.As(agent)
	if c.identity.Owner {
		caller.Name = agent
	}
	return reserve.Actor{Project: key, Caller: caller, Token: !c.identity.Owner}, err
}

// fromBook replies with JSON. The book's errors name the next step themselves.
func fromBook[T any](data T, err error) (reply, error) { return reply{data: data}, withNext(err, "") }

func ensureProject(c *call, args struct {
	HumanKey string `json:"human_key" jsonschema:"A vault's name or path, or any text"`
}) (reply, error) {
	_, _ = c.open(args.HumanKey) // if it is a vault that is opening, wait for it
	return fromBook(c.server.book.EnsureProject(c.identity.Caller, args.HumanKey))
}

func registerAgent(c *call, args struct {
	inProject
	Program string `json:"program,omitempty"`
	Model   string `json:"model,omitempty"`
	Name    string `json:"name,omitempty" jsonschema:"Made up if left out. The same name again is the same agent"`
}) (reply, error) {
	key, project := c.project(args.inProject)
	who, err := c.actorNamed(key, args.Name)
	if err != nil {
		return reply{}, err
	}
	agent, err := c.server.book.Register(who, args.Program, args.Model)
	if err == nil {
		c.remember(project, agent.Name)
	}
	r, err := fromBook(agent, err)
	if c.session.id == "" && c.identity.Owner {
		r.notice = "This client keeps no session, so pass this name as agent_name in every call."
	}
	return r, err
}

func reservePaths(c *call, args struct {
	acting
	Paths      []string `json:"paths" jsonschema:"Files, folders or globs such as Projects/**/*.md"`
	TTLSeconds *int64   `json:"ttl_seconds,omitempty" jsonschema:"3600 by default, 60 at least"`
	Exclusive  *bool    `json:"exclusive,omitempty" jsonschema:"true by default; shared leases do not conflict with each other"`
	Reason     string   `json:"reason,omitempty" jsonschema:"Shown to those whom it holds up"`
}) (reply, error) {
	who, err := c.actor(args.acting)
	if err != nil {
		return reply{}, err
	}
	return fromBook(c.server.book.Reserve(who, reserve.Request{
		Paths: args.Paths, Reason: args.Reason,
		TTL: *cmp.Or(args.TTLSeconds, new(int64(reserve.DefaultTTL))), Exclusive: *cmp.Or(args.Exclusive, new(true)),
	}))
}

func releasePaths(c *call, args selecting) (reply, error) {
	who, err := c.actor(args.acting)
	if err != nil {
		return reply{}, err
	}
	return fromBook(c.server.book.Release(who, reserve.Selection{Paths: args.Paths, IDs: args.IDs}))
}

func renewPaths(c *call, args struct {
	selecting
	ExtendSeconds *int64 `json:"extend_seconds,omitempty" jsonschema:"Added to the expiry; 1800 by default"`
}) (reply, error) {
	who, err := c.actor(args.acting)
	if err != nil {
		return reply{}, err
	}
	seconds := *cmp.Or(args.ExtendSeconds, new(int64(reserve.DefaultExtension)))
	return fromBook(c.server.book.Renew(who, reserve.Selection{Paths: args.Paths, IDs: args.IDs}, seconds))
}

func forceRelease(c *call, args struct {
	acting
	ID     int64  `json:"file_reservation_id"`
	Note   string `json:"note,omitempty" jsonschema:"For the holder"`
	Notify *bool  `json:"notify_previous,omitempty" jsonschema:"true by default"`
}) (reply, error) {
	who, err := c.actor(args.acting)
	if err != nil {
		return reply{}, err
	}
	return fromBook(c.server.book.ForceRelease(who, args.ID, args.Note, *cmp.Or(args.Notify, new(true))))
}

func listReservations(c *call, args struct {
	inProject
	IncludeReleased bool `json:"include_released,omitempty"`
	paging
}) (reply, error) {
	key, _ := c.project(args.inProject)
	list, err := c.server.book.List(c.identity.Caller, key, args.IncludeReleased)
	page, total := args.of(100), len(list.Leases)
	list.Leases = pageOf(list.Leases, page)
	return fromBook(struct {
		reserve.List
		Total   int  `json:"total"`
		HasMore bool `json:"has_more"`
	}{list, total, page.Offset+page.Limit < total}, err)
}

func fetchInbox(c *call, args struct {
	acting
	SinceID int64 `json:"since_id,omitempty" jsonschema:"Only messages after this one"`
}) (reply, error) {
	who, err := c.actor(args.acting)
	if err != nil {
		return reply{}, err
	}
	return fromBook(c.server.book.Inbox(who, args.SinceID))
}
