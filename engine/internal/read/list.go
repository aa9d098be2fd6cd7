package read

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/lookup"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/search"
	"github.com/syncd/syncd/engine/internal/slice"
)

// ListRequest asks for the notes.
//
//syncd:public
type ListRequest struct {
	Page
	Folder string // and below; "" is the whole vault
	// Sort is "path" (the default), "title", "modified" (newest first) or "size"
	// (largest first). "key:asc" is ascending; "key:desc" and "-key" are descending.
	Sort string
}

// NoteList is a page of notes.
//
//syncd:public
type NoteList struct {
	Paged
	Notes []Summary `json:"notes"`
}

// List lists notes.
func (vw *View) List(ctx context.Context, req ListRequest) (NoteList, error) {
	r, err := vw.beginRead(ctx, req.Page, "notes", req)
	if err != nil {
		return NoteList{}, err
	}
	defer r.Close()
	entries, err := keptList(r, func() ([]*catalog.Entry, error) {
		entries, err := r.under(req.Folder, func(e *catalog.Entry) bool { return e.Kind == catalog.Note })
		if err != nil {
			return nil, err
		}
		return entries, sortEntries(entries, req.Sort)
	})
	if err != nil {
		return NoteList{}, vw.q.committer.Failed(err)
	}
	return NoteList{r.paged(len(entries)), slice.Map(pageOf(r, entries), r.summary)}, nil
}

// sortEntries reorders entries that are in the order of paths.
func sortEntries(entries []*catalog.Entry, order string) error {
	key, reversed := search.SortKey(order)
	var compare func(a, b *catalog.Entry) int
	switch key {
	case "", "path":
	case "title":
		compare = func(a, b *catalog.Entry) int { return strings.Compare(a.TitleKey(), b.TitleKey()) }
	case "modified":
		compare = func(a, b *catalog.Entry) int { return cmp.Compare(b.Stat.Mtime, a.Stat.Mtime) }
	case "size":
		compare = func(a, b *catalog.Entry) int { return cmp.Compare(b.Stat.Size, a.Stat.Size) }
	default:
		return fault.Errorf(fault.CodeInvalidRequest, "cannot sort by %q; use path, title, modified or size, and add :asc or :desc for a direction", order)
	}
	if compare != nil {
		slices.SortFunc(entries, func(a, b *catalog.Entry) int {
			if c := compare(a, b); c != 0 {
				return c
			}
			return catalog.ComparePaths(a, b)
		})
	}
	if reversed {
		slices.Reverse(entries)
	}
	return nil
}

// under returns the wanted entries below a folder that the caller may see. Letter
// case counts only between folders that differ in nothing else.
func (r *reading) under(folder string, wanted func(*catalog.Entry) bool) (entries []*catalog.Entry, err error) {
	if folder, err = lookup.CleanFolder(folder); err != nil {
		return nil, err
	}
	prefix, spelled := folder+"/", false
	for e := range r.Catalog.Under(folder) {
		if !r.scope.Sees(e) {
			continue
		}
		spelled = spelled || strings.HasPrefix(e.Path, prefix)
		if wanted(e) {
			entries = append(entries, e)
		}
	}
	if spelled {
		entries = slices.DeleteFunc(entries, func(e *catalog.Entry) bool { return !strings.HasPrefix(e.Path, prefix) })
	}
	return entries, nil
}

// FolderRequest asks for what is in a folder.
//
//syncd:public
type FolderRequest struct {
	Page
	Folder string
	Depth  int    // how many levels; 0 is 1
	Glob   string // keeps only the names that match it
	Only   string // "folders", or "attachments" for the files that are not notes; "" for all
	Sort   string // "" for each folder before what is in it; else folders by path, then files as [ListRequest.Sort] says
}

// Node is a file, or a folder that has files below it.
//
//syncd:public
type Node struct {
	Name      string    `json:"name"`
	Type      string    `json:"type" enum:"file,directory"`
	Path      string    `json:"path"`
	Title     string    `json:"title,omitempty"`
	Permalink string    `json:"permalink,omitempty"`
	Modified  time.Time `json:"modified,omitzero" doc:"Of a file"`
}

// FolderList is a page of a folder's contents.
//
//syncd:public
type FolderList struct {
	Paged
	Nodes []Node `json:"nodes"`
}

// Folder lists a folder's files and folders, each folder before what is in it.
func (vw *View) Folder(ctx context.Context, req FolderRequest) (FolderList, error) {
	glob := name.Fold(cmp.Or(req.Glob, "*"))
	if !doublestar.ValidatePattern(glob) || req.Depth < 0 {
		return FolderList{}, fault.Errorf(fault.CodeInvalidRequest, "give a depth from 1, and a glob such as *.md with its brackets closed")
	}
	if req.Only != "" && req.Only != "folders" && req.Only != "attachments" {
		return FolderList{}, fault.Errorf(fault.CodeInvalidRequest, "only is %q; use folders or attachments", req.Only)
	}
	r, err := vw.beginRead(ctx, req.Page, "folder", req)
	if err != nil {
		return FolderList{}, err
	}
	defer r.Close()
	paths, err := keptList(r, func() ([]string, error) { return r.nodePaths(req, glob) })
	if err != nil {
		return FolderList{}, vw.q.committer.Failed(err)
	}
	return FolderList{r.paged(len(paths)), slice.Map(pageOf(r, paths), r.node)}, nil
}

// nodePaths returns all that a request lists, in order. glob is its Glob, folded.
func (r *reading) nodePaths(req FolderRequest, glob string) ([]string, error) {
	entries, err := r.under(req.Folder, (*catalog.Entry).IsFile)
	if err != nil {
		return nil, err
	}
	top := 0
	if folder, _ := lookup.CleanFolder(req.Folder); folder != "" {
		top = strings.Count(folder, "/") + 1
	}
	var paths []string
	listed := map[string]bool{}
	for _, entry := range entries {
		path := entry.Path + "/"
		for end, level := 0, 0; level < top+max(1, req.Depth) && end < len(path); level++ {
			end += strings.IndexByte(path[end:], '/') + 1
			if node := path[:end-1]; level >= top && !listed[node] {
				listed[node] = true
				isFile := end == len(path)
				wanted := req.Only == "" || req.Only == "folders" && !isFile || req.Only == "attachments" && isFile && entry.Kind != catalog.Note
				if wanted && doublestar.MatchUnvalidated(glob, name.Fold(name.Base(node))) {
					paths = append(paths, node)
				}
			}
		}
	}
	if req.Sort != "" {
		return r.sortNodes(paths, req.Sort)
	}
	return paths, nil
}

// sortNodes puts the folders first, as they are, and then the files in an order.
func (r *reading) sortNodes(paths []string, order string) (sorted []string, err error) {
	var files []*catalog.Entry
	for _, path := range paths {
		if e := r.Catalog.Get(path); e != nil {
			files = append(files, e)
		} else {
			sorted = append(sorted, path)
		}
	}
	err = sortEntries(files, order)
	return append(sorted, slice.Map(files, func(e *catalog.Entry) string { return e.Path })...), err
}

func (r *reading) node(path string) Node {
	n := Node{Name: name.Base(path), Type: "directory", Path: path}
	if e := r.Catalog.Get(path); e != nil {
		n.Type, n.Modified = "file", e.Modified()
		if e.Kind == catalog.Note {
			n.Title, n.Permalink = e.Title(), r.Catalog.Permalink(e)
		}
	}
	return n
}
