package when

import (
	"strconv"
	"strings"
	"time"

	"github.com/syncd/syncd/engine/internal/lazy"
)

// How many years a count of units may go from the present. One that
// goes further stops there, where no file's time lies, so that the result can
// still be held in nanoseconds since 1970.
const (
	reachBack    = 290
	reachForward = 200
)

// amount matches a count of one unit: "7d", "2 days", "an hour" or "week".
var amount = lazy.Regexp(`^(\d+|an? )? ?(mo|months?|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?|y|years?)$`)

// relative reads a distance from now, in lower case. It is into the past unless
// the text says otherwise.
func relative(text string, now time.Time) (time.Time, bool) {
	text, sign := cutDirection(text)
	if m := amount().FindStringSubmatch(text); m != nil {
		count := uint64(1)
		if m[1] != "" && m[1][0] != 'a' {
			var err error
			if count, err = strconv.ParseUint(m[1], 10, 31); err != nil {
				return time.Time{}, false
			}
		}
		return step(now, sign, int64(count), m[2]), true
	}
	// Go's own form, as in "1h30m" or "1.5h". It would also take a bare 0, and a second sign.
	length, err := time.ParseDuration(text)
	if err != nil || text == "0" || strings.ContainsAny(text, "+-") {
		return time.Time{}, false
	}
	return now.Add(time.Duration(sign) * length), true
}

// cutDirection takes off the words that say which way to go: -1 is back, and 1 forward.
func cutDirection(text string) (rest string, sign int) {
	for _, forward := range []string{"+", "in ", "next "} {
		if rest, ok := strings.CutPrefix(text, forward); ok {
			return rest, 1
		}
	}
	text = strings.TrimSuffix(text, " ago")
	for _, back := range []string{"-", "last ", "past "} {
		if rest, ok := strings.CutPrefix(text, back); ok {
			return rest, -1
		}
	}
	return text, -1
}

// step goes count units from now. Days and longer units follow the calendar:
// a day ago is the same time yesterday, even if the clocks changed between.
func step(now time.Time, sign int, count int64, unit string) time.Time {
	years := int64(reachBack)
	if sign > 0 {
		years = reachForward
	}
	// bounded is the signed count of a unit that a year has perYear of.
	bounded := func(perYear int64) int64 { return int64(sign) * min(count, years*perYear) }
	clock := func(length time.Duration) time.Time {
		return now.Add(time.Duration(bounded(int64(365*24*time.Hour/length))) * length)
	}
	switch {
	case unit[0] == 'y':
		return now.AddDate(int(bounded(1)), 0, 0)
	case strings.HasPrefix(unit, "mo"):
		return now.AddDate(0, int(bounded(12)), 0)
	case unit[0] == 'w':
		return now.AddDate(0, 0, 7*int(bounded(52)))
	case unit[0] == 'd':
		return now.AddDate(0, 0, int(bounded(365)))
	case unit[0] == 'h':
		return clock(time.Hour)
	case unit[0] == 'm':
		return clock(time.Minute)
	}
	return clock(time.Second)
}
