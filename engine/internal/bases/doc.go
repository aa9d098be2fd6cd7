// Package bases reads Obsidian's .base files, and works out their views.
//
// It is pure: it knows a vault only through [Vault], so whatever that hides, no
// formula can reach. Every run ends within the limits below, or with an [Error]
// that names its place.
//
//   - [Parse] reads the YAML (base.go) and the expressions in it (expression.go).
//   - [Base.Run] asks the index which files could pass the filters (narrow.go, sift.go),
//     tests those (eval.go), and sorts and fills in no more rows than are shown (table.go).
//   - [Base.Refs] and [Rewrite] let a base follow a rename.
package bases

import (
	"fmt"
	"time"
)

// The limits of a base, and of one run.
const (
	MaxSize = 256 << 10        // of the YAML
	MaxTime = 10 * time.Second // of a run

	maxExpression = 16 << 10   // bytes
	maxDepth      = 64         // of brackets, filters and values
	maxNodes      = 100_000    // of YAML, once its aliases are followed
	maxValue      = 1 << 20    // bytes of a text or list that a formula makes
	maxSteps      = 5_000_000  // for one filter or cell of one file
	maxKept       = 64 << 20   // bytes of formulas' results and of cells
	maxCached     = 32 << 20   // bytes of properties and links; past it they are loaded again
	maxGraphed    = 1 << 20    // links in a linkGraph, at 8 to 16 bytes each
	maxRegexpWork = 50_000_000 // a pattern's size times its text's
)

// Error says what is wrong with a base, and where in its text.
type Error struct {
	Line, Column int // from 1, in characters; 0 if unknown
	Reason       string
}

func (e *Error) Error() string {
	switch {
	case e.Line == 0:
		return e.Reason
	case e.Column == 0:
		return fmt.Sprintf("line %d: %s", e.Line, e.Reason)
	}
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Reason)
}

// catch ends a panic with a T, and stores the T. The parser and the evaluator
// recurse deeply, and leave by such panics; none gets out of the package.
func catch[T any](into *T) {
	if p := recover(); p != nil {
		caught, ok := p.(T)
		if !ok {
			panic(p)
		}
		*into = caught
	}
}
