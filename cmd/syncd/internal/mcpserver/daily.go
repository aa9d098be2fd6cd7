package mcpserver

import (
	"strings"

	"github.com/syncd/syncd/engine"
)

func dailyTools() []tool {
	return []tool{define("daily_note", adds, "Read today's or a date's daily note. append or create first makes it.", dailyNote)}
}

func dailyNote(c *call, args struct {
	Date      string `json:"date,omitempty"`
	Append    string `json:"append,omitempty"`
	Section   string `json:"section,omitempty"`
	Create    bool   `json:"create,omitempty"`
	Project   string `json:"project,omitempty"`
	AgentName string `json:"agent_name,omitempty"`
	DryRun    bool   `json:"dry_run,omitempty"`
}) (reply, error) {
	t, err := c.open(args.Project)
	if err != nil {
		return reply{}, err
	}
	w, section := engine.PatchDaily{Date: args.Date}, strings.TrimSpace(args.Section)
	if args.Append != "" {
		w.Ops = []engine.Op{{Op: "append", Content: args.Append, Section: section}}
	}
	var made engine.Result
	if w.Ops != nil || args.Create {
		made, err = c.write(t, writing{AgentName: args.AgentName, DryRun: args.DryRun}, w)
		if codeOf(err) == engine.CodeNotFound {
			err = withNext(err, "Tell the user.")
		}
		if data := outcomeOf(made); err != nil || w.Ops != nil || args.DryRun {
			return reply{data: data, text: data.String()}, err
		}
	}
	path, err := t.DailyPath(t.ctx, t.caller, args.Date)
	if codeOf(err) == engine.CodeNotFound {
		err = withNext(err, "To make it from its template, call again with append or create=true.")
	}
	if err != nil {
		return reply{}, err
	}
	r, err := readNote(c, readArgs{Identifier: path, Section: section, inVault: inVault{Project: t.name}})
	notices := append([]string{r.notice}, made.Warnings...)
	if membersOf(r.data).is("truncated", "true") {
		notices = append(notices, "Only read_note takes offset.")
	}
	r.notice = strings.TrimSpace(strings.Join(notices, " "))
	return r, err
}
