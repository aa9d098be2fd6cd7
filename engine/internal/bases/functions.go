package bases

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/moment"
)

// A function is a global one or a method. It is given its arguments unevaluated,
// and their number has been checked.
type function struct {
	least, most int
	call        func(r *run, owner value, args []*node) value
}

const many = math.MaxInt

// The tables are filled by init, because functions call back into eval, which reads them.
var globals, methods map[string]*function

// global makes a function of its arguments' values.
func global(least, most int, f func(r *run, args list) value) *function {
	return &function{least, most, func(r *run, _ value, args []*node) value { return f(r, r.evalAll(args)) }}
}

// conversion makes a global function that gives null if its first argument is empty.
func conversion(most int, f func(r *run, v value, rest list) value) *function {
	return global(1, most, func(r *run, args list) value {
		if isEmpty(args[0]) {
			return nil
		}
		return f(r, args[0], args[1:])
	})
}

// onAny makes a method of every value, even null.
func onAny(least, most int, f func(r *run, v value, args list) value) *function {
	return &function{least, most, func(r *run, owner value, args []*node) value { return f(r, owner, r.evalAll(args)) }}
}

// on makes a method of the values that as accepts. On null it gives null.
func on[T any](as func(*run, value) T, least, most int, f func(r *run, v T, args list) value) *function {
	return onAny(least, most, func(r *run, v value, args list) value {
		if v == nil {
			return nil
		}
		return f(r, as(r, v), args)
	})
}

