package read

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/syncd/syncd/engine/internal/bases"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/slice"
)

// CellText spells a value of a table for a person. Null is no text.
func CellText(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case []any:
		return strings.Join(slice.Map(v, CellText), ", ")
	case map[string]any:
		fields := slice.Map(slices.Sorted(maps.Keys(v)), func(key string) string { return key + ": " + CellText(v[key]) })
		return "{" + strings.Join(fields, ", ") + "}"
	case bases.FailedCell:
		return "{error: " + v.Error + "}"
	}
	return fmt.Sprint(value)
}

// Grid returns the table's labels, and each row's values in the same order. If the
// view is grouped by a property that it does not show, that comes first.
func (t Table) Grid() (labels []string, rows [][]any) {
	if t.hidesGroup() {
		labels = append(labels, t.GroupBy.Label)
	}
	for _, c := range t.Columns {
		labels = append(labels, c.Label)
	}
	for _, row := range t.Rows {
		var values []any
		if t.hidesGroup() {
			values = append(values, row.Group)
		}
		for _, c := range t.Columns {
			values = append(values, row.Values[c.Name])
		}
		rows = append(rows, values)
	}
	return labels, rows
}

func (t Table) hidesGroup() bool {
	return t.GroupBy != nil && !slices.ContainsFunc(t.Columns, func(c TableColumn) bool {
		return strings.TrimPrefix(c.Name, "note.") == strings.TrimPrefix(t.GroupBy.Name, "note.")
	})
}

// SummaryLines returns a line for each summary, such as "Average of rating: 6.5".
func (t Table) SummaryLines() (lines []string) {
	rest := maps.Clone(t.Summaries)
	for _, c := range t.Columns {
		if value, ok := rest[c.Name]; ok {
			lines = append(lines, fmt.Sprintf("%s of %s: %s", c.Summary, c.Label, CellText(value)))
			delete(rest, c.Name)
		}
	}
	for _, hidden := range slices.Sorted(maps.Keys(rest)) {
		lines = append(lines, fmt.Sprintf("Summary of %s: %s", hidden, CellText(rest[hidden])))
	}
	return lines
}

// Markdown returns the rows as a Markdown table, and under it the summaries and the
// warnings. Each row links to its file: by its file.name, or else in a first column.
func (t Table) Markdown() string {
	labels, rows := t.Grid()
	at := slices.IndexFunc(t.Columns, func(c TableColumn) bool { return c.Name == "file.name" })
	if at >= 0 {
		at += len(labels) - len(t.Columns)
	} else {
		labels = slices.Insert(labels, 0, "file")
	}
	lines := []string{markdownRow(labels), "|" + strings.Repeat(" --- |", len(labels))}
	for i, values := range rows {
		cells, link := slice.Map(values, CellText), linkToRow(t.Rows[i].Path)
		if at >= 0 {
			cells[at] = link
		} else {
			cells = slices.Insert(cells, 0, link)
		}
		lines = append(lines, markdownRow(cells))
	}
	for _, line := range t.SummaryLines() {
		lines = append(lines, "", lineBreaks.Replace(line))
	}
	for _, warning := range t.Warnings {
		lines = append(lines, "", "Warning: "+lineBreaks.Replace(warning))
	}
	return strings.Join(lines, "\n") + "\n"
}

// linkToRow gives the bare path if no wikilink can spell it.
func linkToRow(path string) string {
	if strings.ContainsAny(path, "#|[]") {
		return path
	}
	return "[[" + name.TrimNote(path) + "]]"
}

var (
	lineBreaks = strings.NewReplacer("\r\n", "<br>", "\n", "<br>", "\r", "<br>")
	// Backslashes are doubled, or one before a bar would cancel the bar's own.
	cellEscapes = strings.NewReplacer(`\`, `\\`, "|", `\|`)
)

func markdownRow(cells []string) string {
	return "| " + strings.Join(slice.Map(cells, func(cell string) string { return lineBreaks.Replace(cellEscapes.Replace(cell)) }), " | ") + " |"
}
