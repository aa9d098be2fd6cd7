package bases

import (
	"math"
	"slices"
	"strings"
)

// list reads any value as a list. Null is an empty one.
func (r *run) list(v value) list {
	items, ok := v.(list)
	if !ok && v != nil {
		return list{v}
	}
	r.step(len(items) / 4)
	return items
}

func listOf(texts []string) list {
	items := make(list, len(texts))
	for i, text := range texts {
		items[i] = text
	}
	return items
}

func (r *run) flat(items list) list {
	out := make(list, 0, len(items))
	for _, item := range items {
		if inner, ok := item.(list); ok {
			out = append(out, r.flat(inner)...)
		} else {
			out = append(out, item)
		}
	}
	r.step(len(out))
	return out
}

// contains looks for an item in a list, or for text in text. A link or a file is
// only ever found as a whole, so that the index of links can answer for it.
func (r *run) contains(v, wanted value) bool {
	if items, ok := v.(list); ok {
		if found, known := r.lookUp(items, wanted); known {
			return found
		}
		for _, item := range items {
			if r.equal(item, wanted) {
				return true
			}
		}
		return false
	}
	switch {
	case v == nil || wanted == nil:
		return false
	case namesFile(wanted):
		return r.equal(v, wanted)
	}
	return strings.Contains(strings.ToLower(r.text(v)), strings.ToLower(r.text(wanted)))
}

// namesFile reports whether v is a file, or a link into the vault.
func namesFile(v value) bool {
	switch v := v.(type) {
	case *link:
		return !v.isURL
	case string:
		return isWikilink(v)
	}
	return typeOf(v) == "file"
}

// containsAny takes a list among its arguments for that list's items, as containsAll does.
func containsAny(r *run, v value, args list) value {
	return slices.ContainsFunc(args, func(arg value) bool {
		if items, ok := arg.(list); ok {
			return containsAny(r, v, items).(bool)
		}
		return r.contains(v, arg)
	})
}

func containsAll(r *run, v value, args list) value {
	return v != nil && !slices.ContainsFunc(r.flat(args), func(wanted value) bool { return !r.contains(v, wanted) })
}

// each works out body with each item as value. It reports false for null.
func (r *run) each(owner value, body *node, use func(item, result value)) bool {
	outer := r.variables
	for i, item := range r.list(owner) {
		r.variables.value, r.variables.index = item, smallNumber(i)
		use(item, r.eval(body))
	}
	r.variables = outer
	return owner != nil
}

// smallNumbers spare a loop an allocation for each index.
var smallNumbers = func() (numbers [256]value) {
	for i := range numbers {
		numbers[i] = float64(i)
	}
	return numbers
}()

func smallNumber(i int) value {
	if i < len(smallNumbers) {
		return smallNumbers[i]
	}
	return float64(i)
}

func filterItems(r *run, owner value, args []*node) value {
	var kept list
	if !r.each(owner, args[0], func(item, verdict value) {
		if isTruthy(verdict) {
			kept = append(kept, item)
		}
	}) {
		return nil
	}
	return kept
}

func mapItems(r *run, owner value, args []*node) value {
	var mapped list
	size := 0
	if !r.each(owner, args[0], func(_, result value) {
		weight := weigh(result, maxValue, 1)
		r.step(weight / 64)
		if size += weight; size > maxValue {
			r.room(float64(size))
		}
		mapped = append(mapped, result)
	}) {
		return nil
	}
	return mapped
}

func reduceItems(r *run, owner value, args []*node) value {
	var acc value
	if len(args) > 1 {
		acc = r.eval(args[1])
	}
	outer := r.variables.acc
	r.variables.acc = acc
	r.each(owner, args[0], func(_, next value) { acc, r.variables.acc = next, next })
	r.variables.acc = outer
	return acc
}

func join(r *run, items, args list) value {
	separator := toString(args[0])
	r.room(float64(len(items)) * float64(len(separator)))
	return r.made(strings.Join(texts(items), separator))
}

func sortItems(r *run, items, _ list) value {
	type ranked struct {
		rank
		item value
	}
	all := make([]ranked, len(items))
	for i, item := range items {
		all[i] = ranked{rankOf(item), item}
		r.step(20 + len(all[i].text))
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return a.compare(b.rank, false) })
	sorted := make(list, len(all))
	for i := range all {
		sorted[i] = all[i].item
	}
	return sorted
}

func (r *run) unique(items list) list {
	if len(items) < 2 {
		return items
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(items), func(item value) bool {
		id := r.identity(item)
		r.step(len(id) / 16)
		repeated := seen[id]
		seen[id] = true
		return repeated
	})
}

func reverse(r *run, v value, _ list) value {
	if v == nil {
		return nil
	}
	if _, ok := v.(list); ok {
		items := slices.Clone(r.list(v))
		slices.Reverse(items)
		return items
	}
	characters := []rune(r.text(v))
	slices.Reverse(characters)
	return string(characters)
}

func slice(r *run, v value, args list) value {
	if v == nil {
		return nil
	}
	if items, ok := v.(list); ok {
		return cut(items, args)
	}
	return string(cut([]rune(r.text(v)), args))
}

// cut returns items from args[0] up to args[1]. A negative index counts from the end.
func cut[S ~[]E, E any](items S, args list) S {
	bounds := [2]int{0, len(items)}
	for i, arg := range args {
		at := math.Trunc(number(arg))
		if at < 0 {
			at += float64(len(items))
		}
		bounds[i] = int(min(max(at, 0), float64(len(items))))
	}
	return items[bounds[0]:max(bounds[0], bounds[1])]
}
