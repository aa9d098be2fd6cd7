package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"time"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/cmd/syncd/internal/terminal"
	"github.com/syncd/syncd/engine"
)

const (
	maxPage    = 1000
	timeLayout = "2006-01-02 15:04"
)

type row = []terminal.Styled

// call makes a command's last request. Under --json it prints the reply, and
// otherwise has show print it.
func call[T any](ctx context.Context, a *app, req client.Request, show func(T)) (T, error) {
	reply, present, err := fetch(ctx, a, req, show)
	if err != nil {
		return reply, err
	}
	return reply, a.closeThen(present)
}

// fetch is call for a command that has more to do. It leaves the printing for [app.closeThen].
func fetch[T any](ctx context.Context, a *app, req client.Request, show func(T)) (reply T, present func(), err error) {
	data, err := a.api.Call(ctx, req, &reply)
	return reply, func() {
		if a.flags.json {
			a.printJSON(data)
		} else {
			show(reply)
		}
	}, err
}

// closeThen ends this command's turn, and only then prints: whatever reads the
// output may be waiting for a turn of its own.
func (a *app) closeThen(present ...func()) error {
	err := a.close()
	for _, f := range present {
		f()
	}
	return err
}

// list is call for each page of a list, up to limit items (0 is all). It returns
// the list's total. Pages are all fetched before any is shown: a reader as slow
// as less(1) would outlast the cursor.
func list[T any](ctx context.Context, a *app, req client.Request, limit uint, show func(T)) (int, error) {
	return listAnd(ctx, a, req, limit, show, func(T) {})
}

// listAnd is list for a command whose exit status depends on the items: inspect
// gets every page, with --json too.
func listAnd[T any](ctx context.Context, a *app, req client.Request, limit uint, show, inspect func(T)) (int, error) {
	query := map[string]string{}
	maps.Copy(query, req.Query)
	req.Query = query
	var pages [][]byte
	var page engine.Paged
	for asked := uint(0); limit == 0 || asked < limit; asked += maxPage {
		query["limit"], query["cursor"] = number(min(cmp.Or(limit, asked+maxPage)-asked, maxPage)), string(page.NextCursor)
		page = engine.Paged{}
		data, err := a.api.Call(ctx, req, &page)
		if err != nil {
			return 0, err
		}
		pages = append(pages, data)
		if page.NextCursor == "" {
			break
		}
	}
	if err := a.close(); err != nil {
		return 0, err
	}
	for _, data := range pages {
		var reply T
		if err := json.Unmarshal(data, &reply); err != nil {
			return 0, fmt.Errorf("cannot read the daemon's reply: %w", err)
		}
		inspect(reply)
		if a.flags.json {
			a.printJSON(data)
		} else {
			show(reply)
		}
	}
	if page.Stale {
		a.warn("this may be incomplete, as the index is still catching up; see `syncd status`")
	}
	return page.Total, nil
}

// footer tells a person that a list was empty or cut short.
func (a *app) footer(total int, limit uint, things string) {
	if total == 0 {
		a.hint("No %s.", things)
	} else if limit > 0 && uint(total) > limit {
		a.remark("%d of %d %s are shown; -n 0 shows all.", limit, total, things)
	}
}

// hint says something that only a person needs, and so only on a terminal.
func (a *app) hint(format string, args ...any) {
	if a.err.Terminal {
		a.remark(format, args...)
	}
}

// remark says what a script's reader needs too. A JSON reply has it among its fields.
func (a *app) remark(format string, args ...any) {
	if !a.flags.json {
		_ = a.out.Flush()
		a.err.Printf("%s\n", terminal.Dim.Of(fmt.Sprintf(format, args...)))
		_ = a.err.Flush()
	}
}

func (a *app) warn(format string, args ...any) {
	_ = a.out.Flush()
	a.err.Printf("%s %s\n", terminal.Yellow.Of("syncd:"), fmt.Sprintf(format, args...))
	_ = a.err.Flush()
}

// printJSON prints a reply on one line, or indented on a terminal.
func (a *app) printJSON(data []byte) {
	var indented bytes.Buffer
	if a.out.Terminal && json.Indent(&indented, data, "", "  ") == nil {
		data = indented.Bytes()
	}
	a.out.Lines(terminal.JSON(bytes.TrimSpace(data)))
}

// printValue is printJSON for a command that has no HTTP reply.
func (a *app) printValue(value any) error {
	data, err := json.Marshal(value)
	a.printJSON(data)
	return err
}

// file spells a vault's path for standard output.
func (a *app) file(path string) terminal.Styled {
	return terminal.Magenta.Of(a.place.show(path, a.out.Terminal))
}

// located prints "path:line:text", as grep does.
func (a *app) located(path string, line int, text string) {
	a.out.Printf("%s:%s:%s\n", a.file(path), terminal.Green.Of(fmt.Sprint(max(line, 1))), text)
}

// printPath prints a path by itself, for another program.
func (a *app) printPath(path string, null bool) {
	if null {
		a.out.Record(a.file(path).Text)
	} else {
		a.out.Printf("%s\n", a.file(path))
	}
}

func (a *app) when(t time.Time) terminal.Styled {
	if a.out.Terminal {
		return terminal.Dim.Of(t.Local().Format(timeLayout))
	}
	return terminal.Dim.Of(t.Format(time.RFC3339))
}

func (a *app) size(n int64) terminal.Styled {
	if a.out.Terminal {
		return cell(humanSize(n))
	}
	return cell(n)
}

func humanSize(n int64) string {
	size, unit := float64(n), 0
	for ; size >= 1024 && unit < 4; unit++ {
		size /= 1024
	}
	if unit == 0 {
		return fmt.Sprintf("%d B", n)
	}
	return fmt.Sprintf("%.1f %ciB", size, "KMGT"[unit-1])
}

func cell(value any) terminal.Styled { return terminal.Plain.Of(fmt.Sprint(value)) }

func count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}
