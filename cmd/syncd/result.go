package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/cmd/syncd/internal/terminal"
	"github.com/syncd/syncd/engine"
)

// write makes one write, and says what it did.
func (a *app) write(ctx context.Context, req client.Request) error {
	_, err := call(ctx, a, req, a.printResult)
	return err
}

func (a *app) printResult(r engine.Result) {
	if r.DryRun {
		a.out.Diff(r.Diff)
	}
	say := func(action, from, path string) {
		verb := actionStyle(action).Of(action)
		if r.DryRun && action != "unchanged" {
			verb.Text = "would " + strings.TrimSuffix(action, "d")
		}
		if from != "" {
			a.out.Printf("%s %s -> %s\n", verb, a.file(from), a.file(path))
		} else {
			a.out.Printf("%s %s\n", verb, a.file(path))
		}
	}
	if r.Path != "" {
		say(r.Action, r.From, r.Path)
	}
	for _, path := range r.Updated {
		say("updated", "", path)
	}
	for _, skipped := range r.Skipped {
		a.warn("left %s alone (revision %d): %s", a.file(skipped.Path), skipped.Revision, skipped.Reason)
	}
	switch {
	case r.DryRun:
	case r.Action == "unchanged":
		a.hint("Nothing changed.")
	case !r.Indexed:
		a.warn("saved, but not searchable yet; see `syncd status`")
	default:
		a.hint("Take it back with: syncd undo %d", r.Revision)
	}
}

func actionStyle(action string) terminal.Style {
	return map[string]terminal.Style{"created": terminal.Green, "updated": terminal.Yellow, "moved": terminal.Cyan, "deleted": terminal.Red}[action]
}

func yesFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().BoolP("yes", "y", false, "go ahead without asking")
}

// writeMany makes a write to any number of notes. Without --yes it is a dry
// run first, and goes on only if a person agrees.
func (a *app) writeMany(ctx context.Context, dryRun, yes bool, request func(dryRun bool) client.Request) error {
	if dryRun || !yes {
		plan, err := call(ctx, a, request(true), a.printResult)
		if err != nil || dryRun {
			return err
		}
		notes := len(plan.Updated)
		if plan.Path != "" && plan.Action != "unchanged" {
			notes++
		}
		if notes == 0 {
			a.hint("No note would change.")
			return nil
		}
		if err := a.confirm(ctx, "Change "+count(notes, "note")+"?"); err != nil {
			return err
		}
	}
	return a.write(ctx, request(false))
}

// confirm returns nil if a person at a terminal says yes.
func (a *app) confirm(ctx context.Context, question string) error {
	if !terminal.Is(a.stdin) || !a.err.Terminal {
		return errors.New("nothing was changed; add --yes to go ahead")
	}
	_ = a.out.Flush()
	a.err.Printf("%s [y/N] ", terminal.Bold.Of(question))
	_ = a.err.Flush()
	answer, err := interruptibly(ctx, func() (string, error) { return bufio.NewReader(a.stdin).ReadString('\n') })
	if answer = strings.ToLower(strings.TrimSpace(answer)); err != nil || answer != "y" && answer != "yes" {
		return errors.New("nothing was changed")
	}
	return nil
}

// input reads all of standard input. Nothing at all is more often a failed
// pipeline than a wish to empty a note, so it is refused.
func (a *app) input(ctx context.Context) (string, error) {
	if terminal.Is(a.stdin) {
		a.hint("Type the text, then Ctrl-D on a line of its own.")
	}
	return interruptibly(ctx, func() (string, error) {
		data, err := io.ReadAll(io.LimitReader(a.stdin, engine.MaxNoteSize+1))
		switch {
		case err != nil:
			return "", fmt.Errorf("cannot read standard input: %w", err)
		case len(data) == 0:
			return "", errEmptyInput
		case len(data) > engine.MaxNoteSize:
			return "", fmt.Errorf("standard input is over the %s that a note may hold", humanSize(engine.MaxNoteSize))
		}
		return string(data), nil
	})
}

var errEmptyInput = errors.New("standard input is empty, so nothing was written; to write nothing, give '' as the text")

// interruptibly lets Ctrl-C end a read of standard input, which cannot be
// cancelled. The read is left to the end of the process, which comes next.
func interruptibly(ctx context.Context, read func() (string, error)) (string, error) {
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
