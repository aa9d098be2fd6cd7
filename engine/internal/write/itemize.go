package write

import (
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/merge"
)

// Item is all that a write does to one file.
//
//syncd:public
type Item struct {
	Kind   string `json:"kind" enum:"created,updated,moved,deleted"`
	Path   string `json:"path"`
	From   string `json:"from,omitempty" doc:"The path before a move"`
	Repair bool   `json:"repair,omitempty" doc:"It only mends links"`
	Diff   string `json:"diff" doc:"Unified, of a dry run with itemize; empty if the text stays, or the file is not text"`
}

// A course is one file's way through the steps of a write.
type course struct {
	from, to  string
	old, next *file
	edited    bool // by a step that is no link repair
}

// itemize sums a write's steps up by file, in the order of paths.
func (p *plan) itemize(courses []*course) (items []Item) {
	for _, f := range courses {
		item := Item{Kind: actionUpdated, Path: f.to}
		switch {
		case !p.scope.Has(f.from) || !p.scope.Has(f.to):
			continue
		case f.old.hash == f.next.hash && (f.from == f.to || !f.old.exists()):
			continue
		case !f.old.exists():
			item.Kind = actionCreated
		case !f.next.exists():
			item.Kind, item.Path = actionDeleted, f.from
		case f.from != f.to:
			item.Kind, item.From = actionMoved, f.from
		default:
			item.Repair = !f.edited
		}
		if p.opts.DryRun && p.opts.Itemize && f.old.hash != f.next.hash {
			item.Diff = merge.Diff("a/"+f.from, "b/"+f.to, f.old.text(), f.next.text())
		}
		items = append(items, item)
	}
	slices.SortStableFunc(items, func(a, b Item) int { return strings.Compare(a.Path, b.Path) })
	return items
}

// withoutPassing drops the paths that have a file neither before a write nor after it,
// as when an undo takes back both a note's making and its deletion.
func withoutPassing(courses []*course, paths []string) []string {
	passing := map[string]bool{}
	for _, f := range courses {
		if before, known := passing[f.to]; before || !known {
			passing[f.to] = !f.old.exists() && !f.next.exists()
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return passing[path] })
}

func (p *plan) courses(write int) (courses []*course) {
	at := map[string]*course{} // by the path that each file has reached
	take := func(path string, old *file) *course {
		f := at[path]
		if f == nil {
			f = &course{from: path, to: path, old: old, next: old}
			courses = append(courses, f)
		}
		delete(at, path)
		return f
	}
	for _, s := range p.steps {
		if s.write != write {
			continue
		}
		if s.from == "" {
			f := take(s.path, s.old)
			f.next, f.edited, at[s.path] = s.next, f.edited || !s.repair, f
		}
		for _, carried := range s.carried {
			f := take(s.source(carried), carried)
			f.to, at[carried.path] = carried.path, f
		}
	}
	return courses
}
