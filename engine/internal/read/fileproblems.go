package read

import (
	"fmt"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// mayHaveProblems reports whether fileProblems is worth calling.
func (r *reading) mayHaveProblems(e *catalog.Entry) bool {
	return !e.IsFile() || e.Is(catalog.HasProblems|catalog.TooLarge) || e.ConflictCopy() || e.Declared && r.Catalog.Contested(e)
}

// fileProblems returns what is wrong with one file, its links apart.
func (r *reading) fileProblems(e *catalog.Entry, n *note.Note) (problems []Problem) {
	add := func(kind, related, format string, args ...any) {
		problems = append(problems, Problem{Kind: kind, Path: e.Path, Line: 1, Message: fmt.Sprintf(format, args...), Related: related})
	}
	switch {
	case e.Kind == catalog.Symlink:
		add("symlink", "", "a symlink is never followed; put the file or folder itself in the vault")
	case e.Kind == catalog.Unreadable:
		add("unreadable", "", "it cannot be read; check its permissions, or download it if a cloud drive has evicted it")
	case e.Is(catalog.TooLarge):
		add("too_large", "", "it is over %d MiB, so it is found by its name only; split it", note.MaxSize>>20)
	}
	if original, isCopy := name.ConflictOriginal(e.Path); isCopy && e.IsFile() {
		if r.Catalog.Get(original) == nil || !r.scope.Has(original) {
			add("sync_conflict", "", "a sync tool kept this copy after a conflict; merge what you need from it, and delete it")
		} else {
			add("sync_conflict", original, "a sync tool kept this copy of %q after a conflict; merge what you need from it, and delete it", original)
		}
	} else if e.Declared && (note.Placeholders(e.Wanted) == nil || !r.inTemplates(e)) {
		for _, rival := range r.declarers(e.Wanted) {
			if rival.Path != e.Path {
				add("duplicate_permalink", rival.Path, "%q also declares the permalink %q, and this note has %q; change one of them", rival.Path, e.Wanted, r.Catalog.Permalink(e))
				break
			}
		}
	}
	if n != nil {
		for _, p := range n.Problems {
			if p.Kind == "frontmatter" && !n.FrontmatterTooLarge() && overlapsAny(r.templatePlaceholders(e, n), n.Frontmatter) {
				continue // it is not meant to parse until it is filled in
			}
			problems = append(problems, Problem{Kind: p.Kind, Path: e.Path, Line: p.Line, Message: p.Message})
		}
	}
	return problems
}

// declarers returns the first two notes in scope that declare a permalink, which
// is enough to name a rival of any. Many may be out of scope, so they are sought once.
func (r *reading) declarers(permalink string) []*catalog.Entry {
	key := name.Fold(permalink)
	found, known := r.declared[key]
	if known {
		return found
	}
	for e := range r.Catalog.Claimants(permalink) {
		if len(found) == 2 || !e.Declared || e.ConflictCopy() { // those sort last
			break
		}
		if r.scope.Sees(e) {
			found = append(found, e)
		}
	}
	if r.declared == nil {
		r.declared = map[string][]*catalog.Entry{}
	}
	r.declared[key] = found
	return found
}
