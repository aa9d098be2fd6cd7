package moment

import (
	"testing"
	"time"
)

func TestFormat(t *testing.T) {
	// A Friday, in the last ISO week of 2020 and the first American one of 2021.
	at := time.Date(2021, 1, 1, 0, 5, 9, 70e6, time.FixedZone("", -(3*60+30)*60))
	for layout, want := range map[string]string{
		"":                      "2021-01-01T00:05:09-03:30",
		"YYYY/MMMM/YY-MMM-Do":   "2021/January/21-Jan-1st",
		"GGGG-[W]WW-E gggg-w-e": "2020-W53-5 2021-1-5",
		"dddd ddd dd do DDDD Q": "Friday Fri Fr 5th 001 1",
		"H h k:mm:ss.SS a ZZ":   "0 12 24:05:09.07 am -0330",
		"LLLL":                  "Friday, January 1, 2021 12:05 AM",
		`[Day] \D\LT 日 [[YY]]`:  "Day DLT 日 [YY]",
	} {
		if got := Format(at, layout); got != want {
			t.Errorf("Format(%q) = %q, want %q", layout, got, want)
		}
	}
}

func TestAddMonthsStaysInTheMonth(t *testing.T) {
	from := time.Date(2024, 1, 31, 8, 0, 0, 0, time.UTC)
	for months, want := range map[int]string{1: "2024-02-29 08", 13: "2025-02-28 08", -2: "2023-11-30 08"} {
		if got := Format(AddMonths(from, months), "YYYY-MM-DD HH"); got != want {
			t.Errorf("%+d months: %s, want %s", months, got, want)
		}
	}
}

func TestFrom(t *testing.T) {
	now := time.Date(2025, 6, 15, 12, 0, 0, 0, time.UTC)
	for want, offset := range map[string]time.Duration{
		"a few seconds ago": -44 * time.Second,
		"in a minute":       45 * time.Second,
		"3 days ago":        -70 * time.Hour,
		"in 2 years":        600 * 24 * time.Hour,
	} {
		if got := From(now.Add(offset), now); got != want {
			t.Errorf("%v: %q, want %q", offset, got, want)
		}
	}
}
