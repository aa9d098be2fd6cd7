package mcpserver

import (
	"cmp"
	"encoding/json"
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
		define("list_backlinks", reads, "List the links that lead to a note or file, even an unwritten one.", listBacklinks),
		define("list_tags", reads, "List the vault's tags, with how many notes have each.", listTags),
		define("list_problems", reads, "List what needs mending: broken links, bad frontmatter, sync conflicts and more.", listProblems),
	}
}

func listDirectory(c *call, args struct {
	DirName      string `json:"dir_name,omitempty" jsonschema:"The top of the vault by default"`
	Depth        int    `json:"depth,omitempty" jsonschema:"How many levels; 1 by default"`
	FileNameGlob string `json:"file_name_glob,omitempty" jsonschema:"Such as *.md"`
	Sort         string `json:"sort,omitempty" jsonschema:"title_asc, title_desc, updated_asc or updated_desc"`
	paging
	inVault
}) (reply, error) {
	t, folder, err := c.address(args.Project, args.DirName)
	if err != nil {
		return reply{}, err
	}
	order, known := map[string]string{
		"": "", "title_asc": "title:asc", "title_desc": "title:desc", "updated_asc": "modified:asc", "updated_desc": "modified:desc",
	}[strings.ToLower(args.Sort)]
	if !known {
		return reply{}, invalid("there is no sort %.80q; use title_asc, title_desc, updated_asc or updated_desc", args.Sort)
	}
	view, err := t.View(t.ctx, t.caller)
	if err != nil {
		return reply{}, err
	}
	defer view.Close()
	page := args.of(50)
	list, err := view.Folder(t.ctx, engine.FolderRequest{Page: page, Folder: folder, Depth: args.Depth, Glob: args.FileNameGlob, Sort: order})
	if err != nil {
		return reply{}, err
	}
	type node struct {
		Name string `json:"name"`
		Type string `json:"type"`
		noteName
		DirectoryPath string    `json:"directory_path"`
		NoteType      string    `json:"note_type,omitempty"`
		Updated       time.Time `json:"updated_at,omitzero"`
	}
	nodes := mapped(list.Nodes, func(n engine.Node) node {
		out := node{Name: n.Name, Type: n.Type, noteName: noteName{n.Title, n.Permalink, n.Path}, DirectoryPath: "/" + n.Path, Updated: n.Modified}
		if n.Permalink != "" {
			read, _ := view.Read(t.ctx, engine.ReadRequest{ID: n.Path}) // one that is too large has no properties
			out.NoteType = typeOf(read)
		}
		return out
	})
	r := listReply("nodes", pagedBy(page, list.Paged), "Files and folders", nodes, func(n node) string {
		switch {
		case n.Type == "directory":
			return n.FilePath + "/"
		case n.Title != "" && n.Title+".md" != n.Name:
			return n.FilePath + " (" + n.Title + ")"
		}
		return n.FilePath
	})
	if list.Total == 0 && args.FileNameGlob == "" && strings.Trim(folder, "./") != "" {
		r.notice = fmt.Sprintf("No folder %.200q with files in it was found; list the folder above it for the names.", folder)
	}
	return r, nil
}

// typeOf returns a note's type property, or "note".
func typeOf(n engine.Note) string {
	var properties struct{ Type string }
	_ = json.Unmarshal(n.Properties, &properties) // a type that is no text is none
	return cmp.Or(properties.Type, "note")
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
		data.Default = t.name
	}
	data.Projects = mapped(c.targets(), func(t target) project {
		status := t.Status(t.caller)
		if t.caller.Ignore != "" { // which is no reason to keep the path from the owner
			status.Dir = t.Status(c.identity.Caller).Dir
		}
		return project{Name: t.name, Path: status.Dir, IsDefault: t.name == data.Default, State: status.State, Notes: status.Notes, ID: projectID(t.Dir())}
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
		By      string    `json:"by"`
	}
	results := mapped(result.Hits, func(h engine.Hit) change {
		return change{nameOf(h.Summary), "entity", h.Modified, t.writerOf(h.Summary)}
	})
	return listReply("results", pagedBy(req.Page, result.Paged), "Notes changed since "+since.Format(time.RFC3339), results, func(n change) string {
		return fmt.Sprintf("%s %s (%s) by %s", n.Updated.Format(time.RFC3339), n.Title, n.FilePath, cmp.Or(n.By, "an unknown writer"))
	}), err
}

// writerOf returns who gave a note its text, or "" if history no longer says.
func (t target) writerOf(n engine.Summary) string {
	past, _ := t.History(t.ctx, t.caller, engine.HistoryRequest{ID: n.Path})
	for _, v := range past.Versions {
		if v.Hash == n.Hash {
			return v.By
		}
	}
	return ""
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
	list, err := t.Backlinks(t.ctx, t.caller, engine.BacklinksRequest{Page: page, ID: id})
	if codeOf(err) == engine.CodeNotFound {
		if waiting := t.linksToUnwritten(id); len(waiting.Incoming) > 0 {
			list.Paged = engine.Paged{Snapshot: waiting.Snapshot, Total: len(waiting.Incoming)}
			list.Path, list.Backlinks, err = waiting.Path+", which is not written yet", pageOf(waiting.Incoming, page), nil
		}
	}
	return listReply("backlinks", pagedBy(page, list.Paged), "Links to "+list.Path, list.Backlinks, func(l engine.Backlink) string {
		return fmt.Sprintf("%s:%d: %s", l.Path, l.Line, l.Context)
	}), err
}

// linksToUnwritten returns no links if it fails, and the name is then just not found.
func (t target) linksToUnwritten(id string) (links engine.LinkList) {
	if view, err := t.View(t.ctx, t.caller); err == nil {
		defer view.Close()
		if found, err := view.LinksToUnwritten(t.ctx, strings.TrimSuffix(strings.TrimPrefix(id, "[["), "]]")); err == nil {
			links = found
		}
	}
	return links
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
