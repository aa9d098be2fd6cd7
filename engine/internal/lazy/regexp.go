// Package lazy puts off compiling a package's regexps. The daemon and the commands
// are one program, so whatever a package does as it loads, every command waits for.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles expr when it is first called.
func Regexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
