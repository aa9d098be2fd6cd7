package query

import (
	"strconv"
	"strings"
	"time"
)

var periods = []struct {
	layout              string
	years, months, days int
	length              time.Duration
}{
	{layout: "2006", years: 1},
	{layout: "2006-01", months: 1},
	{layout: "2006-01-02", days: 1},
	{layout: "2006-01-02T15:04", length: time.Minute},
	{layout: "2006-01-02T15:04Z07:00", length: time.Minute},
	{layout: "2006-01-02T15:04:05", length: time.Second},
	{layout: time.RFC3339, length: time.Second},
}

// Period returns the half-open stretch of time that a year, a month, a day or
// a time of day names.
func Period(text string, zone *time.Location) (from, to time.Time, ok bool) {
	if len(text) < 4 || text[0]-'0' >= 10 {
		return from, to, false
	}
	text = strings.Replace(text, " ", "T", 1)
	for _, p := range periods {
		if t, err := time.ParseInLocation(p.layout, text, zone); err == nil {
			return t, t.AddDate(p.years, p.months, p.days).Add(p.length), true
		}
	}
	return from, to, false
}

var units = map[byte]time.Duration{'m': time.Minute, 'h': time.Hour, 'd': 24 * time.Hour, 'w': 7 * 24 * time.Hour, 'y': 365 * 24 * time.Hour}

// ago returns the instant that an age such as "7d" names.
func ago(text string, now time.Time) (time.Time, bool) {
	if text == "" {
		return now, false
	}
	unit := units[text[len(text)-1]]
	n, err := strconv.ParseUint(text[:len(text)-1], 10, 32)
	if err != nil || unit == 0 || n > uint64(250*units['y']/unit) {
		return now, false
	}
	return now.Add(-time.Duration(n) * unit), true
}

// modified reads the value of "modified:".
func (p *parser) modified() (*Node, error) {
	n := &Node{Op: Modified, Start: p.pos, To: time.Date(1e4, 1, 2, 0, 0, 0, 0, time.UTC)}
	relation := p.relation()
	text, ok := p.quoted()
	if !ok {
		text = p.bare()
	}
	n.End = p.pos
	day := text
	switch text {
	case "today":
		day = p.now.Format(time.DateOnly)
	case "yesterday":
		day = p.now.AddDate(0, 0, -1).Format(time.DateOnly)
	}
	from, to, ok := Period(day, p.now.Location())
	if !ok {
		if from, ok = ago(text, p.now); !ok {
			return nil, p.errorAt(n.Start, "modified: cannot read %q; give a date or an age, as in modified:>2026-01-01 or modified:7d", text)
		}
		if to = from; relation == "" || relation == "=" {
			relation = ">="
		}
	}
	switch relation {
	case "<":
		n.To = from
	case "<=":
		n.To = to
	case ">":
		n.From = to
	case ">=":
		n.From = from
	default:
		n.From, n.To = from, to
	}
	return n, nil
}
