// Syncd serves Markdown vaults: search, links, history and safe edits, over
// HTTP, MCP and this command line. Every command but serve is a client of the
// HTTP API, so it can do nothing that a script cannot.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	_ "github.com/syncd/syncd/cmd/syncd/internal/firstgc" // a short command never collects garbage
	"github.com/syncd/syncd/cmd/syncd/internal/terminal"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills
	os.Exit(newApp(os.Stdin, os.Stdout, os.Stderr, os.LookupEnv).run(ctx, os.Args[1:]))
}

// errFinding makes a command that has said all there is to say exit 1.
var errFinding = errors.New("finding")

type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// run runs a command line and returns its exit status.
func (a *app) run(ctx context.Context, args []string) int {
	root := newRootCommand(a)
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if closeErr := errors.Join(a.close(), a.out.Flush()); err == nil {
		err = closeErr
	}
	defer a.out.Flush()
	defer a.err.Flush()
	_, misused := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return 0
	case misused || !a.parsed:
		a.report(err)
		a.err.Printf("See '%s --help'.\n", cmd.CommandPath())
		return 2
	case ctx.Err() != nil:
		a.report(errors.New("interrupted"))
	case !errors.Is(err, errFinding):
		a.report(err)
	}
	return 1
}

// report shows an error, with what the daemon sent to get the next call right.
func (a *app) report(err error) {
	a.err.Printf("%s ", terminal.Red.Of("syncd:"))
	a.err.Lines(strings.TrimSpace(err.Error()))
	refusal, ok := errors.AsType[*client.Error](err)
	if !ok {
		return
	}
	if a.flags.json {
		a.printJSON(refusal.Reply)
	}
	problem := refusal.Problem
	list := func(title string, items []string) {
		for i, item := range items {
			if i == 0 {
				a.err.Printf("%s\n", title)
			}
			a.err.Printf("  %s\n", item)
		}
	}
	var headings []string
	for _, h := range problem.Headings {
		headings = append(headings, strings.Repeat("#", h.Level)+" "+h.Text)
	}
	listUnlessSaid := func(title string, items []string) {
		if slices.ContainsFunc(items, func(item string) bool { return !strings.Contains(problem.Detail, item) }) {
			list(title, items)
		}
	}
	listUnlessSaid("Did you mean:", problem.Suggestions)
	listUnlessSaid("It could be:", problem.Candidates)
	listUnlessSaid("Headings:", headings)
	for _, hunk := range problem.Conflicts {
		list(fmt.Sprintf("At line %d, the file has:", hunk.Line), strings.Split(strings.TrimRight(hunk.Disk, "\r\n"), "\n"))
		list("and you have:", strings.Split(strings.TrimRight(hunk.Yours, "\r\n"), "\n"))
	}
}
