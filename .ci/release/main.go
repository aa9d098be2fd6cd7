// Release fails if a program written against a pinned release would not work
// with a source tree, and passes if the tree has only added to that release.
//
// It reads the tree's surface from the compiler's type information and from the
// built binary, and compares it with each folder under pinned. Those folders are
// plain files, so no Git history is needed.
//
//	release TREE             check TREE against every pinned release
//	release -pin NAME TREE   record TREE as the release NAME
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func main() {
	pin := flag.String("pin", "", "record the tree as the release of this `name`")
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: release [-pin NAME] TREE")
		os.Exit(2)
	}
	current, err := readTree(flag.Arg(0))
	if err == nil && *pin != "" {
		err = current.save(filepath.Join("pinned", *pin))
	} else if err == nil {
		err = check("pinned", current)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

// check compares a surface with every release in a folder.
func check(pinned string, current *surface) error {
	releases, err := os.ReadDir(pinned)
	if err != nil {
		return err
	}
	if len(releases) == 0 {
		return fmt.Errorf("%s holds no release; record one with `make pin-release`", pinned)
	}
	var failures []error
	for _, release := range releases {
		old, err := load(filepath.Join(pinned, release.Name()))
		if err != nil {
			return err
		}
		var found breaks
		if err := compareGo(&found, old.packages, current.packages, current.importer); err != nil {
			return err
		}
		compareHTTP(&found, old.http, current.http)
		compareMCP(&found, old.mcp, current.mcp)
		compareResults(&found, old.results, current.results)
		compareCommands(&found, old.commands, current.commands)
		if len(found) > 0 {
			slices.Sort(found)
			failures = append(failures, fmt.Errorf("programs written against %s would break:\n  %s\nKeep the old form beside the new one; see docs/compatibility.md",
				release.Name(), strings.Join(slices.Compact(found), "\n  ")))
		}
	}
	return errors.Join(failures...)
}

// breaks lists what a release had and the tree has removed or changed.
type breaks []string

func (b *breaks) add(where, format string, args ...any) {
	*b = append(*b, where+": "+fmt.Sprintf(format, args...))
}

// eachKept reports each key of old that is gone, and calls compare for the rest.
func eachKept[V any](found *breaks, prefix string, old, current map[string]V, compare func(where string, old, current V)) {
	for key, was := range old {
		if is, ok := current[key]; ok {
			compare(prefix+key, was, is)
		} else {
			found.add(prefix+key, "removed")
		}
	}
}
