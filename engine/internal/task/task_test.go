package task

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func date(t testing.TB, text string) time.Time {
	t.Helper()
	day, err := time.Parse(time.DateOnly, text)
	if err != nil {
		t.Fatal(err)
	}
	return day
}

func TestFieldsAreRead(t *testing.T) {
	for _, c := range []struct{ text, want, problem string }{
		{"plain", "|||| normal ", ""},
		{"all ⏫ 🔁 every week 🛫 2026-01-01 ⏳ 2026-01-02 📅 2026-01-03 ✅ 2026-01-04 #tag ^id", "2026-01-03|2026-01-02|2026-01-01|2026-01-04| high every week", ""},
		{"🗓\ufe0f2026-01-03 amid ⌛\u00a02026-01-02 words ⏬\ufe0f", "2026-01-03|2026-01-02||| lowest ", ""},
		{"a [due:: 2026-01-03], (  start::2026-01-01 )  [completion:: 2026-01-04] [Priority:: Low] [repeat:: every day]", "2026-01-03||2026-01-01|2026-01-04| low every day", ""},
		{"links 📅 [[2026-01-03]] [scheduled:: [[2026-01-02]]] [start:: 2026-01-01T09:00]", "2026-01-03|2026-01-02|2026-01-01|| normal ", ""},
		{"was 📅 2026-01-01, is 📅 2026-01-03", "2026-01-03|||| normal ", ""},
		{"`📅 2026-01-03` [[🔺 Peak]] 📅 buy a diary ✅ 3 things due:: 2026-01-03 [due:: ]", "|||| normal ", ""},
		{"a 🔁 every day #home [[Pond]]", "|||| normal every day", ""},
		{"a 📅 2026-02-30", "|||| normal ", `due date, "2026-02-30"`},
		{"a ⏳ 3/1/2026", "|||| normal ", "YYYY-MM-DD"},
		{"a [priority:: 1]", "|||| normal ", "priority"},
		{"a 🔁 every blue moon", "|||| normal every blue moon", `"blue"`},
	} {
		k := Parse(c.text)
		got := fmt.Sprintf("%s|%s|%s|%s| %s %s", k.Date(Due), k.Date(Scheduled), k.Date(Start), k.Date(Done), k.Priority(), k.Recurrence())
		if err := k.Problem(); got != c.want || (err == nil) != (c.problem == "") || err != nil && !strings.Contains(err.Error(), c.problem) {
			t.Errorf("%s:\n got %s, %v\nwant %s, %s", c.text, got, err, c.want, c.problem)
		}
	}
}

// Each series was read off a calendar.
func TestASeriesGoesOn(t *testing.T) {
	for rule, days := range map[string]string{
		"every day":                                    "2024-02-28 2024-02-29 2024-03-01",
		"Every 10 Days":                                "2026-12-25 2027-01-04",
		"every weekday":                                "2026-01-01 2026-01-02 2026-01-05",
		"every Sunday":                                 "2026-01-01 2026-01-04 2026-01-11",
		"every week on Tuesday, Friday":                "2026-01-02 2026-01-06 2026-01-09",
		"every 3 weeks on Friday":                      "2026-01-01 2026-01-02 2026-01-23",
		"every other week":                             "2026-01-01 2026-01-15",
		"every month":                                  "2025-10-31 2025-11-30 2025-12-30 2026-01-30 2026-02-28 2026-03-28",
		"every 3 months":                               "2026-01-31 2026-04-30 2026-07-30",
		"every month on the 31st":                      "2026-01-31 2026-03-31 2026-05-31",
		"every month on the last":                      "2026-01-31 2026-02-28 2026-03-31",
		"every month on the 2nd last Friday":           "2026-01-01 2026-01-23 2026-02-20",
		"every 6 months on the 2nd Wednesday":          "2026-01-14 2026-07-08",
		"every February on the last":                   "2027-02-28 2028-02-29",
		"every April and December on the 1st and 24th": "2026-04-01 2026-04-24 2026-12-01 2026-12-24 2027-04-01",
		"every year":                                   "2024-02-29 2025-02-28 2026-02-28",
		"every Friday the 13th":                        "2026-01-01 2026-02-13 2026-03-13 2026-11-13",
	} {
		series := strings.Fields(days)
		for i, next := range series[1:] {
			c, err := Parse("a 🔁 "+rule+" 📅 "+series[i]).Complete(date(t, "2030-06-01"), Settings{})
			if want := "a 🔁 " + rule + " 📅 " + next; err != nil || c.Next != want {
				t.Errorf("got %q, %v; want %q", c.Next, err, want)
			}
		}
	}
}

