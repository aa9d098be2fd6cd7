package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/cmd/syncd/internal/terminal"
	"github.com/syncd/syncd/engine"
)

func newSearchCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "search QUERY...",
		Short: "Find notes, best first",
		Long: `Find notes, best first, in Obsidian's query language:

  kale frost        all words          tag:garden      a tag, or one under it
  "last frost"      a phrase           path:Daily      also file: title: content:
  kale OR chard     either             [rating:>6]     a property
  kale -chips       without            task-todo:seed  also line:() section:()
  mul*  mulsh~      prefix, typo       links-to:Soil   also linked-from:
  /LOT-\d+/         a regex            modified:7d     or modified:>2026-01-01

Piped, each match is a line of path:line:text. Quote a query that has a -word.`,
		Example: `  syncd search compost
  syncd search --any "when is it safe to plant tomatoes out?"
  syncd search '[type:book] [rating:>6]' --sort '-[finished]' --fields author,rating
  syncd search --files beds svg
  vim -q <(syncd search frost)`,
	}
	flags, limit := cmd.Flags(), limitFlag(cmd, 20)
	var mode, match string
	choiceFlag(cmd, flags, &mode, "mode", "by words, by meaning, or both", "fts", "vector", "hybrid")
	choiceFlag(cmd, flags, &match, "match", "how many of the words must match", "all", "any")
	anyWord := flags.Bool("any", false, "--match any: for a question in plain language")
	order := flags.String("sort", "", "sort by `KEY`: score, modified, size, path, title or [property]; add :asc or :desc")
	fields := flags.StringSlice("fields", nil, "show these `PROPERTIES` in a table")
	like := flags.String("like", "", "find notes that mean much the same as `NOTE`")
	rerank := flags.Bool("rerank", false, "have the reranker order the best hits")
	allLines := flags.Bool("all-lines", false, "print every matching line, not only a note's best few")
	paths := flags.BoolP("files-with-matches", "l", false, "print only paths")
	null := flags.BoolP("null", "0", false, "print only paths, each ended by a NUL")
	quiet := flags.BoolP("quiet", "q", false, "print nothing, and exit 1 if no note matches")
	files := flags.Bool("files", false, "find attachments and bases instead, by words of their path")
	for _, ofNotes := range []string{"mode", "match", "any", "sort", "fields", "like", "rerank", "all-lines"} {
		cmd.MarkFlagsMutuallyExclusive("files", ofNotes)
	}
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if *like != "" {
			return nil
		}
		return arguments(1, -1)(cmd, args)
	}
	cmd.RunE = a.inVault(func(ctx context.Context, args []string) (err error) {
		if *files {
			return a.searchFiles(ctx, strings.Join(args, " "), *limit, *null, *quiet)
		}
		if *anyWord && flags.Changed("match") && match != "any" {
			return usagef("--any means --match any; give only one of them")
		}
		if *anyWord {
			match = "any"
		}
		if !flags.Changed("mode") {
			mode = ""
		}
		if *like != "" {
			if *like, err = a.place.note(*like); err != nil {
				return err
			}
		}
		query := strings.Join(args, " ")
		req := client.Request{Path: "/v1/search", Query: map[string]string{
			"q": query, "match": match, "mode": mode, "sort": *order, "fields": strings.Join(*fields, ","), "like": *like, "rerank": on(*rerank),
		}}
		if *allLines {
			req.Query["snippets"] = "all"
		}
		var last engine.SearchResult
		if *quiet {
			if _, err = a.api.Call(ctx, req, &last); err == nil && last.Total == 0 {
				return errFinding
			}
			return err
		}
		var hits []engine.Hit
		total, err := list(ctx, a, req, *limit, func(page engine.SearchResult) { hits, last = append(hits, page.Hits...), page })
		if err != nil {
			return pointAt(query, err)
		}
		switch {
		case *paths || *null:
			if len(*fields) > 0 && !a.flags.json {
				a.warn("only paths are printed; leave out -l and -0 for the table of --fields")
			}
			for _, hit := range hits {
				a.printPath(hit.Path, *null)
			}
		case len(*fields) > 0:
			a.printFields(hits, *fields)
		default:
			a.printHits(hits)
		}
		if last.Notice != "" {
			a.warn("%s", last.Notice)
		}
		a.footer(total, *limit, "matching notes")
		if last.Suggestion != "" {
			a.remark("Did you mean: %s", last.Suggestion)
		}
		return nil
	})
	return cmd
}

// pointAt adds the query, with a mark under the column that was refused.
func pointAt(query string, err error) error {
	refusal, ok := errors.AsType[*client.Error](err)
	if !ok || refusal.Problem.Column < 1 {
		return err
	}
	runes := []rune(query)
	before := terminal.Line(string(runes[:min(refusal.Problem.Column-1, len(runes))]))
	return fmt.Errorf("%w\n  %s\n  %*s^", err, terminal.Line(query), terminal.Columns(before), "")
}

func (a *app) printHits(hits []engine.Hit) {
	for i, hit := range hits {
		if a.out.Terminal {
			if i > 0 && len(hits[i-1].Snippets) > 0 {
				a.out.Printf("\n")
			}
			a.out.Printf("%s\n", a.file(hit.Path))
		} else if len(hit.Snippets) == 0 {
			a.located(hit.Path, 1, hit.Title)
		}
		slices.SortStableFunc(hit.Snippets, func(x, y engine.Snippet) int { return cmp.Compare(x.Line, y.Line) })
		for _, snippet := range hit.Snippets {
			a.printSnippet(hit.Path, snippet)
		}
	}
	if slices.ContainsFunc(hits, func(hit engine.Hit) bool { return hit.More }) {
		a.remark("Only the best lines of each note are shown; --all-lines shows all.")
	}
}

// printSnippet prints each line of a snippet under its own number.
func (a *app) printSnippet(path string, snippet engine.Snippet) {
	start, number := 0, snippet.Line
	for line := range strings.Lines(snippet.Text) {
		if text := strings.TrimRight(line, "\r\n"); strings.TrimSpace(text) != "" {
			if !a.out.Terminal {
				a.out.Printf("%s:", a.file(path))
			}
			a.out.Printf("%s:", terminal.Green.Of(fmt.Sprint(number)))
			done := 0
			for _, match := range snippet.Matches {
				if from, to := max(match[0]-start, done), min(match[1]-start, len(text)); from < to {
					a.out.Printf("%s%s", text[done:from], terminal.Match.Of(text[from:to]))
					done = to
				}
			}
			a.out.Printf("%s\n", text[done:])
		}
		start, number = start+len(line), number+1
	}
}

func (a *app) printFields(hits []engine.Hit, names []string) {
	var rows []row
	for _, hit := range hits {
		var values map[string]any
		decoder := json.NewDecoder(bytes.NewReader(hit.Fields))
		decoder.UseNumber()
		_ = decoder.Decode(&values) // a hit with none of the fields has empty cells
		cells := row{a.file(hit.Path)}
		for _, name := range names {
			cells = append(cells, cell(plainValue(values[name])))
		}
		rows = append(rows, cells)
	}
	a.out.Table(strings.Split(strings.ToUpper("path,"+strings.Join(names, ",")), ","), rows)
}

func plainValue(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = plainValue(item)
		}
		return strings.Join(items, ", ")
	case map[string]any:
		data, _ := json.Marshal(value)
		return string(data)
	}
	return fmt.Sprint(value)
}
