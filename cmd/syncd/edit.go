package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/engine"
)

// patch gathers ops from flags, in the order they were given.
type patch struct {
	ops        []engine.Op
	finds      []string
	section    string
	occurrence int
	count      int
	all, regex bool
	file       string
}

// A patchBody is sent in place of an encoded write, so that the daemon checks
// the ops of --ops as they were written.
type patchBody struct {
	Query  string `json:"query,omitempty"`
	Ops    []any  `json:"ops"`
	Create bool   `json:"create,omitempty"`
	DryRun bool   `json:"dry_run"`
}

func newEditCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "edit {NOTE | --where QUERY}",
		Short: "Change part of a note, or of every note that matches",
		Long: `Change part of a note, and leave every other byte as it is. The changes are made in the
order given, all or none. A TEXT of - is standard input.

With --where, change every note that matches a search. The changes are shown first.`,
		Example: `  syncd edit "Garden Plan" --section Log --append "- Sowed kale."
  syncd edit "Garden Plan" --done "Order seed" --set status=planted
  syncd edit Compost --find "cubic metre" --replace "cubic yard" --dry-run
  date | syncd edit Daily/today.md --create --append -
  syncd edit --where '[type:book] [rating:>8]' --add-tag favourite
  syncd edit --where /colour/ --find colour --replace color --all
  syncd edit Walden --set 'topics+=[[Ponds]]'`,
		Args:              arguments(0, 1),
		ValidArgsFunction: a.completeNotes,
	}
	var p patch
	p.define(cmd)
	where := cmd.Flags().String("where", "", "change every note that matches `QUERY`")
	create := cmd.Flags().Bool("create", false, "start the note if there is none at that path")
	hash, dryRun, yes := ifMatchFlag(cmd), a.writeFlags(cmd), yesFlag(cmd)
	onlyOnce(cmd.Flags(), "put it all in one", "where", "ops")
	cmd.MarkFlagsMutuallyExclusive("where", "create")
	cmd.MarkFlagsMutuallyExclusive("where", "if-match")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		if (*where == "") == (len(args) == 0) {
			return usagef("give either a NOTE or --where QUERY")
		}
		ops, err := p.finish(ctx, a)
		if err == nil {
			err = a.connect(ctx)
		}
		if err != nil {
			return err
		}
		if *where != "" {
			return pointAt(*where, a.writeMany(ctx, *dryRun, *yes, func(dryRun bool) (client.Request, error) {
				body := patchBody{Query: *where, Ops: ops, DryRun: dryRun}
				return client.Request{Method: http.MethodPost, Path: client.RouteOf("edit"), JSON: body}, nil
			}))
		}
		id, err := a.place.note(args[0])
		if *create && err == nil {
			id, err = a.place.path(args[0])
			if !engine.IsNote(id) {
				id += ".md"
			}
		}
		if err != nil {
			return err
		}
		req := client.Request{Method: http.MethodPatch, Path: "/v1/notes/" + id, Header: ifMatch(*hash), JSON: patchBody{Ops: ops, Create: *create, DryRun: *dryRun}}
		_, err = call(ctx, a, req, a.printPatch)
		return err
	}
	return cmd
}

// printPatch also shows a person what changed.
func (a *app) printPatch(r engine.Result) {
	if a.out.Terminal && !r.DryRun {
		a.out.Diff(r.Diff)
	}
	a.printResult(r)
}

func (p *patch) define(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	op := func(name, usage string, build func(value string) engine.Op) {
		flags.Func(name, usage, func(value string) error {
			if _, ok := flags.Lookup(name).Annotations[emptyOK]; !ok && blank(value) {
				return errors.New("it is empty; give it a value, or leave the flag out")
			}
			p.ops = append(p.ops, build(value))
			return checkText(value)
		})
	}
	text := func(name, usage string) {
		op(name, usage, func(v string) engine.Op { return engine.Op{Op: strings.ReplaceAll(name, "-", "_"), Content: v} })
		allowEmpty(flags, name)
	}
	task := func(name, status string) func(string) engine.Op {
		return func(v string) engine.Op {
			if line, err := strconv.Atoi(v); err == nil {
				return engine.Op{Op: name, Line: line, Status: status}
			}
			return engine.Op{Op: name, Text: v, Status: status}
		}
	}
	flags.StringVarP(&p.section, "section", "s", "", "make every change of text under `HEADING`, Parent#Child or ^block")
	flags.IntVar(&p.occurrence, "occurrence", 0, "pick the `N`th section, or task, of that name")
	text("append", "add `TEXT` at the end of the note or section")
	text("prepend", "add `TEXT` at the start of the note or section")
	text("insert-before", "add `TEXT` above the section's heading")
	text("insert-after", "add `TEXT` after the whole section")
	text("replace-section", "put `TEXT` in place of the section's")
	op("delete-section", "delete `HEADING` and all beneath it", func(v string) engine.Op { return engine.Op{Op: "delete_section", Section: v} })
	flags.StringArrayVar(&p.finds, "find", nil, "the literal `TEXT` to replace")
	allowEmpty(flags, "find") // a space or a quote is text to find
	text("replace", "put `TEXT` in place of what --find finds")
	flags.IntVar(&p.count, "count", 1, "--find must match exactly `N` times")
	flags.BoolVar(&p.all, "all", false, "--find may match any number of times, none too")
	flags.BoolVar(&p.regex, "regex", false, "--find is an RE2 regex, and --replace may hold ${1}")
	cmd.MarkFlagsMutuallyExclusive("all", "count")
	flags.Func("set", "set the property `KEY=VALUE`; VALUE is JSON if it can be, else text. += adds a list's item, and -= removes one", func(assignment string) error {
		key, value, err := parseProperty(assignment)
		op := engine.Op{Op: "set_property", Key: key, Value: value}
		if list, ok := strings.CutSuffix(key, "+"); ok {
			op.Op, op.Key = "add_item", list
		} else if list, ok := strings.CutSuffix(key, "-"); ok {
			op.Op, op.Key = "remove_item", list
		}
		p.ops = append(p.ops, op)
		return err
	})
	op("unset", "remove the property `KEY`", func(v string) engine.Op { return engine.Op{Op: "remove_property", Key: v} })
	op("add-tag", "add `TAG` to the frontmatter", func(v string) engine.Op { return engine.Op{Op: "add_tag", Tag: v} })
	op("remove-tag", "remove `TAG` from the frontmatter", func(v string) engine.Op { return engine.Op{Op: "remove_tag", Tag: v} })
	op("done", "complete the `TASK` with this text or line number; one that recurs gets its next occurrence", task("complete_task", ""))
	op("todo", "untick the `TASK`", task("set_task", " "))
	flags.StringVar(&p.file, "ops", "", "then apply the JSON list of ops in `FILE`, or -")
	onlyOnce(flags, "run one command for each, or list the changes in --ops", "section", "occurrence", "count")
}

