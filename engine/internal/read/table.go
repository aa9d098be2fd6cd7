package read

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/syncd/syncd/engine/internal/bases"
	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/scope"
	"github.com/syncd/syncd/engine/internal/settings"
	"github.com/syncd/syncd/engine/internal/slice"
)

// TableRequest asks for one view of a base. It has either a Path or a Base.
//
//syncd:public
type TableRequest struct {
	Page
	Path string // of a saved base, with or without ".base"; or a file name that only one base has; or "Books.base#View"
	Base string // a base as YAML text
	View string // its name, or its number from 1; the first by default
	This string // the id of the file that `this` means; by default the saved base, or else null
}

// Table is a page of a base's view.
//
//syncd:public
type Table struct {
	Paged
	Path      string         `json:"path,omitempty" doc:"Of the base, if it is a saved one"`
	View      string         `json:"view"`
	Type      string         `json:"type" doc:"How the view asks to be drawn: table, cards, list, or a plugin's type"`
	Views     []string       `json:"views" doc:"The names of all the base's views"`
	Image     string         `json:"image,omitempty" doc:"The property that gives each card its cover"`
	GroupBy   *TableColumn   `json:"group_by,omitempty" doc:"The property that gives each row its group"`
	Columns   []TableColumn  `json:"columns"`
	Rows      []TableRow     `json:"rows" doc:"Those of one group are together"`
	Summaries map[string]any `json:"summaries" doc:"By column name, over all the view's rows"`
	Warnings  []string       `json:"warnings,omitempty" doc:"What went wrong that no cell shows, such as a filter that fails for some files"`
}

// TableColumn is a property that a view shows.
//
//syncd:public
type TableColumn struct {
	Name    string `json:"name" doc:"As the view's order spells it"`
	Label   string `json:"label"`
	Summary string `json:"summary,omitempty" doc:"The name of its summary, such as Average"`
}

// TableRow is one file in a view. A value is nil, a bool, a float64, a string, a
// []any, a map[string]any or a [FailedCell].
//
//syncd:public
type TableRow struct {
	Path   string            `json:"path"`
	Group  any               `json:"group"`
	Values map[string]any    `json:"values" doc:"By column name. A link is [[Target]], a date is ISO 8601, and a formula that failed is {error}"`
	Image  string            `json:"image,omitempty" doc:"The card's cover: a path in the vault, or a URL"`
	Links  map[string]string `json:"links,omitempty" doc:"The paths that the row's links lead to, by their targets"`
}

// Table works out a view of a base.
func (vw *View) Table(ctx context.Context, req TableRequest) (Table, error) {
	if (req.Path == "") == (strings.TrimSpace(req.Base) == "") {
		return Table{}, fault.Errorf(fault.CodeInvalidRequest, "give either the path of a saved base, or a base as YAML, such as: filters: rating > 5")
	}
	path, view := splitBaseLink(req.Path)
	req.Path, req.View = path, cmp.Or(req.View, view)
	fresh := vw.freshenTable(ctx, req)
	r, err := vw.beginRead(ctx, req.Page, "table", req)
	if err != nil {
		return Table{}, vw.q.committer.Failed(err)
	}
	defer r.Close()
	r.stale = r.stale || !fresh
	table, err := r.table(ctx, req)
	if err != nil {
		return Table{}, vw.q.committer.Failed(err)
	}
	table.Paged = r.paged(table.Total)
	return table, nil
}

// freshenTable brings the files that a request names up to date, even in a polled folder.
func (vw *View) freshenTable(ctx context.Context, req TableRequest) bool {
	if vw.held != nil || req.Cursor != "" {
		return true
	}
	s := scope.Of(vw.caller)
	fresh := req.Path == "" || vw.q.freshen(ctx, s, basePath(req.Path), true)
	return (req.This == "" || vw.q.freshen(ctx, s, req.This, true)) && fresh
}

func (r *reading) table(ctx context.Context, req TableRequest) (_ Table, err error) {
	run := baseRun{view: req.View, offset: r.offset, limit: r.limit, text: req.Base, paged: true}
	if req.Path != "" {
		if run.saved, err = r.findBase(req.Path); err != nil {
			return Table{}, err
		}
	}
	if run.this = run.saved; req.This != "" {
		if run.this, err = r.find(req.This); err != nil {
			return Table{}, err
		}
	}
	return r.runBase(ctx, run)
}

