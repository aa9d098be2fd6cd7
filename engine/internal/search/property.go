package search

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/syncd/syncd/engine/internal/analyze"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/query"
	"github.com/syncd/syncd/engine/internal/when"
)

// valuesOf returns the values of the properties that a node names.
func valuesOf(properties note.Properties, n *query.Node) (values []note.Value) {
	if n.Regexp == nil {
		return lookUp(properties, n.Text)
	}
	for _, p := range properties {
		if n.Regexp.MatchString(p.Key) {
			values = append(values, p.Value)
		}
	}
	return values
}

// fieldName returns the form in which the keys of inline fields compare. As in
// Dataview, "Day rating" is also "day-rating".
func fieldName(key string) string { return strings.Join(strings.Fields(name.Fold(key)), "-") }

// lookUp returns the values of a key. If there is no such key, "a.b" is the
// key b of the map a, or of each map in the list a.
func lookUp(properties note.Properties, key string) (values []note.Value) {
	key = name.Fold(key)
	for _, p := range properties {
		if name.Fold(p.Key) == key {
			values = append(values, p.Value)
		}
	}
	top, rest, nested := strings.Cut(key, ".")
	if len(values) > 0 || !nested {
		return values
	}
	for _, v := range lookUp(properties, top) {
		values = append(values, lookUp(v.Fields, rest)...)
		for _, item := range v.Items {
			values = append(values, lookUp(item.Fields, rest)...)
		}
	}
	return values
}

// anyScalar reports whether fn is true of v, or of a scalar at any depth in it.
func anyScalar(v note.Value, fn func(note.Value) bool) bool {
	for _, item := range v.Items {
		if anyScalar(item, fn) {
			return true
		}
	}
	for _, field := range v.Fields {
		if anyScalar(field.Value, fn) {
			return true
		}
	}
	return v.Kind != note.Null && v.Kind < note.List && fn(v)
}

// An operand is a scalar in each of the ways that it can compare.
type operand struct {
	text             string // folded; of a link, its target
	number           float64
	from, to         time.Time
	isNumber, isDate bool
	isLink           bool
	zone             *time.Location // of a time such as "today", which is also text; else nil
}

func newOperand(text string) *operand {
	o := &operand{}
	if len(text) > 4 && strings.HasPrefix(text, "[[") && strings.HasSuffix(text, "]]") {
		text, o.isLink = text[2:len(text)-2], true
		if i := strings.IndexAny(text, "#|"); i > 0 {
			text = text[:i]
		}
	}
	o.text = analyze.Fold(text)
	if strings.Trim(text, "+-.0123456789eE") == "" {
		number, err := strconv.ParseFloat(text, 64)
		o.number, o.isNumber = number, err == nil
	}
	period, isDate := when.Period(text, time.UTC)
	o.from, o.to, o.isDate = period.From, period.To, isDate
	return o
}

// operandFor returns the operand of a query's node.
func operandFor(n *query.Node) *operand {
	o := newOperand(n.Text)
	if n.Dated && !o.isNumber {
		o.from, o.to, o.isDate, o.zone = n.From, n.To, true, n.From.Location()
	}
	return o
}

func operandOf(v note.Value) *operand {
	o := newOperand(v.Text)
	if v.Kind == note.Number && !o.isNumber {
		o.number, o.isNumber = v.Float()
	}
	if v.Kind == note.Date && !o.isDate {
		o.from, o.isDate = v.Time()
	}
	return o
}

func (o *operand) typed() bool { return o.isNumber || o.isDate }

// relates reports whether v stands in a relation to o ("" is "="), and whether
// the two compare at all: a number or a date does so only with its like.
func (o *operand) relates(value note.Value, relation string) (holds, comparable bool) {
	v, order, ordering := operandOf(value), 0, relation != "" && relation != "="
	switch {
	case o.isNumber && v.isNumber:
		order = cmp.Compare(v.number, o.number)
	case o.isDate && v.isDate:
		t, zone := v.from, cmp.Or(o.zone, time.UTC)
		if o.to.Sub(o.from) >= 23*time.Hour { // the day that was written, in whatever zone
			t = time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, zone)
		} else if local, ok := when.Period(value.Text, zone); ok { // a time with no zone is on the daemon's clock, as "now" is
			t = local.From
		}
		if t.Before(o.from) {
			order = -1
		} else if !t.Before(o.to) {
			order = 1
		}
	case o.zone != nil && relation == "=": // "[when:=today]" also finds the word
		return v.text == o.text, true
	case o.typed(), ordering && v.isDate && !v.isNumber:
		return false, false
	case !v.isLink || name.Base(v.text) != o.text:
		order = strings.Compare(v.text, o.text)
	}
	switch {
	case order < 0:
		return strings.HasPrefix(relation, "<"), true
	case order > 0:
		return strings.HasPrefix(relation, ">"), true
	}
	return relation != "<" && relation != ">", true
}

// compareOperands sorts numbers before dates before text.
func compareOperands(a, b *operand) int {
	switch {
	case a.isNumber && b.isNumber:
		return cmp.Compare(a.number, b.number)
	case a.isNumber != b.isNumber:
		return trueFirst(a.isNumber)
	case a.isDate && b.isDate:
		return a.from.Compare(b.from)
	case a.isDate != b.isDate:
		return trueFirst(a.isDate)
	}
	return strings.Compare(a.text, b.text)
}

// trueFirst orders two things of which exactly one has some quality.
func trueFirst(firstHasIt bool) int {
	if firstHasIt {
		return -1
	}
	return 1
}
