package read

import (
	"strconv"
	"strings"
	"time"
)

// A list that depends on the time, as by now() or "2h", keeps that of its first page
// in its cursor. Otherwise a later page could repeat one item and skip another.

// withTime adds a list's time to its cursor.
func withTime(p Paged, now time.Time) Paged {
	if p.NextCursor != "" {
		p.NextCursor += Cursor("." + strconv.FormatInt(now.UnixNano(), 36))
	}
	return p
}

// cutTime takes a list's time off its cursor. A first page has now. A cursor
// without a time is spoilt, so that it is refused.
func cutTime(page Page, now time.Time) (Page, time.Time) {
	if page.Cursor == "" {
		return page, now
	}
	place, stamp, _ := strings.Cut(string(page.Cursor), ".")
	nanoseconds, err := strconv.ParseInt(stamp, 36, 64)
	if err != nil || place == "" {
		page.Cursor = "." + page.Cursor
		return page, now
	}
	page.Cursor = Cursor(place)
	return page, time.Unix(0, nanoseconds).In(now.Location())
}
