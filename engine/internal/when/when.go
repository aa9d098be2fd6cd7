// Package when is the one grammar of times. Whatever a person types to say
// when, in a flag, a tool's argument or a query, means the same everywhere.
//
// It is pure: the caller gives the present, and with it the time zone. Case and
// extra spaces do not matter.
//
//	30s  1h30m  1w  -7d  2 days ago  last week   an instant in the past
//	+7d  in 2 weeks  next month                  an instant in the future
//	now                                          the present
//	today  yesterday  tomorrow                   a day
//	2026  2026-12  2026-12-30                    a year, a month, a day
//	2026-12-30 14:00  2026-12-30T14:00:05Z       a minute, a second
//	January 1st  1 Jan 2026  March 2026          a day, a month
package when

import (
	"strconv"
	"strings"
	"time"

	"github.com/syncd/syncd/engine/internal/lazy"
)

// Span is the stretch of time from From up to, but not including, To. For an
// instant, the two are equal.
type Span struct{ From, To time.Time }

// IsInstant reports whether s is a point in time, as "7d" is and "today" is not.
func (s Span) IsInstant() bool { return s.From.Equal(s.To) }

// Day returns the day that holds t, in t's zone. It turns an instant such as
// "+7d" into something to compare with dates that have no time of day.
func Day(t time.Time) Span { return dayAfter(t, 0) }

func dayAfter(t time.Time, days int) Span {
	year, month, day := t.Date()
	return Span{
		From: time.Date(year, month, day+days, 0, 0, 0, 0, t.Location()),
		To:   time.Date(year, month, day+days+1, 0, 0, 0, 0, t.Location()),
	}
}

// Parse returns the span that text names, as seen from now and in now's zone.
func Parse(text string, now time.Time) (Span, bool) {
	text = strings.ToLower(strings.Join(strings.Fields(text), " "))
	switch text {
	case "now":
		return Span{From: now, To: now}, true
	case "today":
		return Day(now), true
	case "yesterday":
		return dayAfter(now, -1), true
	case "tomorrow":
		return dayAfter(now, 1), true
	}
	if span, ok := Period(strings.ToUpper(text), now.Location()); ok {
		return span, true
	}
	if t, ok := relative(text, now); ok {
		return Span{From: t, To: t}, true
	}
	return spelled(text, now)
}

// A form is one way to write a date, and how long what it names lasts.
type form struct {
	layout              string
	years, months, days int
	length              time.Duration
}

func (f form) parse(text string, zone *time.Location) (Span, bool) {
	t, err := time.ParseInLocation(f.layout, text, zone)
	if err != nil {
		return Span{}, false
	}
	return Span{From: t, To: t.AddDate(f.years, f.months, f.days).Add(f.length)}, true
}

var isoForms = []form{
	{layout: "2006", years: 1},
	{layout: "2006-01", months: 1},
	{layout: "2006-01-02", days: 1},
	{layout: "2006-01-02T15:04", length: time.Minute},
	{layout: "2006-01-02T15:04Z07:00", length: time.Minute},
	{layout: "2006-01-02T15:04:05", length: time.Second},
	{layout: time.RFC3339, length: time.Second},
}

// Period reads only the ISO 8601 part of the grammar, which does not depend on
// the present: a year, a month, a day or a time of day. zone is for a text that
// gives none.
func Period(text string, zone *time.Location) (Span, bool) {
	if len(text) < 4 || text[0] < '0' || text[0] > '9' {
		return Span{}, false
	}
	text = strings.Replace(text, " ", "T", 1)
	for _, f := range isoForms {
		if span, ok := f.parse(text, zone); ok {
			return span, true
		}
	}
	return Span{}, false
}

var (
	spelledForms = []form{
		{layout: "January 2 2006", days: 1},
		{layout: "Jan 2 2006", days: 1},
		{layout: "2 January 2006", days: 1},
		{layout: "2 Jan 2006", days: 1},
		{layout: "January 2006", months: 1},
		{layout: "Jan 2006", months: 1},
	}
	// dayNumber matches a day with what may follow it, as in "1st," or "2,".
	dayNumber = lazy.Regexp(`\b(\d\d?)(?:st|nd|rd|th)?\b,?`)
)

// spelled reads a date that names its month. With no year it is the latest such
// date that has begun, so that "since December 30" looks back even in January.
func spelled(text string, now time.Time) (Span, bool) {
	const longestWithoutLeapDay = 8 // years
	text = dayNumber().ReplaceAllString(text, "$1")
	for _, f := range spelledForms {
		if span, ok := f.parse(text, now.Location()); ok {
			return span, true
		}
		for back := range longestWithoutLeapDay + 1 {
			span, ok := f.parse(text+" "+strconv.Itoa(now.Year()-back), now.Location())
			if ok && !span.From.After(now) {
				return span, true
			}
		}
	}
	return Span{}, false
}
