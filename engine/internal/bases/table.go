package bases

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/name"
)

// Request is what a run needs besides the view.
type Request struct {
	Vault         Vault
	This          *catalog.Entry    // nil makes `this` null
	Now           time.Time         // its zone is that of every date
	Types         map[string]string // of properties, as .obsidian/types.json has them
	Offset, Limit int               // the rows to fill in
	Order         *Order            // if set, spares finding and sorting the rows again
}

// Table is a view, worked out. Its values are plain data for JSON; see cell.go.
type Table struct {
	Columns   []Column
	GroupBy   *Column
	Rows      []Row
	Total     int // after the view's own limit
	Summaries []Summary
	Warnings  []string // about formulas that failed outside any cell
}

// Column is a property that a view shows.
type Column struct{ Name, Label string }

// Row is one file.
type Row struct {
	Path   string
	Group  any
	Values []any             // one for each column
	Image  string            // a card's cover: a path in the vault, or a URL
	Links  map[string]string // the paths that the row's links lead to, by their targets
}

// Summary is one value for a whole column.
type Summary struct {
	Column, Name string
	Value        any
}

// View returns the view of that name, or else of that number from 1, or nil. "" is the first.
func (b *Base) View(wanted string) *View {
	i := slices.IndexFunc(b.Views, func(v *View) bool { return wanted == "" || v.Name == wanted })
	if i < 0 {
		i = slices.IndexFunc(b.Views, func(v *View) bool { return name.Fold(v.Name) == name.Fold(wanted) })
	}
	if i >= 0 {
		return b.Views[i]
	}
	if n, err := strconv.Atoi(wanted); err == nil && n >= 1 && n <= len(b.Views) {
		return b.Views[n-1]
	}
	return nil
}

// Run works out a view. A fault of the base, or a limit, is an [*Error]; any other
// error is the vault's or the context's.
func (b *Base) Run(ctx context.Context, v *View, req Request) (*Table, error) {
	t, err := b.tabulate(ctx, v, req, func(t *tabulation) {
		if req.Order != nil {
			t.fillFrom(req.Order, req.Offset, req.Limit)
		} else {
			t.fill(req.Offset, req.Limit)
		}
	})
	if err != nil {
		return nil, err
	}
	return &t.Table, nil
}

// tabulate sets up a run for work, and turns what ends it early into an error.
func (b *Base) tabulate(ctx context.Context, v *View, req Request, work func(*tabulation)) (*tabulation, error) {
	r := &run{
		Base: b, ctx: ctx, deadline: time.Now().Add(MaxTime), vault: req.Vault, now: req.Now,
		types: map[string]string{"tags": "tags", "aliases": "aliases", "cssclasses": "multitext"},
		files: map[*catalog.Entry]*file{}, routes: map[route]*file{}, results: map[formulaOf]result{},
		graph:   linkGraph{sources: map[*file][]*catalog.Entry{}, complete: map[string]bool{}},
		members: map[*value]*members{},
	}
	for key, declared := range req.Types {
		r.types[name.Fold(key)] = declared
	}
	r.this = r.file(req.This)
	t := &tabulation{run: r, view: v}
	var stopped stop
	var bad *Error
	func() {
		defer catch(&stopped)
		defer catch(&bad)
		b.refuseUnknown(v)
		work(t)
	}()
	switch {
	case bad != nil:
		return nil, bad
	case stopped.err != nil:
		return nil, stopped.err
	}
	return t, nil
}

// A tabulation makes a run's table.
type tabulation struct {
	*run
	Table
	view     *View
	troubles []trouble
}

// A trouble is an expression that failed for some files where no cell shows it.
type trouble struct {
	*expression
	files int
	first *file
	err   failure
}

type row struct {
	*file
	rank  rank // by the key that is being sorted on
	group value
	first *file // of its group, which spells the group's value
}

func (t *tabulation) fill(offset, limit int) {
	rows := t.arrange(offset + limit)
	end := min(t.Total, offset+limit)
	t.show(rows[min(offset, end):end])
	t.conclude(rows)
}

