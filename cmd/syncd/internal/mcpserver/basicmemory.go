package mcpserver

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine"
)

// The files named basicmemory*.go are the adapter behind `syncd mcp --basic-memory`.
// It wraps the usual tools, and holds all that would break them for other clients.
// An identifier is still never guessed, and every write is one that can be undone.

const basicMemoryHeader = "Syncd-Basic-Memory"

// BasicMemory is what a connection has read of Basic Memory's settings. It grants
// nothing: it only names and narrows vaults that the token can reach anyway.
type BasicMemory struct {
	// Source is the config file, or else the one vault. Connections that share it
	// share the projects that they create.
	Source   string
	Projects []Project
	Default  string
	Pinned   bool   // every call goes to Default
	Home     string // what ~ means to the user, who may not be the daemon's
	Ignore   string // the text of .bmignore

	ProjectInPermalinks, KebabFileNames, OverwriteByDefault bool
}

// Project is Basic Memory's name for a vault.
type Project struct {
	Name    string `json:"name"`
	Vault   string `json:"vault"`
	Dir     string `json:"dir"`               // with symlinks resolved
	Problem string `json:"problem,omitempty"` // why it is not served
}

// Header returns what a request carries to be answered with these settings.
func (b *BasicMemory) Header() http.Header {
	return http.Header{basicMemoryHeader: {base64.StdEncoding.EncodeToString(marshal(b))}}
}

// basicMemoryOf returns nil for a request that is not through the adapter.
func basicMemoryOf(r *http.Request) (*BasicMemory, error) {
	text := r.Header.Get(basicMemoryHeader)
	if text == "" {
		return nil, nil
	}
	var b BasicMemory
	data, err := base64.StdEncoding.DecodeString(text)
	if err == nil {
		err = json.Unmarshal(data, &b)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s, which `syncd mcp --basic-memory` sends: %w", basicMemoryHeader, err)
	}
	return &b, nil
}

// basicMemoryGroups returns the usual tools, adapted, and Basic Memory's others.
func basicMemoryGroups() []group {
	adapted := map[string]func(*call, []byte) (reply, error){
		"write_note":    runner(basicWrite),
		"edit_note":     runner(basicEdit),
		"read_note":     runner(basicRead),
		"view_note":     runner(basicRead),
		"search_notes":  runner(basicSearch),
		"build_context": runner(basicContext),
	}
	reshaped := map[string]reshape{
		"read_content":         contentAsJSON,
		"recent_activity":      activityAsArray,
		"list_directory":       withPage,
		"list_memory_projects": withConstrainedProject,
		"move_note":            missingIsFalse("moved"),
		"delete_note":          missingIsFalse("deleted"),
	}
	more := map[string][]tool{
		"notes":  slices.Concat(basicProjectTools(), basicSchemaTools()),
		"search": connectorTools(),
	}
	all := groups()
	for i, g := range all {
		all[i].tools = mapped(slices.Concat(g.tools, more[g.name]), func(t tool) tool {
			if run := adapted[t.name]; run != nil {
				t.run = run
			}
			if change := reshaped[t.name]; change != nil {
				t.run = change.after(t.run)
			}
			t.prepare, t.run = prepareBasic, reshape(explainHidden).after(t.run)
			return t
		})
	}
	return all
}

// A reshape changes what a tool replied, or how it failed.
type reshape func(c *call, args members, r reply, err error) (reply, error)

func (change reshape) after(run func(*call, []byte) (reply, error)) func(*call, []byte) (reply, error) {
	return func(c *call, raw []byte) (reply, error) {
		r, err := run(c, raw)
		return change(c, membersOf(json.RawMessage(raw)), r, err)
	}
}

// prepareBasic applies the settings that change a call's arguments.
func prepareBasic(c *call, t tool, args arguments) (notice string, err error) {
	if t.name == "write_note" && c.basic.OverwriteByDefault && args.values["overwrite"] == nil {
		args.values["overwrite"] = marshal(true)
	}
	project := args.text("project")
	if !c.basic.Pinned || project == "" {
		return "", nil
	}
	pinned, err := c.open("")
	if err != nil || pinned.goesBy(project) {
		return "", err
	}
	if t.mayReplace(args) { // the pinned project's note of that name is not the one that was meant
		return "", withNext(invalid("this connection is pinned to the project %q, not %.80q, and nothing was changed", pinned.name, project),
			"Leave project out if you mean that one.")
	}
	return fmt.Sprintf("This connection is pinned to the project %q, which was used in place of %.80q.", pinned.name, project), nil
}

// explainHidden says why the owner, who has no scope, may be refused as if by one.
func explainHidden(c *call, args members, r reply, err error) (reply, error) {
	if codeOf(err) == engine.CodeForbidden && c.identity.Owner && args.get("project_name") == nil {
		if t, failed := c.open(args.text("project")); failed == nil && t.caller.Ignore != "" {
			err = withNext(err, "What the project's .gitignore or .bmignore names is hidden from this connection. Choose another path.")
		}
	}
	return r, err
}

func wantsJSON(format string) bool { return strings.EqualFold(format, "json") }
