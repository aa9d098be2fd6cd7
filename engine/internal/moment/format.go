// Package moment writes and reads dates in the formats of Moment.js, which is
// how Obsidian's settings, templates and bases spell them.
//
// Every token gives what Moment.js gives in its English locale, where a week
// starts on Sunday. `make test-moment` compares the two.
package moment

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
	"time"
)

// Format writes t, in its own time zone, by a layout such as "YYYY-MM-DD".
// Text in square brackets, a token after a backslash, and whatever is no token
// are copied. An empty layout is ISO 8601.
func Format(t time.Time, layout string) string {
	if layout == "" {
		layout = "YYYY-MM-DDTHH:mm:ssZ"
	}
	var out strings.Builder
	for text, isToken := range pieces(layout) {
		if isToken {
			text = tokens[text](t)
		}
		out.WriteString(text)
	}
	return out.String()
}

// pieces cuts a layout into tokens and the text to be copied. Of the tokens
// that could start at one place, the longest is taken.
func pieces(layout string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		for rest := layout; rest != ""; {
			if quoted, ok := bracketed(rest); ok {
				if !yield(quoted, false) {
					return
				}
				rest = rest[len(quoted)+2:]
				continue
			}
			var escaped bool
			if rest, escaped = strings.CutPrefix(rest, `\`); rest == "" {
				return
			}
			text, isToken := firstToken(rest)
			rest = rest[len(text):]
			if long, ok := localised[text]; ok && !escaped {
				rest = long + rest
			} else if text != `\` && !yield(text, isToken && !escaped) {
				return
			}
		}
	}
}

// bracketed returns the text of the [quotation] that s starts with. It reaches
// to the last "]" before the next "[".
func bracketed(s string) (string, bool) {
	if s[0] != '[' {
		return "", false
	}
	inside, _, _ := strings.Cut(s[1:], "[")
	end := strings.LastIndexByte(inside, ']')
	return inside[:max(end, 0)], end >= 0
}

// firstToken returns the token that s starts with, or else its first byte.
func firstToken(s string) (string, bool) {
	const longest = len("SSSSSSSSS")
	for n := min(len(s), longest); n > 0; n-- {
		if tokens[s[:n]] != nil || localised[s[:n]] != "" {
			return s[:n], true
		}
	}
	return s[:1], false
}

// localised holds the tokens that stand for a whole layout.
var localised = map[string]string{
	"LT": "h:mm A", "LTS": "h:mm:ss A",
	"L": "MM/DD/YYYY", "LL": "MMMM D, YYYY", "LLL": "MMMM D, YYYY h:mm A", "LLLL": "dddd, MMMM D, YYYY h:mm A",
	"l": "M/D/YYYY", "ll": "MMM D, YYYY", "lll": "MMM D, YYYY h:mm A", "llll": "ddd, MMM D, YYYY h:mm A",
}

type (
	field = func(time.Time) int
	token = func(time.Time) string
)

var tokens = map[string]token{
	"Y": plainYear, "YY": padded(lastTwo(time.Time.Year), 2), "YYYY": padded(time.Time.Year, 4),
	"YYYYY": padded(time.Time.Year, 5), "YYYYYY": signedYear,
	"y": padded(eraYear, 1), "yo": ordinal(eraYear), "yy": padded(eraYear, 2), "yyy": padded(eraYear, 3), "yyyy": padded(eraYear, 4),
	"N": era("AD", "BC"), "NN": era("AD", "BC"), "NNN": era("AD", "BC"), "NNNN": era("Anno Domini", "Before Christ"), "NNNNN": era("AD", "BC"),
	"gg": padded(lastTwo(weekYear), 2), "gggg": padded(weekYear, 4), "ggggg": padded(weekYear, 5),
	"GG": padded(lastTwo(isoWeekYear), 2), "GGGG": padded(isoWeekYear, 4), "GGGGG": padded(isoWeekYear, 5),

	"Q": padded(quarter, 1), "Qo": ordinal(quarter),
	"M": padded(month, 1), "Mo": ordinal(month), "MM": padded(month, 2), "MMM": like("Jan"), "MMMM": like("January"),
	"w": padded(week, 1), "wo": ordinal(week), "ww": padded(week, 2),
	"W": padded(isoWeek, 1), "Wo": ordinal(isoWeek), "WW": padded(isoWeek, 2),

	"D": padded(time.Time.Day, 1), "Do": ordinal(time.Time.Day), "DD": padded(time.Time.Day, 2),
	"DDD": padded(time.Time.YearDay, 1), "DDDo": ordinal(time.Time.YearDay), "DDDD": padded(time.Time.YearDay, 3),
	"d": padded(weekday, 1), "do": ordinal(weekday), "dd": shortestWeekday, "ddd": like("Mon"), "dddd": like("Monday"),
	"e": padded(weekday, 1), "E": padded(isoWeekday, 1),

	"A": like("PM"), "a": like("pm"),
	"H": padded(time.Time.Hour, 1), "HH": like("15"), "h": like("3"), "hh": like("03"), "k": padded(hourTo24, 1), "kk": padded(hourTo24, 2),
	"m": like("4"), "mm": like("04"), "s": like("5"), "ss": like("05"),
	"S": fraction(1), "SS": fraction(2), "SSS": fraction(3), "SSSS": fraction(4), "SSSSS": fraction(5),
	"SSSSSS": fraction(6), "SSSSSSS": fraction(7), "SSSSSSSS": fraction(8), "SSSSSSSSS": fraction(9),

	"Z": like("-07:00"), "ZZ": like("-0700"),
	"z": like(""), "zz": like(""), // Moment.js has no names for local time zones
	"X": func(t time.Time) string { return strconv.FormatInt(t.Unix(), 10) },
	"x": func(t time.Time) string { return strconv.FormatInt(t.UnixMilli(), 10) },
}

func like(goLayout string) token {
	return func(t time.Time) string { return t.Format(goLayout) }
}

func padded(f field, digits int) token {
	return func(t time.Time) string { return fmt.Sprintf("%.*d", digits, f(t)) }
}

func ordinal(f field) token {
	return func(t time.Time) string {
		n, suffix := f(t), "th"
		if last := n % 10; n%100/10 != 1 && last >= 1 && last <= 3 {
			suffix = [...]string{"st", "nd", "rd"}[last-1]
		}
		return strconv.Itoa(n) + suffix
	}
}

// fraction writes part of a second. JavaScript counts whole milliseconds.
func fraction(digits int) token {
	return func(t time.Time) string { return fmt.Sprintf("%03d000000", t.Nanosecond()/1e6)[:digits] }
}

func era(after, before string) token {
	return func(t time.Time) string {
		if t.Year() < 1 {
			return before
		}
		return after
	}
}

func plainYear(t time.Time) string {
	if t.Year() > 9999 {
		return "+" + strconv.Itoa(t.Year())
	}
	return fmt.Sprintf("%.4d", t.Year())
}

func lastTwo(f field) field              { return func(t time.Time) int { return f(t) % 100 } }
func signedYear(t time.Time) string      { return fmt.Sprintf("%+.6d", t.Year()) }
func shortestWeekday(t time.Time) string { return t.Weekday().String()[:2] }
func eraYear(t time.Time) int            { return max(t.Year(), 1-t.Year()) }
func quarter(t time.Time) int            { return (month(t) + 2) / 3 }
func month(t time.Time) int              { return int(t.Month()) }
func weekday(t time.Time) int            { return int(t.Weekday()) }
func isoWeekday(t time.Time) int         { return (weekday(t)+6)%7 + 1 }
func hourTo24(t time.Time) int           { return (t.Hour()+23)%24 + 1 }

// The first week of a year is the one that holds January 1. So a week belongs
// to the year of its last day.
func weekYear(t time.Time) int { return saturdayOf(t).Year() }
func week(t time.Time) int     { return (saturdayOf(t).YearDay() + 6) / 7 }

func saturdayOf(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day()+6-weekday(t), 0, 0, 0, 0, time.UTC)
}

func isoWeekYear(t time.Time) int {
	year, _ := t.ISOWeek()
	return year
}

func isoWeek(t time.Time) int {
	_, week := t.ISOWeek()
	return week
}
