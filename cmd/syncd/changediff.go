package main

import (
	"context"
	"slices"
	"strconv"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/cmd/syncd/internal/terminal"
	"github.com/syncd/syncd/engine"
)

// changeDiffs finds the diffs of changes. They are served by the call, so it keeps the last call's.
type changeDiffs struct {
	app  *app
	call map[uint64]engine.ChangeDiff // by revision
}

func (d *changeDiffs) of(ctx context.Context, c engine.Change) (engine.ChangeDiff, error) {
	if diff, known := d.call[c.Revision]; known {
		return diff, nil
	}
	d.call = map[uint64]engine.ChangeDiff{c.Revision: {Change: c}}
	if c.Initial { // nobody wrote it
		return d.call[c.Revision], nil
	}
	query := map[string]string{"revision": strconv.FormatUint(c.Revision, 10), "limit": "100"}
	for {
		var page engine.CallChanges
		if _, err := d.app.api.Call(ctx, client.Request{Path: "/v1/activity/call", Query: query}, &page); err != nil {
			return engine.ChangeDiff{}, err
		}
		for _, diff := range page.Changes {
			d.call[diff.Revision] = diff
		}
		query["cursor"] = string(page.NextCursor)
		if page.NextCursor == "" {
			return d.call[c.Revision], nil
		}
	}
}

// listChangeDiffs prints up to limit changes (0 is all), oldest first, each with its diff.
func (a *app) listChangeDiffs(ctx context.Context, query map[string]string, limit uint) error {
	var page engine.ChangeList
	var changes []engine.Change
	for more := true; more; more = page.NextCursor != "" && (limit == 0 || uint(len(changes)) < limit) {
		query["limit"], query["cursor"] = number(maxPage), string(page.NextCursor)
		page = engine.ChangeList{}
		if _, err := a.api.Call(ctx, client.Request{Path: "/v1/changes", Query: query}, &page); err != nil {
			return err
		}
		changes = append(changes, page.Changes...)
	}
	if limit > 0 && uint(len(changes)) > limit {
		changes = changes[:limit]
	}
	if query["newest"] != "" {
		slices.Reverse(changes)
	}
	diffs, shown := changeDiffs{app: a}, make([]engine.ChangeDiff, len(changes))
	for i, c := range changes {
		var err error
		if shown[i], err = diffs.of(ctx, c); err != nil {
			return err
		}
	}
	if err := a.close(); err != nil {
		return err
	}
	for _, diff := range shown {
		if err := a.printChangeDiff(diff); err != nil {
			return err
		}
	}
	a.footer(page.Total, limit, "changes")
	return nil
}

func (a *app) printChangeDiff(c engine.ChangeDiff) error {
	if a.flags.json {
		return a.printValue(c)
	}
	a.out.Table(nil, []row{a.changeRow(c.Change)})
	a.out.Diff(c.Diff)
	if c.Notice != "" {
		a.out.Printf("%s\n", terminal.Dim.Of("no diff: "+c.Notice))
	}
	return nil
}
