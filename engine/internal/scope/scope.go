// Package scope says who a caller is and which paths they may see. A path outside
// the scope must look, in every reply and error, like one that does not exist.
package scope

import (
	"cmp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/ignore"
	"github.com/syncd/syncd/engine/internal/name"
)

// ByDisk is the writer of every change made outside the engine.
//
//syncd:public
const ByDisk = "disk"

// Caller is who makes a call, and what they may see. The zero Caller is the
// vault's owner.
//
//syncd:public
type Caller struct {
	Name     string // the writer in history; "owner" if empty
	ReadOnly bool
	// Propose has each write checked and then stored as a proposal, which changes no
	// file until another caller accepts it.
	Propose bool
	// Allow and Deny are globs, compared without case; a folder covers what is
	// in it. A path is in scope if no Deny matches, and Allow is empty or matches.
	Allow, Deny []string
	// Ignore is text in gitignore syntax. What it names is out of scope too.
	Ignore string `json:",omitzero"`
}

// Sees reports whether a path is in the caller's scope.
func (c Caller) Sees(path string) bool { return Of(c).Has(path) }

// Scoped reports whether any path is hidden from the caller.
func (c Caller) Scoped() bool { return len(c.Allow)+len(c.Deny)+len(c.Ignore) > 0 }

// Writer returns the name that history gives to what a caller writes.
func Writer(c Caller) string { return cmp.Or(c.Name, "owner") }

// Proposer returns the name of a caller that only proposes, or "".
func Proposer(c Caller) string {
	if !c.Propose {
		return ""
	}
	return Writer(c)
}

// MayAudit refuses what reads the whole vault, unless the caller sees all of it.
func MayAudit(c Caller, what string) error {
	if c.Scoped() {
		return errNeedsFullAccess(what)
	}
	return nil
}

// MayManage is MayAudit for what changes the vault's state too.
func MayManage(c Caller, what string) error {
	if c.ReadOnly || c.Propose {
		return errNeedsFullAccess(what)
	}
	return MayAudit(c, what)
}

func errNeedsFullAccess(what string) error {
	return fault.Errorf(fault.CodeForbidden, "%s concerns the whole vault; use a token with full access", what)
}

// A Scope is a caller's globs, folded. The nil scope has everything.
type Scope struct {
	allow, deny []string
	ignored     *ignore.Rules // nil if there are none
}

// Of returns a caller's scope.
func Of(c Caller) *Scope {
	if !c.Scoped() {
		return nil
	}
	s := &Scope{allow: foldGlobs(c.Allow), deny: foldGlobs(c.Deny)}
	if c.Ignore != "" {
		s.ignored = ignore.Parse(c.Ignore)
	}
	return s
}

func foldGlobs(globs []string) (folded []string) {
	for _, glob := range globs {
		glob = strings.Trim(strings.TrimPrefix(name.Fold(glob), "./"), "/")
		folded = append(folded, glob, glob+"/**")
	}
	return folded
}

// Has reports whether a path is in the scope.
func (s *Scope) Has(path string) bool { return s == nil || s.hasKey(name.Fold(path)) }

// Sees is Has for an entry, whose path is folded already.
func (s *Scope) Sees(e *catalog.Entry) bool { return s == nil || s.hasKey(e.Key()) }

// hasKey fails closed: a broken glob denies everything and allows nothing.
func (s *Scope) hasKey(key string) bool {
	if s.ignored != nil && s.ignores(key) {
		return false
	}
	for _, glob := range s.deny {
		if matched, err := doublestar.Match(glob, key); matched || err != nil {
			return false
		}
	}
	for _, glob := range s.allow {
		if matched, _ := doublestar.Match(glob, key); matched {
			return true
		}
	}
	return len(s.allow) == 0
}

// ignores reports whether the rules name a file, or a folder that it is in.
func (s *Scope) ignores(key string) bool {
	for dir := name.Dir(key); dir != ""; dir = name.Dir(dir) {
		if s.ignored.Match(dir, true) {
			return true
		}
	}
	return s.ignored.Match(key, false)
}

// HasChange reports whether a change touches the scope.
func (s *Scope) HasChange(c history.Change) bool {
	return s.Has(c.Path) || c.From != "" && s.Has(c.From)
}
