package mcpserver

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

var span = regexp.MustCompile(`^(?:last |past )?(\d{1,5}|an? )? ?(mo|months?|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?|y|years?)(?: ago)?$`)

// startOf returns when a timeframe such as "7d", "2 days ago" or a date begins.
// The empty one is the zero time.
func startOf(timeframe string) (time.Time, error) { return startAt(timeframe, time.Now()) }

func startAt(timeframe string, now time.Time) (time.Time, error) {
	text := strings.ToLower(strings.TrimSpace(timeframe))
	midnight := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	switch text {
	case "":
		return time.Time{}, nil
	case "today":
		return midnight, nil
	case "yesterday":
		return midnight.AddDate(0, 0, -1), nil
	}
	if m := span.FindStringSubmatch(text); m != nil {
		n, err := strconv.Atoi(m[1])
		if err != nil {
			n = 1
		}
		switch unit := m[2]; {
		case strings.HasPrefix(unit, "mo"):
			return now.AddDate(0, -n, 0), nil
		case unit[0] == 'y':
			return now.AddDate(-min(n, 200), 0, 0), nil
		case unit[0] == 'w':
			return now.AddDate(0, 0, -7*n), nil
		case unit[0] == 'd':
			return now.AddDate(0, 0, -n), nil
		default:
			return now.Add(-time.Duration(n) * map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour}[unit[0]]), nil
		}
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateTime, "2006-01-02 15:04", time.DateOnly, "January 2, 2006"} {
		if t, err := time.ParseInLocation(layout, strings.TrimSpace(timeframe), now.Location()); err == nil {
			return t, nil
		}
	}
	return time.Time{}, invalid(`cannot read %.80q as a time; give one like "7d", "2 days ago", "yesterday" or "2026-01-31"`, timeframe)
}
