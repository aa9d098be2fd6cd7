package moment

import (
	"fmt"
	"math"
	"time"
)

// AddMonths moves t by whole months, and stays within the month that it
// reaches: a month after January 31 is the last day of February.
func AddMonths(t time.Time, months int) time.Time {
	if months == 0 {
		return t
	}
	target := t.Month() + time.Month(months)
	lastDay := time.Date(t.Year(), target+1, 0, 0, 0, 0, 0, time.UTC).Day()
	return time.Date(t.Year(), target, min(t.Day(), lastDay), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), t.Location())
}

// DaysPerMonth is the mean of the Gregorian calendar.
const DaysPerMonth = 146097.0 / 4800

// Humanize names a length of time roughly, as "a minute" or "3 days".
func Humanize(milliseconds float64) string {
	seconds := math.Abs(milliseconds) / 1000
	days := seconds / 86400
	for _, unit := range []struct {
		count, below float64
		one, many    string
	}{
		{seconds, 45, "a few seconds", ""},
		{seconds / 60, 45, "a minute", "minutes"},
		{seconds / 3600, 22, "an hour", "hours"},
		{days, 26, "a day", "days"},
		{days / DaysPerMonth, 11, "a month", "months"},
		{days / DaysPerMonth / 12, math.Inf(1), "a year", "years"},
	} {
		switch n := math.Round(unit.count); {
		case n >= unit.below:
		case n <= 1 || unit.many == "":
			return unit.one
		default:
			return fmt.Sprintf("%.0f %s", n, unit.many)
		}
	}
	return "for ever"
}

// From says how far t is from now, as "3 days ago" or "in an hour".
func From(t, now time.Time) string {
	early, late := t, now
	if t.After(now) {
		early, late = now, t
	}
	// Whole months count as months of the mean length, whatever their own.
	months := (late.Year()-early.Year())*12 + month(late) - month(early)
	if AddMonths(early, months).After(late) {
		months--
	}
	rest := late.Sub(AddMonths(early, months))
	length := Humanize(float64(months)*DaysPerMonth*86400e3 + float64(rest.Milliseconds()))
	if t.After(now) {
		return "in " + length
	}
	return length + " ago"
}
