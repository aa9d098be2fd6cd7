package bases

import (
	"maps"
	"slices"
	"strings"
)

// refuseCycles fails if a formula needs its own result.
func (b *Base) refuseCycles() {
	done, open := map[string]bool{}, map[string]int{}
	var path []string
	var visit func(f *formula)
	visit = func(f *formula) {
		path = append(path, f.name)
		open[f.name] = len(path)
		f.root.walk(func(n *node) {
			next := b.formulas[n.name]
			if n.op != opFormula || next == nil || done[n.name] {
				return
			}
			if depth := open[n.name]; depth > 0 {
				panic(f.source.errorAt(n.start, "formulas refer to each other in a cycle: %s → %s; take one of these references out", strings.Join(path[depth-1:], " → "), n.name))
			}
			visit(next)
		})
		done[f.name], path = true, path[:len(path)-1]
	}
	for _, name := range slices.Sorted(maps.Keys(b.formulas)) {
		if !done[name] {
			visit(b.formulas[name])
		}
	}
}

// refuseUnknown fails if a view needs a function, formula or summary that does not
// exist. Other views may use a plugin's, and that must not stop this one.
func (b *Base) refuseUnknown(v *View) {
	seen := map[*expression]bool{}
	var check func(x *expression)
	check = func(x *expression) {
		if seen[x] {
			return
		}
		seen[x] = true
		x.root.walk(func(n *node) {
			switch f := b.formulas[n.name]; {
			case n.op == opFormula && f != nil:
				check(f.expression)
			case n.op == opFormula && n.end > 0: // a column has no end, and its cells hold the error
				panic(x.source.errorAt(n.start, "there is no formula %q; add it under formulas", n.name))
			case n.op == opCall || n.op == opMethod:
				checkCall(x, n)
			}
		})
	}
	for _, f := range []*filter{b.filter, v.filter} {
		f.each(check)
	}
	for _, c := range v.columns() {
		check(&c.expression)
	}
	for _, s := range v.summaries {
		if custom := b.summaries[s.name.Value]; custom != nil {
			check(custom)
		} else if builtInSummary(s.name.Value) == nil {
			panic(s.name.errorAt(0, "there is no summary %q; use one such as Average, Sum or Unique, or add it under summaries", s.name.Value))
		}
	}
}

func checkCall(x *expression, n *node) {
	given, f := len(n.args), globals[n.name]
	if n.op == opMethod {
		given, f = given-1, methods[n.name]
	}
	switch {
	case f == nil:
		panic(x.source.errorAt(n.nameAt, "there is no function %s(); check its spelling, and note that plugins' functions are not available", n.name))
	case given < f.least:
		panic(x.source.errorAt(n.nameAt, "%s() is given %d arguments, and needs %d", n.name, given, f.least))
	case given > f.most:
		panic(x.source.errorAt(n.nameAt, "%s() is given %d arguments, and takes no more than %d", n.name, given, f.most))
	}
}

// each visits a filter's statements.
func (f *filter) each(visit func(*expression)) {
	if f == nil {
		return
	}
	if f.statement != nil {
		visit(f.statement)
	}
	for _, part := range f.parts {
		part.each(visit)
	}
}

// columns returns every property that a view shows, or orders or sums by.
func (v *View) columns() []*column {
	columns := slices.Clone(v.order)
	for _, key := range v.sort {
		columns = append(columns, key.column)
	}
	for _, s := range v.summaries {
		columns = append(columns, s.column)
	}
	if v.group != nil {
		columns = append(columns, v.group.column)
	}
	if v.image != nil {
		columns = append(columns, v.image)
	}
	return columns
}
