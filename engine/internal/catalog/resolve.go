package catalog

import (
	"path"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// A rule is the way in which a link reached its target.
type rule int

const (
	fromRoot rule = iota
	fromFolder
	byEndingNearby
	byEnding
	byPermalinkOrTitle
	nowhere
)

// LinkKey returns the key that links to target are indexed under. Every link
// that resolves to an entry has one of its LinkKeys.
func LinkKey(target string) string { return stem(name.Fold(target)) }

func stem(key string) string {
	base := name.Base(key)
	for name.IsNote(base) {
		base = name.TrimNote(base)
	}
	return base
}

// LinkKeys returns the keys of all the links that could resolve to e.
func (c *Catalog) LinkKeys(e *Entry) []string {
	keys := []string{e.nameKey}
	if e.Kind == Note {
		keys = append(keys, LinkKey(c.Permalink(e)), LinkKey(e.Title()))
	}
	if e.slugKey != "" {
		keys = append(keys, stem(e.slugKey))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Resolve returns where a link in from leads, or nil.
func (c *Catalog) Resolve(from *Entry, link note.Link) *Entry {
	e, _ := c.resolve(from, link.Target, link.Form)
	return e
}

// Folders returns the paths at which a link in from, read as a browser would,
// could name a folder. The root is "".
func Folders(from *Entry, link note.Link) (folders []string) {
	if link.Target == "" || link.Embed || !isMarkdown(link.Form) {
		return nil
	}
	if link.Target[0] != '/' {
		folders = append(folders, path.Join(name.Dir(from.Path), link.Target))
	}
	if !IsRelative(link.Target + "/") {
		folders = append(folders, path.Clean(strings.TrimLeft(link.Target, "/")))
	}
	for i, folder := range folders {
		if folder == "." {
			folders[i] = ""
		}
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return IsRelative(folder + "/") })
}

func (c *Catalog) resolve(from *Entry, target string, form note.LinkForm) (*Entry, rule) {
	if target == "" {
		return from, fromFolder
	}
	s := newRoute(from, target, form)
	best, bestRule := c.reached(s)
	if best != nil || s.relative {
		return best, bestRule
	}
	if e := c.ByPermalink(name.TrimNote(strings.TrimLeft(target, "/"))); e != nil {
		return e, byPermalinkOrTitle
	}
	for e := range c.ByTitle(name.TrimNote(target)) {
		if best != nil {
			return nil, nowhere
		}
		best, bestRule = e, byPermalinkOrTitle
	}
	if best != nil || c.trees[bySlug].Len() == 0 {
		return best, bestRule
	}
	for e := range c.BySlug(name.TrimNote(strings.TrimLeft(target, "/"))) {
		if best != nil {
			return nil, nowhere
		}
		best, bestRule = e, byPermalinkOrTitle
	}
	return best, bestRule
}

// A route is a link's target, read as a path.
type route struct {
	target           string
	form             note.LinkForm
	dir, nameKey     string // the linking file's folder, and the target's name
	ending, local    string // the path from the root, and from dir
	rooted, relative bool
}

func newRoute(from *Entry, target string, form note.LinkForm) route {
	key, dir := name.Fold(target), name.Dir(from.key)
	return route{
		target: target, form: form, dir: dir, nameKey: stem(key),
		ending: path.Clean(strings.TrimLeft(key, "/")), local: path.Clean(name.Join(dir, key)),
		rooted: key[0] == '/', relative: IsRelative(key),
	}
}

func (s route) best(namesakes []*Entry) (best *Entry, bestRule rule) {
	bestRule = nowhere
	for _, e := range namesakes {
		var r rule
		atRoot, inFolder := !s.relative && e.spelled(s.ending), !s.rooted && e.spelled(s.local)
		switch {
		case inFolder && (!atRoot || isMarkdown(s.form)):
			r = fromFolder
		case atRoot:
			r = fromRoot
		case s.rooted || s.relative || !e.endsIn(s.ending):
			continue
		case name.Under(e.key, s.dir):
			r = byEndingNearby
		default:
			r = byEnding
		}
		if best == nil || r.rank(s.form) < bestRule.rank(s.form) || r == bestRule && e.closer(best, s.target) {
			best, bestRule = e, r
		}
	}
	return best, bestRule
}

// rank orders the rules; a Markdown link tries its own folder before the root.
func (r rule) rank(form note.LinkForm) int {
	if r == fromFolder && isMarkdown(form) {
		return -1
	}
	return int(r)
}

// isMarkdown reports whether a link is an address that any renderer of Markdown follows.
func isMarkdown(form note.LinkForm) bool {
	return form == note.Markdown || form == note.Reference || form == note.Definition || form == note.HTML
}

// IsRelative reports whether a link's target starts with "./" or "../".
func IsRelative(target string) bool {
	return strings.HasPrefix(target, "./") || strings.HasPrefix(target, "../")
}

func (e *Entry) spelled(key string) bool { return e.key == key || name.TrimNote(e.key) == key }

func (e *Entry) endsIn(key string) bool {
	return endsInParts(e.key, key) || endsInParts(name.TrimNote(e.key), key)
}

func endsInParts(path, ending string) bool {
	head, found := strings.CutSuffix(path, ending)
	return found && (head == "" || head[len(head)-1] == '/')
}

// closer settles a tie between two files that one rule reaches.
func (e *Entry) closer(other *Entry, target string) bool {
	if e.Kind != other.Kind && name.TrimNote(e.key) == name.TrimNote(other.key) {
		// "a.png" means the picture rather than "a.png.md", but "a" means "a.md".
		return (e.Kind == Note) != strings.Contains(e.nameKey, ".")
	}
	if e.key == other.key {
		typed := strings.TrimLeft(name.TrimNote(target), "./")
		if mine, theirs := endsInParts(name.TrimNote(e.Path), typed), endsInParts(name.TrimNote(other.Path), typed); mine != theirs {
			return mine
		}
	}
	if len(e.Path) != len(other.Path) {
		return len(e.Path) < len(other.Path)
	}
	return e.Path < other.Path
}
