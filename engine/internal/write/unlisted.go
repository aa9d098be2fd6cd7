package write

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// An unlistedRepair respells the links to what no catalog lists: folders, and the files
// that syncd skips. Such a link is only a path, so it needs that when it comes to stand
// in another folder, or when a folder over its target moves.
type unlistedRepair struct {
	*plan
	after   *catalog.Catalog
	renames []*step         // of folders and skipped files, in order
	there   map[sought]bool // kept, since a repair may be made again after later steps
}

// sought is what a link needs to find on the disk.
type sought struct {
	path     string
	orFolder bool
}

// newUnlistedRepair returns the repair for the latest steps, which leave the catalog after.
func (p *plan) newUnlistedRepair(after *catalog.Catalog, steps []*step) *unlistedRepair {
	renames := slices.DeleteFunc(slices.Clone(steps), func(s *step) bool { return !s.isFolder() })
	return &unlistedRepair{plan: p, after: after, renames: renames, there: map[sought]bool{}}
}

// changes returns the change that retarget asks for, if it asks for one.
func (u *unlistedRepair) changes(from, source *catalog.Entry, link note.Link) []edit.Retarget {
	if target := u.retarget(from, source, link); target != link.Target {
		return []edit.Retarget{{Link: link, Target: target}}
	}
	return nil
}

// retarget returns how a link that leads to no entry must be spelled. It was typed in
// from, and will stand in source. One that leads to nothing stays as it is.
func (u *unlistedRepair) retarget(from, source *catalog.Entry, link note.Link) string {
	if len(u.renames) == 0 && name.Dir(from.Path) == name.Dir(source.Path) {
		return link.Target
	}
	places, orFolder := placesOf(from, link), len(catalog.Folders(from, link)) > 0
	i := slices.IndexFunc(places, func(place string) bool { return u.mayKnow(place) && u.isThere(sought{u.now(place), orFolder}) })
	if i < 0 && strings.Contains(link.Target, "/") && note.Placeholders(link.Target) == nil {
		i = u.guess(places)
	}
	if i < 0 {
		return link.Target
	}
	was, now, dir := places[i], u.now(places[i]), name.Dir(source.Path)
	fromRoot := i > 0 || startsAtRoot(link)
	if fromRoot && now == was || !fromRoot && path.Join(dir, link.Target) == path.Clean(now) {
		return link.Target
	}
	respelled := link
	switch {
	case link.Target[0] == '/':
		respelled.Target = "/" + now
	case fromRoot:
		respelled.Target = now
	default:
		relative, _ := filepath.Rel(dir, now) // both lie in the vault
		respelled.Target = path.Clean(filepath.ToSlash(relative))
	}
	// Without the slash, a folder's name would lead to the note of that name beside it.
	if strings.HasSuffix(link.Target, "/") || orFolder && u.after.Find(now+".md") != nil && u.mayKnow(now+".md") && u.isFolder(now) {
		respelled.Target += "/"
	}
	// A bare name could lead to a namesake anywhere in the vault.
	reached := u.after.Resolve(source, respelled)
	strays := reached != nil && name.TrimNote(name.Fold(reached.Path)) != name.TrimNote(name.Fold(now))
	if !fromRoot && !isDotted(respelled.Target) && (strings.HasPrefix(link.Target, "./") || link.Form == note.Wiki || strays) {
		return "./" + respelled.Target
	}
	return respelled.Target
}

// guess returns which of a link's places is taken to be there, or -1. That is a hidden one, or the
// repair would tell whether it is; and if it can be, one in a folder that the caller knows is there.
func (u *unlistedRepair) guess(places []string) int {
	first := -1
	for i, place := range places {
		if u.mayKnow(place) {
			continue
		}
		for place != "" && !u.mayKnow(place) {
			place = name.Dir(place)
		}
		if place != "" && u.isThere(sought{u.now(place), true}) {
			return i
		}
		if first < 0 {
			first = i
		}
	}
	return first
}

func isDotted(target string) bool { return catalog.IsRelative(target + "/") }

