package write

import (
	"errors"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/merge"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/slice"
)

// Put stores a note's exact bytes. Only if its permalink is another note's is a
// suffixed one added to its frontmatter.
//
//syncd:public
type Put struct {
	Path     string
	Content  []byte
	IfMatch  string // the hash that the file must have, or "*" for any
	IfAbsent bool
	Merge    bool // if IfMatch is an older version, merge against that one
}

// putRequest is the JSON form of [Put].
type putRequest struct {
	Path        string  `json:"path"`
	Content     *string `json:"content,omitempty"`
	Bytes       []byte  `json:"content_base64,omitempty" doc:"In place of content, for a note that is not UTF-8"`
	IfNoneMatch string  `json:"if_none_match,omitempty" enum:"*"`
	Merge       bool    `json:"merge,omitempty"`
}

func (r putRequest) write() (Write, error) {
	switch {
	case r.Content == nil && r.Bytes == nil:
		return nil, fault.Errorf(fault.CodeInvalidRequest, `put needs content; "" empties the note`)
	case r.Content != nil && r.Bytes != nil:
		return nil, fault.Errorf(fault.CodeInvalidRequest, "give content or content_base64, not both")
	case r.IfNoneMatch != "" && r.IfNoneMatch != "*":
		return nil, fault.Errorf(fault.CodeInvalidRequest, `if_none_match is only ever "*"`)
	case r.Content != nil:
		r.Bytes = []byte(*r.Content)
	}
	return Put{Path: r.Path, Content: r.Bytes, IfAbsent: r.IfNoneMatch != "", Merge: r.Merge}, nil
}

func (w Put) request() (putRequest, error) {
	r := putRequest{Path: w.Path, Merge: w.Merge}
	if utf8.Valid(w.Content) {
		r.Content = new(string(w.Content))
	} else {
		r.Bytes = w.Content
	}
	if w.IfAbsent {
		r.IfNoneMatch = "*"
	}
	return r, nil
}

func (w Put) plan(p *plan) (Result, error) {
	if err := p.checkTarget(w.Path); err != nil {
		return Result{}, err
	}
	switch {
	case !name.IsNote(w.Path):
		return Result{}, fault.At(w.Path, fault.Errorf(fault.CodeInvalidPath, "a note's path ends in .md, and %q does not; add that, or store it as a file", w.Path))
	case len(w.Content) > MaxNoteSize:
		return Result{}, fault.NoteTooLarge(w.Path)
	case w.Merge && !namesVersion(w.IfMatch):
		return Result{}, fault.Errorf(fault.CodeInvalidRequest, "a merge needs the hash of the version that the edit was based on, in If-Match")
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
		next := newFile(old.path, overPending(old, w.IfMatch, w.Content))
		return p.storeBy(old, func(*file) (*file, error) { return next, nil }, w.IfMatch == "" && !w.IfAbsent)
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
	err := fault.At(f.path, fault.Errorf(fault.CodeHashMismatch, "%q exists, and nothing was written; send its hash in If-Match to replace it", f.path))
	err.Hash = history.HashText(f.hash)
	return err
}

func (w Put) merged(p *plan, current *file) ([]byte, error) {
	past, err := p.past(current.path)
	if err != nil {
		return nil, err
	}
	version, err := past.Version(w.IfMatch)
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
	refusal := fault.At(current.path, fault.Errorf(fault.CodeMergeConflict, "%q was changed in the same places as your edit, and nothing was written; read it again and redo those parts", current.path))
	refusal.Hash = history.HashText(current.hash)
	refusal.Conflicts = conflictHunks(conflicts)
	return nil, refusal
}

func conflictHunks(conflicts []merge.Conflict) []fault.Hunk {
	return slice.Map(conflicts, func(c merge.Conflict) fault.Hunk {
		return fault.Hunk{Line: c.Line, Base: c.Base, Disk: c.Ours, Yours: c.Theirs}
	})
}
