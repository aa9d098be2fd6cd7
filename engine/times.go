package engine

import (
	"fmt"
	"time"

	"github.com/syncd/syncd/engine/internal/when"
)

// ParseTime reads a time as a person gives it, in the grammar of a query's
// "modified:", from now and in now's zone.
//
// A date such as "yesterday", "January 1st", "2026-12" or an RFC 3339 time
// lasts from from up to, but not including, to. A distance such as "30s",
// "2 days ago" or "+7d" is an instant, for which the two are equal.
//
// The error is an [*Error] with [CodeInvalidRequest].
func ParseTime(text string, now time.Time) (from, to time.Time, err error) {
	span, ok := when.Parse(text, now)
	if !ok {
		detail := fmt.Sprintf(`cannot read %.80q as a time; give one like "7d", "2 days ago", "yesterday" or "2026-01-31"`, text)
		return time.Time{}, time.Time{}, &Error{Code: CodeInvalidRequest, Detail: detail}
	}
	return span.From, span.To, nil
}
