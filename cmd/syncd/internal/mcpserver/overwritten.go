package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/syncd/syncd/engine"
)

const (
	// noticeWait is how long a reply waits for its notices. Those that are late go with the next.
	noticeWait = 250 * time.Millisecond
	// maxNotices is how many one reply spells out.
	maxNotices = 20
	// maxWriters is how many names a connection is remembered to have written under.
	maxWriters = 16
)

func reapplyEdit(c *call, args struct {
	Revision  uint64 `json:"revision"`
	Dismiss   bool   `json:"dismiss,omitempty" jsonschema:"It was meant to go: only stop listing it"`
	AgentName string `json:"agent_name,omitempty"`
	DryRun    bool   `json:"dry_run,omitempty"`
	inVault
}) (reply, error) {
	t, err := c.open(args.Project)
	if err != nil {
		return reply{}, err
	}
	var r reply
	if args.Dismiss {
		r.data, err = t.Dismiss(t.ctx, t.caller, args.Revision, args.DryRun)
	} else {
		var result engine.Result
		result, err = c.write(t, writing{AgentName: args.AgentName, DryRun: args.DryRun}, engine.Reapply{Revision: args.Revision})
		data := outcomeOf(result)
		r = reply{data: data, text: data.String()}
	}
	if codeOf(err) == engine.CodeNotFound {
		err = withNext(err, `Call list_problems with kind="overwritten_edit".`)
	}
	return r, err
}

// A notice tells a writer of one of its edits that was overwritten.
type notice struct {
	engine.Problem
	Project string `json:"project"`
}

// notices takes what the caller has not yet been told, from every vault. A call
// that names no agent also gets those of the names that its connection wrote under.
func (c *call) notices(agent string) (notices []notice) {
	ctx, cancel := context.WithTimeout(c.ctx, noticeWait)
	defer cancel()
	for _, e := range c.server.vaults.All() {
		writer, err := c.writer(e.Name(), agent)
		if err != nil {
			continue
		}
		names := []string{writer.Name}
		if agent == "" {
			names = append(names, c.wroteAs()...)
		}
		slices.Sort(names)
		for _, writer.Name = range slices.Compact(names) {
			problems, _ := e.TakeOverwritten(ctx, writer) // they keep for the next reply
			for _, p := range problems {
				notices = append(notices, notice{p, e.Name()})
			}
		}
	}
	return notices
}

func (c *call) rememberWriter(name string) {
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	if r := c.registrations(); !slices.Contains(r.writers, name) {
		r.writers = append(r.writers[max(0, len(r.writers)+1-maxWriters):], name)
	}
}

func (c *call) wroteAs() []string {
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	return slices.Clone(c.session.writers)
}

// addNotices puts notices in a result, failed or not: as "overwritten_edits" in its
// structured content, and in its text, which stays JSON if it was.
func addNotices(result *mcp.CallToolResult, notices []notice) {
	if len(notices) == 0 {
		return
	}
	more := max(0, len(notices)-maxNotices)
	notices = notices[:len(notices)-more]
	text := result.Content[0].(*mcp.TextContent)
	data, _ := result.StructuredContent.(json.RawMessage)
	const next = "Read the note; if the edit should be there, call reapply_edit with its revision."
	if all := membersOf(data); all != nil {
		all.set("overwritten_edits", notices)
		if more > 0 {
			all.set("more_overwritten_edits", more)
		}
		all.addNotice("A save overwrote your overwritten_edits. " + next)
		result.StructuredContent = marshal(all)
		if text.Text == string(data) {
			text.Text = string(marshal(all))
			return
		}
	}
	// It goes first, where it cannot be taken for the end of a note.
	var b strings.Builder
	for _, n := range notices {
		fmt.Fprintf(&b, "Notice (overwritten_edit) in %q, project %q: %s\n", n.Path, n.Project, n.Message)
	}
	if more > 0 {
		fmt.Fprintf(&b, "And %d more, which list_problems has.\n", more)
	}
	text.Text = b.String() + next + "\n\n" + text.Text
}