// arrange returns the view's rows, of which at least the first wanted are in order.
func (t *tabulation) arrange(wanted int) []row {
	v := t.view
	rows := t.matching()
	if v.group != nil {
		rows = t.assignGroups(rows)
	}
	t.Total = len(rows)
	if v.limit > 0 {
		t.Total = min(t.Total, v.limit)
	}
	if v.group != nil || t.Total < len(rows) && len(v.summaries) > 0 {
		wanted = t.Total
	}
	t.sort(rows, v.sort, min(wanted, t.Total))
	rows = rows[:t.Total]
	if v.group != nil {
		t.sortGroups(rows)
	}
	return rows
}

// show fills in the headings, and the cells of a page's rows.
func (t *tabulation) show(page []row) {
	if group := t.view.group; group != nil {
		t.GroupBy = new(t.heading(group.column))
	}
	for _, c := range t.view.order {
		t.Columns = append(t.Columns, t.heading(c))
	}
	for _, row := range page {
		t.Rows = append(t.Rows, t.cells(row))
	}
}

// conclude fills in what is said of all the rows.
func (t *tabulation) conclude(rows []row) {
	for _, s := range t.view.summaries {
		t.Summaries = append(t.Summaries, t.summarise(s, rows))
	}
	t.warnOfTroubles()
}

func (t *tabulation) warnOfTroubles() {
	for _, trouble := range t.troubles {
		t.Warnings = append(t.Warnings, trouble.source.errorAt(0, "%.60q fails for %s: %s", trouble.source.Value, trouble.which(), trouble.err).Error())
	}
}

func (t trouble) which() string {
	if t.files == 1 {
		return fmt.Sprintf("%q", t.first.Path)
	}
	return fmt.Sprintf("%d files, such as %q", t.files, t.first.Path)
}

// fileLabels are Obsidian's for the fields that it does not call "file" and their name.
var fileLabels = map[string]string{
	"basename": "file base name", "ext": "file extension", "ctime": "created time", "mtime": "modified time",
	"file": "file", "folder": "folder", "properties": "properties",
}

func (t *tabulation) heading(c *column) Column {
	label := c.key
	if c.kind == "file" {
		label = cmp.Or(fileLabels[c.key], "file "+c.key)
	}
	return Column{Name: c.source.Value, Label: cmp.Or(t.labels[c.id()], label)}
}

// valueOf is evaluate where no cell would show a failure. It notes one, and gives null.
func (t *tabulation) valueOf(x *expression, f *file) (v value, ok bool) {
	out := t.evaluate(x, f)
	if out.err == "" {
		return out.value, true
	}
	i := slices.IndexFunc(t.troubles, func(known trouble) bool { return known.expression == x })
	if i < 0 {
		i, t.troubles = len(t.troubles), append(t.troubles, trouble{expression: x, first: f, err: out.err})
	}
	t.troubles[i].files++
	return nil, false
}

// matching returns the files that pass the filters, in no order.
func (t *tabulation) matching() (rows []row) {
	all := &filter{op: "and", parts: slices.DeleteFunc([]*filter{t.filter, t.view.filter}, func(f *filter) bool { return f == nil })}
	entries := t.vault.Files()
	if found, narrowed := t.candidates(all); narrowed {
		entries, rows = slices.Values(found), make([]row, 0, len(found))
	}
	for e := range entries {
		if f := t.file(e); t.passes(all, f) == yes {
			rows = append(rows, row{file: f})
		}
	}
	return rows
}

// A verdict is what a filter says of a file. One that fails is neither yes nor no,
// so a "not" around it lets no file through.
type verdict int

const (
	no verdict = iota - 1
	failed
	yes
)

func (t *tabulation) passes(f *filter, row *file) verdict {
	if f.statement != nil {
		switch v, ok := t.valueOf(f.statement, row); {
		case !ok:
			return failed
		case isTruthy(v):
			return yes
		}
		return no
	}
	t.step(1)
	sign := yes // "or" is "and" with yes and no exchanged
	if f.op != "and" && len(f.parts) > 0 {
		sign = no
	}
	all := yes
	for _, part := range f.parts {
		if all = min(all, sign*t.passes(part, row)); all == no {
			break
		}
	}
	if f.op == "or" {
		return sign * all
	}
	return all
}

