package bases

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/analyze"
	"github.com/syncd/syncd/engine/internal/name"
)

// equal is ==. Text equals the number, date or link that it spells, and a list of
// one item equals that item. narrow.go relies on nothing else being equal.
func (r *run) equal(a, b value) bool {
	r.step(1)
	switch a := a.(type) {
	case *link:
		switch b := b.(type) {
		case *link:
			return r.sameTarget(a, b)
		case *file:
			return r.leadsTo(a, b)
		case string:
			return a.isURL && a.Target == b || isWikilink(b) && r.sameTarget(a, parseLink(b, nil))
		}
	case *file:
		switch b := b.(type) {
		case *link:
			return r.leadsTo(b, a)
		case string:
			return isWikilink(b) && r.leadsTo(parseLink(b, nil), a)
		}
	case string:
		switch b := b.(type) {
		case string:
			r.step(min(len(a), len(b)) / 256)
			return a == b
		case *link, *file, tag:
			return r.equal(b, a)
		}
	case tag:
		if typeOf(b) == "string" {
			return name.Fold(string(a)) == name.Fold(strings.TrimPrefix(toString(b), "#"))
		}
	case list:
		if other, ok := b.(list); ok {
			return slices.EqualFunc(a, other, r.equal)
		}
		return len(a) == 1 && b != nil && r.equal(a[0], b)
	case *object:
		other, ok := b.(*object)
		return ok && len(a.keys) == len(other.keys) && !slices.ContainsFunc(a.keys, func(key string) bool {
			r.step(len(a.keys))
			return !slices.Contains(other.keys, key) || !r.equal(a.get(key), other.get(key))
		})
	}
	if items, ok := b.(list); ok {
		return r.equal(items, a)
	}
	if order, ok := r.compare(a, b); ok {
		return order == 0
	}
	return a == b
}

// compare is for <, > and their like. It reports false if the two have no order.
func (r *run) compare(a, b value) (order int, ok bool) {
	if typeOf(a) == "string" && typeOf(b) == "string" {
		return strings.Compare(toString(a), toString(b)), true
	}
	a, b = r.like(a, b), r.like(b, a)
	if x, isDate := a.(date); isDate {
		y, isDate := b.(date)
		return x.Compare(y.Time), isDate
	}
	x, okA := magnitude(a)
	y, okB := magnitude(b)
	return cmp.Compare(x, y), okA && okB && !math.IsNaN(x) && !math.IsNaN(y)
}

// like reads text as a value of other's type, if it spells one.
func (r *run) like(v, other value) value {
	text, ok := v.(string)
	if !ok {
		return v
	}
	r.step(len(text) / 16)
	var read value
	switch other.(type) {
	case float64:
		read, ok = parseNumber(text)
	case date:
		read, ok = parseDate(text, r.now.Location())
	case duration:
		read, ok = parseDuration(text)
	}
	if !ok || read == nil {
		return v
	}
	return read
}

func magnitude(v value) (float64, bool) {
	if d, ok := v.(duration); ok {
		return d.milliseconds(), true
	}
	n, ok := v.(float64)
	return n, ok
}

// A rank is a value made ready for sorting. Numbers go before dates, those before
// text, and what is empty goes last.
type rank struct {
	class  rankClass
	number float64
	text   string
}

type rankClass uint8

const (
	rankBool rankClass = iota
	rankNumber
	rankDate
	rankText
	rankEmpty
)

func rankOf(v value) rank {
	if isEmpty(v) {
		return rank{class: rankEmpty}
	}
	switch v := v.(type) {
	case bool:
		return rank{class: rankBool, number: toNumber(v)}
	case float64, duration:
		return rank{class: rankNumber, number: toNumber(v)}
	case date:
		return rank{class: rankDate, number: toNumber(v)}
	case list:
		if len(v) == 1 {
			return rankOf(v[0])
		}
	}
	return rank{class: rankText, text: analyze.Fold(shown(v))}
}

// shown is the text that a person sees for a value.
func shown(v value) string {
	switch v := v.(type) {
	case *link:
		return cmp.Or(v.Text, v.inner())
	case *file:
		return name.TrimNote(name.Base(v.Path))
	case list:
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = shown(item)
		}
		return strings.Join(items, ", ")
	}
	return toString(v)
}

func (a rank) compare(b rank, descending bool) int {
	order := cmp.Or(cmp.Compare(a.class, b.class), cmp.Compare(a.number, b.number), compareNaturally(a.text, b.text))
	if descending && a.class != rankEmpty && b.class != rankEmpty {
		return -order
	}
	return order
}

// compareNaturally compares runs of digits as numbers, so that "2" goes before "10".
func compareNaturally(a, b string) int {
	for a != "" && b != "" {
		if !isDigit(a[0]) || !isDigit(b[0]) {
			if a[0] != b[0] {
				return cmp.Compare(a[0], b[0])
			}
			a, b = a[1:], b[1:]
			continue
		}
		var x, y string
		x, a = cutDigits(a)
		y, b = cutDigits(b)
		if order := cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(x, y)); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(a), len(b))
}

func cutDigits(s string) (digits, rest string) {
	end := 0
	for end < len(s) && isDigit(s[end]) {
		end++
	}
	return strings.TrimLeft(s[:end], "0"), s[end:]
}

// identity is the same text for two values of one type exactly if they are equal.
func (r *run) identity(v value) string {
	r.step(1)
	switch v := v.(type) {
	case *link:
		if f := r.resolve(v); f != nil {
			return r.identity(f)
		}
		return "link " + v.Target
	case tag:
		return "string " + name.Fold(string(v))
	case date:
		return "date " + formatNumber(toNumber(v))
	case duration:
		return "duration " + formatNumber(toNumber(v))
	case list:
		if len(v) == 1 {
			return r.identity(v[0])
		}
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = r.identity(item)
		}
		return "[" + strings.Join(items, "\x00") + "]"
	}
	return typeOf(v) + " " + toString(v)
}