// bind gives the ops what the other flags hold for them, and refuses a flag
// that would seem to limit an op and not do so.
func (p *patch) bind() error {
	if slices.Contains(p.finds, "") {
		return usagef("--find is empty; give it the text to replace")
	}
	var inSection, replaces bool
	var elsewhere []*engine.Op // the ops that find their own place in the body
	for i := range p.ops {
		op := &p.ops[i]
		if engine.OpTakes(op.Op, "find") {
			if len(p.finds) == 0 {
				return usagef("each --replace needs a --find")
			}
			op.Find, op.Count, p.finds, replaces = p.finds[0], &p.count, p.finds[1:], true
			op.All, op.Regex = p.all, p.regex
		}
		switch takesSection := engine.OpTakes(op.Op, "section") && op.Section == ""; {
		case takesSection && p.section != "":
			op.Section, op.Occurrence, inSection = p.section, p.occurrence, true
		case !takesSection && engine.OpTakes(op.Op, "occurrence"):
			elsewhere = append(elsewhere, op)
		}
	}
	switch {
	case len(p.finds) > 0:
		return usagef("each --find needs a --replace")
	case len(p.ops) == 0 && p.file == "":
		return usagef("say what to change, with --append, --set, --find and --replace, or another such flag")
	case p.count != 1 && !replaces:
		return usagef("--count goes with --find and --replace")
	case (p.all || p.regex) && !replaces:
		return usagef("--all and --regex go with --find and --replace")
	case p.section != "" && (len(elsewhere) > 0 || p.file != ""):
		return usagef("--section does not limit --done, --todo, --delete-section or --ops; run them as another command, or list all the changes in --ops")
	case p.section != "" && !inSection:
		return usagef("--section goes with a flag that adds or replaces text")
	case p.section != "" || p.occurrence == 0:
		return nil
	case len(elsewhere) != 1:
		return usagef("--occurrence goes with --section, or with one --delete-section, --done or --todo")
	}
	elsewhere[0].Occurrence = p.occurrence
	return nil
}

// finish returns the ops, with what standard input and --ops hold. Those of
// --ops go as they were given: decoded, a missing content would become "".
func (p *patch) finish(ctx context.Context, a *app) (ops []any, err error) {
	if err := p.bind(); err != nil {
		return nil, err
	}
	for i := range p.ops {
		if p.ops[i].Content == "-" {
			text, err := a.input(ctx)
			if err := errors.Join(err, checkText(text)); err != nil {
				return nil, err
			}
			p.ops[i].Content = text
		}
		ops = append(ops, p.ops[i])
	}
	more, err := p.readFile(ctx, a)
	for _, op := range more {
		ops = append(ops, op)
	}
	return ops, err
}

func (p *patch) readFile(ctx context.Context, a *app) (ops []json.RawMessage, err error) {
	var text string
	switch p.file {
	case "":
		return nil, nil
	case "-":
		text, err = a.input(ctx)
	default:
		var data []byte
		data, err = os.ReadFile(p.file)
		text = string(data)
	}
	if err := errors.Join(err, checkText(text)); err != nil {
		return nil, err
	}
	if err := json.Unmarshal([]byte(text), &ops); err != nil {
		return nil, fmt.Errorf(`--ops needs a JSON list, such as [{"op": "append", "content": "text"}]: %w`, err)
	}
	return ops, nil
}

// parseProperty reads KEY=VALUE. [[2026]] is JSON too, but a link is meant.
func parseProperty(assignment string) (key string, value json.RawMessage, err error) {
	key, text, ok := strings.Cut(assignment, "=")
	if !ok || key == "" {
		return "", nil, errors.New("write it as KEY=VALUE")
	}
	if value = []byte(text); !json.Valid(value) || strings.HasPrefix(text, "[[") {
		value, _ = json.Marshal(text)
	}
	return key, value, checkText(assignment)
}