func init() {
	globals = map[string]*function{
		"if":         {2, 3, ifElse},
		"not":        global(1, 1, func(_ *run, args list) value { return !isTruthy(args[0]) }),
		"now":        global(0, 0, func(r *run, _ list) value { return r.instant(r.now.UnixNano()) }),
		"today":      global(0, 0, func(r *run, _ list) value { return startOfDay(r.now, r.now.Location()) }),
		"random":     global(0, 0, func(r *run, _ list) value { return r.random() }),
		"list":       global(1, 1, func(r *run, args list) value { return r.list(args[0]) }),
		"max":        global(1, many, func(r *run, args list) value { return extreme(r.flat(args), 1) }),
		"min":        global(1, many, func(r *run, args list) value { return extreme(r.flat(args), -1) }),
		"number":     conversion(1, func(_ *run, v value, _ list) value { return toNumber(single(v)) }),
		"date":       conversion(1, func(r *run, v value, _ list) value { return r.date(v) }),
		"duration":   conversion(1, func(r *run, v value, _ list) value { return r.duration(v) }),
		"file":       conversion(1, func(r *run, v value, _ list) value { return r.resolve(asLink(v)).orNull() }),
		"link":       conversion(2, newLink),
		"html":       conversion(1, func(_ *run, v value, _ list) value { return markup{kind: "html", text: toString(v)} }),
		"icon":       conversion(1, func(_ *run, v value, _ list) value { return markup{kind: "icon", text: toString(v)} }),
		"image":      conversion(1, newImage),
		"escapeHTML": global(1, 1, func(r *run, args list) value { return r.made(htmlEscaper.Replace(toString(args[0]))) }),
	}
	text, num, day, items, obj := (*run).text, func(_ *run, v value) float64 { return number(v) }, (*run).date, (*run).list, (*run).object
	methods = map[string]*function{
		"isEmpty":     onAny(0, 0, func(_ *run, v value, _ list) value { return isEmpty(v) }),
		"isTruthy":    onAny(0, 0, func(_ *run, v value, _ list) value { return isTruthy(v) }),
		"isType":      onAny(1, 1, func(_ *run, v value, args list) value { return strings.EqualFold(typeOf(v), toString(args[0])) }),
		"toString":    onAny(0, 0, func(r *run, v value, _ list) value { return r.made(toString(v)) }),
		"contains":    onAny(1, 1, func(r *run, v value, args list) value { return r.contains(v, args[0]) }),
		"containsAny": onAny(1, many, containsAny),
		"containsAll": onAny(1, many, containsAll),
		"reverse":     onAny(0, 0, reverse),
		"slice":       onAny(1, 2, slice),

		"date":     on(day, 0, 0, func(_ *run, d date, _ list) value { return startOfDay(d.Time, d.Location()) }),
		"time":     on(day, 0, 0, func(_ *run, d date, _ list) value { return d.Format("15:04:05") }),
		"relative": on(day, 0, 0, func(r *run, d date, _ list) value { return moment.From(d.Time, r.now) }),
		"format":   on(day, 1, 1, format),

		"startsWith": on(text, 1, 1, func(_ *run, s string, args list) value { return strings.HasPrefix(s, toString(args[0])) }),
		"endsWith":   on(text, 1, 1, func(_ *run, s string, args list) value { return strings.HasSuffix(s, toString(args[0])) }),
		"lower":      on(text, 0, 0, func(_ *run, s string, _ list) value { return strings.ToLower(s) }),
		"upper":      on(text, 0, 0, func(_ *run, s string, _ list) value { return strings.ToUpper(s) }),
		"title":      on(text, 0, 0, func(_ *run, s string, _ list) value { return title(s) }),
		"trim":       on(text, 0, 0, func(_ *run, s string, _ list) value { return strings.TrimSpace(s) }),
		"repeat":     on(text, 1, 1, repeat),
		"replace":    on(text, 2, 2, replace),
		"split":      on(text, 1, 2, split),
		"matches":    onAny(1, 1, matches),

		"abs":     on(num, 0, 0, func(_ *run, n float64, _ list) value { return math.Abs(n) }),
		"ceil":    on(num, 0, 0, func(_ *run, n float64, _ list) value { return math.Ceil(n) }),
		"floor":   on(num, 0, 0, func(_ *run, n float64, _ list) value { return math.Floor(n) }),
		"round":   on(num, 0, 1, round),
		"toFixed": on(num, 1, 1, toFixed),

		"filter": {1, 1, filterItems},
		"map":    {1, 1, mapItems},
		"reduce": {1, 2, reduceItems},
		"flat":   on(items, 0, 0, func(r *run, l list, _ list) value { return r.flat(l) }),
		"join":   on(items, 1, 1, join),
		"sort":   on(items, 0, 0, sortItems),
		"unique": on(items, 0, 0, func(r *run, l list, _ list) value { return r.unique(l) }),
		"mean":   statistic("Average"), "median": statistic("Median"), "stddev": statistic("Stddev"),
		"sum": statistic("Sum"), "min": statistic("Min"), "max": statistic("Max"),

		"keys":   on(obj, 0, 0, func(_ *run, o *object, _ list) value { return listOf(o.keys) }),
		"values": on(obj, 0, 0, func(_ *run, o *object, _ list) value { return o.values }),

		"asFile":      onFile(0, 0, nil, func(_ *run, f *file, _ list) value { return f }),
		"asLink":      onFile(0, 1, nil, func(r *run, f *file, args list) value { return newLink(r, f, args) }),
		"hasLink":     onFile(1, 1, false, hasLink),
		"linksTo":     onFile(1, 1, false, hasLink),
		"hasProperty": onFile(1, 1, false, hasProperty),
		"hasTag":      onFile(1, many, false, func(r *run, f *file, args list) value { return slices.ContainsFunc(texts(r.flat(args)), f.hasTag) }),
		"inFolder":    onFile(1, 1, false, func(_ *run, f *file, args list) value { return args[0] != nil && f.inFolder(toString(args[0])) }),
	}
}

var htmlEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "'", "&#39;")

// random depends only on the run's time, the row, the expression and how many that has
// drawn. So a cell shows the number that its row was sorted by, on whichever page.
func (r *run) random() float64 {
	r.draws++
	which := uint64(r.current.source.Line)<<48 ^ uint64(r.current.source.Column)<<32 ^ r.draws
	seed := rand.NewPCG(uint64(r.now.UnixMilli()), which).Uint64()
	if r.row != nil {
		which = uint64(r.row.Doc)
	}
	return rand.New(rand.NewPCG(seed, rand.NewPCG(which, seed).Uint64())).Float64()
}

