package read

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/lookup"
	"github.com/syncd/syncd/engine/internal/merge"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/scope"
	"github.com/syncd/syncd/engine/internal/sighting"
	"github.com/syncd/syncd/engine/internal/slice"
	"github.com/syncd/syncd/engine/internal/vault"
)

// HistoryRequest asks for the versions of a file, which may have been deleted.
//
//syncd:public
type HistoryRequest struct {
	Page
	ID string
}

// Version is one content that a file has had.
//
//syncd:public
type Version struct {
	Hash     string    `json:"hash"`
	Path     string    `json:"path" doc:"Where the file was at the time"`
	Size     int64     `json:"size"`
	By       string    `json:"by"`
	Time     time.Time `json:"time"`
	Revision uint64    `json:"revision" doc:"Of the change that made it; 0 if that is not known"`
	Kind     string    `json:"kind" enum:"created,updated,rescued" doc:"A rescued version was on disk too briefly to be a change"`
}

// VersionList is a page of a file's versions, newest first.
//
//syncd:public
type VersionList struct {
	Paged
	Path     string    `json:"path"`
	Deleted  bool      `json:"deleted"`
	Versions []Version `json:"versions"`
}

// beginPast is beginRead for a file's history, which starts no older than the disk.
func (vw *View) beginPast(ctx context.Context, page Page, id string) (*reading, lookup.Past, error) {
	if page.Cursor == "" && vw.held == nil && vw.q.reconciler.Err() == nil {
		vw.q.freshen(ctx, scope.Of(vw.caller), id, true)
		vw.q.logHash(ctx, scope.Of(vw.caller), id)
	}
	r, err := vw.beginRead(ctx, page, "history", id)
	if err != nil {
		return nil, lookup.Past{}, err
	}
	f, through := vw.q.lookup.In(r.Catalog, r.scope, true), r.Revision
	if r.stale && vw.held == nil { // history does not wait for the index
		f, through = r.lookup.In(r.committer.Catalog(), r.scope, true), vw.q.history.Revision()
	}
	var p lookup.Past
	path, err := f.PastPath(id)
	if err == nil {
		p, err = r.pastAt(path, through)
	}
	if err != nil {
		r.Close()
		return nil, lookup.Past{}, vw.q.committer.Failed(err)
	}
	return r, p, nil
}

// pastAt returns a file's past as it was at a revision. A view does not hold the log,
// which may have gone on since.
func (r *reading) pastAt(path string, revision uint64) (lookup.Past, error) {
	p, err := r.lookup.Past(path, r.scope, revision)
	if err != nil {
		return p, err
	}
	err = r.history.View(func(t *history.Tx) error {
		head, ok := t.HeadAt(path, revision)
		if !ok {
			return fault.At(path, fault.Errorf(fault.CodeRevisionConflict, "the file at %q has changed since revision %d; ask for its history again, from the first page", path, revision))
		}
		// A past that was carried off has no head in the log, and keeps the one it was found with.
		if _, logged := t.Head(path); logged {
			p.Head = head
		}
		return nil
	})
	return p, err
}

// History lists the versions of a note or an attachment that can still be had.
func (vw *View) History(ctx context.Context, req HistoryRequest) (VersionList, error) {
	r, p, err := vw.beginPast(ctx, req.Page, req.ID)
	if err != nil {
		return VersionList{}, err
	}
	defer r.Close()
	return VersionList{r.paged(len(p.Versions)), p.Path, p.Head.Deleted, slice.Map(pageOf(r, p.Versions), func(v lookup.Version) Version {
		return Version{Hash: history.HashText(v.Hash), Path: v.Path, Size: v.Size, By: v.By, Time: v.Time, Revision: v.Revision, Kind: v.Kind}
	})}, nil
}

