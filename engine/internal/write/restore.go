package write

import (
	"math"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/lookup"
	"github.com/syncd/syncd/engine/internal/sighting"
)

// Restore writes a past version of a file back.
//
//syncd:public
type Restore struct {
	Path string // or any other id of the file
	Hash string // or its start; without it, the last version of a deleted file
	// IfMatch is the hash that the file must have now, or "*" for any.
	IfMatch string `json:",omitzero"`
}

// restoreRequest is the JSON form of [Restore].
type restoreRequest struct {
	Path string `json:"path"`
	Hash string `json:"hash,omitempty" doc:"Without it, a deleted note's last version"`
}

func (r restoreRequest) write() (Write, error) { return Restore{Path: r.Path, Hash: r.Hash}, nil }

func (w Restore) request() (restoreRequest, error) {
	return restoreRequest{Path: w.Path, Hash: w.Hash}, nil
}

func (w Restore) plan(p *plan) (Result, error) {
	if w.Path == "" {
		return Result{}, fault.Errorf(fault.CodeInvalidRequest, "give the path of the file to restore")
	}
	if err := p.needSettled(); err != nil {
		return Result{}, err
	}
	path, err := p.lookup.In(p.cat, p.scope, true).PastPath(w.Path)
	if err != nil {
		return Result{}, err
	}
	old, err := p.open(path)
	if err == nil {
		err = checkMatch(old, w.IfMatch)
	}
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
		return Result{}, fault.At(old.path, fault.Errorf(fault.CodeInvalidRequest, "%q is not deleted; give the hash of the version to restore, from its history", old.path))
	case len(past.Versions) == 0:
		return Result{}, fault.At(path, fault.Errorf(fault.CodeNotFound, "no version of %q is kept", path))
	default:
		hash = history.HashText(past.Versions[0].Hash)
	}
	v, err := past.Version(hash)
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
	if err != nil {
		return Result{}, err
	}
	s, err := p.replace(old, next)
	if err != nil || old.exists() {
		return resultFor(actionUpdated, next), err
	}
	return resultFor(actionCreated, next), p.history.View(func(t *history.Tx) error {
		deletion, _ := t.Change(past.Head.Revision)
		s.modes = deletion.Modes
		return nil
	})
}

// past returns a path's versions, with whatever the plan has just found on disk.
func (p *plan) past(path string) (lookup.Past, error) {
	if err := p.committer.Flush(p.ctx); err != nil {
		return lookup.Past{}, err
	}
	return p.lookup.Past(path, p.scope, math.MaxUint64)
}

// version returns a kept version as a file at path.
func (p *plan) version(path string, v history.Version) (*file, error) {
	if sighting.KindOf(path) != catalog.Attachment && v.Size <= MaxNoteSize {
		if err := p.needMemory(v.Size); err != nil {
			return nil, err
		}
		data, err := p.history.ReadVersion(v.Hash)
		return newFile(path, data), err
	}
	content, err := p.history.OpenVersion(v.Hash)
	if err != nil {
		return nil, err
	}
	return &file{path: path, hash: v.Hash, size: v.Size}, content.Close()
}

// asRestored returns a past version as it may be written back: byte for byte,
// unless another note has since declared its permalink.
func (p *plan) asRestored(old, next *file) (*file, error) {
	if sighting.KindOf(next.path) != catalog.Note {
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
