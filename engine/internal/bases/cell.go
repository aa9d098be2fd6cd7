package bases

import (
	"math"
	"strings"
)

// FailedCell is the value of a formula that fails for its row.
//
//syncd:public
type FailedCell struct {
	Error string `json:"error"`
}

func (t *tabulation) cells(r row) Row {
	out := Row{Path: r.Path, Values: make([]any, len(t.view.order))}
	out.Group = t.cell(result{value: r.group}, &out)
	for i, c := range t.view.order {
		out.Values[i] = t.cell(t.evaluate(&c.expression, r.file), &out)
	}
	if t.view.image != nil {
		cover, _ := t.valueOf(&t.view.image.expression, r.file)
		out.Image = t.cover(cover, r.file)
	}
	return out
}

// cell turns a result into nil, a bool, a float64, a string, a []any, a
// map[string]any or a [FailedCell]. It notes in row, if any, where its links lead.
func (t *tabulation) cell(out result, row *Row) any {
	if out.err != "" {
		return FailedCell{string(out.err)}
	}
	t.keep(weigh(out.value, maxKept, 0))
	return t.plain(out.value, row)
}

func (t *tabulation) plain(v value, row *Row) any {
	switch v := v.(type) {
	case nil, bool:
		return v
	case float64:
		if math.IsInf(v, 0) || math.IsNaN(v) {
			return FailedCell{"the result is too large for a number"}
		}
		return v + 0 // never -0
	case duration:
		return v.iso()
	case list:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = t.plain(item, row)
		}
		return items
	case *object:
		fields := make(map[string]any, len(v.keys))
		for i, key := range v.keys {
			fields[key] = t.plain(v.values[i], row)
		}
		return fields
	case *file:
		return t.plain(linkTo(v), row)
	case *link:
		t.noteLink(v, row)
	case markup:
		t.noteLink(v.link, row)
	}
	return strings.Clone(toString(v)) // a part of a note would hold all of it in memory
}

func (t *tabulation) noteLink(l *link, row *Row) {
	if l == nil || row == nil {
		return
	}
	t.steps = 0
	if to := t.resolve(l); to != nil {
		if row.Links == nil {
			row.Links = map[string]string{}
		}
		row.Links[strings.Clone(l.Target)] = to.Path
	}
}

// cover returns the path or URL that a card's image property names, or "".
func (t *tabulation) cover(v value, from *file) string {
	var l *link
	switch v := v.(type) {
	case list:
		if len(v) > 0 {
			return t.cover(v[0], from)
		}
	case markup:
		l = v.link
	case string:
		l = parseLink(v, from)
	case *link, *file:
		l = asLink(v)
	}
	switch {
	case l == nil || l.Target == "":
	case l.isURL:
		return strings.Clone(l.Target)
	case t.resolve(l) != nil:
		return l.to.Path
	}
	return ""
}