func TestCompletion(t *testing.T) {
	for _, c := range []struct {
		text       string
		settings   Settings
		done, next string
	}{
		{text: "plain ^id", done: "plain ^id"},
		{text: "a 🔼 ^id", done: "a 🔼 ✅ 2026-03-10 ^id"},
		{text: "a ❌ 2026-01-01 ✅ 2026-01-02", done: "a ✅ 2026-03-10"},
		{text: "a 📅 2026-02-30", done: "a 📅 2026-02-30 ✅ 2026-03-10"},
		{text: "a 🔁 every day", done: "a 🔁 every day ✅ 2026-03-10", next: "a 🔁 every day"},
		{
			text: "a 🆔 k1 ⛔ b, c 🔁 every week when done ➕ 2025-01-01 🛫 2026-01-01 ⏳ 2026-01-04 📅 2026-01-06 #t ^id",
			done: "a 🆔 k1 ⛔ b, c 🔁 every week when done ➕ 2025-01-01 🛫 2026-01-01 ⏳ 2026-01-04 📅 2026-01-06 #t ✅ 2026-03-10 ^id",
			next: "a 🔁 every week when done 🛫 2026-03-12 ⏳ 2026-03-15 📅 2026-03-17 #t",
		},
		{
			text: "a [repeat:: every day], [id:: k], (scheduled:: [[2026-01-31]])",
			done: "a [repeat:: every day], [id:: k], (scheduled:: [[2026-01-31]])  [completion:: 2026-03-10]",
			next: "a [repeat:: every day], (scheduled:: [[2026-02-01]])",
		},
		{
			text: "a 🔁 every Monday 🛫 2026-01-01 ⏳ 2026-01-05", settings: Settings{NoDoneDate: true, CreatedDate: true, DropScheduled: true},
			done: "a 🔁 every Monday 🛫 2026-01-01 ⏳ 2026-01-05", next: "a 🔁 every Monday 🛫 2026-01-05 ➕ 2026-03-10",
		},
	} {
		lateEvening := time.Date(2026, 3, 10, 23, 30, 0, 0, time.FixedZone("", -8*3600)) // the 11th in UTC
		if got, err := Parse(c.text).Complete(lateEvening, c.settings); err != nil || got.Done != c.done || got.Next != c.next {
			t.Errorf("%s:\n got %+v, %v\nwant %s | %s", c.text, got, err, c.done, c.next)
		}
	}
}

func TestASeriesNeverEndsInSilence(t *testing.T) {
	for text, words := range map[string]string{
		"🔁":                                           "every",
		"🔁 weekly":                                    "every",
		"🔁 every":                                     "too soon",
		"🔁 every 0 days":                              `"0"`,
		"🔁 every 1.5 weeks":                           `"1.5"`,
		"🔁 every hour":                                `"hour"`,
		"🔁 every week on":                             "too soon",
		"🔁 every week on Mon/Wed":                     `"mon/wed"`,
		"🔁 every week on the 2nd Friday":              `"friday"`,
		"🔁 every month on the last weekday":           `"weekday"`,
		"🔁 every day until 2027-01-01":                "an end",
		"🔁 every day for 3 times":                     "an end",
		"🔁 every February on the 30th 📅 2026-01-01":   "no day after",
		"🔁 every year 📅 9999-06-01":                   "no day after",
		"🔁 every year 🛫 2024-02-27 📅 2024-02-30":      "2024-02-30",
		"[repeat:: every year] [start:: next Monday]": "YYYY-MM-DD",
	} {
		if _, err := Parse("a "+text).Complete(date(t, "2026-03-10"), Settings{}); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%s: no %q in %v", text, words, err)
		}
	}
}

func FuzzComplete(f *testing.F) {
	f.Add("a 🆔 k 🔁 every 2 months on the 5th last Friday when done ⏳ 2026-01-04 📅 2026-01-06 ^id")
	f.Add("`a` [[b]] [repeat:: every year on the first Monday], (due:: [[2024-02-29]]) 🏁 delete")
	f.Fuzz(func(t *testing.T, text string) {
		k := Parse(text)
		c, err := k.Complete(date(t, "2026-03-10"), Settings{})
		if err == nil && k.Has(Recurrence) != (c.Next != "") {
			t.Errorf("%q became %+v", text, c)
		}
	})
}
