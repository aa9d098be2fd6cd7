package main

import (
	"context"
	"errors"
	"strings"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/cmd/syncd/internal/terminal"
	"github.com/syncd/syncd/engine"
)

// write makes one write, and says what it did.
func (a *app) write(ctx context.Context, req client.Request) error {
	_, err := call(ctx, a, req, a.printResult)
	return err
}

// post makes a write whose verb has a route of its own, and says what it did.
func (a *app) post(ctx context.Context, w engine.Write, dryRun bool) (engine.Result, error) {
	req, err := client.Post(w, dryRun)
	if err != nil {
		return engine.Result{}, err
	}
	return call(ctx, a, req, a.printResult)
}

func (a *app) printResult(r engine.Result) {
	if r.Action == "proposed" {
		a.printProposed(r)
		return
	}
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
	merged := r.Action == "updated" && r.From != ""
	if merged {
		say("merged", r.From, r.Path)
	} else if r.Path != "" {
		say(r.Action, r.From, r.Path)
	}
	if len(r.Items) == 0 {
		for _, path := range r.Updated {
			say("updated", "", path)
		}
	}
	for _, item := range r.Items {
		if item.Path != r.Path && (!merged || item.Path != r.From) {
			say(item.Kind, item.From, item.Path)
		}
	}
	a.printEffects(r)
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

// printEffects warns of what a write does to the files that it leaves as they are.
func (a *app) printEffects(r engine.Result) {
	broken := "is broken now"
	if r.DryRun {
		broken = "would break"
	}
	for _, link := range r.BrokenLinks {
		a.warn("%s:%d: the link to %q %s", a.file(link.Path), link.Line, link.Target, broken)
	}
	if more := r.BrokenCount - len(r.BrokenLinks); more > 0 {
		a.warn("and %s; `syncd check` lists all that are broken", count(more, "more link"))
	}
	for _, warning := range r.Warnings {
		a.warn("%s", warning)
	}
}

func actionStyle(action string) terminal.Style {
	return map[string]terminal.Style{"created": terminal.Green, "updated": terminal.Yellow, "moved": terminal.Cyan, "merged": terminal.Cyan, "deleted": terminal.Red}[action]
}

// writeMany makes a write to any number of notes. Without --yes it is a dry
// run first, and if a person agrees it does exactly what that showed.
func (a *app) writeMany(ctx context.Context, dryRun, yes bool, request func(dryRun bool) (client.Request, error)) error {
	send := func(dryRun bool, plan string) (engine.Result, error) {
		req, err := request(dryRun)
		if err != nil {
			return engine.Result{}, err
		}
		req.Query = map[string]string{"plan": plan}
		return call(ctx, a, req, a.printResult)
	}
	wasInProcess := a.inProcess != nil
	shown, err := send(dryRun || !yes, "")
	if err != nil || dryRun || yes {
		return err
	}
	notes := len(shown.Updated)
	if shown.Path != "" && shown.Action != "unchanged" {
		notes++
	}
	if notes == 0 {
		a.hint("No note would change.")
		return nil
	}
	if err := a.confirm(ctx, "Change "+count(notes, "note")+"?"); err != nil {
		return err
	}
	if wasInProcess { // its turn ended before the plan was shown
		if err := a.connect(ctx); err != nil {
			return err
		}
	}
	if _, err = send(false, shown.Plan); client.Code(err) == engine.CodePlanChanged {
		return errors.New("the notes changed after that preview, so nothing was written; run the command again")
	}
	return err
}