// OpenVersion returns the bytes of one of a file's versions. The start of its
// hash will do.
func (vw *View) OpenVersion(ctx context.Context, id, hash string) (io.ReadCloser, error) {
	r, p, err := vw.beginPast(ctx, Page{}, id)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	v, err := p.Version(hash)
	if err != nil {
		return nil, err
	}
	leave, err := vw.q.locks.NoteMemory.Take(ctx, v.Size)
	if err != nil {
		return nil, vw.q.committer.Failed(err)
	}
	defer leave()
	content, err := r.openVersion(p, v)
	return content, vw.q.committer.Failed(err)
}

func (r *reading) openVersion(p lookup.Past, v lookup.Version) (io.ReadCloser, error) {
	switch entry := r.Catalog.Get(p.Path); {
	case v.Kept && v.Size > note.MaxSize:
		return r.history.OpenVersion(v.Hash)
	case v.Kept: // read whole, so that damage is an error and not a short reply
		data, err := r.history.ReadVersion(v.Hash)
		return io.NopCloser(bytes.NewReader(data)), err
	case entry != nil && entry.HasRecord() && entry.Hash == v.Hash:
		n, err := r.Note(entry)
		if err != nil {
			return nil, err
		}
		return io.NopCloser(bytes.NewReader(n.Bytes())), nil
	}
	f, _, err := r.vault.OpenFile(p.Path)
	if err != nil {
		return nil, err
	}
	hash, err := sighting.HashStream(f)
	if err == nil && hash != v.Hash {
		err = history.ErrGone
	}
	if _, seekErr := f.Seek(0, io.SeekStart); err != nil || seekErr != nil {
		return nil, errors.Join(err, seekErr, f.Close())
	}
	return f, nil
}

// Diff returns the unified diff between two versions of a note. An empty to is
// the note as it is now, and an empty from is the version before to.
func (vw *View) Diff(ctx context.Context, id, from, to string) (string, error) {
	r, p, err := vw.beginPast(ctx, Page{}, id)
	if err != nil {
		return "", err
	}
	defer r.Close()
	if sighting.KindOf(p.Path) == catalog.Attachment {
		return "", fault.Errorf(fault.CodeInvalidRequest, "%q is not text that syncd compares; fetch each version by its hash", p.Path)
	}
	if to == "" && !p.Head.Deleted {
		to = history.HashText(p.Head.Hash)
	}
	if from == "" {
		var later lookup.Version
		if to != "" {
			if later, err = p.Version(to); err != nil {
				return "", err
			}
		}
		at := slices.IndexFunc(p.Versions, func(v lookup.Version) bool { return v.Hash == later.Hash })
		if at+1 < len(p.Versions) {
			from = history.HashText(p.Versions[at+1].Hash)
		}
	}
	diff, err := r.diff(ctx, p, from, to)
	return diff, vw.q.committer.Failed(err)
}

// diff takes an empty hash for no text.
func (r *reading) diff(ctx context.Context, p lookup.Past, from, to string) (_ string, err error) {
	var sides [2]lookup.Version
	for i, hash := range [...]string{from, to} {
		if hash == "" {
			continue
		}
		if sides[i], err = p.Version(hash); err != nil {
			return "", err
		}
	}
	leave, err := r.locks.NoteMemory.Take(ctx, sides[0].Size+sides[1].Size)
	if err != nil {
		return "", err
	}
	defer leave()
	var texts [2]string
	for i, v := range sides {
		if texts[i], err = r.versionText(p, v); err != nil {
			return "", err
		}
	}
	return merge.Diff("a/"+p.Path, "b/"+p.Path, texts[0], texts[1]), nil
}

func (r *reading) versionText(p lookup.Past, v lookup.Version) (string, error) {
	if v.Size == 0 {
		return "", nil
	}
	if v.Size > note.MaxSize {
		return "", vault.ErrTooLarge
	}
	content, err := r.openVersion(p, v)
	if err != nil {
		return "", err
	}
	defer content.Close()
	data, err := io.ReadAll(content)
	return sighting.Parse(p.Path, data).Text, err
}
