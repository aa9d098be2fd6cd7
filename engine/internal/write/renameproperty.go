package write

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/syncd/syncd/engine/internal/bases"
	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/settings"
)

// RenameProperty renames a frontmatter key in notes, templates and bases. A note
// that has both keys is left alone, and listed in [Result.Skipped].
//
//syncd:public
type RenameProperty struct {
	From, To string
	// Query, if set, picks the notes. Others may keep the old key, so no base is changed.
	// In a batch, a renaming with a query must come first.
	Query string
}

// renamePropertyRequest is the JSON form of [RenameProperty].
type renamePropertyRequest struct {
	From  string `json:"from" doc:"A property's name"`
	To    string `json:"to" doc:"Its new name"`
	Query string `json:"query,omitempty" doc:"Only in the notes that match, and in no base"`
}

func (r renamePropertyRequest) write() (Write, error) { return RenameProperty(r), nil }

func (w RenameProperty) request() (renamePropertyRequest, error) {
	return renamePropertyRequest(w), nil
}

func (w RenameProperty) plan(p *plan) (Result, error) {
	if w.From == "" {
		return Result{}, fault.Errorf(fault.CodeInvalidRequest, "renaming a property needs both from and to")
	}
	if err := edit.CheckKey(w.To); err != nil {
		return Result{}, err
	}
	if err := p.needIndex(); err != nil {
		return Result{}, err
	}
	paths, err := w.holders(p)
	if err != nil {
		return Result{}, err
	}
	first := len(p.steps)
	shift := catalog.Shift{Before: p.cat.Clone(), After: p.cat, Moved: map[string]string{}}
	result := Result{Action: actionUnchanged, wantsDiff: true}
	for _, path := range paths {
		f, err := p.load(path)
		if err != nil {
			return Result{}, err
		}
		was := shift.Before.Get(path)
		reason, err := w.renameIn(p, f)
		if err != nil {
			return Result{}, err
		}
		if reason != "" {
			result.Skipped = append(result.Skipped, Skipped{Path: path, Revision: was.Revision, Reason: reason})
		}
		// Links may go by a title or a permalink that the key gave the note, or now gives it.
		if now := p.cat.Get(path); now != nil && (now.Wanted != was.Wanted || now.OwnTitle != was.OwnTitle) {
			shift.Moved[path] = path
		}
	}
	if len(shift.Moved) > 0 {
		if err := p.repairLinks(shift, nil, nil); err != nil {
			return Result{}, err
		}
	}
	renaming := edit.BaseRenaming{Kind: bases.RefProperty, From: w.From, To: w.To}
	if w.Query == "" {
		p.follow(func(_ string, f *file) error {
			if n := f.note(); n == nil || !name.IsNote(f.path) || !p.scope.Has(f.path) || !edit.MayHaveKey(n, w.From) {
				return nil
			}
			reason, err := w.renameIn(p, f)
			if reason != "" {
				p.skipLate(Skipped{Path: f.path, Reason: reason})
			}
			return err
		})
		p.skipTooLarge(&result)
		if err := p.renameInBases(renaming, &result); err != nil {
			return Result{}, err
		}
	}
	if len(p.steps) > first {
		result.Action = actionUpdated
		result.Warnings = slices.Concat(result.Warnings, w.typeLeft(p), p.staleQueries(renaming))
	}
	return result, p.followHeadings(nil)
}

// typeLeft warns if Obsidian knows the property's type by its old name only.
func (w RenameProperty) typeLeft(p *plan) []string {
	types, _ := settings.PropertyTypes(p.vault.Dir()) // what does not parse gives no type, to Obsidian either
	if types[w.From] == "" || types[w.To] == types[w.From] {
		return nil
	}
	return []string{fmt.Sprintf(".obsidian/types.json gives %q the type %s; syncd never writes in .obsidian, so give %q that type in Obsidian", w.From, types[w.From], w.To)}
}

// renameIn plans one note's step, or says why the note is left alone.
func (w RenameProperty) renameIn(p *plan, f *file) (reason string, err error) {
	if f.note() == nil {
		return "", nil
	}
	data, err := edit.RenameKey(f.note(), w.From, w.To)
	p.browsed[f.path] = true
	switch {
	case errors.Is(err, edit.ErrBothKeys):
		return fmt.Sprintf("it has both %q and %q; remove one, and rename again", w.From, w.To), nil
	case err != nil:
		return err.Error(), nil //nolint:nilerr // the reply lists it
	case data == nil:
		return "", nil
	}
	_, err = p.storeBy(f, func(saved *file) (*file, error) {
		if saved == f {
			return newFile(f.path, data), nil
		}
		if saved.note() == nil {
			return nil, fault.NoteTooLarge(f.path)
		}
		again, err := edit.RenameKey(saved.note(), w.From, w.To)
		if again == nil {
			return saved, err
		}
		return newFile(f.path, again), nil
	}, true)
	return "", err
}

// holders returns the paths of the notes in scope that may have the key.
func (w RenameProperty) holders(p *plan) ([]string, error) {
	candidates := p.cat.All()
	if w.Query != "" {
		matches, err := p.matching(w.Query)
		if err != nil {
			return nil, err
		}
		candidates = slices.Values(matches)
	}
	paths := map[string]bool{}
	for e := range candidates {
		if e.Kind != catalog.Note || !e.Is(catalog.HasProperties) && !e.Is(catalog.HasProblems) || !p.scope.Sees(e) || p.cat.Get(e.Path) == nil {
			continue
		}
		n, err := p.peekIn(p.view, e.Path)
		if err != nil {
			return nil, err
		}
		if n != nil && edit.MayHaveKey(n, w.From) {
			paths[e.Path] = true
		}
	}
	return slices.Sorted(maps.Keys(paths)), nil
}
