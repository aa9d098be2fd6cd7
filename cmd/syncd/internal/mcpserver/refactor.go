package mcpserver

import (
	"fmt"
	"strings"

	"github.com/syncd/syncd/engine"
)

const refactorAbout = "rename_heading (or ^block-id), rename_property (in every note), merge (a note into another) or extract (a section to a new note). All links follow."

type refactorArgs struct {
	Operation  string `json:"operation"`
	Identifier string `json:"identifier" jsonschema:"The note, or the property"`
	To         string `json:"to" jsonschema:"The new name, the note to merge into, or the new note's path"`
	Section    string `json:"section,omitempty"`
	Occurrence int    `json:"occurrence,omitempty"`
	Leave      string `json:"leave,omitempty" jsonschema:"link, embed or none"`
	Query      string `json:"query,omitempty" jsonschema:"Limits rename_property"`
	writing
}

// check refuses an argument that the operation would ignore, which may have been meant to narrow it.
func (args refactorArgs) check() error {
	takes, known := map[string]string{
		"rename_heading": "section occurrence expected_hash", "rename_property": "query",
		"merge": "expected_hash", "extract": "section occurrence leave expected_hash",
	}[args.Operation]
	if !known {
		return invalid("there is no operation %.80q; use rename_heading, rename_property, merge or extract", args.Operation)
	}
	for _, arg := range []struct {
		name  string
		given bool
	}{{"section", args.Section != ""}, {"occurrence", args.Occurrence > 1}, {"leave", args.Leave != ""}, {"query", args.Query != ""}, {"expected_hash", args.ExpectedHash != ""}} {
		if arg.given && !strings.Contains(takes, arg.name) {
			return invalid("%s would ignore %s, and nothing was changed; leave it out", args.Operation, arg.name)
		}
	}
	return nil
}

func refactor(c *call, args refactorArgs) (reply, error) {
	if err := args.check(); err != nil {
		return reply{}, err
	}
	if args.Operation == "rename_property" {
		t, err := c.open(args.Project)
		if err != nil {
			return reply{}, err
		}
		result, err := c.write(t, args.writing, engine.RenameProperty{From: args.Identifier, To: args.To, Query: args.Query})
		data := outcomeOf(result)
		return reply{data: data, text: data.ofMany()}, err
	}
	t, id, err := c.addressToRemove(args.Project, args.Identifier)
	if err != nil {
		return reply{}, err
	}
	var w engine.Write
	switch args.Operation {
	case "rename_heading":
		w = engine.RenameHeading{ID: id, Section: args.Section, Occurrence: args.Occurrence, To: args.To, IfMatch: args.ifMatch()}
	case "extract":
		w = engine.Extract{ID: id, Section: args.Section, Occurrence: args.Occurrence, To: strings.TrimPrefix(args.To, "/"), Leave: args.Leave, IfMatch: args.ifMatch()}
	default:
		_, into, err := c.address(t.name, args.To)
		if err != nil {
			return reply{}, err
		}
		w = engine.Merge{From: id, Into: into, IfMatch: args.ifMatch()}
	}
	result, err := c.write(t, args.writing, w)
	data := outcomeOf(result)
	return reply{data: data, text: data.String()}, err
}

// effects are what a write did, or left undone, beyond what was asked of it.
type effects struct {
	Gone         []string            `json:"deleted_files,omitempty"` // the first of the other files that it deleted
	BrokenLinks  []engine.BrokenLink `json:"broken_links,omitempty"`  // the first of them
	BrokenCount  int                 `json:"broken_count,omitempty"`
	LeftAlone    []engine.Skipped    `json:"skipped,omitempty"` // likewise
	SkippedCount int                 `json:"skipped_count,omitempty"`
	Warnings     []string            `json:"warnings,omitempty"`
}

func effectsOf(r engine.Result) effects {
	const most = 20
	var gone []string
	for _, item := range r.Items {
		if item.Kind == "deleted" && item.Path != r.Path && len(gone) < most {
			gone = append(gone, item.Path)
		}
	}
	return effects{
		Gone:        gone,
		BrokenLinks: r.BrokenLinks[:min(len(r.BrokenLinks), most)], BrokenCount: r.BrokenCount,
		LeftAlone: r.Skipped[:min(len(r.Skipped), most)], SkippedCount: len(r.Skipped), Warnings: r.Warnings,
	}
}

func (e effects) lines() (text string) {
	if len(e.Gone) > 0 {
		text += "Of those, deleted: " + strings.Join(e.Gone, "; ") + "\n"
	}
	if e.BrokenCount > 0 {
		links := mapped(e.BrokenLinks, func(l engine.BrokenLink) string { return fmt.Sprintf("%s:%d (%s)", l.Path, l.Line, l.Target) })
		text += fmt.Sprintf("This breaks links in other notes (%d in all): %s\n", e.BrokenCount, strings.Join(links, "; "))
	}
	if e.SkippedCount > 0 {
		notes := mapped(e.LeftAlone, func(s engine.Skipped) string { return s.Path + ": " + s.Reason })
		text += fmt.Sprintf("Left alone (%d in all):\n- %s\n", e.SkippedCount, strings.Join(notes, "\n- "))
	}
	for _, warning := range e.Warnings {
		text += "Warning: " + warning + "\n"
	}
	return text
}
