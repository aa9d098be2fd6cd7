package terminal

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Table writes rows: aligned under a header on a terminal, and otherwise
// separated by tabs with no header, for cut(1) and awk(1).
func (w *Writer) Table(header []string, rows [][]Styled) {
	if w.Terminal && len(header) > 0 && len(rows) > 0 {
		top := make([]Styled, len(header))
		for i, name := range header {
			top[i] = Dim.Of(name)
		}
		rows = append([][]Styled{top}, rows...)
	}
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], Columns(Line(cell.Text)))
		}
	}
	for _, row := range rows {
		for w.Terminal && len(row) > 0 && row[len(row)-1].Text == "" {
			row = row[:len(row)-1]
		}
		for i, cell := range row {
			w.Printf("%s", cell)
			switch {
			case i == len(row)-1:
				w.Printf("\n")
			case w.Terminal:
				w.Printf("%*s", widths[i]-Columns(Line(cell.Text))+2, "")
			default:
				w.Printf("\t")
			}
		}
	}
}

// Columns returns how many of a terminal's columns text takes.
func Columns(text string) (columns int) {
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			columns += 2
		default:
			columns++
		}
	}
	return columns
}

// fit cuts safe text down to a number of columns.
func fit(text string, columns int) string {
	if Columns(text) <= columns {
		return text
	}
	var kept strings.Builder
	for _, r := range text {
		columns -= Columns(string(r))
		if columns < 1 {
			break
		}
		kept.WriteRune(r)
	}
	return kept.String() + "…"
}
