package vaults

import (
	"fmt"
	"slices"
	"strings"

	"github.com/syncd/syncd/cmd/syncd/internal/config"
	"github.com/syncd/syncd/engine"
)

// State returns the daemon's state directory.
func (s *Set) State() string { return s.opts.State }

// FreeName returns a name that a new vault can have: the one wanted, else one like it.
func FreeName(served []Info, wanted string) string {
	if config.CheckVaultName(wanted) != nil {
		wanted = strings.ReplaceAll(engine.Slug(wanted), "/", "-")
	}
	name := wanted
	for n := 2; slices.ContainsFunc(served, func(v Info) bool { return strings.EqualFold(v.Name, name) }); n++ {
		name = fmt.Sprintf("%s-%d", wanted, n)
	}
	return name
}
