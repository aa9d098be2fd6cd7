// The release check builds this file into cmd/syncd, so that it sees what --help
// leaves out: hidden flags, rules between flags, and how many arguments fit.

package main

import (
	"encoding/json"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func init() {
	if len(os.Args) != 2 || os.Args[1] != "describe-commands" {
		return
	}
	// These two mirror the types in commands.go.
	type flag struct {
		Type, Shorthand, Default, Bare string
		Required                       bool
		Excludes, Needs, OneOf         []string
	}
	type command struct {
		Aliases, Words []string
		Counts         []int
		Flags          map[string]flag
	}
	commands := map[string]command{}
	var describe func(*cobra.Command)
	describe = func(cmd *cobra.Command) {
		cmd.InitDefaultHelpFlag()
		cmd.InitDefaultVersionFlag()
		c := command{Aliases: cmd.Aliases, Words: cmd.ValidArgs, Flags: map[string]flag{}}
		word := "x"
		if len(cmd.ValidArgs) > 0 {
			word = cmd.ValidArgs[0]
		}
		for n := range 6 {
			if cmd.Runnable() && cmd.ValidateArgs(slices.Repeat([]string{word}, n)) == nil {
				c.Counts = append(c.Counts, n)
			}
		}
		add := func(f *pflag.Flag) {
			c.Flags[f.Name] = flag{
				Type: f.Value.Type(), Shorthand: f.Shorthand, Default: f.DefValue, Bare: f.NoOptDefVal,
				Required: f.Annotations[cobra.BashCompOneRequiredFlag] != nil,
				Excludes: f.Annotations["cobra_annotation_mutually_exclusive"],
				Needs:    f.Annotations["cobra_annotation_required_if_others_set"],
				OneOf:    f.Annotations["cobra_annotation_one_required"],
			}
		}
		cmd.InheritedFlags().VisitAll(add)
		cmd.LocalFlags().VisitAll(add)
		commands[cmd.CommandPath()] = c
		for _, sub := range cmd.Commands() {
			describe(sub)
		}
	}
	noEnv := func(string) (string, bool) { return "", false }
	describe(newRootCommand(newApp(os.Stdin, os.Stdout, os.Stderr, noEnv)))
	if err := json.NewEncoder(os.Stdout).Encode(commands); err != nil {
		panic(err)
	}
	os.Exit(0)
}