// sort puts the first wanted rows in order. It works a key out only for the rows
// that the keys before it left tied, and only if they could be among the wanted.
func (t *tabulation) sort(rows []row, keys []sortKey, wanted int) {
	if len(rows) < 2 || wanted <= 0 {
		return
	}
	if len(keys) == 0 {
		byPath := func(a, b row) int { return catalog.ComparePaths(a.Entry, b.Entry) }
		slices.SortFunc(contenders(rows, wanted, byPath), byPath)
		return
	}
	for i := range rows {
		v, _ := t.valueOf(&keys[0].expression, rows[i].file)
		rows[i].rank = rankOf(v)
		t.keep(len(rows[i].rank.text))
	}
	order := func(a, b row) int { return a.rank.compare(b.rank, keys[0].descending) }
	rows = contenders(rows, wanted, order)
	slices.SortFunc(rows, order)
	for start := 0; start < min(wanted, len(rows)); {
		end := start + 1
		for end < len(rows) && order(rows[start], rows[end]) == 0 {
			end++
		}
		t.sort(rows[start:end], keys[1:], wanted-start)
		start = end
	}
}

// contenders moves to the front, and returns, some rows among which are the first wanted
// and all that tie with those. So a page of a long view costs no sort of all of it.
func contenders(rows []row, wanted int, order func(a, b row) int) []row {
	const stride = 16
	if len(rows) < 2*stride*wanted {
		return rows
	}
	sample := make([]row, 0, len(rows)/stride+1)
	for i := 0; i < len(rows); i += stride {
		sample = append(sample, rows[i])
	}
	slices.SortFunc(sample, order)
	last, kept := sample[wanted-1], 0 // at least wanted rows come no later than this one
	for i := range rows {
		if order(rows[i], last) <= 0 {
			rows[kept], rows[i] = rows[i], rows[kept]
			kept++
		}
	}
	return rows[:kept]
}

// assignGroups leaves out the rows whose group the view hides.
func (t *tabulation) assignGroups(rows []row) []row {
	for i := range rows {
		if v, _ := t.valueOf(&t.view.group.expression, rows[i].file); !isEmpty(v) {
			rows[i].group = v
			t.keep(weigh(v, maxKept, 0))
		}
	}
	return slices.DeleteFunc(rows, func(r row) bool { return t.view.groupOrder != nil && t.placeOf(r.group) < 0 })
}

func (t *tabulation) placeOf(group value) int {
	t.steps = 0
	return slices.IndexFunc(t.view.groupOrder, func(listed value) bool { return t.equal(group, listed) })
}

// sortGroups brings each group's rows together, in the order that they have. Equal
// values that are spelled differently, as two links to one note, take the first's spelling.
func (t *tabulation) sortGroups(rows []row) {
	firsts, places := map[string]row{}, map[*file]int{}
	for i := range rows {
		t.steps = 0
		id := t.identity(rows[i].group)
		first, known := firsts[id]
		if !known {
			first = row{file: rows[i].file, group: rows[i].group, rank: rankOf(rows[i].group)}
			if t.view.groupOrder != nil {
				first.rank = rank{number: float64(t.placeOf(first.group))}
			}
			firsts[id], places[first.file] = first, i
		}
		rows[i].group, rows[i].rank, rows[i].first = first.group, first.rank, first.file
		places[rows[i].file] = places[first.file]
	}
	descending := t.view.group.descending && t.view.groupOrder == nil
	slices.SortStableFunc(rows, func(a, b row) int {
		return cmp.Or(a.rank.compare(b.rank, descending), places[a.file]-places[b.file])
	})
}

func (t *tabulation) summarise(s summary, rows []row) Summary {
	values := make(list, len(rows))
	for i, row := range rows {
		values[i], _ = t.valueOf(&s.expression, row.file)
		t.keep(weigh(values[i], maxKept, 0))
	}
	var out result
	t.steps = -20 * len(rows)
	if custom := t.summaries[s.name.Value]; custom != nil {
		out = t.within(custom, nil, variables{values: values})
	} else {
		func() {
			defer catch(&out.err)
			out.value = builtInSummary(s.name.Value)(t.run, values)
		}()
	}
	named := s.column // named as in the view's order, if it is there
	if i := slices.IndexFunc(t.view.order, func(c *column) bool { return c.id() == s.id() }); i >= 0 {
		named = t.view.order[i]
	}
	return Summary{Column: named.source.Value, Name: s.name.Value, Value: t.cell(out, nil)}
}
