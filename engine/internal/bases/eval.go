package bases

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
)

// A run is one working-out of a view, on one goroutine.
type run struct {
	*Base
	ctx      context.Context
	deadline time.Time
	vault    Vault
	now      time.Time
	types    map[string]string // by folded name
	this     *file             // nil if there is none

	files   map[*catalog.Entry]*file
	routes  map[route]*file
	graph   linkGraph
	members map[*value]*members // by the address of a list's first item

	// Where the evaluation is.
	row       *file
	results   map[formulaOf]result // of formulas, until the row changes
	current   *expression
	variables variables
	draws     uint64 // of random(), by the current expression
	probe     *probe // set while the row is narrow.go's stand-in

	// What has been spent of the limits.
	steps, sinceClock, cached, kept, resultsSize int
}

type variables struct{ value, index, acc, values value }

type formulaOf struct {
	*formula
	row *file
}

// A result is a value, or why there is none.
type result struct {
	value value
	err   failure
}

// A failure is why a formula has no value for one file. The run goes on.
type failure string

func fail(format string, args ...any) { panic(failure(fmt.Sprintf(format, args...))) }

// A stop ends the whole run.
type stop struct{ err error }

func (r *run) stopIf(err error) {
	if err != nil {
		panic(stop{err})
	}
}

// overLimit ends the run, and names the expression that was being worked out.
func (r *run) overLimit(format string, args ...any) {
	if r.current == nil {
		panic(&Error{Reason: fmt.Sprintf(format, args...)})
	}
	panic(r.current.source.errorAt(0, format, args...))
}

// step counts work, and now and then looks at the clock.
func (r *run) step(n int) {
	r.steps += n
	if r.sinceClock += n; r.sinceClock > 4096 {
		r.checkLimits()
	}
}

// suspendStepLimit is for work that grows with the vault and not with the formula,
// as a note may have any number of links. The clock still bounds it.
func (r *run) suspendStepLimit() (resume func()) {
	steps := r.steps
	r.steps = math.MinInt
	return func() { r.steps = steps }
}

func (r *run) checkLimits() {
	r.sinceClock = 0
	r.stopIf(r.ctx.Err())
	if r.steps > maxSteps {
		r.overLimit("this takes over %d million steps for one file; nest fewer map(), filter() and reduce()", maxSteps/1_000_000)
	}
	if time.Now().After(r.deadline) {
		r.overLimit("the view takes over %v; filter its files by a tag, folder or property, or simplify this formula", MaxTime)
	}
}

// room is called before a value of this size is made.
func (r *run) room(bytes float64) {
	if bytes > maxValue {
		r.overLimit("this makes a value of over %d MiB, or nested more than %d deep; make a smaller one", maxValue>>20, maxDepth)
	}
	r.step(int(bytes) / 64)
}

// made checks the size of a new value, and returns the value.
func (r *run) made(v value) value {
	r.room(float64(weigh(v, maxValue, 0)))
	return v
}

// keep accounts for memory that is held until the run ends.
func (r *run) keep(bytes int) {
	if r.kept += bytes; r.kept+r.resultsSize > maxKept {
		r.overLimit("the view's values come to over %d MiB; ask for fewer rows or smaller values", maxKept>>20)
	}
}

// evaluate works out an expression for one file.
func (r *run) evaluate(x *expression, row *file) result {
	if row != r.row {
		clear(r.results)
		r.resultsSize = 0
	}
	r.steps = 0
	out := r.within(x, row, variables{})
	r.row = row
	return out
}

// within is evaluate from inside another expression.
func (r *run) within(x *expression, row *file, v variables) (out result) {
	outer, outerRow, outerVariables, outerDraws := r.current, r.row, r.variables, r.draws
	defer func() { r.current, r.row, r.variables, r.draws = outer, outerRow, outerVariables, outerDraws }()
	defer catch(&out.err)
	r.current, r.row, r.variables, r.draws = x, row, v, 0
	return result{value: r.eval(x.root)}
}

