package mcpserver

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/syncd/syncd/engine"
)

func folderTools() []tool {
	return []tool{
		define("list_directory", reads, "List the files and folders in a folder.", listDirectory),
		define("list_memory_projects", reads, "List the vaults. A vault's name is the project argument of the other tools.", listProjects),
	}
}

func taskListTools() []tool {
	return []tool{
		define("list_tasks", reads, "List checkbox tasks. edit_note's complete_task ticks one.", listTasks),
	}
}

func listTools() []tool {
	return []tool{
		define("recent_activity", reads, "List the notes that changed lately, newest first.", recentActivity),
		define("list_backlinks", reads, "List the links that lead to a note or file, each with its line.", listBacklinks),
		define("list_tags", reads, "List the vault's tags, with how many notes have each.", listTags),
		define("list_problems", reads, "List what needs mending: broken links, bad frontmatter, sync conflicts and more.", listProblems),
	}
}

func listDirectory(c *call, args struct {
	DirName      string `json:"dir_name,omitempty" jsonschema:"The top of the vault by default"`
	Depth        int    `json:"depth,omitempty" jsonschema:"How many levels; 1 by default"`
	FileNameGlob string `json:"file_name_glob,omitempty" jsonschema:"Such as *.md"`
	paging
	inVault
}) (reply, error) {
	t, folder, err := c.address(args.Project, args.DirName)
	if err != nil {
		return reply{}, err
	}
	page := args.of(50)
	list, err := t.Folder(t.ctx, t.caller, engine.FolderRequest{Page: page, Folder: folder, Depth: args.Depth, Glob: args.FileNameGlob})
	if err != nil {
		return reply{}, err
	}
	type node struct {
		Name string `json:"name"`
		Type string `json:"type"`
		noteName
	}
	nodes := mapped(list.Nodes, func(n engine.Node) node { return node{n.Name, n.Type, noteName{n.Title, n.Permalink, n.Path}} })
	return listReply("nodes", pagedBy(page, list.Paged), "Files and folders", nodes, func(n node) string {
		switch {
		case n.Type == "directory":
			return n.FilePath + "/"
		case n.Title != "" && n.Title+".md" != n.Name:
			return n.FilePath + " (" + n.Title + ")"
		}
		return n.FilePath
	}), nil
}

func listProjects(c *call, _ inVault) (reply, error) {
	type project struct {
		Name      string `json:"name"`
		Path      string `json:"path,omitempty"`
		IsDefault bool   `json:"is_default"`
		State     string `json:"state"`
		Notes     int    `json:"notes"`
		ID        string `json:"external_id"`
	}
	var data struct {
		Projects []project `json:"projects"`
		Default  string    `json:"default_project"`
	}
	if t, err := c.open(""); err == nil {
		data.Default = t.Name()
	}
	data.Projects = mapped(c.server.vaults.All(), func(e *engine.Engine) project {
		status := e.Status(c.identity.Caller)
		return project{e.Name(), status.Dir, e.Name() == data.Default, status.State, status.Notes, projectID(e.Dir())}
	})
	text := listing(paged{Total: len(data.Projects)}, "Vaults", data.Projects, func(p project) string {
		return fmt.Sprintf("%s (%d notes, %s)", p.Name, p.Notes, p.State)
	})
	return reply{data: data, text: text + "Default: " + cmp.Or(data.Default, "none; add one with `syncd vault add DIR`")}, nil
}

func recentActivity(c *call, args struct {
	Timeframe string   `json:"timeframe,omitempty" jsonschema:"Such as 7d (the default), 2 days ago or a date"`
	Type      []string `json:"type,omitempty" jsonschema:"entity for notes (the default); observation or relation for notes that have one"`
	paging
	inVault
}) (reply, error) {
	t, err := c.open(args.Project)
	if err != nil {
		return reply{}, err
	}
	since, err := startOf(cmp.Or(strings.TrimSpace(args.Timeframe), "7d"))
	if err != nil {
		return reply{}, err
	}
	req := engine.SearchRequest{Page: args.of(20), Query: modifiedSince(since), Filter: having(args.Type), Sort: "modified"}
	result, err := t.Search(t.ctx, t.caller, req)
	type change struct {
		noteName
		Type    string    `json:"type"`
		Updated time.Time `json:"updated_at"`
	}
	results := mapped(result.Hits, func(h engine.Hit) change { return change{nameOf(h.Summary), "entity", h.Modified} })
	return listReply("results", pagedBy(req.Page, result.Paged), "Notes changed since "+since.Format(time.RFC3339), results, func(n change) string {
		return fmt.Sprintf("%s %s (%s)", n.Updated.Format(time.RFC3339), n.Title, n.FilePath)
	}), err
}