// A baseRun is a request for a table whose files have been found.
type baseRun struct {
	saved         *catalog.Entry // nil if the base is given as text
	text          string
	view          string
	this          *catalog.Entry
	offset, limit int
	paged         bool // the table is the list that the reading's cursor is of
}

// runBase fills in all of a table but for its revision and cursor.
func (r *reading) runBase(ctx context.Context, run baseRun) (_ Table, err error) {
	var b *bases.Base
	var path string
	if run.saved != nil {
		path = run.saved.Path
		b, err = r.loadBase(ctx, run.saved)
	} else {
		b, err = bases.Parse(run.text)
	}
	if err != nil {
		return Table{}, baseFailed(path, err)
	}
	v := b.View(run.view)
	if v == nil {
		return Table{}, fault.At(path, fault.Errorf(fault.CodeNotFound, "the base has no view %.200q; its views are %.1000q", run.view, viewNames(b)))
	}
	types, typesErr := settings.PropertyTypes(r.vault.Dir())
	records := r.Store.Cursor()
	defer records.Close()
	req := bases.Request{
		Vault: &baseVault{ctx: ctx, reading: r, records: records},
		This:  run.this, Now: r.now, Types: types, Offset: run.offset, Limit: run.limit,
	}
	if run.paged {
		if req.Order, err = r.keptOrder(ctx, b, v, req); err != nil {
			return Table{}, err
		}
	}
	worked, err := b.Run(ctx, v, req)
	if err != nil {
		return Table{}, baseFailed(path, err)
	}
	table := presentTable(worked)
	table.Path, table.View, table.Type, table.Views, table.Image = path, v.Name, v.Type, viewNames(b), v.Image()
	if typesErr != nil {
		table.Warnings = append(table.Warnings, "properties have the types that their values spell: "+typesErr.Error())
	}
	return table, nil
}

// keptOrder returns the order of all of a view's rows. It gives nil for a first page, and
// for a view that is too costly to sort whole: such a page sorts only as far as its own rows.
func (r *reading) keptOrder(ctx context.Context, b *bases.Base, v *bases.View, req bases.Request) (*bases.Order, error) {
	return keptList(r, func() (*bases.Order, error) {
		types, _ := json.Marshal(req.Types) // only strings
		if err := r.restsOn(checksum(crc32.ChecksumIEEE(types)) + checksum(r.now.UnixNano())); err != nil || !r.resumed {
			return nil, err
		}
		order, err := b.Order(ctx, v, req)
		if _, ofBase := errors.AsType[*bases.Error](err); ofBase {
			return nil, nil
		}
		return order, err
	})
}

// baseFailed gives a fault of a base its code and its place. path is "" for a base given as text.
func baseFailed(path string, err error) error {
	bad, ok := errors.AsType[*bases.Error](err)
	if !ok {
		return err
	}
	detail := bad.Error()
	if path != "" {
		detail = fmt.Sprintf("%s: %s", path, detail)
	}
	return &fault.Error{Code: fault.CodeInvalidQuery, Detail: detail, Path: path, Line: bad.Line, Column: bad.Column}
}

func presentTable(t *bases.Table) Table {
	table := Table{Paged: Paged{Total: t.Total}, Summaries: map[string]any{}, Warnings: t.Warnings}
	summaryOf := map[string]string{}
	for _, s := range t.Summaries {
		table.Summaries[s.Column], summaryOf[s.Column] = s.Value, s.Name
	}
	table.Columns = slice.Map(t.Columns, func(c bases.Column) TableColumn {
		return TableColumn{Name: c.Name, Label: c.Label, Summary: summaryOf[c.Name]}
	})
	if t.GroupBy != nil {
		table.GroupBy = &TableColumn{Name: t.GroupBy.Name, Label: t.GroupBy.Label}
	}
	table.Rows = slice.Map(t.Rows, func(row bases.Row) TableRow {
		values := make(map[string]any, len(row.Values))
		for i, c := range t.Columns {
			values[c.Name] = row.Values[i]
		}
		return TableRow{Path: row.Path, Group: row.Group, Values: values, Image: row.Image, Links: row.Links}
	})
	return table
}
