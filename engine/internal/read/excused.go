package read

// This file holds what looks broken and is not, so that a list of problems is
// quiet enough for a pre-commit hook.

import (
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/lazy"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/settings"
	"github.com/syncd/syncd/engine/internal/vault"
)

// A place is a path that the catalog would not list, and that may be on the disk.
type place struct {
	path   string
	folder bool // only a folder there will do
}

// leadsToFolder reports whether a link names a folder, which GitHub would list.
func (r *reading) leadsToFolder(from *catalog.Entry, link note.Link) bool {
	return r.leadsToListedFolder(from, link) || slices.ContainsFunc(r.emptyFolders(from, link), r.isOnDisk)
}

func (r *reading) leadsToListedFolder(from *catalog.Entry, link note.Link) bool {
	return slices.ContainsFunc(catalog.Folders(from, link), func(folder string) bool {
		for e := range r.Catalog.Under(folder) {
			if r.scope.Sees(e) && e.Path != folder {
				return true
			}
		}
		return false
	})
}

// emptyFolders returns where a link could name an empty folder, of which the catalog
// knows nothing. A name that ends in ".md" is taken for that of a missing note.
func (r *reading) emptyFolders(from *catalog.Entry, link note.Link) (places []place) {
	for _, folder := range catalog.Folders(from, link) {
		if !name.IsNote(folder) && r.scope.Has(folder) {
			places = append(places, place{path: strings.Clone(folder), folder: true})
		}
	}
	return slices.Compact(places)
}

// dotFiles returns where a link could name something that syncd skips for a dot in
// its path, as ".gitbook/assets/a.png". A caller with a scope is not told.
func (r *reading) dotFiles(from *catalog.Entry, link note.Link) (places []place) {
	link.Embed = false // so that its path is worked out as a folder's is
	for _, path := range catalog.Folders(from, link) {
		if r.scope == nil && strings.Contains("/"+path, "/.") {
			places = append(places, place{path: strings.Clone(path)})
		}
	}
	return places
}

// diskFacts is what one query has found outside its view, so that it looks only once.
type diskFacts struct {
	kinds     map[string]diskKind // by path
	templates *templateSettings
	ignored   map[string][]ignoredFile // see ignoredFiles; nil until asked for
}

type diskKind uint8

const (
	nothingThere diskKind = iota
	folderThere
	otherThere
)

func (r *reading) diskFacts() *diskFacts {
	if r.disk == nil {
		r.disk = &diskFacts{kinds: map[string]diskKind{}}
	}
	return r.disk
}

func (r *reading) isOnDisk(p place) bool {
	if p.folder {
		return r.kindOnDisk(p.path) == folderThere && (r.scope == nil || !r.vault.Skipped(p.path, true))
	}
	return r.kindOnDisk(p.path) != nothingThere
}

// kindOnDisk looks at a path's folder first: one that is missing settles it for many.
func (r *reading) kindOnDisk(path string) diskKind {
	kinds := r.diskFacts().kinds
	kind, known := kinds[path]
	if known {
		return kind
	}
	if dir := name.Dir(path); dir != "" && r.kindOnDisk(dir) != folderThere {
		return nothingThere
	}
	if info, err := r.vault.Lstat(path); err == nil && info.Kind == vault.Dir {
		kind = folderThere
	} else if err == nil {
		kind = otherThere
	}
	kinds[path] = kind
	return kind
}

var (
	browsersAnchor = lazy.Regexp(`^(?:(?i:top)|L\d+(?:-L\d+)?)$`)
	framesAnchor   = lazy.Regexp(`^\^(?:clipped)?frame=.`)
)

// isViewersAnchor reports whether a link's anchor is one that only what shows the
// note can follow: a browser's top, GitHub's lines, or a frame in Excalidraw's drawing.
func isViewersAnchor(link note.Link) bool {
	return framesAnchor().MatchString(link.Anchor) || link.Form != note.Wiki && browsersAnchor().MatchString(link.Anchor)
}

// templatePlaceholders returns, in order, the parts of a template that are yet to
// be filled in. Any other note has none.
func (r *reading) templatePlaceholders(e *catalog.Entry, n *note.Note) []note.Span {
	if found := note.Placeholders(n.Text); found != nil && r.inTemplates(e) {
		return found
	}
	return nil
}

func inPlaceholder(placeholders []note.Span, link note.Link) bool {
	return overlapsAny(placeholders, link.Span) || overlapsAny(placeholders, link.TargetSpan)
}

// overlapsAny reports whether s shares a byte with one of spans, which are in order.
func overlapsAny(spans []note.Span, s note.Span) bool {
	i, _ := slices.BinarySearchFunc(spans, s.Start+1, func(span note.Span, at int) int { return span.End - at })
	return i < len(spans) && spans[i].Start < s.End
}

// inTemplates reports whether Obsidian's settings make a note a template.
func (r *reading) inTemplates(e *catalog.Entry) bool {
	disk := r.diskFacts()
	if disk.templates == nil {
		disk.templates = readTemplateSettings(r.vault.Dir())
	}
	return slices.Contains(disk.templates.notes, name.TrimNote(e.Key())) ||
		slices.ContainsFunc(disk.templates.folders, func(folder string) bool { return folder != "" && name.Under(e.Key(), folder) })
}

// templateSettings holds folded paths, those of notes without ".md".
type templateSettings struct{ folders, notes []string }

// readTemplateSettings leaves out settings that cannot be read. They excuse nothing,
// so a template's problems are listed.
func readTemplateSettings(dir string) *templateSettings {
	type fromTemplate struct{ Template string }
	var core struct{ Folder string }
	var templater struct {
		Folder string `json:"templates_folder"`
	}
	var daily fromTemplate
	var periodic struct{ Daily, Weekly, Monthly, Quarterly, Yearly fromTemplate }
	for file, into := range map[string]any{
		"templates.json": &core, "plugins/templater-obsidian/data.json": &templater,
		"daily-notes.json": &daily, "plugins/periodic-notes/data.json": &periodic,
	} {
		_, _ = settings.Read(dir, file, into)
	}
	key := func(path string) string { return name.Fold(strings.Trim(path, "/ ")) }
	found := &templateSettings{folders: []string{key(core.Folder), key(templater.Folder)}}
	for _, t := range []fromTemplate{daily, periodic.Daily, periodic.Weekly, periodic.Monthly, periodic.Quarterly, periodic.Yearly} {
		found.notes = append(found.notes, name.TrimNote(key(t.Template)))
	}
	return found
}
