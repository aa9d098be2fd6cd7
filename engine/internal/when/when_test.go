package when

import (
	"testing"
	"time"
	_ "time/tzdata"
)

// present is two days after Berlin's clocks went forward.
func present(t *testing.T) time.Time {
	zone, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	return time.Date(2026, 3, 31, 12, 30, 0, 0, zone)
}

func TestADistanceFromNowIsAnInstant(t *testing.T) {
	now := present(t)
	for want, texts := range map[string][]string{
		"2026-03-31 12:30:00": {"now", "0d", "0s"},
		"2026-03-31 12:29:30": {"30s", "30 secs", "30 seconds ago", "30000ms"},
		"2026-03-31 12:25:00": {"5m", "5M", "5 min", "past 5 minutes"},
		"2026-03-31 11:30:00": {"1h", "an hour ago", "last hour", "1 hr"},
		"2026-03-31 11:00:00": {"1h30m", "1.5h", "90m"},
		"2026-03-29 12:30:00": {"2d", "2 days ago", "  2   Days  AGO ", "last 2 days ago", "-2d"},
		"2026-03-24 12:30:00": {"1w", "7d", "007d", "last week", "a week ago", "week"},
		"2026-03-24 11:30:00": {"168h"},
		"2026-01-31 12:30:00": {"2mo", "2 months ago"},
		"2023-03-31 12:30:00": {"3y", "3 years ago"},
		"1736-03-31 12:30:00": {"99999y", "99999 months"},
		"2026-04-07 12:30:00": {"+7d", "+1w", "in 7 days", "next week"},
		"2026-03-31 14:00:00": {"+1h30m"},
		"2226-03-31 12:30:00": {"+99999y"},
	} {
		for _, text := range texts {
			span, ok := Parse(text, now)
			if got := span.From.Format(time.DateTime); !ok || got != want || !span.IsInstant() {
				t.Errorf("%q is %v, %v; want the instant %s", text, span, ok, want)
			}
		}
	}
}

func TestADateIsASpan(t *testing.T) {
	now := present(t)
	for _, c := range []struct {
		from, to string
		texts    []string
	}{
		{"2026-03-31 00:00:00", "2026-04-01 00:00:00", []string{"today", "Today", "March 31st"}},
		{"2026-03-30 00:00:00", "2026-03-31 00:00:00", []string{"yesterday"}},
		{"2026-04-01 00:00:00", "2026-04-02 00:00:00", []string{"tomorrow"}},
		{"2026-01-01 00:00:00", "2027-01-01 00:00:00", []string{"2026"}},
		{"2026-12-01 00:00:00", "2027-01-01 00:00:00", []string{"2026-12", "December 2026", "dec 2026"}},
		{"2026-02-01 00:00:00", "2026-03-01 00:00:00", []string{"February"}},
		{"2026-03-29 00:00:00", "2026-03-30 00:00:00", []string{"2026-03-29", "March 29, 2026", "29 Mar 2026"}},
		{"2026-01-01 00:00:00", "2026-01-02 00:00:00", []string{"January 1st", "jan 1", "1st January", "January 1st, 2026", "January 01, 2026"}},
		{"2025-08-22 00:00:00", "2025-08-23 00:00:00", []string{"August 22nd"}},
		{"2024-02-29 00:00:00", "2024-03-01 00:00:00", []string{"February 29"}},
		{"2026-04-18 14:00:00", "2026-04-18 14:01:00", []string{"2026-04-18 14:00", "2026-04-18T14:00", "2026-04-18T12:00Z"}},
		{"2026-04-18 14:00:05", "2026-04-18 14:00:06", []string{"2026-04-18 14:00:05", "2026-04-18T14:00:05", "2026-04-18T12:00:05Z", "2026-04-18T07:00:05.25-05:00"}},
	} {
		for _, text := range c.texts {
			span, ok := Parse(text, now)
			from, to := span.From.In(now.Location()).Format(time.DateTime), span.To.In(now.Location()).Format(time.DateTime)
			if !ok || from != c.from || to != c.to {
				t.Errorf("%q is %s to %s, %v; want %s to %s", text, from, to, ok, c.from, c.to)
			}
		}
	}
}

func TestDayWidensAnInstant(t *testing.T) {
	now := present(t)
	instant, _ := Parse("+7d", now)
	want, _ := Parse("2026-04-07", now)
	if got := Day(instant.From); !got.From.Equal(want.From) || !got.To.Equal(want.To) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWhatIsNoTimeIsRefused(t *testing.T) {
	for _, text := range []string{
		"", " ", "soon", "0", "7", "+", "7x", "1.5d", "--2h", "+-2h", "+7d ago", "99999999999y",
		"2026-13-01", "2026-02-30", "February 30", "January 1st 26", "1st", "01/02/2026",
	} {
		if span, ok := Parse(text, present(t)); ok {
			t.Errorf("%q was read as %v", text, span)
		}
	}
}
