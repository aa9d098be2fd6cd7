package mcpserver

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/syncd/syncd/engine"
)

func historyTools() []tool {
	return []tool{
		define("note_history", reads, "List a note's versions, of a deleted note too; or read one of them.", noteHistory),
		define("restore_note", replaces, "Bring back a deleted note, or a past version that note_history lists.", restoreNote),
		define("undo_changes", replaces, "Take back one write by its revision, or all of one writer's in a timeframe. Others' later edits are kept.", undoChanges),
		define("reapply_edit", replaces, "Merge back an edit that a person's save overwrote (overwritten_edit).", reapplyEdit),
	}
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
	notice := ""
	if args.Diff {
		notice = "For a diff, call again with the checksum of one of these versions."
	}
	return reply{data: data, notice: notice, text: listing(data.paged, "Versions of "+list.Path, data.Versions, func(v version) string {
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

func restoreNote(c *call, args struct {
	Identifier string `json:"identifier" jsonschema:"The note's path"`
	Checksum   string `json:"checksum,omitempty" jsonschema:"The version, from note_history; for a deleted note, the last by default"`
	AgentName  string `json:"agent_name,omitempty"`
	DryRun     bool   `json:"dry_run,omitempty"`
	inVault
}) (reply, error) {
	t, id, err := c.address(args.Project, args.Identifier)
	if err != nil {
		return reply{}, err
	}
	if past, err := t.History(t.ctx, t.caller, engine.HistoryRequest{Page: engine.Page{Limit: 1}, ID: id}); err == nil {
		id = past.Path
	}
	result, err := c.write(t, writing{AgentName: args.AgentName, DryRun: args.DryRun}, engine.Restore{Path: id, Hash: args.Checksum})
	data := outcomeOf(result)
	return reply{data: data, text: data.String()}, err
}

func undoChanges(c *call, args struct {
	Revision  uint64 `json:"revision,omitempty" jsonschema:"The revision that a write replied with"`
	By        string `json:"by,omitempty" jsonschema:"Or a writer, with timeframe"`
	Timeframe string `json:"timeframe,omitempty" jsonschema:"Such as 10m, 2 hours ago or a date"`
	AgentName string `json:"agent_name,omitempty"`
	DryRun    bool   `json:"dry_run,omitempty"`
	inVault
}) (reply, error) {
	if (args.Revision != 0) == (args.By != "") || (args.By == "") != (strings.TrimSpace(args.Timeframe) == "") {
		return reply{}, invalid("give either revision, or both by and timeframe")
	}
	since, err := startOf(args.Timeframe)
	if err != nil {
		return reply{}, err
	}
	t, err := c.open(args.Project)
	if err != nil {
		return reply{}, err
	}
	result, err := c.write(t, writing{AgentName: args.AgentName, DryRun: args.DryRun, itemize: true}, engine.Undo{Revision: args.Revision, By: args.By, SinceTime: since})
	if err != nil {
		return reply{}, err
	}
	data := struct {
		outcome
		Files []undone `json:"files"`
	}{outcome: outcomeOf(result)}
	data.Gone = nil                 // Files has them
	data.LeftAlone = result.Skipped // all of them: each is work left to do
	data.Files = mapped(result.Items, func(i engine.Item) undone { return undone{i.Kind, i.Path, i.From} })
	r := reply{}
	if len(data.Files) > maxUndone {
		r.notice = fmt.Sprintf("These are the first %d files; recent_activity lists what changed.", maxUndone)
		data.Files = data.Files[:maxUndone]
	}
	r.data, r.text = data, data.String()
	if result.Path == "" && len(data.Files) == 0 {
		r.text = data.withCaveats(fmt.Sprintf("revision: %d\nNo file is different.\n", data.Revision))
	} else if result.Path == "" || len(data.Files) > 1 {
		r.text = data.withCaveats(fmt.Sprintf("revision: %d\n%s\n", data.Revision, strings.Join(mapped(data.Files, undone.String), "\n")))
	}
	return r, nil
}

// maxUndone is how many files the reply to an undo lists.
const maxUndone = 200

// undone is what an undo did to one file.
type undone struct {
	Action   string `json:"action"`
	FilePath string `json:"file_path"`
	From     string `json:"from,omitempty"`
}

func (u undone) String() string {
	if u.From != "" {
		return fmt.Sprintf("%s: %s (from %s)", u.Action, u.FilePath, u.From)
	}
	return u.Action + ": " + u.FilePath
}
