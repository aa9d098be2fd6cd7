package mcpserver

import (
	"fmt"
	"slices"
	"strings"
)

// A group is tools that a connection takes or leaves out together.
type group struct {
	name  string
	tools []tool
}

// groups is where a tool is registered.
func groups() []group {
	return []group{
		{"notes", slices.Concat(readTools(), writeTools(), folderTools())},
		{"search", slices.Concat(searchTools(), contextTools(), listTools(), baseTools())},
		{"tasks", slices.Concat(taskListTools(), dailyTools())},
		{"refactor", refactorTools()},
		{"history", historyTools()},
		{"reservations", reservationTools()},
	}
}

// Groups returns the names of the groups of tools.
func Groups() []string { return mapped(groups(), func(g group) string { return g.name }) }

// ParseGroups reads a list such as "search,notes", and returns its groups in the
// order of [Groups]. The empty list means all of them.
func ParseGroups(list string) ([]string, error) {
	all, asked := Groups(), words([]string{strings.ToLower(list)})
	if len(asked) == 0 {
		return all, nil
	}
	for _, name := range asked {
		if !slices.Contains(all, name) {
			return nil, fmt.Errorf("there is no group of tools %.80q; the groups are %s", name, strings.Join(all, ", "))
		}
	}
	return slices.DeleteFunc(all, func(name string) bool { return !slices.Contains(asked, name) }), nil
}

// Repeatable reports whether calling a tool twice does no more than calling it once.
func Repeatable(name string) bool {
	t, found := toolNamed(basicMemoryGroups(), name) // which has the usual ones too
	return found && t.effect <= addsOnce
}

func toolNamed(all []group, name string) (tool, bool) {
	for _, g := range all {
		for _, t := range g.tools {
			if t.name == name {
				return t, true
			}
		}
	}
	return tool{}, false
}