func listBacklinks(c *call, args struct {
	Identifier string `json:"identifier"`
	Unlinked   bool   `json:"unlinked,omitempty" jsonschema:"Instead, lines that name it with no link"`
	paging
	inVault
}) (reply, error) {
	t, id, err := c.address(args.Project, args.Identifier)
	if err != nil {
		return reply{}, err
	}
	page := args.of(30)
	if args.Unlinked {
		list, err := t.Mentions(t.ctx, t.caller, engine.MentionsRequest{Page: page, ID: id})
		return listReply("mentions", pagedBy(page, list.Paged), "Unlinked mentions of "+list.Path, list.Mentions, func(m engine.Mention) string {
			return fmt.Sprintf("%s:%d: %s", m.Path, m.Line, m.Text)
		}), err
	}
	links, err := t.Links(t.ctx, t.caller, id)
	backlinks := pageOf(links.Incoming, page)
	at := pagedBy(page, engine.Paged{Snapshot: links.Snapshot, Total: len(links.Incoming)})
	return listReply("backlinks", at, "Links to "+links.Path, backlinks, func(l engine.Backlink) string {
		return fmt.Sprintf("%s:%d: %s", l.Path, l.Line, l.Context)
	}), err
}

func listTags(c *call, args struct {
	paging
	inVault
}) (reply, error) {
	t, err := c.open(args.Project)
	if err != nil {
		return reply{}, err
	}
	page := args.of(100)
	list, err := t.Tags(t.ctx, t.caller, page)
	return listReply("tags", pagedBy(page, list.Paged), "Tags", list.Tags, func(t engine.TagCount) string {
		return fmt.Sprintf("%s (%d)", t.Tag, t.Count)
	}), err
}

func listTasks(c *call, args struct {
	Status string `json:"status,omitempty" jsonschema:"open, todo or done; all by default"`
	Query  string `json:"query,omitempty" jsonschema:"A search, or due:<=+7d, priority:high"`
	Sort   string `json:"sort,omitempty" jsonschema:"due or priority"`
	paging
	inVault
}) (reply, error) {
	t, err := c.open(args.Project)
	if err != nil {
		return reply{}, err
	}
	page := args.of(50)
	list, err := t.Tasks(t.ctx, t.caller, engine.TasksRequest{Page: page, Status: args.Status, Query: args.Query, Sort: args.Sort})
	return listReply("tasks", pagedBy(page, list.Paged), "Tasks", list.Tasks, func(t engine.Task) string {
		return strings.TrimSpace(fmt.Sprintf("[%s] %s (%s:%d) %s", t.Status, t.Text, t.Path, t.Line, t.Problem))
	}), err
}

func listProblems(c *call, args struct {
	Kind string `json:"kind,omitempty" jsonschema:"Such as broken_link, frontmatter, sync_conflict or reserved_edit. Or unlinked_note, unused_attachment"`
	paging
	inVault
}) (reply, error) {
	t, err := c.open(args.Project)
	if err != nil {
		return reply{}, err
	}
	page := args.of(30)
	if kind, ok := map[string]string{"unlinked_note": "unlinked", "unused_attachment": "attachments"}[args.Kind]; ok {
		list, err := t.OrphansOf(t.ctx, t.caller, engine.OrphansRequest{Page: page, Kind: kind})
		return listReply("orphans", pagedBy(page, list.Paged), "Files that nothing links to", mapped(list.Notes, nameOf), func(n noteName) string { return n.FilePath }), err
	}
	list, err := t.Problems(t.ctx, t.caller, engine.ProblemsRequest{Page: page, Kind: args.Kind})
	return listReply("problems", pagedBy(page, list.Paged), "Problems", list.Problems, func(p engine.Problem) string {
		return fmt.Sprintf("%s:%d: %s: %s", p.Path, p.Line, p.Kind, p.Message)
	}), err
}
