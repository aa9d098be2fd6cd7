package read

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/bases"
	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/lookup"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/slice"
)

// BaseList is a page of the vault's bases.
//
//syncd:public
type BaseList struct {
	Paged
	Bases []Base `json:"bases"`
}

// Base is a .base file: saved views of the vault's files.
//
//syncd:public
type Base struct {
	Path  string   `json:"path"`
	Views []string `json:"views"`
	Error string   `json:"error,omitempty" doc:"Why it does not parse, and so has no views"`
}

// Bases lists the bases, by path.
func (vw *View) Bases(ctx context.Context, page Page) (BaseList, error) {
	r, err := vw.beginRead(ctx, page, "bases")
	if err != nil {
		return BaseList{}, vw.q.committer.Failed(err)
	}
	defer r.Close()
	entries := r.baseEntries()
	list := BaseList{Paged: r.paged(len(entries)), Bases: []Base{}}
	for _, entry := range pageOf(r, entries) {
		listed := Base{Path: entry.Path, Views: []string{}}
		b, err := r.loadBase(ctx, entry)
		if bad, ok := errors.AsType[*bases.Error](err); ok {
			listed.Error = bad.Error()
		} else if err != nil {
			return BaseList{}, vw.q.committer.Failed(err)
		} else {
			listed.Views = viewNames(b)
		}
		list.Bases = append(list.Bases, listed)
	}
	return list, nil
}

func viewNames(b *bases.Base) []string {
	return slice.Map(b.Views, func(v *bases.View) string { return v.Name })
}

// baseEntries returns the bases in scope, in path order.
func (r *reading) baseEntries() (entries []*catalog.Entry) {
	for e := range r.Catalog.All() {
		if e.Kind == catalog.Base && r.scope.Sees(e) {
			entries = append(entries, e)
		}
	}
	return entries
}

// loadBase parses a base's file. If that fails, the error is a [*bases.Error].
func (r *reading) loadBase(ctx context.Context, entry *catalog.Entry) (b *bases.Base, err error) {
	if !entry.HasRecord() {
		return nil, bases.TooLarge()
	}
	err = r.withNote(ctx, entry, func(n *note.Note) (err error) {
		b, err = bases.Parse(n.Text)
		return err
	})
	return b, err
}

// basePath adds the extension to a path that lacks it.
func basePath(path string) string {
	if name.IsBase(path) {
		return path
	}
	return path + ".base"
}

// splitBaseLink reads a base's name as an embed has it: "![[Books.base#View]]", with or without the brackets.
func splitBaseLink(id string) (path, view string) {
	if inner, ok := strings.CutPrefix(strings.TrimPrefix(id, "!"), "[["); ok && len(inner) > len("]]") && strings.HasSuffix(inner, "]]") {
		id = strings.TrimSuffix(inner, "]]")
	}
	if path, view, ok := strings.Cut(id, ".base#"); ok && !name.IsBase(id) {
		return path + ".base", view
	}
	return id, ""
}

// findBase returns the base at a path, or else the only one whose path ends in it.
func (r *reading) findBase(asked string) (*catalog.Entry, error) {
	path := basePath(asked)
	if e := r.Catalog.Find(path); e != nil && e.Kind == catalog.Base && r.scope.Sees(e) {
		return e, nil
	}
	ending := "/" + name.Fold(path)
	named := slices.DeleteFunc(r.baseEntries(), func(e *catalog.Entry) bool { return !strings.HasSuffix(e.Key(), ending) })
	switch len(named) {
	case 0:
		return nil, fault.At(asked, fault.Errorf(fault.CodeNotFound, "there is no base %.200q; list the bases for their paths", asked))
	case 1:
		return named[0], nil
	}
	err := fault.Errorf(fault.CodeAmbiguous, "%d bases have the name %q; name one by its path", len(named), asked)
	err.Candidates = slice.Map(named[:min(len(named), lookup.MaxCandidates)], func(e *catalog.Entry) string { return e.Path })
	return nil, err
}
