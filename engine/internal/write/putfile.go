package write

import (
	"bytes"
	"io"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/scope"
	"github.com/syncd/syncd/engine/internal/sighting"
)

// PutFile stores an attachment. Replacing one needs IfMatch.
//
//syncd:public
type PutFile struct {
	Path    string
	Content io.Reader // read once, to its end
	IfMatch string
}

// putFileRequest is the JSON form of [PutFile].
type putFileRequest struct {
	Path  string `json:"path"`
	Bytes []byte `json:"content_base64" doc:"The file's bytes"`
}

func (r putFileRequest) write() (Write, error) {
	if r.Bytes == nil {
		return nil, fault.Errorf(fault.CodeInvalidRequest, `put_file needs content_base64; "" is an empty file`)
	}
	return PutFile{Path: r.Path, Content: bytes.NewReader(r.Bytes)}, nil
}

// request reads Content to its end, and holds it in memory. So it takes no more
// than a note's size, and the decoded write is the one to make afterwards.
func (w PutFile) request() (putFileRequest, error) {
	if w.Content == nil {
		return putFileRequest{}, fault.Errorf(fault.CodeInvalidRequest, "an attachment needs content")
	}
	data, err := io.ReadAll(&capped{w.Content, MaxNoteSize, "an attachment that is stored as JSON may be 32 MiB"})
	return putFileRequest{Path: w.Path, Bytes: data}, err
}

// plan only makes a PutFile a Write. It is staged first, since a plan may run
// again and Content can be read only once.
func (PutFile) plan(*plan) (Result, error) {
	return Result{}, fault.Errorf(fault.CodeInvalidRequest, "give the PutFile itself, not a type that embeds it")
}

// stagedFile is a PutFile whose content has been read, and waits to enter history.
type stagedFile struct {
	Path, IfMatch string
	Hash          history.Hash
	packed        *history.Packed
	data          []byte // of a canvas or a base
}

func (w PutFile) stage(wr *Writer, c scope.Caller) (Write, error) {
	if err := (&plan{Writer: wr, scope: scope.Of(c)}).checkTarget(w.Path); err != nil {
		return nil, err
	}
	if name.IsNote(w.Path) {
		return nil, fault.At(w.Path, fault.Errorf(fault.CodeInvalidPath, "%q is a note, not an attachment; store it as a note", w.Path))
	}
	if w.Content == nil {
		return nil, fault.Errorf(fault.CodeInvalidRequest, "an attachment needs content")
	}
	var data []byte
	content := io.Reader(&capped{w.Content, MaxFileSize, "an attachment may be 1 GiB"})
	switch sighting.KindOf(w.Path) {
	case catalog.Base: // which may be as large as any attachment, and is then not parsed
		start, err := io.ReadAll(io.LimitReader(content, MaxNoteSize+1))
		if err != nil {
			return nil, err
		}
		content = io.MultiReader(bytes.NewReader(start), content)
		if len(start) <= MaxNoteSize {
			data, content = start, bytes.NewReader(start)
		}
	case catalog.Canvas:
		var err error
		if data, err = io.ReadAll(&capped{w.Content, MaxNoteSize, "a canvas may be 32 MiB"}); err != nil {
			return nil, err
		}
		content = bytes.NewReader(data)
	}
	if c.Propose { // a proposal holds its bytes itself
		var err error
		if data, err = io.ReadAll(io.LimitReader(content, maxProposalSize+1)); err != nil {
			return nil, err
		} else if len(data) > maxProposalSize {
			return nil, errProposalTooLarge()
		}
		content = bytes.NewReader(data)
	}
	packed, err := wr.history.Stage(content)
	return stagedFile{Path: w.Path, IfMatch: w.IfMatch, Hash: packed.Hash, packed: &packed, data: data}, err
}

func (w stagedFile) plan(p *plan) (Result, error) {
	old, err := p.open(w.Path)
	if err != nil {
		return Result{}, err
	}
	if old.exists() && w.IfMatch == "" && old.hash != w.Hash {
		return Result{}, errExists(old)
	}
	if err := checkMatch(old, w.IfMatch); err != nil {
		return Result{}, err
	}
	return p.store(old, &file{path: old.path, hash: w.Hash, size: w.packed.Size, data: w.data, packed: w.packed})
}

// capped fails a read that goes past a limit.
type capped struct {
	io.Reader
	left  int64
	limit string
}

func (c *capped) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.left -= int64(n)
	if c.left < 0 {
		return 0, fault.Errorf(fault.CodeTooLarge, "%s at most; copy a larger one into the folder yourself", c.limit)
	}
	return n, err
}
