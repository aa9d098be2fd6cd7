package main

import (
	"slices"
	"strings"
)

type command struct {
	Aliases []string            `json:"aliases,omitempty"`
	Words   []string            `json:"words,omitempty"`  // the only arguments that it takes, if it lists them
	Counts  []int               `json:"counts,omitempty"` // the numbers of arguments that it takes, up to five
	Flags   map[string]flagSpec `json:"flags"`            // the inherited ones too
}

type flagSpec struct {
	Type      string `json:"type"` // pflag's name for it, or choices such as "auto|always"
	Shorthand string `json:"shorthand,omitempty"`
	Default   string `json:"default,omitempty"`
	Bare      string `json:"bare,omitempty"` // its value when it is given without one
	Required  bool   `json:"required,omitempty"`

	// Each of these is a list of groups, and a group is names with spaces between.
	Excludes []string `json:"excludes,omitempty"`
	Needs    []string `json:"needs,omitempty"`
	OneOf    []string `json:"oneof,omitempty"`
}

// compareCommands finds the command lines that worked and no longer would.
func compareCommands(found *breaks, old, current map[string]command) {
	eachKept(found, "command ", old, current, func(where string, old, current command) {
		for _, alias := range missing(old.Aliases, current.Aliases) {
			found.add(where, "the alias %s is removed", alias)
		}
		for _, word := range missing(old.Words, current.Words) {
			found.add(where, "the argument %s is removed", word)
		}
		for _, n := range missing(old.Counts, current.Counts) {
			found.add(where, "no longer takes %d arguments", n)
		}
		for name, is := range current.Flags {
			if was := old.Flags[name]; is.Required && !was.Required || len(is.OneOf) > len(was.OneOf) {
				found.add(where+" --"+name, "newly required")
			}
		}
		eachKept(found, where+" --", old.Flags, current.Flags, func(where string, was, is flagSpec) {
			compareFlag(found, where, was, is)
			for _, other := range missing(names(is.Excludes), names(was.Excludes)) {
				if _, existed := old.Flags[other]; existed && !strings.HasSuffix(where, " --"+other) {
					found.add(where, "no longer goes with --%s", other)
				}
			}
		})
	})
}

func compareFlag(found *breaks, where string, was, is flagSpec) {
	anyText := is.Type == "string" && !strings.HasSuffix(was.Type, "Slice") && !strings.HasSuffix(was.Type, "Array")
	if !anyText && len(missing(strings.Split(was.Type, "|"), strings.Split(is.Type, "|"))) > 0 {
		found.add(where, "type changed from %s to %s", was.Type, is.Type)
	}
	if was.Shorthand != "" && was.Shorthand != is.Shorthand {
		found.add(where, "the shorthand -%s is removed", was.Shorthand)
	}
	if was.Default != is.Default {
		found.add(where, "default changed from %q to %q", was.Default, is.Default)
	}
	if was.Bare != is.Bare {
		found.add(where, "without a value it was %q, and is %q", was.Bare, is.Bare)
	}
	if added := missing(names(is.Needs), names(was.Needs)); len(added) > 0 {
		found.add(where, "newly needs all of %v", names(is.Needs))
	}
}

func names(groups []string) []string { return strings.Fields(strings.Join(groups, " ")) }

// missing returns the items of want that have lacks.
func missing[T comparable](want, have []T) []T {
	return slices.DeleteFunc(slices.Clone(want), func(item T) bool { return slices.Contains(have, item) })
}
