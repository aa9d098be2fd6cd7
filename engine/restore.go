package engine

import (
	"math"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/history"
)

// Restore writes a past version of a file back.
type Restore struct {
	Path string // or any other id of the file
	Hash string // or its start; without it, the last version of a deleted file
}

func (w Restore) plan(p *plan) (Result, error) {
	if w.Path == "" {
		return Result{}, errorf(CodeInvalidRequest, "give the path of the file to restore")
	}
	if err := p.needWhole(); err != nil {
		return Result{}, err
	}
	path, err := finder{p.e, p.cat, p.scope, true}.pastPath(w.Path)
	if err != nil {
		return Result{}, err
	}
	old, err := p.open(path)
	if err != nil {
		return Result{}, err
	}
	past, err := p.past(path)
	if err != nil {
		return Result{}, err
	}
	hash := w.Hash
	switch {
	case hash != "":
	case old.exists():
		return Result{}, errorf(CodeInvalidRequest, "%q is not deleted; give the hash of the version to restore, from its history", old.path).at(old.path)
	case len(past.versions) == 0:
		return Result{}, errorf(CodeNotFound, "no version of %q is kept", path).at(path)
	default:
		hash = hashText(past.versions[0].Hash)
	}
	v, err := past.version(hash)
	if err != nil {
		return Result{}, err
	}
	if v.Hash == old.hash {
		return p.store(old, old)
	}
	next, err := p.version(old.path, v.Version)
	if err == nil {
		next, err = p.asRestored(old, next)
	}
	if err == nil {
		_, err = p.replace(old, next)
	}
	if err != nil {
		return Result{}, err
	}
	if !old.exists() {
		return resultFor(actionCreated, next), nil
	}
	return resultFor(actionUpdated, next), nil
}

// past returns a path's versions, with whatever the plan has just found on disk.
func (p *plan) past(path string) (past, error) {
	if err := p.e.committer.do(p.ctx, nil); err != nil {
		return past{}, err
	}
	return p.e.readPast(path, p.scope, math.MaxUint64)
}

// version returns a kept version as a file at path.
func (p *plan) version(path string, v history.Version) (*file, error) {
	if kindOf(path) != catalog.Attachment && v.Size <= MaxNoteSize {
		if err := p.needRoom(v.Size); err != nil {
			return nil, err
		}
		data, err := p.e.history.ReadVersion(v.Hash)
		return newFile(path, data), err
	}
	content, err := p.e.history.OpenVersion(v.Hash)
	if err != nil {
		return nil, err
	}
	return &file{path: path, hash: v.Hash, size: v.Size}, content.Close()
}

// asRestored returns a past version as it may be written back: byte for byte,
// unless another note has since declared its permalink.
func (p *plan) asRestored(old, next *file) (*file, error) {
	if kindOf(next.path) != catalog.Note {
		return next, nil
	}
	wanted := next.entry().Wanted
	holder := p.cat.ByPermalink(wanted)
	if holder != nil && holder.Path != next.path && holder.Declared && p.lastStep[holder.Path] == nil {
		return p.withOwnPermalink(old, next)
	}
	if holder == nil {
		p.claim(wanted, next.path)
	}
	return next, nil
}
