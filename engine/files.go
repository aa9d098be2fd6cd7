package engine

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
)

// File is an attachment.
type File struct {
	Path     string    `json:"path"`
	Hash     string    `json:"hash"`
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified"`
}

func fileOf(e *catalog.Entry) File { return File{e.Path, e.HashText(), e.Stat.Size, e.Modified()} }

// OpenFile opens any file of the vault by its path.
func (e *Engine) OpenFile(ctx context.Context, c Caller, path string) (io.ReadSeekCloser, File, error) {
	if err := e.checkPath(path, false); err != nil {
		return nil, File{}, e.failed(err)
	}
	r, entry, _, err := e.readFresh(ctx, c, path, true)
	if err != nil {
		return nil, File{}, e.failed(err)
	}
	r.Close()
	f, info, err := e.vault.OpenFile(entry.Path)
	if isAbsent(err) {
		err = errorf(CodeNotFound, "%q has just been removed; its history may have it", path).at(path)
	}
	if err != nil {
		return nil, File{}, e.failed(err)
	}
	opened := *entry
	if opened.Stat = catalog.Stat(info.Stat); opened.Stat != entry.Stat { // replaced since it was looked up
		if opened.Hash, err = hashStream(f); err == nil {
			_, err = f.Seek(0, io.SeekStart)
		}
	}
	if err != nil {
		return nil, File{}, e.failed(errors.Join(err, f.Close()))
	}
	return f, fileOf(&opened), nil
}

// FilesRequest asks for the attachments.
type FilesRequest struct {
	Page
	Folder string // and below; "" is the whole vault
}

// FileList is a page of attachments.
type FileList struct {
	Paged
	Files []File `json:"files"`
}

// Files lists the files that are not notes, by path.
func (e *Engine) Files(ctx context.Context, c Caller, req FilesRequest) (FileList, error) {
	r, err := e.beginRead(ctx, c, req.Page, "files", req)
	if err != nil {
		return FileList{}, err
	}
	defer r.Close()
	entries, err := r.under(req.Folder, func(e *catalog.Entry) bool { return e.IsFile() && e.Kind != catalog.Note })
	if err != nil {
		return FileList{}, e.failed(err)
	}
	return FileList{r.paged(len(entries)), mapped(pageOf(r, entries), fileOf)}, nil
}
