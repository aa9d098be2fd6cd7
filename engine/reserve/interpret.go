package reserve

import (
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/syncd/syncd/engine"
	"github.com/syncd/syncd/engine/internal/lazy"
	"github.com/syncd/syncd/engine/reserve/internal/glob"
)

var (
	isURL     = lazy.Regexp(`^[a-zA-Z][a-zA-Z0-9+.-]*://`)
	elsewhere = lazy.Regexp(`^(~/|[a-zA-Z]:[/\\])`) // a home folder or a drive
)

// interpret makes a path inside the vault relative, and returns it as a glob.
// What names an existing file or folder means just that, whatever is in its
// name. astray is set if the glob would miss what was meant.
func (p *project) interpret(c engine.Caller, typed *string) (source string, astray error) {
	if p.Dir == "" || len(*typed) > maxKey { // too long for a pattern, wherever it starts
		return *typed, nil
	}
	if rest, ok := p.relative(*typed); ok {
		*typed = rest
	}
	name := bare(*typed)
	switch {
	case isURL().MatchString(*typed):
		return *typed, refuse(engine.CodeInvalidPath, `%.200q is a URL, and a lease is on a path; give the file_path that read_note returns, such as "Notes/Plan.md"`, *typed)
	case !c.Sees(name): // so the disk is not asked
		return *typed, nil
	case elsewhere().MatchString(*typed), strings.HasPrefix(*typed, "/") && !p.hasFolderOf(name):
		return *typed, refuse(engine.CodeInvalidPath, `%.200q is not in the vault; give a path from its top with no leading slash, such as "Notes/Plan.md", or make a project for other files with ensure_project`, *typed)
	case strings.Contains(name, "*") || !filepath.IsLocal(name):
		return *typed, nil
	}
	found, near := p.find(name, !strings.HasSuffix(*typed, "/"))
	info, err := os.Lstat(filepath.Join(p.Dir, found))
	switch {
	case found == "" || err != nil || !c.Sees(found), near && strings.ContainsAny(name, "?[{"):
		return *typed, nil
	case near:
		return *typed, refuse(engine.CodeInvalidPath, "nothing has the path %.200q; give %q for that note, or end a new folder's name with /", *typed, found)
	case info.IsDir():
		return glob.Quote(found) + "/", nil
	}
	return glob.Quote(found), nil
}

// relative returns the part of an absolute path that is in the vault, by
// whatever symlinks it gets there.
func (p *project) relative(typed string) (string, bool) {
	if !filepath.IsAbs(typed) {
		return "", false
	}
	typed = filepath.ToSlash(typed)
	for end := 1; end <= len(typed); end++ {
		if end < len(typed) && typed[end] != '/' {
			continue
		}
		dir := engine.RealPath(filepath.FromSlash(typed[:end]))
		if inside, err := filepath.Rel(p.Dir, dir); err == nil && filepath.IsLocal(inside) {
			rest := strings.TrimPrefix(filepath.ToSlash(inside)+typed[end:], "./")
			if rest == "" || rest == "." {
				rest = "**"
			}
			return rest, true
		}
		if _, err := os.Lstat(dir); err != nil && !strings.HasPrefix(p.Dir, dir) {
			break
		}
	}
	return "", false
}

// hasFolderOf reports whether the folder that a pattern starts in exists. It
// tells "/Notes/Plan.md", meant from the vault's top, from a path outside it.
func (p *project) hasFolderOf(pattern string) bool {
	if i := strings.IndexAny(pattern, "*?[{"); i >= 0 {
		pattern = pattern[:i]
	}
	found, _ := p.find(path.Dir(pattern), false)
	return found != ""
}

// find returns the path on disk that name is without case, or "". With orNote
// it may be a note without its extension, or else a near one: the same letters
// and digits, as in a permalink.
func (p *project) find(name string, orNote bool) (found string, near bool) {
	if _, err := os.Lstat(filepath.Join(p.Dir, name)); err == nil {
		return name, false
	}
	if engine.IsNote(name) { // a glob has no case, so it is right as it is
		return "", false
	}
	parts := strings.Split(name, "/")
	for i, part := range parts {
		next, loose := findIn(filepath.Join(p.Dir, found), part, orNote && i == len(parts)-1)
		if next == "" {
			return "", false
		}
		found, near = path.Join(found, next), near || loose
	}
	if near && (!orNote || !engine.IsNote(found)) {
		return "", false
	}
	return found, near
}

func findIn(dir, name string, orNote bool) (found string, near bool) {
	entries, _ := os.ReadDir(dir) // what cannot be read is not found
	folded, loose := glob.Fold(name), letters(name)
	for _, entry := range entries {
		has := glob.Fold(entry.Name())
		if has == folded {
			return entry.Name(), false
		}
		if orNote {
			if entry.IsDir() || !engine.IsNote(has) {
				continue
			}
			has = strings.TrimSuffix(has, path.Ext(has))
		}
		switch {
		case has == folded && (found == "" || near || strings.EqualFold(path.Ext(entry.Name()), ".md")):
			found, near = entry.Name(), false
		case found == "" && loose != "" && letters(has) == loose:
			found, near = entry.Name(), true
		}
	}
	return found, near
}

func letters(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, glob.Fold(name))
}
