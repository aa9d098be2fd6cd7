package main

import (
	"cmp"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/cmd/syncd/internal/config"
	"github.com/syncd/syncd/cmd/syncd/internal/terminal"
)

// app is one run of the command line.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	lookupEnv      func(string) (string, bool)
	out, err       *terminal.Writer // stdout and stderr, made safe
	progress       *terminal.Progress

	flags struct {
		vault, state, config, agent, colour string
		json                                bool
	}
	parsed bool // the command line was understood

	api       *client.Client // set by connect
	place     place
	inProcess io.Closer // the vault, if it was opened for this command alone
}

func newApp(stdin io.Reader, stdout, stderr io.Writer, lookupEnv func(string) (string, bool)) *app {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr, lookupEnv: lookupEnv}
	a.out, a.err = terminal.NewWriter(stdout, a.getenv), terminal.NewWriter(stderr, a.getenv)
	a.progress = terminal.NewProgress(stderr, a.getenv)
	return a
}

func (a *app) getenv(name string) string {
	value, _ := a.lookupEnv(name)
	return value
}

// refuseEmptyToken keeps a token that went missing from meaning the owner's.
func (a *app) refuseEmptyToken(variable string) error {
	if value, set := a.lookupEnv(variable); set && value == "" {
		return usagef("%s is set but empty; give it a token, or unset it for the owner's access", variable)
	}
	return nil
}

// config returns the settings, with the flags that every command has applied.
func (a *app) config() (config.Config, error) {
	cfg, err := config.Load(a.flags.config, a.getenv)
	cfg.State = cmp.Or(a.flags.state, cfg.State)
	return cfg, err
}

func newRootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "syncd",
		Short: "Search, history and safe edits for folders of Markdown notes",
		Long: `Search, history and safe edits for folders of Markdown notes.

Commands talk to the running daemon. With none, --vault DIR opens a vault for one command.
A NOTE is a file as typed from here, a path in the vault, a permalink or a title.
Exit status: 0 success, 1 a failure or a finding, 2 wrong usage.`,
		Example: `  syncd serve ~/Notes
  syncd search 'compost tag:garden'
  syncd edit "Garden Plan" --section Log --append "- Sowed kale."
  syncd check --vault ~/Notes`,
		Version:       currentVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			// Cobra checks these only later, when a failure would count as the command's own.
			if err := cmp.Or(cmd.ValidateRequiredFlags(), checkFlagGroups(cmd), refuseEmpty(cmd.Flags()), refuseVault(cmd)); err != nil {
				return err
			}
			a.parsed = true
			if a.flags.colour != "auto" {
				a.out.Colour = a.flags.colour == "always"
				a.err.Colour = a.err.Colour && a.out.Colour
			}
			return nil
		},
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetVersionTemplate("syncd {{.Version}}\n")
	flags := root.PersistentFlags()
	flags.StringVar(&a.flags.vault, "vault", "", "the vault's name or folder `DIR` (default: the one you are in, else the first)")
	flags.StringVar(&a.flags.state, "state", "", "the state directory `DIR`")
	flags.StringVar(&a.flags.config, "config", "", "the config `FILE`")
	flags.BoolVar(&a.flags.json, "json", false, "print the HTTP reply")
	choiceFlag(root, flags, &a.flags.colour, "color", "when to use colour", "auto", "always", "never")
	_ = root.MarkPersistentFlagDirname("state")
	_ = root.RegisterFlagCompletionFunc("vault", a.completeVaults)

	group := func(title string, commands ...func(*app) *cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, build := range commands {
			cmd := build(a)
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Read", newSearchCommand, newReadCommand, newLsCommand, newLinksCommand, newTagsCommand, newTasksCommand, newTemplatesCommand, newBaseCommand, newCheckCommand)
	group("Write", newWriteCommand, newEditCommand, newDailyCommand, newMvCommand, newRmCommand)
	group("Refactor", newRenameCommand, newMergeCommand, newExtractCommand)
	group("History", newChangesCommand, newHistoryCommand, newRestoreCommand, newUndoCommand, newReapplyCommand)
	group("Review", newReviewCommand, newProposalsCommand)
	group("Agents", newMCPCommand, newLSPCommand, newTokenCommand, newReservationsCommand)
	group("Daemon", newServeCommand, newServiceCommand, newVaultCommand, newOpenCommand, newStatusCommand,
		newDoctorCommand, newVerifyCommand, newReindexCommand)
	root.AddCommand(newVersionCommand(a))
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Annotations = noVault("one script completes for every vault")
	}
	requireSubcommands(root)
	return root
}

// requireSubcommands makes a mistyped subcommand wrong usage; cobra would print help and exit 0.
func requireSubcommands(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		if !cmd.Runnable() {
			cmd.Args = cobra.NoArgs
			cmd.RunE = func(cmd *cobra.Command, _ []string) error {
				var names []string
				for _, sub := range cmd.Commands() {
					names = append(names, sub.Name())
				}
				return usagef("%s needs one of: %s", cmd.Name(), strings.Join(names, ", "))
			}
		}
	}
}
