package task

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/lazy"
)

// Completion is what becomes of a task's text when it is done.
type Completion struct {
	Done   string // the text of the completed task
	Next   string // the text of the next occurrence, or "" if it does not recur
	Delete bool   // the task asks to be removed once it is done
}

// Complete finishes a task on the day that now falls in. A task with no fields
// keeps its text. One that recurs, but whose next date cannot be told, is an error.
func (t Task) Complete(now time.Time, s Settings) (c Completion, err error) {
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, time.UTC)
	done := t.without(Cancelled)
	if len(t.fields) > 0 && !s.NoDoneDate {
		done = done.withDate(Done, today, t.usesBrackets())
	}
	onCompletion, _ := t.find(OnCompletion)
	c = Completion{Done: done.text, Delete: strings.EqualFold(onCompletion.value, "delete")}
	if t.Has(Recurrence) {
		c.Next, err = t.next(today, s)
	}
	return c, err
}

func (t Task) next(today time.Time, s Settings) (string, error) {
	r, err := parseRule(t.Recurrence())
	if err != nil {
		return "", err
	}
	// Two tasks must not share a block ID or an ID, and what held this one up is past.
	next := Parse(t.text[:blockIDStart(t.text)]).without(Done, Cancelled, Created, ID, DependsOn)
	if s.DropScheduled && (t.Has(Due) || t.Has(Start)) {
		next = next.without(Scheduled)
	}
	var reference, moved time.Time // the first date that the task has, and its next value
	for _, key := range []Key{Due, Scheduled, Start} {
		day, err := next.day(key)
		if err != nil {
			return "", err
		}
		if day.IsZero() {
			continue
		}
		if reference.IsZero() {
			from := day
			if r.whenDone {
				from = today
			}
			if moved, err = r.after(from); err != nil {
				return "", err
			}
			reference = day
		}
		// In seconds, since a Duration holds only 292 years.
		day = time.Unix(moved.Unix()+day.Unix()-reference.Unix(), 0).UTC()
		if moved.IsZero() || day.Year() > 9999 || day.Year() < 1 {
			return "", fmt.Errorf("its recurrence, %.80q, has no day after %s; change the rule or the date", t.Recurrence(), reference.Format(time.DateOnly))
		}
		next = next.withDate(key, day, false)
	}
	if s.CreatedDate {
		next = next.withDate(Created, today, t.usesBrackets())
	}
	return next.text, nil
}

func (t Task) usesBrackets() bool {
	return !slices.ContainsFunc(t.fields, func(f field) bool { return !f.bracketed })
}

// withDate changes a date where it stands, or else adds it at the end.
func (t Task) withDate(key Key, day time.Time, bracketed bool) Task {
	date := day.Format(time.DateOnly)
	if f, ok := t.find(key); ok {
		return Parse(t.text[:f.valueAt] + date + t.text[f.valueAt+len(f.value):])
	}
	emoji, _ := utf8.DecodeRuneInString(spellings[key].emoji)
	added := fmt.Sprintf(" %c %s", emoji, date)
	if bracketed { // after one space, Obsidian takes two pairs of brackets for a link
		added = fmt.Sprintf("  [%s:: %s]", spellings[key].inBrackets, date)
	}
	end := blockIDStart(t.text)
	return Parse(strings.TrimLeft(t.text[:end]+added+t.text[end:], " "))
}

// without removes some fields, each with the space or comma before it.
func (t Task) without(keys ...Key) Task {
	var kept strings.Builder
	at := 0
	for _, f := range t.fields {
		if !slices.Contains(keys, f.key) {
			continue
		}
		before := strings.TrimRightFunc(t.text[at:f.start], unicode.IsSpace)
		if f.bracketed {
			before = strings.TrimSuffix(before, ",")
		}
		kept.WriteString(before)
		at = f.end
	}
	if at == 0 {
		return t
	}
	return Parse(strings.TrimLeft(kept.String()+t.text[at:], " "))
}

var blockID = lazy.Regexp(`[ \t]+\^[A-Za-z0-9-]+$`)

// blockIDStart returns where the " ^id" that ends text starts, or else text's length.
func blockIDStart(text string) int {
	if m := blockID().FindStringIndex(text); m != nil {
		return m[0]
	}
	return len(text)
}
