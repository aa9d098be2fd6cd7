package engine

import (
	"cmp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/name"
)

// ByDisk is the writer of every change made outside the engine.
const ByDisk = "disk"

// Caller is who makes a call, and what they may see. The zero Caller is the
// vault's owner.
type Caller struct {
	Name     string // the writer in history; "owner" if empty
	ReadOnly bool
	// Allow and Deny are globs, compared without case; a folder covers what is
	// in it. A path is in scope if no Deny matches, and Allow is empty or matches.
	Allow, Deny []string
}

// Sees reports whether a path is in the caller's scope.
func (c Caller) Sees(path string) bool { return c.scope().has(path) }

// Scoped reports whether any path is hidden from the caller.
func (c Caller) Scoped() bool { return len(c.Allow)+len(c.Deny) > 0 }

func (c Caller) writer() string { return cmp.Or(c.Name, "owner") }

// mayAudit refuses what reads the whole vault, and mayManage what changes its state too.
func (c Caller) mayAudit(what string) error {
	if c.Scoped() {
		return errNeedsFullAccess(what)
	}
	return nil
}

func (c Caller) mayManage(what string) error {
	if c.ReadOnly {
		return errNeedsFullAccess(what)
	}
	return c.mayAudit(what)
}

func errNeedsFullAccess(what string) error {
	return errorf(CodeForbidden, "%s concerns the whole vault; use a token with full access", what)
}

// A scope is a caller's globs, folded. The nil scope has everything.
type scope struct{ allow, deny []string }

func (c Caller) scope() *scope {
	if !c.Scoped() {
		return nil
	}
	return &scope{foldGlobs(c.Allow), foldGlobs(c.Deny)}
}

func foldGlobs(globs []string) (folded []string) {
	for _, glob := range globs {
		glob = strings.Trim(strings.TrimPrefix(name.Fold(glob), "./"), "/")
		folded = append(folded, glob, glob+"/**")
	}
	return folded
}

func (s *scope) has(path string) bool { return s == nil || s.hasKey(name.Fold(path)) }

func (s *scope) sees(e *catalog.Entry) bool { return s == nil || s.hasKey(e.Key()) }

// hasKey fails closed: a broken glob denies everything and allows nothing.
func (s *scope) hasKey(key string) bool {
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
