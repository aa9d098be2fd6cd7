package mcpserver

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/syncd/syncd/engine"
)

func insightTools() []tool {
	return []tool{
		define("list_backlinks", reads, "List the links that lead to a note or file, each with its line.", listBacklinks),
		define("list_tags", reads, "List the vault's tags, with how many notes have each.", listTags),
		define("list_tasks", reads, "List checkbox tasks. edit_note's set_task ticks one.", listTasks),
		define("list_problems", reads, "List what needs mending: broken links, bad frontmatter, sync conflicts and more.", listProblems),
		define("note_history", reads, "List a note's versions, of a deleted note too; or read one of them.", noteHistory),
	}
}

func listBacklinks(c *call, args struct {
	Identifier string `json:"identifier"`
	paging
	inVault
}) (reply, error) {
	t, id, err := c.address(args.Project, args.Identifier)
	if err != nil {
		return reply{}, err
	}
	links, err := t.Links(t.ctx, t.caller, id)
	page := args.of(30)
	data := struct {
		Backlinks []engine.Backlink `json:"backlinks"`
		paged
	}{pageOf(links.Incoming, page), pagedBy(page, engine.Paged{Snapshot: links.Snapshot, Total: len(links.Incoming)})}
	return reply{data: data, text: listing(data.paged, "Links to "+links.Path, data.Backlinks, func(l engine.Backlink) string {
		return fmt.Sprintf("%s:%d: %s", l.Path, l.Line, l.Context)
	})}, err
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
	data := struct {
		Tags []engine.TagCount `json:"tags"`
		paged
	}{list.Tags, pagedBy(page, list.Paged)}
	return reply{data: data, text: listing(data.paged, "Tags", data.Tags, func(t engine.TagCount) string { return fmt.Sprintf("%s (%d)", t.Tag, t.Count) })}, err
}

func listTasks(c *call, args struct {
	Status string `json:"status,omitempty" jsonschema:"todo or done; both by default"`
	Query  string `json:"query,omitempty" jsonschema:"Only in the notes that this search finds"`
	paging
	inVault
}) (reply, error) {
	t, err := c.open(args.Project)
	if err != nil {
		return reply{}, err
	}
	page := args.of(50)
	list, err := t.Tasks(t.ctx, t.caller, engine.TasksRequest{Page: page, Status: args.Status, Query: args.Query})
	data := struct {
		Tasks []engine.Task `json:"tasks"`
		paged
	}{list.Tasks, pagedBy(page, list.Paged)}
	return reply{data: data, text: listing(data.paged, "Tasks", data.Tasks, func(t engine.Task) string {
		return fmt.Sprintf("[%s] %s (%s:%d)", t.Status, t.Text, t.Path, t.Line)
	})}, err
}

func listProblems(c *call, args struct {
	Kind string `json:"kind,omitempty" jsonschema:"Such as broken_link, frontmatter, sync_conflict or reserved_edit"`
	paging
	inVault
}) (reply, error) {
	t, err := c.open(args.Project)
	if err != nil {
		return reply{}, err
	}
	page := args.of(30)
	list, err := t.Problems(t.ctx, t.caller, engine.ProblemsRequest{Page: page, Kind: args.Kind})
	data := struct {
		Problems []engine.Problem `json:"problems"`
		paged
	}{list.Problems, pagedBy(page, list.Paged)}
	return reply{data: data, text: listing(data.paged, "Problems", data.Problems, func(p engine.Problem) string {
		return fmt.Sprintf("%s:%d: %s: %s", p.Path, p.Line, p.Kind, p.Message)
	})}, err
}

func noteHistory(c *call, args struct {
	Identifier string `json:"identifier"`
	Checksum   string `json:"checksum,omitempty" jsonschema:"Read this version"`
	Diff       bool   `json:"diff,omitempty" jsonschema:"With checksum: show what has changed since instead"`
	Offset     int    `json:"offset,omitempty" jsonschema:"Where to go on in a long text, as the last reply said"`
	paging
	inVault
}) (reply, error) {
	t, id, err := c.address(args.Project, args.Identifier)
	if err != nil {
		return reply{}, err
	}
	if args.Checksum != "" {
		text, err := t.version(id, args.Checksum, args.Diff)
		p := partOf(text, args.Offset)
		return reply{data: p, text: p.String()}, err
	}
	page := args.of(20)
	list, err := t.History(t.ctx, t.caller, engine.HistoryRequest{Page: page, ID: id})
	type version struct {
		Checksum string    `json:"checksum"`
		FilePath string    `json:"file_path"`
		Revision uint64    `json:"revision"`
		By       string    `json:"by"`
		Time     time.Time `json:"time"`
	}
	data := struct {
		Versions []version `json:"versions"`
		Deleted  bool      `json:"deleted"`
		paged
	}{mapped(list.Versions, func(v engine.Version) version { return version{v.Hash, v.Path, v.Revision, v.By, v.Time} }), list.Deleted, pagedBy(page, list.Paged)}
	return reply{data: data, text: listing(data.paged, "Versions of "+list.Path, data.Versions, func(v version) string {
		return fmt.Sprintf("%s by %s, revision %d, checksum %s", v.Time.Format(time.RFC3339), v.By, v.Revision, v.Checksum)
	})}, err
}

func (t target) version(id, hash string, diff bool) (string, error) {
	if diff {
		return t.Diff(t.ctx, t.caller, id, hash, "")
	}
	r, err := t.OpenVersion(t.ctx, t.caller, id, hash)
	if err != nil {
		return "", err
	}
	defer r.Close()
	data, err := io.ReadAll(io.LimitReader(r, engine.MaxNoteSize))
	return strings.ToValidUTF8(string(data), "\uFFFD"), err
}
