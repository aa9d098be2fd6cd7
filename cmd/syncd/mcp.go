package main

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/auth"
	"github.com/syncd/syncd/cmd/syncd/internal/mcpbridge"
	"github.com/syncd/syncd/cmd/syncd/internal/mcpserver"
	"github.com/syncd/syncd/engine"
)

func newMCPCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve MCP on stdio, for an agent's client",
		Long: `Serve MCP on stdio, as a client of the one daemon, which it starts if none runs.
The daemon serves --vault from then on, and it is this connection's default project.`,
		Example: "  syncd mcp config --vault ~/Notes\n  syncd mcp config --basic-memory",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := a.config()
			if err != nil {
				return err
			}
			token, err := a.mcpToken(cmd)
			if err != nil {
				return err
			}
			link := &mcpLink{app: a, cfg: cfg, token: token}
			if link.tools, err = mcpTools(cmd); err != nil {
				return err
			}
			if link.basic, err = a.basicMemory(cmd); err != nil {
				return err
			}
			return mcpbridge.Run(cmd.Context(), a.stdin, a.stdout, mcpbridge.Options{Connect: link.connect, Repeatable: mcpserver.Repeatable})
		},
	}
	cmd.PersistentFlags().String("token", "", "act as this named `TOKEN` (or set SYNCD_MCP_TOKEN)")
	cmd.PersistentFlags().String("tools", "", "offer only these `GROUPS` of tools, such as notes,search (of "+strings.Join(mcpserver.Groups(), ", ")+")")
	cmd.PersistentFlags().Bool("basic-memory", false, "stand in for Basic Memory: its projects, tools and result shapes")
	cmd.PersistentFlags().String("project", "", "with --basic-memory, pin every call to the project `NAME`")
	cmd.AddCommand(newMCPConfigCommand(a))
	return cmd
}

// mcpTools returns --tools, once it is known to name only groups that exist.
func mcpTools(cmd *cobra.Command) (string, error) {
	list := cmd.Flag("tools").Value.String()
	if _, err := mcpserver.ParseGroups(list); err != nil {
		return "", usageError{err}
	}
	return list, nil
}

// mcpToken returns the named token that an agent acts as, or "" for the owner.
func (a *app) mcpToken(cmd *cobra.Command) (string, error) {
	if flag := cmd.Flag("token"); flag.Changed {
		return flag.Value.String(), nil
	}
	if token, set := a.lookupEnv("SYNCD_MCP_TOKEN"); set {
		return token, a.refuseEmptyToken("SYNCD_MCP_TOKEN")
	}
	cfg, err := a.config()
	if err != nil || !auth.Named(cfg.State, cfg.Token) {
		return "", cmp.Or(err, a.refuseEmptyToken("SYNCD_TOKEN"))
	}
	return cfg.Token, nil
}

// vaultFolder returns --vault as an absolute path if it is a folder, else "".
func (a *app) vaultFolder() string {
	dir := a.flags.vault
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(dir, "~/") {
		dir = filepath.Join(home, dir[2:]) // a client's settings pass through no shell
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return ""
	}
	return engine.RealPath(dir)
}
