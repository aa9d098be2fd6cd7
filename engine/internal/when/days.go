package when

import "time"

// Days returns the first and the last day that text touches, for comparing with
// dates that have no time of day. Each is at midnight in a zone that has now's
// offset all year, since in some real zones a day can lack its midnight.
func Days(text string, now time.Time) (first, last time.Time, ok bool) {
	zone := time.FixedZone(now.Zone())
	span, ok := Parse(text, now.In(zone))
	if !span.IsInstant() {
		span.To = span.To.Add(-time.Nanosecond)
	}
	return Day(span.From.In(zone)).From, Day(span.To.In(zone)).From, ok
}
