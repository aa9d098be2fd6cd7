// Package firstgc lets the heap reach 16 MB before it is first collected. Later
// collections follow GOGC.
//
// Loading the program's packages all but fills the usual 4 MB, so each command would
// spend a fifth of its time on a collection that it does not need. By main it could
// have begun. This package imports little, and so it is among the first to load.
package firstgc

import (
	"runtime"
	"runtime/debug"
)

func init() { delay() }

func delay() {
	percent := debug.SetGCPercent(400)
	garbage := new(*byte) // a pointer, so that it shares its allocation with nothing
	runtime.AddCleanup(garbage, func(percent int) { debug.SetGCPercent(percent) }, percent)
}
