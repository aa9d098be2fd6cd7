package engine

import (
	"bytes"
	"errors"
	"io"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/merge"
	"github.com/syncd/syncd/engine/internal/name"
)

// Put stores a note's exact bytes. Only if its permalink is another note's is a
// suffixed one added to its frontmatter.
type Put struct {
	Path     string
	Content  []byte
	IfMatch  string // the hash that the file must have, or "*" for any
	IfAbsent bool
	Merge    bool // if IfMatch is an older version, merge against that one
}

func (w Put) plan(p *plan) (Result, error) {
	if err := p.checkTarget(w.Path); err != nil {
		return Result{}, err
	}
	switch {
	case !name.IsNote(w.Path):
		return Result{}, errorf(CodeInvalidPath, "a note's path ends in .md, and %q does not; add that, or store it as a file", w.Path).at(w.Path)
	case len(w.Content) > MaxNoteSize:
		return Result{}, errTooLarge(w.Path)
	case w.Merge && (w.IfMatch == "" || w.IfMatch == "*"):
		return Result{}, errorf(CodeInvalidRequest, "a merge needs the hash of the version that the edit was based on, in If-Match")
	}
	old, err := p.open(w.Path)
	if err != nil {
		return Result{}, err
	}
	if w.IfAbsent && old.exists() {
		return Result{}, errExists(old)
	}
	mismatch := checkMatch(old, w.IfMatch)
	if mismatch == nil {
		return p.store(old, newFile(old.path, w.Content))
	}
	if !w.Merge || old.data == nil {
		return Result{}, mismatch
	}
	merged, err := w.merged(p, old)
	if errors.Is(err, history.ErrGone) {
		return Result{}, mismatch
	} else if err != nil {
		return Result{}, err
	}
	result, err := p.store(old, newFile(old.path, merged))
	result.Merged = true
	return result, err
}

func errExists(f *file) error {
	err := errorf(CodeHashMismatch, "%q exists, and nothing was written; send its hash in If-Match to replace it", f.path).at(f.path)
	err.Hash = hashText(f.hash)
	return err
}

func (w Put) merged(p *plan, current *file) ([]byte, error) {
	past, err := p.past(current.path)
	if err != nil {
		return nil, err
	}
	version, err := past.version(w.IfMatch)
	if err != nil {
		return nil, history.ErrGone
	}
	base, err := p.version(current.path, version.Version)
	if startsAgain(err) {
		return nil, err
	}
	if err != nil || base.data == nil {
		return nil, errors.Join(err, history.ErrGone)
	}
	merged, conflicts := merge.Merge(string(base.data), string(current.data), string(w.Content))
	if len(conflicts) == 0 {
		return []byte(merged), nil
	}
	refusal := errorf(CodeMergeConflict, "%q was changed in the same places as your edit, and nothing was written; read it again and redo those parts", current.path).at(current.path)
	refusal.Hash = hashText(current.hash)
	refusal.Conflicts = mapped(conflicts, func(c merge.Conflict) Hunk { return Hunk{c.Line, c.Base, c.Ours, c.Theirs} })
	return nil, refusal
}

// PutFile stores an attachment. Replacing one needs IfMatch.
type PutFile struct {
	Path    string
	Content io.Reader // read once, to its end
	IfMatch string
}

// plan only makes a PutFile a Write. It is staged first, since a plan may run
// again and Content can be read only once.
func (PutFile) plan(*plan) (Result, error) {
	return Result{}, errorf(CodeInvalidRequest, "give the PutFile itself, not a type that embeds it")
}

// stagedFile is a PutFile whose content has been read, and waits to enter history.
type stagedFile struct {
	Path, IfMatch string
	Hash          history.Hash
	packed        *history.Packed
	data          []byte // of a canvas
}

func (w PutFile) stage(e *Engine, c Caller) (Write, error) {
	if err := (&plan{e: e, scope: c.scope()}).checkTarget(w.Path); err != nil {
		return nil, err
	}
	if name.IsNote(w.Path) {
		return nil, errorf(CodeInvalidPath, "%q is a note, not an attachment; store it as a note", w.Path).at(w.Path)
	}
	if w.Content == nil {
		return nil, errorf(CodeInvalidRequest, "an attachment needs content")
	}
	var data []byte
	content := io.Reader(&capped{w.Content, MaxFileSize, "an attachment may be 1 GiB"})
	if kindOf(w.Path) == catalog.Canvas {
		var err error
		if data, err = io.ReadAll(&capped{w.Content, MaxNoteSize, "a canvas may be 32 MiB"}); err != nil {
			return nil, err
		}
		content = bytes.NewReader(data)
	}
	packed, err := e.history.Stage(content)
	return stagedFile{Path: w.Path, IfMatch: w.IfMatch, Hash: packed.Hash, packed: &packed, data: data}, err
}

// capped fails a read that goes past a limit.
type capped struct {
	io.Reader
	left  int64
	limit string
}

func (c *capped) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	if c.left -= int64(n); c.left < 0 {
		return 0, errorf(CodeTooLarge, "%s at most; copy a larger one into the folder yourself", c.limit)
	}
	return n, err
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
