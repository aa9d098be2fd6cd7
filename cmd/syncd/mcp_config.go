package main

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/service"
	"github.com/syncd/syncd/engine"
)

// An mcpEntry is how a client's settings name a server on stdio.
type mcpEntry struct {
	Command string            `json:"command" toml:"command"`
	Args    []string          `json:"args" toml:"args"`
	Env     map[string]string `json:"env,omitempty" toml:"env,omitempty"`
}

type mcpClient struct {
	name, where string
	snippet     func(mcpEntry) ([]byte, error)
}

func mcpClients() []mcpClient {
	under := func(key string, encode func(any) ([]byte, error)) func(mcpEntry) ([]byte, error) {
		return func(e mcpEntry) ([]byte, error) { return encode(map[string]map[string]mcpEntry{key: {"syncd": e}}) }
	}
	indented := func(v any) ([]byte, error) { return json.MarshalIndent(v, "", "  ") }
	return []mcpClient{
		{"claude-desktop", "Claude Desktop: claude_desktop_config.json", under("mcpServers", indented)},
		{"claude-code", "Claude Code: run this", claudeCommand},
		{"cursor", "Cursor: ~/.cursor/mcp.json", under("mcpServers", indented)},
		{"vscode", "VS Code: .vscode/mcp.json", under("servers", indented)},
		{"codex", "Codex: ~/.codex/config.toml", under("mcp_servers", toml.Marshal)},
	}
}

func newMCPConfigCommand(a *app) *cobra.Command {
	clients := mcpClients()
	var names []string
	for _, c := range clients {
		names = append(names, c.name)
	}
	return &cobra.Command{
		Use:       "config [CLIENT]",
		Short:     "Print the settings that connect an MCP client",
		Long:      "Print the settings that connect an MCP client: " + strings.Join(names, ", ") + ".\nWith a CLIENT, or --json, it prints that snippet alone.",
		Example:   "  syncd mcp config claude-code --vault ~/Notes",
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		ValidArgs: names,
		RunE: func(cmd *cobra.Command, args []string) error {
			token, err := a.mcpToken(cmd)
			if err != nil {
				return err
			}
			entry, err := a.mcpEntry(token)
			if err != nil {
				return err
			}
			tools, err := mcpTools(cmd)
			if err != nil {
				return err
			}
			if tools != "" {
				entry.Args = append(entry.Args, "--tools", tools)
			}
			if err := a.addBasicMemory(cmd, &entry); err != nil {
				return err
			}
			if len(args) > 0 {
				clients = clients[slices.Index(names, args[0]):][:1]
			} else if a.flags.json {
				clients = clients[:1]
			}
			for _, c := range clients {
				snippet, err := c.snippet(entry)
				if err != nil {
					return err
				}
				text := strings.TrimSpace(string(snippet)) + "\n"
				if len(clients) > 1 {
					text = "# " + c.where + "\n" + text + "\n"
				}
				if _, err := a.stdout.Write([]byte(text)); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

// mcpEntry uses absolute paths: a client has neither this PATH nor this folder.
func (a *app) mcpEntry(token string) (mcpEntry, error) {
	self, err := os.Executable()
	if err != nil {
		return mcpEntry{}, err
	}
	if linked, err := exec.LookPath("syncd"); err == nil && filepath.IsAbs(linked) && engine.RealPath(linked) == engine.RealPath(self) {
		self = linked // a package manager's link outlasts an upgrade
	}
	entry := mcpEntry{Command: self, Args: []string{"mcp"}}
	if dir := a.vaultFolder(); dir != "" {
		entry.Args = append(entry.Args, "--vault", dir)
	} else if a.flags.vault != "" {
		entry.Args = append(entry.Args, "--vault", a.flags.vault)
	}
	addPath := func(flag, given string) {
		if path, err := filepath.Abs(given); err == nil && given != "" {
			entry.Args = append(entry.Args, flag, path)
		}
	}
	addPath("--state", cmp.Or(a.flags.state, a.getenv("SYNCD_STATE")))
	addPath("--config", cmp.Or(a.flags.config, a.getenv("SYNCD_CONFIG")))
	if token != "" { // other users can read a process's arguments
		entry.Env = map[string]string{"SYNCD_MCP_TOKEN": token}
	}
	return entry, nil
}

func claudeCommand(e mcpEntry) ([]byte, error) {
	words := []string{"claude", "mcp", "add", "--scope", "user", "syncd"} // else it is for one folder only
	for _, key := range slices.Sorted(maps.Keys(e.Env)) {
		words = append(words, "--env", key+"="+e.Env[key])
	}
	words = append(append(words, "--", e.Command), e.Args...)
	plain := regexp.MustCompile(`^[\w@%+=:,./-]+$`)
	for i, word := range words {
		if runtime.GOOS == "windows" {
			words[i] = service.WindowsWord(word)
		} else if !plain.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return []byte(strings.Join(words, " ")), nil
}
