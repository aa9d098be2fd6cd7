package engine

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/merge"
	"github.com/syncd/syncd/engine/internal/vault"
)

// HistoryRequest asks for the versions of a file, which may have been deleted.
type HistoryRequest struct {
	Page
	ID string
}

// Version is one content that a file has had.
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
type VersionList struct {
	Paged
	Path     string    `json:"path"`
	Deleted  bool      `json:"deleted"`
	Versions []Version `json:"versions"`
}

// beginPast is beginRead for a file's history, which starts no older than the disk.
func (e *Engine) beginPast(ctx context.Context, c Caller, page Page, id string) (*reading, past, error) {
	if page.Cursor == "" && e.presence.err() == nil {
		e.freshen(ctx, c.scope(), id, true)
	}
	r, err := e.beginRead(ctx, c, page, "history", id)
	if err != nil {
		return nil, past{}, err
	}
	f, through := finder{e, r.Catalog, r.scope, true}, r.Revision
	if r.stale { // history does not wait for the index
		f.cat, through = e.working.catalog(), e.history.Revision()
	}
	var p past
	path, err := f.pastPath(id)
	if err == nil {
		p, err = e.readPast(path, r.scope, through)
	}
	if err != nil {
		r.Close()
		return nil, past{}, e.failed(err)
	}
	return r, p, nil
}

// History lists the versions of a note or an attachment that can still be had.
func (e *Engine) History(ctx context.Context, c Caller, req HistoryRequest) (VersionList, error) {
	r, p, err := e.beginPast(ctx, c, req.Page, req.ID)
	if err != nil {
		return VersionList{}, err
	}
	defer r.Close()
	return VersionList{r.paged(len(p.versions)), p.path, p.head.Deleted, mapped(pageOf(r, p.versions), func(v pastVersion) Version {
		return Version{hashText(v.Hash), v.path, v.Size, v.By, v.Time, v.revision, v.kind}
	})}, nil
}

// OpenVersion returns the bytes of one of a file's versions. The start of its
// hash will do.
func (e *Engine) OpenVersion(ctx context.Context, c Caller, id, hash string) (io.ReadCloser, error) {
	r, p, err := e.beginPast(ctx, c, Page{}, id)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	v, err := p.version(hash)
	if err != nil {
		return nil, err
	}
	leave, err := e.noteRoom.take(ctx, v.Size)
	if err != nil {
		return nil, e.failed(err)
	}
	defer leave()
	content, err := r.openVersion(p, v)
	return content, e.failed(err)
}

func (r *reading) openVersion(p past, v pastVersion) (io.ReadCloser, error) {
	switch entry := r.Catalog.Get(p.path); {
	case v.kept && v.Size > MaxNoteSize:
		return r.e.history.OpenVersion(v.Hash)
	case v.kept: // read whole, so that damage is an error and not a short reply
		data, err := r.e.history.ReadVersion(v.Hash)
		return io.NopCloser(bytes.NewReader(data)), err
	case entry != nil && entry.HasRecord() && entry.Hash == v.Hash:
		n, err := r.Note(entry)
		if err != nil {
			return nil, err
		}
		return io.NopCloser(bytes.NewReader(n.Bytes())), nil
	}
	f, _, err := r.e.vault.OpenFile(p.path)
	if err != nil {
		return nil, err
	}
	hash, err := hashStream(f)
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
func (e *Engine) Diff(ctx context.Context, c Caller, id, from, to string) (string, error) {
	r, p, err := e.beginPast(ctx, c, Page{}, id)
	if err != nil {
		return "", err
	}
	defer r.Close()
	if kindOf(p.path) == catalog.Attachment {
		return "", errorf(CodeInvalidRequest, "%q is not text that syncd compares; fetch each version by its hash", p.path)
	}
	if to == "" && !p.head.Deleted {
		to = hashText(p.head.Hash)
	}
	if from == "" {
		var later pastVersion
		if to != "" {
			if later, err = p.version(to); err != nil {
				return "", err
			}
		}
		at := slices.IndexFunc(p.versions, func(v pastVersion) bool { return v.Hash == later.Hash })
		if at+1 < len(p.versions) {
			from = hashText(p.versions[at+1].Hash)
		}
	}
	diff, err := r.diff(ctx, p, from, to)
	return diff, e.failed(err)
}

// diff takes an empty hash for no text.
func (r *reading) diff(ctx context.Context, p past, from, to string) (_ string, err error) {
	var sides [2]pastVersion
	for i, hash := range [...]string{from, to} {
		if hash == "" {
			continue
		}
		if sides[i], err = p.version(hash); err != nil {
			return "", err
		}
	}
	leave, err := r.e.noteRoom.take(ctx, sides[0].Size+sides[1].Size)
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
	return merge.Diff("a/"+p.path, "b/"+p.path, texts[0], texts[1]), nil
}

func (r *reading) versionText(p past, v pastVersion) (string, error) {
	if v.Size == 0 {
		return "", nil
	}
	if v.Size > MaxNoteSize {
		return "", vault.ErrTooLarge
	}
	content, err := r.openVersion(p, v)
	if err != nil {
		return "", err
	}
	defer content.Close()
	data, err := io.ReadAll(content)
	return parse(p.path, data).Text, err
}
