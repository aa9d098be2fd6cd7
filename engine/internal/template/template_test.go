package template

import (
	"testing"
	"time"
)

func TestFill(t *testing.T) {
	at := time.Date(2024, 1, 31, 9, 5, 0, 0, time.UTC)
	for _, c := range []struct {
		values     Values
		text, want string
	}{
		{Values{}, "{{date}} {{time}} {{ DATE }}", "2024-01-31 09:05 2024-01-31"},
		{Values{DateFormat: "D MMM", TimeFormat: "h a"}, "{{date}} {{time}} {{date:dddd, [week] w}} {{time:HH:mm:ss}}", "31 Jan 9 am Wednesday, week 5 09:05:00"},
		{Values{}, "{{yesterday}} {{tomorrow:DD}} {{date-1w}} {{date+1M}} {{date+1y}} {{time+1h}} {{time-5m}}", "2024-01-30 01 2024-01-24 2024-02-29 2025-01-31 10:05 09:00"},
		{Values{Title: "{{date}} $1"}, "# {{title}}", "# {{date}} $1"},
		{Values{}, "{{query.file.path}} {{title:x}} {{dates}} <% tp.date.now() %>", "{{query.file.path}} {{title:x}} {{dates}} <% tp.date.now() %>"},
	} {
		c.values.Time = at
		if got := c.values.Fill(c.text, func(v string) string { return v }); got != c.want {
			t.Errorf("%s gave %s, not %s", c.text, got, c.want)
		}
	}
}
