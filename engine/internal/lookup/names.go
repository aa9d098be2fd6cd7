package lookup

import (
	"slices"
	"strings"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// wikiParts returns the note and the anchor of an id such as "[[Note#Heading|text]]".
func wikiParts(id string) (target, anchor string, ok bool) {
	inner, opened := strings.CutPrefix(strings.TrimPrefix(id, "!"), "[[")
	inner, closed := strings.CutSuffix(inner, "]]")
	inner, _, _ = strings.Cut(inner, "|")
	target, anchor, _ = strings.Cut(strings.TrimSuffix(inner, `\`), "#")
	target = strings.TrimPrefix(strings.TrimSpace(target), "/")
	return target, strings.TrimSpace(anchor), opened && closed && target != ""
}

// Anchor returns the heading or block that an id names within its note, or "".
func (f Finder) Anchor(id string) string {
	_, anchor, ok := wikiParts(id)
	if !ok {
		return ""
	}
	if e, _, _ := f.Try(id); e != nil {
		return "" // a note is called just that
	}
	return anchor
}

// TryNames is for an id that [Finder.Try] found nothing for. It reads the id as a
// wikilink, then as a note's file name or the end of its path, then as an alias,
// and last as the permalink that a note's path gives.
// It looks at every note, and returns nil if none has the name.
func (f Finder) TryNames(id string) (*catalog.Entry, error) {
	if target, _, ok := wikiParts(id); ok {
		if e, _, err := f.Try(target); e != nil || err != nil {
			return e, err
		}
		id = target
	} else if was, err := f.wasPath(id); was || err != nil {
		return nil, err
	}
	key := name.Fold(id)
	ending := "/" + key
	var named, aliased []*catalog.Entry
	for e := range f.cat.All() {
		switch {
		case e.Kind != catalog.Note:
		case strings.HasSuffix(e.Key(), ending) || strings.HasSuffix(name.TrimNote(e.Key()), ending):
			named = append(named, e)
		case slices.ContainsFunc(e.Aliases, func(alias string) bool { return name.Fold(alias) == key }):
			aliased = append(aliased, e)
		}
	}
	if e, err := f.only(named, "file name", id); e != nil || err != nil {
		return e, err
	}
	if e, err := f.only(aliased, "alias", id); e != nil || err != nil {
		return e, err
	}
	return f.only(slices.Collect(f.cat.BySlug(id)), "permalink", id)
}

// wasPath reports whether a note that is gone had id as its path. The id still
// means that note, so that a deletion that is sent twice cannot take a namesake.
func (f Finder) wasPath(id string) (was bool, err error) {
	err = f.history.View(func(t *history.Tx) error {
		was = slices.ContainsFunc(PathsFor(id, false), func(path string) bool {
			_, known := t.Head(path)
			former, _ := t.Former(name.Fold(note.Slug(path)))
			return f.scope.Has(path) && (known || name.Fold(former.Path) == name.Fold(path))
		})
		return nil
	})
	return was, err
}

// IsPathOf reports whether an id is a note's path, however that is typed.
func IsPathOf(id, path string) bool {
	return slices.ContainsFunc(PathsFor(id, false), func(typed string) bool { return name.Fold(typed) == name.Fold(path) })
}

// CheckNotRepeated refuses a deletion that may have been sent twice, and now leads to a
// namesake at another path. Either its id was the path of a note that has been deleted, or
// a note was deleted by that name since some time, when the namesake was there already.
func (f Finder) CheckNotRepeated(id, found string, since time.Time) error {
	if IsPathOf(id, found) {
		return nil
	}
	return f.history.View(func(t *history.Tx) error {
		paths := PathsFor(id, false)
		for i, path := range paths {
			if former, _ := t.Former(name.Fold(note.Slug(path))); name.Fold(former.Path) == name.Fold(path) {
				paths[i] = former.Path // as it was spelled
			}
		}
		if earlier, _ := t.Former(history.DeletedAs(name.Fold(id))); earlier.Time.After(since) && !arrivedAfter(t, found, earlier) {
			paths = append(paths, earlier.Path)
		}
		for _, path := range paths {
			if head, _ := t.Head(path); head.Deleted && f.scope.Has(path) {
				err := fault.Errorf(fault.CodeNotFound, "%q is deleted already, and nothing more was; if you mean %q, name it by that path", path, found)
				err.Suggestions = []string{found}
				return err
			}
		}
		return nil
	})
}

// arrivedAfter reports whether the file at a path was made or moved since a note's deletion.
func arrivedAfter(t *history.Tx, path string, deleted history.Former) bool {
	head, _ := t.Head(path)
	deletion, _ := t.Head(deleted.Path)
	return slices.ContainsFunc(t.Lineage(head.Revision), func(c history.Change) bool {
		return c.Revision > deletion.Revision && (c.Kind == history.Created || c.Kind == history.Moved)
	})
}

// only returns the one entry of those that the caller may see, or nil if there is none.
func (f Finder) only(entries []*catalog.Entry, what, id string) (*catalog.Entry, error) {
	switch entries = slices.DeleteFunc(entries, func(e *catalog.Entry) bool { return !f.scope.Sees(e) }); len(entries) {
	case 0:
		return nil, nil
	case 1:
		return entries[0], nil
	}
	err := fault.Errorf(fault.CodeAmbiguous, "%d notes have the %s %q; name one by its path", len(entries), what, id)
	for _, e := range entries[:min(len(entries), MaxCandidates)] {
		err.Candidates = append(err.Candidates, e.Path)
	}
	return nil, err
}
