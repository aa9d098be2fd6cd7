package engine

import (
	"strings"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/name"
)

// checkTarget refuses a path that this caller may not write.
func (p *plan) checkTarget(path string) error {
	if err := p.e.checkPath(path, false); err != nil {
		return err
	}
	if !p.scope.has(path) {
		return errorf(CodeForbidden, "%q is outside what this token may touch; choose a path within it", path)
	}
	return nil
}

// existing returns the file at a path, however its case or normal form is typed.
func (p *plan) existing(path string) (*file, error) {
	f, err := p.load(path)
	if err != nil || f.exists() {
		return f, err
	}
	var twins []string
	if !p.alone { // else the only flights are the plan's own, and its catalog has them
		twins = p.e.working.twins(path)
	}
	if planned := p.cat.Find(path); planned != nil {
		twins = append(twins, planned.Path)
	}
	for _, twin := range twins {
		if other, err := p.load(twin); err != nil || other.exists() {
			return other, err
		}
	}
	return f, nil
}

// open returns the file that a caller's path means. If there is none, its path
// is where one may be made without a twin that differs only in case.
func (p *plan) open(path string) (*file, error) {
	if err := p.checkTarget(path); err != nil {
		return nil, err
	}
	f, err := p.existing(path)
	if err != nil || f.exists() {
		return f, err
	}
	if !utf8.ValidString(path) { // no JSON reply could name it
		return nil, errorf(CodeInvalidPath, "%q is not UTF-8; percent-encode the path's UTF-8 bytes", path)
	}
	if err := p.needWhole(); err != nil {
		return nil, err
	}
	if path = p.spellDirs(path); len(p.e.presence.polled()) > 0 {
		path = p.e.vault.Spell(path) // no event would have told of a twin
	}
	if f, err = p.load(path); err == nil && (f.isDir || p.hasFilesUnder(path)) {
		err = errorf(CodeInvalidPath, "%q is a folder, or something else that is not a file; choose another name", path).at(path)
	}
	return f, err
}

func (p *plan) hasFilesUnder(dir string) bool {
	for range p.cat.Under(dir) {
		return true
	}
	return false
}

// spellDirs spells a path's folders as those that exist, or are planned, are spelled.
func (p *plan) spellDirs(path string) string {
	dir := name.Dir(path)
	if _, err := p.e.vault.Lstat(dir); dir == "" || err == nil {
		return path
	}
	if !p.alone { // two writes must not make one folder in two spellings
		top, _, _ := strings.Cut(p.lane, "/")
		if key := "/" + top; len(p.leave) == 1 {
			p.leave = append(p.leave, p.e.lanes.Enter(key))
		}
		return p.e.vault.SpellDirs(path)
	}
	parts := strings.Split(p.e.vault.SpellDirs(path), "/")
	for n := len(parts) - 1; n > 0; n-- {
		if _, err := p.e.vault.Lstat(strings.Join(parts[:n], "/")); err == nil {
			break
		}
		for e := range p.cat.Under(strings.Join(parts[:n], "/")) {
			copy(parts[:n], strings.Split(e.Path, "/"))
			return strings.Join(parts, "/")
		}
	}
	return strings.Join(parts, "/")
}

// find returns the file that an id means, or nil. hashed says that the write
// has a precondition, which makes a contested permalink safe to go by.
func (p *plan) find(id string, anyFile, hashed bool) (*file, error) {
	for _, path := range pathsFor(id, anyFile) {
		if !p.scope.has(path) || p.e.vault.Skipped(path, false) {
			continue
		}
		if f, err := p.existing(path); err != nil || f.exists() {
			return f, err
		}
	}
	if err := p.needWhole(); err != nil {
		return nil, err
	}
	entry, form, err := finder{p.e, p.cat, p.scope, anyFile}.lookup(id)
	if entry == nil {
		return nil, err
	}
	if form == asPermalink && !hashed {
		if err := p.checkUncontested(id, entry); err != nil {
			return nil, err
		}
	}
	f, err := p.load(entry.Path)
	if err != nil || !f.exists() {
		return nil, err
	}
	return f, nil
}

// mustFind is find for a write that needs the file to be there.
func (p *plan) mustFind(id string, anyFile bool, ifMatch string) (*file, error) {
	f, err := p.find(id, anyFile, ifMatch != "" && ifMatch != "*")
	if f == nil && err == nil {
		err = p.notFound(id, anyFile)
	}
	if err != nil {
		return nil, err
	}
	return f, checkMatch(f, ifMatch)
}

func (p *plan) notFound(id string, anyFile bool) error {
	if name.IsNote(id) {
		if err := p.e.checkPath(id, false); err != nil {
			return err
		}
	}
	return finder{p.e, p.cat, p.scope, anyFile}.notFound(id)
}

// checkMatch checks a precondition against what was just read from the disk.
func checkMatch(f *file, ifMatch string) error {
	current := hashText(f.hash)
	if ifMatch == "" || f.exists() && (ifMatch == "*" || strings.EqualFold(ifMatch, current)) {
		return nil
	}
	if !f.exists() {
		return errorf(CodeHashMismatch, "%q does not exist, so it cannot have that hash; write without one to make it", f.path).at(f.path)
	}
	err := errorf(CodeHashMismatch, "%q has changed since it had that hash, and nothing was written; read it again and redo the edit", f.path).at(f.path)
	err.Hash = current
	return err
}