func startsAtRoot(link note.Link) bool {
	return link.Target[0] == '/' || link.Form == note.CanvasFile || link.Form == note.Wiki && !isDotted(link.Target)
}

// placesOf returns the paths that a link in from may spell out: first the one from its
// own folder, if it can be read so, and then the one from the vault's root.
func placesOf(from *catalog.Entry, link note.Link) []string {
	if link.OfBase || link.Target == "" || link.Form == note.Wiki && !strings.Contains(link.Target, "/") {
		return nil
	}
	if startsAtRoot(link) {
		link.Target = "/" + link.Target
	}
	link.Form, link.Embed = note.Markdown, false // so that its path is worked out as a folder's is
	return catalog.Folders(from, link)
}

// now returns where the renames leave what was at a path.
func (u *unlistedRepair) now(place string) string {
	for _, s := range u.renames {
		for dir := place; dir != ""; dir = name.Dir(dir) {
			if name.Fold(dir) == name.Fold(s.from) {
				place = s.path + place[len(dir):]
				break
			}
		}
	}
	return place
}

// mayKnow reports whether the caller may learn if there is a file or a folder at a path.
func (u *unlistedRepair) mayKnow(place string) bool {
	return u.scope == nil || u.scope.Has(place) && u.scope.Has(place+"/x") && !u.vault.Skipped(place, true) && !u.vault.Skipped(place, false)
}

func (u *unlistedRepair) isThere(s sought) bool {
	there, known := u.there[s]
	if !known {
		n := u.tree().find(s.path)
		there = n != nil && !n.isDir || s.orFolder && (n != nil || u.hasFilesUnder(s.path)) ||
			u.mayKnow(s.path+".md") && u.tree().find(s.path+".md") != nil
		u.there[s] = there
	}
	return there
}

func (u *unlistedRepair) isFolder(place string) bool {
	n := u.tree().find(place)
	return n != nil && n.isDir
}

// linkers returns the paths in before of the files that have a link into a renamed folder,
// or to it.
func (u *unlistedRepair) linkers(before *catalog.Catalog) (paths []string, err error) {
	if len(u.renames) == 0 {
		return nil, nil
	}
	candidates, err := u.candidates(before)
	if err != nil {
		return nil, err
	}
	for candidate := range candidates {
		n, err := u.peekIn(u.view, candidate)
		if err != nil {
			return nil, err
		}
		from := before.Get(candidate)
		if from != nil && n != nil && slices.ContainsFunc(n.Links, func(link note.Link) bool {
			return slices.ContainsFunc(placesOf(from, link), func(place string) bool { return u.now(place) != place })
		}) {
			paths = append(paths, candidate)
		}
	}
	return paths, nil
}

// candidates returns the files that may be linkers. The index has a link by its last part,
// which is "" after a last "/". If the folders hold so much that is skipped, as a .git does,
// that reading every note costs less than listing it, they are all the files with links.
func (u *unlistedRepair) candidates(before *catalog.Catalog) (map[string]bool, error) {
	keys, left := map[string]bool{"": true}, 256+before.Len()
	for _, s := range u.renames {
		keys[catalog.LinkKey(s.from)] = true
		left = u.addKeys(keys, s.from, left)
	}
	if left == 0 {
		all := map[string]bool{}
		for e := range before.All() {
			if e.Is(catalog.HasLinks) || u.files[e.Path] != nil {
				all[e.Path] = true
			}
		}
		return all, nil
	}
	candidates, err := linking(u.view, keys)
	if err == nil {
		maps.Copy(candidates, u.links.candidates(u.files, keys))
	}
	return candidates, err
}

// addKeys adds the link keys of what was under a renamed folder and is in no catalog.
// It stops after left of those, and returns how many more it would have taken.
func (u *unlistedRepair) addKeys(keys map[string]bool, dir string, left int) int {
	for _, base := range u.tree().names(u.now(dir)) {
		if place := name.Join(dir, base); left > 0 && u.after.Get(u.now(place)) == nil && u.mayKnow(place) {
			keys[catalog.LinkKey(base)] = true
			left = u.addKeys(keys, place, left-1)
		}
	}
	return left
}
