package when

import (
	"testing"
	"time"
	_ "time/tzdata"
)

func TestDaysWhereADayHasNoMidnight(t *testing.T) {
	zone, err := time.LoadLocation("America/Santiago") // 6 September 2026 starts at 01:00
	if err != nil {
		t.Fatal(err)
	}
	now := time.Date(2026, 9, 5, 23, 30, 0, 0, zone)
	for text, want := range map[string]string{
		"today": "09-05 09-05", "tomorrow": "09-06 09-06", "2026-09-06": "09-06 09-06", "+1d": "09-06 09-06",
		"2026-09": "09-01 09-30", "2026-09-06T01:00:00Z": "09-05 09-05",
	} {
		if first, last, ok := Days(text, now); !ok || first.Format("01-02 ")+last.Format("01-02") != want {
			t.Errorf("%s is %v to %v, not %s", text, first, last, want)
		}
	}
}
