package bases

import (
	"math"
	"slices"
)

func (r *run) unary(sign string, v value) value {
	switch sign {
	case "!":
		return !isTruthy(v)
	case "-":
		return r.arithmetic("*", v, -1.0)
	}
	return r.arithmetic("*", v, 1.0)
}

func (r *run) binary(n *node) value {
	a := r.eval(n.args[0])
	switch n.name {
	case "&&":
		return isTruthy(a) && isTruthy(r.eval(n.args[1]))
	case "||":
		return isTruthy(a) || isTruthy(r.eval(n.args[1]))
	}
	b := r.eval(n.args[1])
	switch n.name {
	case "==":
		return r.equal(a, b)
	case "!=":
		return !r.equal(a, b)
	case "<", "<=", ">", ">=":
		order, ok := r.compare(single(a), single(b))
		return ok && (order == 0 && len(n.name) == 2 || order < 0 && n.name[0] == '<' || order > 0 && n.name[0] == '>')
	}
	return r.arithmetic(n.name, a, b)
}

// single returns the item of a list of one, and any other value as it is.
func single(v value) value {
	if items, ok := v.(list); ok && len(items) == 1 {
		return items[0]
	}
	return v
}

// arithmetic gives null if a side is null, except that text is joined to null as to no text.
func (r *run) arithmetic(sign string, a, b value) value {
	if v := r.timeArithmetic(sign, a, b); v != nil {
		return v
	}
	if sign == "+" {
		x, aIsList := a.(list)
		y, bIsList := b.(list)
		_, isDuration := r.like(b, duration{}).(duration)
		switch {
		case aIsList && bIsList:
			return r.made(slices.Concat(x, y))
		case a == nil && isDuration: // a missing date stays missing
			return nil
		case typeOf(a) == "string" || typeOf(b) == "string":
			return r.made(toString(a) + toString(b))
		}
	}
	if isEmpty(a) || isEmpty(b) {
		return nil
	}
	x, okA := r.like(elapsed(single(a)), 0.0).(float64)
	y, okB := r.like(elapsed(single(b)), 0.0).(float64)
	switch {
	case !okA || !okB:
		fail("cannot work out %s %s %s", described(a), sign, described(b))
	case sign == "+":
		return x + y
	case sign == "-":
		return x - y
	case sign == "*":
		return x * y
	case y == 0:
		fail("division by zero")
	case sign == "/":
		return x / y
	}
	return math.Mod(x, y)
}

// timeArithmetic is nil unless a is a date or a duration, and b goes with it.
func (r *run) timeArithmetic(sign string, a, b value) value {
	direction := 1.0
	if sign == "-" {
		direction = -1
	}
	adds := sign == "+" || sign == "-"
	switch a := a.(type) {
	case date:
		if by, ok := r.like(b, duration{}).(duration); ok && adds {
			return a.plus(by.times(direction))
		}
		if from, ok := r.like(b, a).(date); ok && sign == "-" {
			return a.minus(from)
		}
	case duration:
		switch b := r.like(b, a).(type) {
		case duration:
			if adds {
				return a.plus(b.times(direction))
			} else if sign == "/" {
				return r.arithmetic(sign, a.milliseconds(), b.milliseconds())
			}
		case float64:
			if sign == "*" {
				return a.times(b)
			} else if sign == "/" && b != 0 && a.to.IsZero() {
				return duration{months: a.months / b, days: a.days / b, ms: a.ms / b}
			}
		case date:
			if sign == "+" {
				return b.plus(a)
			}
		}
	}
	return nil
}
