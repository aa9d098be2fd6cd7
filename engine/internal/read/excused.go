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

// leadsToFolder reports whether a link names a folder, which GitHub would list.
func (r *reading) leadsToFolder(from *catalog.Entry, link note.Link) bool {
	return slices.ContainsFunc(catalog.Folders(from, link), func(folder string) bool {
		for e := range r.Catalog.Under(folder) {
			if r.scope.Sees(e) && e.Path != folder {
				return true
			}
		}
		if !r.scope.Has(folder) || r.scope != nil && r.vault.Skipped(folder, true) {
			return false
		}
		info, err := r.vault.Lstat(folder) // the catalog knows no empty folder
		return err == nil && info.Kind == vault.Dir
	})
}

// leadsToDotFile reports whether a link names something that is there, and that syncd skips
// for a dot in its path, as ".gitbook/assets/a.png". A caller with a scope is not told.
func (r *reading) leadsToDotFile(from *catalog.Entry, link note.Link) bool {
	link.Embed = false // so that its path is worked out as a folder's is
	return r.scope == nil && slices.ContainsFunc(catalog.Folders(from, link), func(path string) bool {
		if !strings.Contains("/"+path, "/.") {
			return false
		}
		_, err := r.vault.Lstat(path)
		return err == nil
	})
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

// overlapsAny reports whether s shares a byte with one of spans, which are in order.
func overlapsAny(spans []note.Span, s note.Span) bool {
	i, _ := slices.BinarySearchFunc(spans, s.Start+1, func(span note.Span, at int) int { return span.End - at })
	return i < len(spans) && spans[i].Start < s.End
}

// inTemplates reports whether Obsidian's settings make a note a template. Settings
// that cannot be read excuse nothing, so the note's problems are listed.
func (r *reading) inTemplates(e *catalog.Entry) bool {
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
		_, _ = settings.Read(r.vault.Dir(), file, into)
	}
	key := func(path string) string { return name.Fold(strings.Trim(path, "/ ")) }
	for _, folder := range []string{key(core.Folder), key(templater.Folder)} {
		if folder != "" && name.Under(e.Key(), folder) {
			return true
		}
	}
	return slices.ContainsFunc([]fromTemplate{daily, periodic.Daily, periodic.Weekly, periodic.Monthly, periodic.Quarterly, periodic.Yearly}, func(t fromTemplate) bool {
		return name.TrimNote(key(t.Template)) == name.TrimNote(e.Key())
	})
}