func ifElse(r *run, _ value, args []*node) value {
	if isTruthy(r.eval(args[0])) {
		return r.eval(args[1])
	}
	if len(args) == 3 {
		return r.eval(args[2])
	}
	return nil
}

// onFile makes a method of a file, or of a link to one. If there is no such file it gives missing.
func onFile(least, most int, missing value, f func(r *run, f *file, args list) value) *function {
	return onAny(least, most, func(r *run, v value, args list) value {
		owner, ok := v.(*file)
		if !ok && !isEmpty(v) {
			owner = r.resolve(asLink(v))
		}
		if owner == nil {
			return missing
		}
		return f(r, owner, args)
	})
}

func hasLink(r *run, f *file, args list) value {
	return !isEmpty(args[0]) && r.hasLink(f, asLink(args[0]))
}

func hasProperty(r *run, f *file, args list) value {
	_, found := r.propertiesOf(f).Get(toString(args[0]))
	return found
}

func newLink(r *run, to value, display list) value {
	l := *asLink(to)
	if len(display) > 0 {
		l.Text = toString(display[0])
	}
	return r.made(&l)
}

func newImage(_ *run, v value, _ list) value {
	l := asLink(v)
	if l.isURL {
		return markup{kind: "image", text: "![](" + l.Target + ")", link: l}
	}
	return markup{kind: "image", text: "![[" + l.Target + "]]", link: l}
}

// number reads an argument that must be a number, or text that spells one.
func number(v value) float64 {
	if text, ok := single(v).(string); ok {
		if n, ok := parseNumber(text); ok {
			return n
		}
	}
	n, ok := elapsed(single(v)).(float64)
	if !ok || math.IsNaN(n) {
		fail("expected a number, and got %s", described(v))
	}
	return n
}

// toNumber is number(), which converts more.
func toNumber(v value) float64 {
	switch v := v.(type) {
	case bool:
		if v {
			return 1
		}
		return 0
	case date:
		return float64(v.UnixMilli())
	case duration:
		return v.milliseconds()
	}
	return number(v)
}

// date reads a date, text that spells one, or a link to a daily note.
func (r *run) date(v value) date {
	if d, ok := single(v).(date); ok {
		return d
	}
	d, ok := parseDate(strings.TrimSpace(shown(v)), r.now.Location())
	if !ok {
		fail("expected a date such as 2025-05-27 or 2025-05-27 14:30:00, and got %s", described(v))
	}
	return d
}

func (r *run) duration(v value) duration {
	d, ok := r.like(v, duration{}).(duration)
	if !ok {
		fail(`expected a duration such as "2d" or "1 month", and got %s`, described(v))
	}
	return d
}

func (r *run) object(v value) *object {
	o, ok := v.(*object)
	if !ok {
		fail("expected an object, and got %s", described(v))
	}
	r.step(len(o.keys))
	return o
}

func format(r *run, d date, args list) value {
	layout := r.text(args[0])
	r.step(4 * len(layout))
	return r.made(moment.Format(d.Time, layout))
}

func digits(v value) float64 {
	n := math.Trunc(number(v))
	if math.Abs(n) > 100 {
		fail("a number can be rounded to at most 100 digits")
	}
	return n
}

// round takes a half upward, as JavaScript does.
func round(_ *run, n float64, args list) value {
	scale := 1.0
	if len(args) > 0 {
		scale = math.Pow(10, digits(args[0]))
	}
	if math.Abs(n*scale) >= 1<<52 {
		return n
	}
	return math.Floor(n*scale+0.5) / scale
}

// toFixed takes an exact half away from zero, as JavaScript does and strconv does not.
func toFixed(r *run, n float64, args list) value {
	r.step(20)
	exact := new(big.Rat).SetFloat64(n)
	if exact == nil {
		return formatNumber(n)
	}
	return exact.FloatString(int(max(0, digits(args[0]))))
}
