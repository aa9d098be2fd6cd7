package read

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/syncd/syncd/engine/internal/analyze"
	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/query"
	"github.com/syncd/syncd/engine/internal/sighting"
	"github.com/syncd/syncd/engine/internal/slice"
)

// File is an attachment.
//
//syncd:public
type File struct {
	Path     string    `json:"path"`
	Hash     string    `json:"hash" doc:"In a list, empty for a file that a cloud drive has never downloaded"`
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified"`
}

func fileOf(e *catalog.Entry) File { return File{e.Path, e.HashText(), e.Stat.Size, e.Modified()} }

type heldFile struct{ *bytes.Reader }

func (heldFile) Close() error { return nil }

// OpenFile opens any file of the vault by its path. A View holds no attachment's
// bytes, so it refuses one that has been replaced since its revision.
func (vw *View) OpenFile(ctx context.Context, path string) (io.ReadSeekCloser, File, error) {
	if err := vw.q.lookup.CheckPath(path, false); err != nil {
		return nil, File{}, vw.q.committer.Failed(err)
	}
	r, entry, _, err := vw.readFresh(ctx, path, true)
	if err != nil {
		return nil, File{}, vw.q.committer.Failed(err)
	}
	defer r.Close()
	if vw.held != nil && entry.HasRecord() {
		n, err := r.Note(entry)
		if err != nil {
			return nil, File{}, r.committer.Failed(err)
		}
		return heldFile{bytes.NewReader(n.Bytes())}, fileOf(entry), nil
	}
	if entry, err = vw.q.withHash(ctx, entry); err != nil {
		return nil, File{}, vw.q.committer.Failed(err)
	}
	f, info, err := vw.q.vault.OpenFile(entry.Path)
	if fault.IsAbsent(err) {
		err = fault.At(path, fault.Errorf(fault.CodeNotFound, "%q has just been removed; its history may have it", path))
	}
	if err != nil {
		return nil, File{}, vw.q.committer.Failed(err)
	}
	opened := *entry
	opened.Stat = catalog.Stat(info.Stat)
	if opened.Stat != entry.Stat || entry.Unread() { // replaced since it was looked up
		if opened.Hash, err = sighting.HashStream(f); err == nil {
			_, err = f.Seek(0, io.SeekStart)
		}
	}
	if err == nil && vw.held != nil && opened.Hash != entry.Hash {
		err = fault.Errorf(fault.CodeRevisionConflict, "%q has been replaced since revision %d; take a new view, or open that version from its history", path, r.Revision)
	}
	if err != nil {
		return nil, File{}, vw.q.committer.Failed(errors.Join(err, f.Close()))
	}
	return f, fileOf(&opened), nil
}

// FilesRequest asks for the attachments.
//
//syncd:public
type FilesRequest struct {
	Page
	Folder string // and below; "" is the whole vault
	Query  string // words, or parts of words, that the path must all hold, whatever their case and accents
}

// FileList is a page of attachments.
//
//syncd:public
type FileList struct {
	Paged
	Files []File `json:"files"`
}

// Files lists the files that are not notes, by path.
func (vw *View) Files(ctx context.Context, req FilesRequest) (FileList, error) {
	if len(req.Query) > query.MaxSize {
		return FileList{}, fault.Errorf(fault.CodeInvalidQuery, "a query may have at most 8 KiB; shorten it")
	}
	r, err := vw.beginRead(ctx, req.Page, "files", req)
	if err != nil {
		return FileList{}, err
	}
	defer r.Close()
	words := strings.Fields(analyze.Fold(req.Query))
	entries, err := keptList(r, func() ([]*catalog.Entry, error) {
		return r.under(req.Folder, func(e *catalog.Entry) bool { return e.IsFile() && e.Kind != catalog.Note && holdsAll(e.Key(), words) })
	})
	if err != nil {
		return FileList{}, vw.q.committer.Failed(err)
	}
	return FileList{r.paged(len(entries)), slice.Map(pageOf(r, entries), func(e *catalog.Entry) File {
		return File{Path: e.Path, Hash: vw.q.listedHash(ctx, e), Size: e.Stat.Size, Modified: e.Modified()}
	})}, ctx.Err()
}

// holdsAll reports whether each of some folded words is a part of path.
func holdsAll(path string, words []string) bool {
	if len(words) > 0 {
		path = analyze.Fold(path)
	}
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(path, word) })
}