func (r *run) eval(n *node) value {
	r.step(1)
	if r.probe != nil {
		if v, answered := r.probe.answer(n); answered {
			return v
		}
	}
	switch n.op {
	case opList:
		return r.made(r.evalAll(n.args))
	case opObject:
		return r.made(r.newObject(n))
	case opFile:
		return r.row.orNull()
	case opThis:
		return r.this.orNull()
	case opVariable:
		return r.variable(n.name)
	case opProperty:
		if f := r.owner(n); f != nil {
			return r.propertyOf(f, n.name)
		}
	case opFormula:
		return r.formula(n)
	case opField:
		return r.field(r.eval(n.args[0]), n.name)
	case opIndex:
		return r.index(r.eval(n.args[0]), r.eval(n.args[1]))
	case opCall:
		return globals[n.name].call(r, nil, n.args)
	case opMethod:
		return methods[n.name].call(r, r.eval(n.args[0]), n.args[1:])
	case opUnary:
		return r.unary(n.name, r.eval(n.args[0]))
	case opBinary:
		return r.binary(n)
	}
	return n.value
}

func (r *run) evalAll(nodes []*node) list {
	items := make(list, len(nodes))
	for i, n := range nodes {
		items[i] = r.eval(n)
	}
	return items
}

func (r *run) newObject(n *node) *object {
	o := &object{}
	for i := 0; i < len(n.args); i += 2 {
		o.keys, o.values = append(o.keys, toString(n.args[i].value)), append(o.values, r.eval(n.args[i+1]))
	}
	return o
}

func (r *run) variable(name string) value {
	switch name {
	case "value":
		return r.variables.value
	case "index":
		return r.variables.index
	case "acc":
		return r.variables.acc
	}
	return r.variables.values
}

// owner returns the file whose property or formula n is.
func (r *run) owner(n *node) *file {
	if len(n.args) > 0 {
		return r.this
	}
	return r.row
}

// formula works each formula out once for a row, however often it is named.
func (r *run) formula(n *node) value {
	key := formulaOf{r.formulas[n.name], r.owner(n)}
	if key.formula == nil {
		fail("there is no formula %q", n.name)
	}
	if key.row == nil {
		return nil
	}
	out, known := r.results[key]
	if !known {
		out = r.within(key.expression, key.row, variables{})
		r.results[key] = out
		r.resultsSize += weigh(out.value, maxKept, 0)
		r.keep(0)
	}
	if out.err != "" {
		panic(out.err)
	}
	return out.value
}

func (r *run) field(owner value, name string) value {
	switch v := owner.(type) {
	case nil:
		return nil
	case *file:
		return r.fileField(v, name)
	case *object:
		r.step(len(v.keys) / 8)
		return v.get(name)
	case list:
		if name == "length" {
			return float64(len(v))
		}
		if len(v) <= 1 {
			return r.field(r.index(v, 0.0), name)
		}
	case string, tag, *link:
		if name == "length" {
			return float64(len([]rune(r.text(v))))
		}
	case date:
		if n, ok := v.field(name); ok {
			return float64(n)
		}
	case duration:
		if unit, ok := durationUnit(name); ok && len(name) > 2 {
			return v.in(unit)
		}
	}
	fail("%s has no field %q", described(owner), name)
	return nil
}

// index is owner[key]. A negative index counts from the end.
func (r *run) index(owner, key value) value {
	if name, ok := key.(string); ok {
		return r.field(owner, name)
	}
	if owner == nil || key == nil {
		return nil
	}
	items, isList := owner.(list)
	if text, ok := owner.(string); ok {
		items = r.split(text, "")
	} else if !isList {
		items = list{owner}
	}
	i := math.Trunc(number(key))
	if i < 0 {
		i += float64(len(items))
	}
	if i >= 0 && i < float64(len(items)) {
		return items[int(i)]
	}
	return nil
}

// described names a value in an error.
func described(v value) string {
	switch kind := typeOf(v); kind {
	case "null":
		return kind
	case "string":
		return fmt.Sprintf("the text %.40q", toString(v))
	case "object", "icon", "image", "html":
		return "an " + kind
	default:
		return "a " + kind
	}
}
