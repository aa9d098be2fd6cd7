// Package task reads and completes the text of a task as Obsidian's Tasks plugin
// spells it: with emoji, as in "📅 2026-04-18", or with Dataview's "[due:: 2026-04-18]".
//
// It is pure, and knows nothing of notes: it is given the text after the checkbox.
// What it writes differs from what it was given only in the fields that change.
package task

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/lazy"
)

// Key names a field. The dates come first.
type Key uint8

// The fields of a task.
const (
	Due Key = iota
	Scheduled
	Start
	Done
	Created
	Cancelled
	Priority
	Recurrence
	OnCompletion
	ID
	DependsOn
)

// spellings gives each field's name in messages and queries, its name in
// brackets, and its emoji, of which the first is the one that is written.
var spellings = [...]struct{ name, inBrackets, emoji string }{
	Due:          {"due", "due", "📅📆🗓"},
	Scheduled:    {"scheduled", "scheduled", "⏳⌛"},
	Start:        {"start", "start", "🛫"},
	Done:         {"done", "completion", "✅"},
	Created:      {"created", "created", "➕"},
	Cancelled:    {"cancelled", "cancelled", "❌"},
	Priority:     {"priority", "priority", "🔺⏫🔼🔽⏬"},
	Recurrence:   {"recurrence", "repeat", "🔁"},
	OnCompletion: {"on completion", "onCompletion", "🏁"},
	ID:           {"id", "id", "🆔"},
	DependsOn:    {"depends on", "dependsOn", "⛔"},
}

func (k Key) String() string { return spellings[k].name }

func (k Key) isDate() bool { return k <= Cancelled }

// Normal is the priority of a task that names none.
const Normal = "normal"

var (
	priorities    = []string{"lowest", "low", Normal, "medium", "high", "highest"}
	priorityEmoji = map[rune]string{'🔺': "highest", '⏫': "high", '🔼': "medium", '🔽': "low", '⏬': "lowest"}
)

// Rank returns a number that grows with the priority, or -1 for a word that is none.
func Rank(priority string) int {
	if priority = strings.ToLower(priority); priority == "none" {
		priority = Normal
	}
	return slices.Index(priorities, priority)
}

// A field is one place in a task's text. Offsets are in bytes.
type field struct {
	key        Key
	start, end int // all of it, with its emoji or brackets
	value      string
	valueAt    int
	bracketed  bool
}

// Task is the text after a checkbox, with its fields.
type Task struct {
	text   string
	fields []field
}

// Parse finds the fields anywhere in text, but for code and wikilinks.
func Parse(text string) Task {
	t := Task{text: text}
	unclosedLinks := false
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		f, ok := field{}, false
		switch {
		case r == '`':
			size = codeLength(text[at:])
		case strings.HasPrefix(text[at:], "[[") && !unclosedLinks:
			end := strings.Index(text[at:], "]]")
			size, unclosedLinks = max(end, 1), end < 0
		case r == '[' || r == '(':
			f, ok = bracketedField(text, at)
		case r >= '⌛':
			f, ok = emojiField(text, at, r)
		}
		if at += size; ok {
			t.fields, at = append(t.fields, f), f.end
		}
	}
	return t
}

// maxField bounds how far a field or a code span is looked for, so that Parse is linear.
const maxField = 500

func ahead(text string, at int) string { return text[at:min(len(text), at+maxField)] }

// codeLength returns the length of the code span that s starts with, or if it is
// not closed, of its backticks.
func codeLength(s string) int {
	ticks := len(s) - len(strings.TrimLeft(s, "`"))
	if end := strings.Index(ahead(s, ticks), s[:ticks]); end >= 0 {
		return end + 2*ticks
	}
	return ticks
}

// Each pattern's group is the value.
var (
	gap        = `^\x{FE0F}?[ \t\x{A0}]*`
	afterEmoji = map[Key]func() *regexp.Regexp{
		Priority:     lazy.Regexp(`^\x{FE0F}?()`),
		Recurrence:   lazy.Regexp(gap + `()`),
		OnCompletion: lazy.Regexp(gap + `(?i)(delete|keep|ignore)\b`),
		ID:           lazy.Regexp(gap + `([\w-]+)`),
		DependsOn:    lazy.Regexp(gap + `([\w-]+(?: *, *[\w-]+)*)`),
	}
	// A date that is misspelled is still one, so that it can be reported.
	dateAfterEmoji  = lazy.Regexp(gap + `(?:\[\[)?(\d+[-/.]\d+[-/.]\d+)(?:\]\])?`)
	valueInBrackets = map[byte]func() *regexp.Regexp{
		'[': lazy.Regexp(`^ *((?:\[\[[^\[\]]*\]\]|[^\[\]])*?) *\]`),
		'(': lazy.Regexp(`^ *([^()]*?) *\)`),
	}
	leadingDate = lazy.Regexp(`^(?:\[\[)?(\d{4}-\d\d-\d\d)(?:$|[T \]])`)
)

