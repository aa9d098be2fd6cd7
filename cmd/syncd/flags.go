package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/syncd/syncd/engine"
)

// arguments accepts from least to most arguments (-1: any number), and names the right form otherwise.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("too few arguments for: %s", cmd.UseLine())
		case most >= 0 && len(args) > most:
			return fmt.Errorf("too many arguments for: %s\nPut quotes around a name that has spaces", cmd.UseLine())
		case slices.Contains(args, "") && cmd.Name() != "search":
			return errors.New("an argument is empty")
		}
		return nil
	}
}

type choice struct {
	value   *string
	allowed []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.allowed, "|") }
func (c choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("use one of: %s", strings.Join(c.allowed, ", "))
	}
	*c.value = value
	return nil
}

// choiceFlag defines a flag that takes one of some words, the first by default.
func choiceFlag(cmd *cobra.Command, flags *pflag.FlagSet, value *string, name, usage string, allowed ...string) {
	*value = allowed[0]
	flags.Var(choice{value, allowed}, name, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
}

func limitFlag(cmd *cobra.Command, initial uint) *uint {
	return cmd.Flags().UintP("limit", "n", initial, "show at most `N`; 0 is all")
}

// writeFlags defines the flags of every command that writes, and returns --dry-run.
func (a *app) writeFlags(cmd *cobra.Command) *bool {
	cmd.Flags().StringVar(&a.flags.agent, "agent", "", "the writer's `NAME`, in history and against reservations")
	return cmd.Flags().Bool("dry-run", false, "show what would change, and write nothing")
}

// since is a point in the change log: a revision or a time.
type since struct {
	text     string
	revision uint64
	time     time.Time
}

func (s *since) String() string { return s.text }
func (s *since) Type() string   { return "WHEN" }
func (s *since) Set(text string) (err error) {
	*s = since{text: text}
	if s.revision, err = strconv.ParseUint(text, 10, 64); err == nil {
		return nil
	}
	// The log has no future, so "+2h" is two hours ago too.
	if s.time, _, err = engine.ParseTime(strings.TrimPrefix(text, "+"), time.Now()); err == nil {
		return nil
	}
	return errors.New(`use a revision (41), a time ago (30m, 2h, 7d) or a time (2026-04-18, "2026-04-18 14:00")`)
}

// checkText refuses what JSON would silently turn into U+FFFD.
func checkText(text string) error {
	if !utf8.ValidString(text) {
		return errors.New("the text is not UTF-8; convert it with iconv first")
	}
	return nil
}

// on and number spell a flag for a query string, where "" leaves it out.
func on(flag bool) string {
	if flag {
		return "true"
	}
	return ""
}

func number[N int | uint | uint64](n N) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprint(n)
}

func yesFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().BoolP("yes", "y", false, "go ahead without asking")
}

func ifMatchFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("if-match", "", "refuse unless the file still has this `HASH`")
}

// ifMatch returns the headers for --if-match.
func ifMatch(hash string) map[string]string {
	if hash != "" && hash != "*" {
		hash = `"` + strings.Trim(hash, `"`) + `"`
	}
	return map[string]string{"If-Match": hash}
}

// single is the value of a flag that holds for a whole command. A second would
// silently replace the first, so it is refused.
type single struct {
	pflag.Value
	given  bool
	remedy string
}

func (s *single) Set(value string) error {
	if s.given {
		return errors.New("it is given twice, but holds for the whole command; " + s.remedy)
	}
	s.given = true
	return s.Value.Set(value)
}

func onlyOnce(flags *pflag.FlagSet, remedy string, names ...string) {
	for _, name := range names {
		flag := flags.Lookup(name)
		flag.Value = &single{Value: flag.Value, remedy: remedy}
	}
}

const emptyOK = "empty-ok"

// allowEmpty marks the flags that take text, for [refuseEmpty].
func allowEmpty(flags *pflag.FlagSet, names ...string) {
	for _, name := range names {
		_ = flags.SetAnnotation(name, emptyOK, nil)
	}
}

// checkFlagGroups is Cobra's check of flags that go together or clash, in plainer words.
// Cobra tells which group failed only in its message; testdata/ignored.txt has both kinds.
func checkFlagGroups(cmd *cobra.Command) error {
	err := cmd.ValidateFlagGroups()
	if err == nil {
		return nil
	}
	_, rest, _ := strings.Cut(err.Error(), "[")
	group, rule, _ := strings.Cut(rest, "]")
	names := "--" + strings.Join(strings.Fields(group), " and --")
	if strings.Contains(rule, "none of the others") {
		return usagef("%s cannot be used together; leave one out", names)
	}
	return usagef("%s go together; give both", names)
}

// refuseEmpty refuses a flag that was given no value. That is most often a
// variable that was not set, and to take the flag as left out widens a command.
func refuseEmpty(flags *pflag.FlagSet) (err error) {
	flags.Visit(func(flag *pflag.Flag) {
		var values []string
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		} else if flag.Value.Type() == "string" {
			values = []string{flag.Value.String()}
		} else {
			return // it has checked its own
		}
		if _, ok := flag.Annotations[emptyOK]; !ok && (len(values) == 0 || slices.ContainsFunc(values, blank)) {
			err = usagef("--%s is empty; give it a value, or leave the flag out", flag.Name)
		}
	})
	return err
}

// blank counts quotes as nothing, since a hash may come in them.
func blank(value string) bool { return strings.TrimSpace(strings.Trim(value, `"`)) == "" }

const whyNoVault = "why-no-vault"

// noVault annotates a command that, like those under it, is about no one vault.
func noVault(why string) map[string]string { return map[string]string{whyNoVault: why} }

// refuseVault refuses a --vault that the command would ignore.
func refuseVault(cmd *cobra.Command) error {
	for c := cmd; c != nil && cmd.Flags().Changed("vault"); c = c.Parent() {
		if why, ok := c.Annotations[whyNoVault]; ok {
			return usagef("`%s` takes no --vault: %s", cmd.CommandPath(), why)
		}
	}
	return nil
}
