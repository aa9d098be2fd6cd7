package bases

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/syncd/syncd/engine/internal/lazy"
	"github.com/syncd/syncd/engine/internal/moment"
	"github.com/syncd/syncd/engine/internal/note"
)

// A date is a time in the run's zone.
type date struct {
	time.Time
	form dateForm
}

type dateForm uint8

const (
	dayOnly    dateForm = iota
	onTheClock          // written with a time, and no zone
	instant             // now, a file's time, or written with a zone
)

const dayLength = 86400e3 // in milliseconds

func parseDate(text string, zone *time.Location) (date, bool) {
	t, ok := note.Value{Text: text}.Time()
	switch {
	case !ok:
		return date{}, false
	case len(text) == len(time.DateOnly):
		return startOfDay(t, zone), true
	case strings.ContainsAny(text[len(time.DateOnly):], "Z+-"):
		return date{t.In(zone), instant}, true
	}
	return date{sameClock(t, zone), onTheClock}, true
}

// sameClock returns the time in zone at which clocks show what t's does.
func sameClock(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone)
}

func startOfDay(t time.Time, zone *time.Location) date {
	start := time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, zone)
	if start.Day() != t.Day() { // the clocks skipped midnight
		_, start = start.ZoneBounds()
	}
	return date{start, dayOnly}
}

// String is ISO 8601.
func (d date) String() string {
	return d.Format([...]string{dayOnly: time.DateOnly, onTheClock: "2006-01-02T15:04:05.999", instant: "2006-01-02T15:04:05.999Z07:00"}[d.form])
}

// plus adds months and days by the calendar, except that an instant's day is 24 hours.
func (d date) plus(by duration) date {
	if math.Abs(by.months)*31+math.Abs(by.days)+math.Abs(by.ms)/dayLength > 1e8 || math.IsNaN(by.milliseconds()) {
		fail("the date would be too far away")
	}
	months, days := math.Trunc(by.months), math.Trunc(by.days)
	if d.form == instant {
		days = 0
	}
	rest := int64(math.Round(by.ms + (by.days-days+(by.months-months)*moment.DaysPerMonth)*dayLength))
	clock := moment.AddMonths(sameClock(d.Time, time.UTC), int(months)).AddDate(0, 0, int(days))
	switch {
	case d.form == dayOnly:
		d = startOfDay(clock, d.Location())
	case months != 0 || days != 0:
		d.Time = sameClock(clock, d.Location())
	}
	if rest != 0 {
		d = date{time.UnixMilli(d.UnixMilli() + rest).In(d.Location()), max(d.form, onTheClock)}
	}
	return d
}

// minus counts the days between two dates by the calendar, and the rest by the clock.
func (d date) minus(from date) duration {
	between := duration{ms: float64(d.UnixMilli() - from.UnixMilli()), from: from.Time, to: d.Time}
	if d.form == dayOnly && from.form == dayOnly {
		between.days, between.ms = math.Round(between.ms/dayLength), 0
	}
	return between
}

// elapsed gives the difference of two dates as milliseconds, for where a number is
// needed, as in (now() - created) / 86400000. Any other value is left as it is.
func elapsed(v value) value {
	if d, ok := v.(duration); ok && !d.to.IsZero() {
		return d.milliseconds()
	}
	return v
}

func (d date) field(name string) (int, bool) {
	switch name {
	case "year":
		return d.Year(), true
	case "month":
		return int(d.Month()), true
	case "day":
		return d.Day(), true
	case "hour":
		return d.Hour(), true
	case "minute":
		return d.Minute(), true
	case "second":
		return d.Second(), true
	case "millisecond":
		return d.Nanosecond() / 1e6, true
	}
	return 0, false
}

// A duration keeps months and days apart from the rest, since their lengths vary.
type duration struct {
	months, days, ms float64
	from, to         time.Time // set if it is the difference of two dates
}

var (
	durationUnits = map[string]duration{
		"y": {months: 12}, "year": {months: 12}, "M": {months: 1}, "month": {months: 1},
		"w": {days: 7}, "week": {days: 7}, "d": {days: 1}, "day": {days: 1},
		"h": {ms: 3600e3}, "hour": {ms: 3600e3}, "m": {ms: 60e3}, "minute": {ms: 60e3},
		"s": {ms: 1e3}, "second": {ms: 1e3}, "ms": {ms: 1}, "millisecond": {ms: 1},
	}
	durationPart = lazy.Regexp(`^\s*([+-]?\d+(?:\.\d+)?)\s*([A-Za-z]+)[\s,]*`)
)

func durationUnit(word string) (duration, bool) {
	if len(word) > 2 {
		word = strings.TrimSuffix(strings.ToLower(word), "s")
	}
	unit, ok := durationUnits[word]
	return unit, ok
}

// parseDuration reads "1M", "2 weeks" or "1h 30m".
func parseDuration(text string) (sum duration, ok bool) {
	for text != "" {
		part := durationPart().FindStringSubmatch(text)
		if part == nil {
			return sum, false
		}
		var unit duration
		if unit, ok = durationUnit(part[2]); !ok {
			return sum, false
		}
		count, _ := strconv.ParseFloat(part[1], 64)
		sum, text = sum.plus(unit.times(count)), text[len(part[0]):]
	}
	return sum, ok
}

func (d duration) plus(other duration) duration {
	return duration{months: d.months + other.months, days: d.days + other.days, ms: d.ms + other.ms}
}

func (d duration) times(n float64) duration {
	return duration{months: d.months * n, days: d.days * n, ms: d.ms * n}
}

func (d duration) milliseconds() float64 {
	return (d.months*moment.DaysPerMonth+d.days)*dayLength + d.ms
}

// in measures the whole duration in a unit. Between two dates, months and years
// follow the calendar, so that an age goes up on the birthday.
func (d duration) in(unit duration) float64 {
	if unit.months == 0 {
		return d.milliseconds() / unit.milliseconds()
	}
	if d.to.IsZero() {
		return (d.months + (d.days+d.ms/dayLength)/moment.DaysPerMonth) / unit.months
	}
	early, late, sign := d.from, d.to, 1.0
	if late.Before(early) {
		early, late, sign = late, early, -1
	}
	months := (late.Year()-early.Year())*12 + int(late.Month()-early.Month())
	if moment.AddMonths(early, months).After(late) {
		months--
	}
	last, next := moment.AddMonths(early, months), moment.AddMonths(early, months+1)
	return sign * (float64(months) + float64(late.Sub(last))/float64(next.Sub(last))) / unit.months
}

func (d duration) String() string { return moment.Humanize(d.milliseconds()) }

// iso is ISO 8601, such as P1M3DT2H, which loses nothing.
func (d duration) iso() string {
	text := "P"
	if d.milliseconds() < 0 {
		text, d = "-P", d.times(-1)
	}
	add := func(count float64, unit string) {
		if count != 0 {
			text += fmt.Sprint(formatNumber(count), unit)
		}
	}
	ms := math.Round(math.Mod(d.ms, dayLength))
	add(d.months, "M")
	add(d.days+math.Trunc(d.ms/dayLength), "D")
	if ms != 0 {
		text += "T"
		add(math.Trunc(ms/3600e3), "H")
		add(math.Trunc(math.Mod(ms, 3600e3)/60e3), "M")
		add(math.Mod(ms, 60e3)/1e3, "S")
	}
	if strings.HasSuffix(text, "P") {
		return "P0D"
	}
	return text
}
