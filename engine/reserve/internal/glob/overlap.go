package glob

// Budget is a number of steps that a series of comparisons may take in all.
type Budget int

// Spent reports whether the budget ran out.
func (b *Budget) Spent() bool { return *b < 0 }

// Overlap reports whether some path is covered by both globs. Once the budget
// is spent it answers true, which is the safe mistake.
func Overlap(a, b *Glob, budget *Budget) bool {
	for _, x := range a.all() {
		for _, y := range b.all() {
			if routesMeet(x, y, budget) || budget.Spent() {
				return true
			}
		}
	}
	return false
}

func routesMeet(x, y route, budget *Budget) bool {
	return align(len(x), len(y), budget,
		func(i int) bool { return x[i].deep },
		func(j int) bool { return y[j].deep },
		func(i, j int) bool { return partsMeet(x[i], y[j], budget) })
}

func partsMeet(p, q part, budget *Budget) bool {
	if p.plain != "" && q.plain != "" {
		return p.plain == q.plain
	}
	x, y := p.tokens, q.tokens
	return align(len(x), len(y), budget,
		func(i int) bool { return x[i].star },
		func(j int) bool { return y[j].star },
		func(i, j int) bool {
			*budget -= Budget(len(x[i].set) + len(y[j].set))
			return meet(x[i].set, y[j].set)
		})
}

// align reports whether two sequences, of n and m elements, can spell the same
// thing. It walks the product of their automata row by row: row[j] says that
// the first i elements of one and the first j of the other can.
func align(n, m int, budget *Budget, starA, starB func(int) bool, fits func(i, j int) bool) bool {
	var small [64]bool
	cells := small[:]
	if 2*(m+1) > len(cells) {
		cells = make([]bool, 2*(m+1))
	}
	row, next := cells[:m+1], cells[m+1:2*(m+1)]
	row[0] = true
	for i := 0; ; i++ {
		if *budget -= Budget(m + 1); budget.Spent() {
			return true
		}
		alive := false
		for j, reached := range row {
			switch {
			case !reached:
			case i < n && starA(i) || j < m && starB(j):
				// A star ends here, or swallows the other side's next element.
				if j < m {
					row[j+1] = true
				}
				next[j], alive = true, true
			case i < n && j < m && fits(i, j):
				next[j+1], alive = true, true
			}
		}
		if i == n || !alive {
			return i == n && row[m]
		}
		row, next = next, row
		clear(next)
	}
}

func meet(a, b []span) bool {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].hi < b[0].lo:
			a = a[1:]
		case b[0].hi < a[0].lo:
			b = b[1:]
		default:
			return true
		}
	}
	return false
}
