package write

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/lookup"
	"github.com/syncd/syncd/engine/internal/name"
)

// checkTarget refuses a path that this caller may not write.
func (p *plan) checkTarget(path string) error {
	if err := p.lookup.CheckPath(path, false); err != nil {
		return err
	}
	if !p.scope.Has(path) {
		return fault.Errorf(fault.CodeForbidden, "%q is outside what this token may touch; choose a path within it", path)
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
	if !p.several { // else its catalog has them, and getReady checks for newer ones
		twins = p.committer.Twins(path)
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

// firstExisting returns the file at the first of some paths that has one for the caller, or nil.
func (p *plan) firstExisting(paths []string) (*file, error) {
	for _, path := range paths {
		if !p.scope.Has(path) || p.vault.Skipped(path, false) {
			continue
		}
		if f, err := p.existing(path); err != nil || f.exists() {
			return f, err
		}
	}
	return nil, nil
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
		return nil, fault.Errorf(fault.CodeInvalidPath, "%q is not UTF-8; percent-encode the path's UTF-8 bytes", path)
	}
	if err := p.needSettled(); err != nil {
		return nil, err
	}
	path = p.spellDirs(path)
	if len(p.reconciler.Polled()) > 0 {
		path = p.vault.Spell(path) // no event would have told of a twin
	}
	if f, err = p.load(path); err == nil && (f.isDir || p.hasFilesUnder(path)) {
		err = fault.At(path, fault.Errorf(fault.CodeInvalidPath, "%q is a folder, or something else that is not a file; choose another name", path))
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
	if _, err := p.vault.Lstat(dir); dir == "" || err == nil {
		return path
	}
	if !p.several { // two writes must not make one folder in two spellings
		top, _, _ := strings.Cut(p.lane, "/")
		if len(p.leave) == 1 { // it holds its lane, and no folder yet
			p.leave = append(p.leave, p.locks.EnterFolder(top))
		}
		return p.vault.SpellDirs(path)
	}
	parts := strings.Split(p.vault.SpellDirs(path), "/")
	for n := len(parts) - 1; n > 0; n-- {
		if _, err := p.vault.Lstat(strings.Join(parts[:n], "/")); err == nil {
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
	if f, err := p.firstExisting(lookup.PathsFor(id, anyFile)); f != nil || err != nil {
		return f, err
	}
	if err := p.needSettled(); err != nil {
		return nil, err
	}
	entry, form, err := p.lookup.In(p.cat, p.scope, anyFile).Try(id)
	if entry == nil {
		return nil, err
	}
	if form == lookup.AsPermalink && !hashed {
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
	f, err := p.find(id, anyFile, namesVersion(ifMatch))
	if f == nil && err == nil {
		f, err = p.mustFindByName(id, anyFile)
	}
	if err != nil {
		return nil, err
	}
	return f, checkMatch(f, ifMatch)
}

// mustFindByName takes an id that find has no file for as a wikilink, a file name or an alias.
func (p *plan) mustFindByName(id string, anyFile bool) (*file, error) {
	finder := p.lookup.In(p.cat, p.scope, anyFile)
	entry, err := finder.TryNames(id)
	if err != nil {
		return nil, err
	}
	if entry == nil {
		return nil, p.notFound(id, anyFile)
	}
	if anchor := finder.Anchor(id); anchor != "" {
		return nil, fault.Errorf(fault.CodeInvalidRequest, "%q names a section, and this write is to a whole note; name only the note, and give %q as the section of an op", id, anchor)
	}
	f, err := p.load(entry.Path)
	if err == nil && !f.exists() {
		return nil, p.notFound(id, anyFile)
	}
	return f, err
}

func (p *plan) notFound(id string, anyFile bool) error {
	if name.IsNote(id) {
		if err := p.lookup.CheckPath(id, false); err != nil {
			return err
		}
	}
	return p.lookup.In(p.cat, p.scope, anyFile).NotFound(id)
}

// namesVersion reports whether a precondition asks for certain bytes, and not just for a file.
func namesVersion(ifMatch string) bool { return ifMatch != "" && ifMatch != "*" }

// checkMatch checks a precondition against what was just read from the disk. It is
// "*", or hashes with commas between them.
func checkMatch(f *file, ifMatch string) error {
	current := history.HashText(f.hash)
	listed := slices.ContainsFunc(strings.Split(ifMatch, ","), func(hash string) bool { return strings.EqualFold(hash, current) })
	if ifMatch == "" || f.exists() && (ifMatch == "*" || listed) {
		return nil
	}
	if f.onDisk != nil && checkMatch(f.onDisk, ifMatch) == nil { // all that a proposer can read
		return nil
	}
	if !f.exists() {
		return fault.At(f.path, fault.Errorf(fault.CodeHashMismatch, "%q does not exist, so it cannot have that hash; write without one to make it", f.path))
	}
	err := fault.At(f.path, fault.Errorf(fault.CodeHashMismatch, "%q has changed since it had that hash, and nothing was written; read it again and redo the edit", f.path))
	if len(ifMatch) < len(current) {
		err.Detail = fmt.Sprintf("%q is not a whole hash, and nothing was written; give all %d digits, as a read of %q does", ifMatch, len(current), f.path)
	}
	err.Hash = current
	return err
}
