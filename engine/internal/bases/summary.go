package bases

import (
	"math"
	"slices"
	"strings"
)

// builtInSummary returns one of the summaries that every base has, or nil. Each
// looks only at the values of its own type, and gives null if there are none.
func builtInSummary(name string) func(r *run, values list) value {
	switch strings.ToLower(name) {
	case "sum":
		return func(_ *run, values list) value { return sum(only[float64](values)) }
	case "average":
		return ofNumbers(mean)
	case "min":
		return ofNumbers(slices.Min)
	case "max":
		return ofNumbers(slices.Max)
	case "median":
		return ofNumbers(median)
	case "stddev":
		return ofNumbers(deviation)
	case "earliest":
		return func(_ *run, values list) value { return extreme(dates(values), -1) }
	case "latest":
		return func(_ *run, values list) value { return extreme(dates(values), 1) }
	case "range":
		return spread
	case "checked":
		return counting(func(v value) bool { return v == true })
	case "unchecked":
		return counting(func(v value) bool { return v == false })
	case "empty":
		return counting(isEmpty)
	case "filled":
		return counting(func(v value) bool { return !isEmpty(v) })
	case "unique":
		return func(r *run, values list) value {
			return float64(len(r.unique(slices.DeleteFunc(slices.Clone(values), isEmpty))))
		}
	}
	return nil
}

// statistic makes a list's method of a summary.
func statistic(name string) *function {
	summarise := builtInSummary(name)
	return on((*run).list, 0, 0, func(r *run, items, _ list) value {
		r.step(4 * len(items))
		return summarise(r, items)
	})
}

func only[T any](values list) (found []T) {
	for _, v := range values {
		if typed, ok := v.(T); ok {
			found = append(found, typed)
		}
	}
	return found
}

func dates(values list) list {
	return slices.DeleteFunc(slices.Clone(values), func(v value) bool { return typeOf(v) != "date" })
}

func ofNumbers(f func([]float64) float64) func(*run, list) value {
	return func(_ *run, values list) value {
		if numbers := only[float64](values); len(numbers) > 0 {
			return f(numbers)
		}
		return nil
	}
}

func counting(counts func(value) bool) func(*run, list) value {
	return func(_ *run, values list) value {
		n := 0.0
		for _, v := range values {
			if counts(v) {
				n++
			}
		}
		return n
	}
}

func sum(numbers []float64) (total float64) {
	for _, n := range numbers {
		total += n
	}
	return total
}

func mean(numbers []float64) float64 { return sum(numbers) / float64(len(numbers)) }

func median(numbers []float64) float64 {
	slices.Sort(numbers)
	return (numbers[(len(numbers)-1)/2] + numbers[len(numbers)/2]) / 2
}

// deviation is that of a whole population.
func deviation(numbers []float64) float64 {
	centre, squares := mean(numbers), 0.0
	for _, n := range numbers {
		squares += (n - centre) * (n - centre)
	}
	return math.Sqrt(squares / float64(len(numbers)))
}

// spread is the range of the numbers, or if there are none, of the dates.
func spread(r *run, values list) value {
	if numbers := only[float64](values); len(numbers) > 0 {
		return slices.Max(numbers) - slices.Min(numbers)
	}
	return r.arithmetic("-", extreme(dates(values), 1), extreme(dates(values), -1))
}

// extreme returns the greatest number or date, or with a sign of -1 the least. It passes over null.
func extreme(values list, sign float64) (best value) {
	for _, v := range values {
		if text, ok := v.(string); ok && text != "" {
			v = number(text)
		}
		if isEmpty(v) {
			continue
		}
		if n := toNumber(v); best == nil || sign*n > sign*toNumber(best) {
			best = v
		}
	}
	return best
}
