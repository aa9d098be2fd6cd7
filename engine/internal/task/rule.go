package task

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/teambition/rrule-go"
)

// A rule is a recurrence such as "every 2 weeks on Friday".
type rule struct {
	rrule.ROption
	whenDone bool // it counts from the day of completion, not from the task's date
}

const maxInterval = 10_000

var (
	units    = map[string]rrule.Frequency{"day": rrule.DAILY, "week": rrule.WEEKLY, "month": rrule.MONTHLY, "year": rrule.YEARLY}
	weekdays = []rrule.Weekday{rrule.SU, rrule.MO, rrule.TU, rrule.WE, rrule.TH, rrule.FR, rrule.SA} // as time.Weekday counts
	ordinals = map[string]int{"first": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5, "last": -1}
	joiners  = []string{"on", "the", "and", "or", "of", "in"}
)

// A ruleParser takes a rule's words from the front.
type ruleParser struct {
	rule
	words []string
}

// parseRule reads "every [N] UNIT [on DAYS] [when done]", where a list of weekdays
// or months may stand for the unit. It passes over no word.
func parseRule(text string) (rule, error) {
	p := &ruleParser{words: strings.Fields(strings.NewReplacer(",", " ", "!", " ").Replace(strings.ToLower(text)))}
	if last := len(p.words) - 2; last >= 0 && p.words[last] == "when" && p.words[last+1] == "done" {
		p.words, p.whenDone = p.words[:last], true
	}
	err := p.period()
	for err == nil && len(p.words) > 0 {
		err = p.days()
	}
	if err != nil {
		return rule{}, fmt.Errorf(`its recurrence, %.80q, cannot be read: %w; write it like "every 2 weeks", "every Monday" or "every month on the last Friday"`, text, err)
	}
	return p.rule, nil
}

func (p *ruleParser) peek() string {
	if len(p.words) == 0 {
		return ""
	}
	return p.words[0]
}

// take goes past the next word if it is wanted.
func (p *ruleParser) take(wanted bool) bool {
	if wanted {
		p.words = p.words[1:]
	}
	return wanted
}

func (p *ruleParser) unexpected() error {
	switch word := p.peek(); word {
	case "":
		return errors.New("it ends too soon")
	case "until", "for":
		return errors.New("a series cannot be given an end")
	default:
		return fmt.Errorf("%.40q is not understood there", word)
	}
}

func (p *ruleParser) period() error {
	if !p.take(p.peek() == "every") {
		return errors.New(`it does not start with "every"`)
	}
	if n, err := strconv.Atoi(p.peek()); p.take(err == nil && n >= 1 && n <= maxInterval) {
		p.Interval = n
	} else if p.take(p.peek() == "other") {
		p.Interval = 2
	}
	word := p.peek()
	unit, isUnit := units[strings.TrimSuffix(word, "s")]
	switch {
	case p.take(isUnit):
		p.Freq = unit
	case weekdaysNamed(word) != nil:
		p.Freq = rrule.WEEKLY
	case monthNamed(word) != 0:
		p.Freq = rrule.YEARLY
	default:
		return p.unexpected()
	}
	return nil
}

// days reads one item of what follows the unit.
func (p *ruleParser) days() error {
	word := p.peek()
	switch {
	case p.take(slices.Contains(joiners, word)):
		if len(p.words) == 0 {
			return p.unexpected()
		}
	case p.take(weekdaysNamed(word) != nil):
		p.Byweekday = append(p.Byweekday, weekdaysNamed(word)...)
	case p.take(monthNamed(word) != 0):
		p.Bymonth = append(p.Bymonth, monthNamed(word))
	case p.take(ordinal(word) != 0):
		return p.nth(ordinal(word))
	case p.take(word == "at"): // a time of day moves no date
		if hour := p.peek(); !p.take(hour != "" && hour[0] >= '0' && hour[0] <= '9') {
			return p.unexpected()
		}
	default:
		return p.unexpected()
	}
	return nil
}

// nth reads what follows an ordinal, as in "2nd", "2nd last day" or "2nd last Friday".
func (p *ruleParser) nth(n int) error {
	if n > 0 && p.take(p.peek() == "last") {
		n = -n
	}
	switch days := weekdaysNamed(p.peek()); {
	case days == nil:
		p.take(p.peek() == "day")
		p.Bymonthday = append(p.Bymonthday, n)
	case len(days) > 1 || max(n, -n) > 5 || p.Freq != rrule.MONTHLY && p.Freq != rrule.YEARLY:
		return p.unexpected()
	default:
		p.take(true)
		p.Byweekday = append(p.Byweekday, days[0].Nth(n))
	}
	return nil
}

// ordinal returns 2 for "second" or "2nd", -1 for "last", and 0 for another word.
func ordinal(word string) int {
	for _, suffix := range []string{"st", "nd", "rd", "th"} {
		if digits, ok := strings.CutSuffix(word, suffix); ok {
			if n, err := strconv.Atoi(digits); err == nil && n >= 1 && n <= 31 {
				return n
			}
		}
	}
	return ordinals[word]
}

// weekdaysNamed takes "weekday", or a day's name, its plural or its first letters.
func weekdaysNamed(word string) []rrule.Weekday {
	if word == "weekday" || word == "weekdays" {
		return weekdays[time.Monday:time.Saturday]
	}
	for day := time.Sunday; day <= time.Saturday; day++ {
		if len(word) >= 2 && strings.HasPrefix(strings.ToLower(day.String())+"s", word) {
			return weekdays[day : day+1]
		}
	}
	return nil
}

func monthNamed(word string) int {
	for month := time.January; month <= time.December; month++ {
		if len(word) >= 3 && strings.HasPrefix(strings.ToLower(month.String()), word) {
			return int(month)
		}
	}
	return 0
}

// after returns the first day after from of the series that starts there, or
// the zero time if there is none.
func (r rule) after(from time.Time) (time.Time, error) {
	option := r.ROption
	option.Dtstart = from
	// "every month" from the 31st falls on a shorter month's last day, where
	// RFC 5545 would pass over that month. A rule that names its day is kept to it.
	const shortestMonth = 28
	if (r.Freq == rrule.MONTHLY || r.Freq == rrule.YEARLY) && len(r.Bymonth)+len(r.Bymonthday)+len(r.Byweekday) == 0 {
		for day := min(shortestMonth, from.Day()); day <= from.Day(); day++ {
			option.Bymonthday = append(option.Bymonthday, day)
		}
		if option.Bysetpos = []int{-1}; r.Freq == rrule.YEARLY {
			option.Bymonth = []int{int(from.Month())}
		}
	}
	series, err := rrule.NewRRule(option)
	if err != nil {
		return time.Time{}, err
	}
	return series.After(from, false), nil
}
