package catalog

import (
	"strings"

	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// Shift is a catalog before and after some files moved.
type Shift struct {
	Before, After *Catalog
	Moved         map[string]string // old path to new
}

// Now returns what became of an entry of Before, or nil.
func (s Shift) Now(e *Entry) *Entry {
	if to, moved := s.Moved[e.Path]; moved {
		return s.After.Get(to)
	}
	return s.After.Get(e.Path)
}

// Aim returns how a link must be spelled that was typed in from, an entry of Before, stands in
// source now, and must lead to want. Those two are entries of After. It is link.Target if that
// can stay, and ok is false if no spelling would do.
func (s Shift) Aim(from *Entry, link note.Link, source, want *Entry) (target string, ok bool) {
	if source == nil || want == nil || link.Target == "" && source == want {
		return link.Target, true
	}
	was, then := s.Before.resolve(from, link.Target, link.Form)
	if link.Form == note.InBase { // a file's bare name, which no folder or title may stand for
		if was == nil || then == byPermalinkOrTitle || name.Base(was.Path) == name.Base(want.Path) {
			return link.Target, true
		}
		return withoutExtension(name.Base(want.Path), link), true
	}
	got, now := s.After.resolve(source, link.Target, link.Form)
	if link.Target == "" { // it needs a file's name now, and takes its form's usual one
		link.Target = "note"
		if isMarkdown(link.Form) {
			link.Target = "note.md"
		}
	}
	// Other programs read these links too. Obsidian knows nothing of titles, a
	// Markdown renderer nothing but relative paths, a canvas only whole ones.
	keepRelative := IsRelative(link.Target) || isMarkdown(link.Form) && then == fromFolder
	weaker := now == byPermalinkOrTitle && then != now || (keepRelative || link.Form == note.CanvasFile || link.Form == note.HTML) && now != then
	if got == want && !weaker {
		return link.Target, true
	}
	for _, spelling := range s.After.spellings(source, want, link, keepRelative) {
		for _, target := range []string{withoutExtension(spelling, link), spelling} {
			if e, r := s.After.resolve(source, target, link.Form); e == want && r != byPermalinkOrTitle {
				return target, true
			}
		}
	}
	return "", false
}

func withoutExtension(path string, link note.Link) string {
	if name.IsNote(link.Target) {
		return path
	}
	return name.TrimNote(path)
}

// spellings lists the ways to name want from source, the best first.
func (c *Catalog) spellings(source, want *Entry, link note.Link, keepRelative bool) []string {
	relative := relativePath(name.Dir(source.Path), want.Path)
	dotted := relative
	if !IsRelative(dotted) {
		dotted = "./" + dotted
	}
	switch {
	case link.Form == note.CanvasFile:
		return []string{want.Path}
	case link.Target[0] == '/':
		return []string{"/" + want.Path}
	case keepRelative && strings.HasPrefix(link.Target, "./"), keepRelative && link.Form == note.Wiki:
		return []string{dotted}
	case keepRelative:
		return []string{relative, dotted}
	case link.Form == note.HTML: // no browser looks for a file by its name
		return []string{want.Path, dotted}
	}
	return []string{c.shortestEnding(want), want.Path, dotted}
}

// shortestEnding returns the fewest last parts of e's path that no other file ends in.
func (c *Catalog) shortestEnding(e *Entry) string {
	for i := len(e.Path); i > 0; {
		i = max(0, strings.LastIndexByte(e.Path[:i], '/'))
		ending := strings.TrimPrefix(e.Path[i:], "/")
		key, shared := name.TrimNote(name.Fold(ending)), false
		for other := range c.endingIn(e.nameKey, name.Dir(key)) {
			if shared = other != e && other.endsIn(key); shared {
				break
			}
		}
		if !shared {
			return ending
		}
	}
	return e.Path
}

func relativePath(dir, path string) string {
	up := ""
	for ; !name.Under(path, dir); dir = name.Dir(dir) {
		up += "../"
	}
	return up + strings.TrimPrefix(path[len(dir):], "/")
}