func emojiField(text string, at int, emoji rune) (field, bool) {
	for key, spelling := range spellings {
		if !strings.ContainsRune(spelling.emoji, emoji) {
			continue
		}
		f, pattern, from := field{key: Key(key), start: at}, afterEmoji[Key(key)], at+utf8.RuneLen(emoji)
		if f.key.isDate() {
			pattern = dateAfterEmoji
		}
		m := pattern().FindStringSubmatchIndex(ahead(text, from))
		if m == nil { // the emoji is only a picture
			break
		}
		f.end, f.valueAt, f.value = from+m[1], from+m[2], text[from+m[2]:from+m[3]]
		switch f.key {
		case Priority:
			f.value = priorityEmoji[emoji]
		case Recurrence:
			f.value = ruleAt(text[f.valueAt:])
			f.end += len(f.value)
		}
		return f, true
	}
	return field{}, false
}

// ruleAt returns the rule that s starts with. It runs to the next emoji, tag, link
// or the like, so that words which are not understood are part of it, and refused.
func ruleAt(s string) string {
	end := strings.IndexFunc(s, func(r rune) bool { return unicode.Is(unicode.So, r) || strings.ContainsRune("#^[(<%@`", r) })
	if end >= 0 {
		s = s[:end]
	}
	return strings.TrimRightFunc(s, unicode.IsSpace)
}

func bracketedField(text string, at int) (field, bool) {
	name, _, ok := strings.Cut(ahead(text, at+1), "::")
	if !ok {
		return field{}, false
	}
	for key, spelling := range spellings {
		if !strings.EqualFold(strings.TrimSpace(name), spelling.inBrackets) {
			continue
		}
		from := at + 1 + len(name) + len("::")
		m := valueInBrackets[text[at]]().FindStringSubmatchIndex(ahead(text, from))
		if m == nil || m[2] == m[3] {
			break
		}
		f := field{key: Key(key), start: at, end: from + m[1], valueAt: from + m[2], value: text[from+m[2] : from+m[3]], bracketed: true}
		if date := leadingDate().FindStringSubmatchIndex(f.value); date != nil && f.key.isDate() {
			f.valueAt, f.value = f.valueAt+date[2], f.value[date[2]:date[3]]
		}
		return f, true
	}
	return field{}, false
}

// find returns a field. Of two, the last counts.
func (t Task) find(key Key) (field, bool) {
	for _, f := range slices.Backward(t.fields) {
		if f.key == key {
			return f, true
		}
	}
	return field{}, false
}

// Has reports whether the task has a field, even one that cannot be read.
func (t Task) Has(key Key) bool {
	_, ok := t.find(key)
	return ok
}

// day returns a date at midnight in UTC. It is zero if the task has none.
func (t Task) day(key Key) (time.Time, error) {
	f, ok := t.find(key)
	if !ok {
		return time.Time{}, nil
	}
	day, err := time.Parse(time.DateOnly, f.value)
	if err != nil || !day.After(time.Time{}) {
		return time.Time{}, fmt.Errorf("its %s date, %.40q, is no day of the calendar; write it as YYYY-MM-DD", key, f.value)
	}
	return day, nil
}

// Date returns one of the dates as YYYY-MM-DD, or "" if there is no such day.
func (t Task) Date(key Key) string {
	if day, _ := t.day(key); !day.IsZero() {
		return day.Format(time.DateOnly)
	}
	return ""
}

// Priority returns a word from "lowest" to "highest".
func (t Task) Priority() string {
	if f, _ := t.find(Priority); Rank(f.value) >= 0 {
		return priorities[Rank(f.value)]
	}
	return Normal
}

// Recurrence returns the rule as it was typed, such as "every week", or "".
func (t Task) Recurrence() string {
	f, _ := t.find(Recurrence)
	return f.value
}

// Problem returns why one of the fields cannot be read, or nil.
func (t Task) Problem() error {
	for key := Due; key.isDate(); key++ {
		if _, err := t.day(key); err != nil {
			return err
		}
	}
	if f, ok := t.find(Priority); ok && Rank(f.value) < 0 {
		return fmt.Errorf("its priority, %.40q, is none of %s", f.value, strings.Join(priorities, ", "))
	}
	if t.Has(Recurrence) {
		_, err := parseRule(t.Recurrence())
		return err
	}
	return nil
}
