// Package template fills in the placeholders of Obsidian's Templates and Daily
// notes. It is pure, and runs nothing: whatever it does not know stays as typed.
package template

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/syncd/syncd/engine/internal/lazy"
	"github.com/syncd/syncd/engine/internal/moment"
)

// Values are what placeholders stand for.
type Values struct {
	Title                  string
	Time                   time.Time
	DateFormat, TimeFormat string // as Moment.js spells them; "" is Obsidian's default
}

// placeholder's groups are the name, an offset's count and unit, and a format.
var placeholder = lazy.Regexp(`(?i)\{\{ *(title|date|time|yesterday|tomorrow) *(?:([+-]\d{1,4})([ymwdh]))? *(?::([^{}\r\n]*))?\}\}`)

// Fill replaces {{title}}, {{date}}, {{time}} and their variants, such as
// {{date+1d:dddd}}. Each value goes through put, which returns the text for its place.
func (v Values) Fill(text string, put func(value string) string) string {
	return placeholder().ReplaceAllStringFunc(text, func(found string) string {
		m := placeholder().FindStringSubmatch(found)
		t, format := shift(v.Time, m[2], m[3]), cmp.Or(v.DateFormat, "YYYY-MM-DD")
		switch strings.ToLower(m[1]) {
		case "title":
			if m[2]+m[4] != "" {
				return found
			}
			return put(v.Title)
		case "time":
			format = cmp.Or(v.TimeFormat, "HH:mm")
		case "yesterday":
			t = t.AddDate(0, 0, -1)
		case "tomorrow":
			t = t.AddDate(0, 0, 1)
		}
		return put(moment.Format(t, cmp.Or(strings.TrimSpace(m[4]), format)))
	})
}

// shift adds as Moment.js does: "M" is months and "m" minutes, and a day that
// the month lacks becomes its last.
func shift(t time.Time, count, unit string) time.Time {
	n, _ := strconv.Atoi(count) // with no offset it is 0
	switch unit {
	case "y", "Y":
		return moment.AddMonths(t, 12*n)
	case "M":
		return moment.AddMonths(t, n)
	case "w", "W":
		return t.AddDate(0, 0, 7*n)
	case "h", "H":
		return t.Add(time.Duration(n) * time.Hour)
	case "m":
		return t.Add(time.Duration(n) * time.Minute)
	}
	return t.AddDate(0, 0, n)
}
