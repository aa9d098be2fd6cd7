package review

import (
	"strconv"
	"time"

	"github.com/syncd/syncd/engine/internal/when"
)

// ParseSince reads where some work starts: a revision, or a time in the grammar of
// package when. A bare number is a revision.
func ParseSince(text string, now time.Time) (revision uint64, at time.Time, ok bool) {
	if revision, err := strconv.ParseUint(text, 10, 64); err == nil {
		return revision, time.Time{}, true
	}
	if at, err := time.Parse(time.RFC3339, text); err == nil { // to the nanosecond
		return 0, at, true
	}
	span, ok := when.Parse(text, now)
	return 0, span.From, ok
}

// SinceGrammar says what [ParseSince] takes, for an error.
const SinceGrammar = `since is a revision, or a time such as 2h, yesterday or 2026-01-05T09:00:00Z`
