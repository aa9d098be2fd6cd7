// Package fault is the engine's one error type. Every failure that leaves the
// engine has a code that a program can switch on, and a text that names the cause
// and what to do. [From] gives both to the errors of the layers below.
package fault

import (
	"fmt"
	"time"

	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/slice"
)

// Code names a kind of failure.
//
//syncd:public
type Code string

// The codes of an [Error].
//
//syncd:public
const (
	CodeInvalidPath            Code = "invalid_path"
	CodeInvalidQuery           Code = "invalid_query"
	CodeInvalidRequest         Code = "invalid_request"
	CodeUnauthorized           Code = "unauthorized"
	CodeForbidden              Code = "forbidden"
	CodeReadOnly               Code = "read_only"
	CodeNotFound               Code = "not_found"
	CodeNoteExists             Code = "note_exists"
	CodeAmbiguous              Code = "ambiguous"
	CodeMergeConflict          Code = "merge_conflict"
	CodeRevisionConflict       Code = "revision_conflict"
	CodeHashMismatch           Code = "hash_mismatch"
	CodePlanChanged            Code = "plan_changed"
	CodeTooLarge               Code = "too_large"
	CodeSectionNotFound        Code = "section_not_found"
	CodeAmbiguousSection       Code = "ambiguous_section"
	CodeMatchCount             Code = "match_count"
	CodeBadFrontmatter         Code = "bad_frontmatter"
	CodeCapabilityNotSupported Code = "capability_not_supported"
	CodeReserved               Code = "reserved"
	CodeVaultUnavailable       Code = "vault_unavailable"
	CodeEmbedderUnavailable    Code = "embedder_unavailable"
	CodeFileBusy               Code = "file_busy"
	CodeOverloaded             Code = "overloaded"
	CodeDiskFull               Code = "disk_full"
	CodeInternal               Code = "internal"
)

// Error is a failure, with enough in it to get the next call right.
//
//syncd:public
type Error struct {
	Code   Code   `json:"code"`
	Detail string `json:"detail" doc:"What went wrong, and what to do"`

	Path        string     `json:"path,omitempty"`
	Hash        string     `json:"hash,omitempty" doc:"The file's current hash"`
	Line        int        `json:"line,omitempty" doc:"Where in the base, from 1"`
	Column      int        `json:"column,omitempty" doc:"Where in the query, or in the base's line, from 1"`
	Suggestions []string   `json:"suggestions,omitzero" doc:"Paths that nearly match"`
	Candidates  []string   `json:"candidates,omitempty" doc:"The paths that match equally"`
	Headings    []Heading  `json:"headings,omitzero"`
	Matches     *int       `json:"matches,omitempty" doc:"How often the text was found"`
	Conflicts   []Hunk     `json:"conflicts,omitempty"`
	Holder      string     `json:"holder,omitempty" doc:"The agent that has reserved the path"`
	Reason      string     `json:"reason,omitempty"`
	Expires     *time.Time `json:"expires_ts,omitempty"`
	Write       *int       `json:"write,omitempty" doc:"Which write of a batch failed, from 0"`

	cause error
}

// Hunk is a place where two edits of a note clash.
//
//syncd:public
type Hunk struct {
	Line  int    `json:"line" doc:"In the version that both started from"`
	Base  string `json:"base"`
	Disk  string `json:"disk"`
	Yours string `json:"yours"`
}

func (e *Error) Error() string { return e.Detail }

// Unwrap returns the system's error behind this one, if any.
func (e *Error) Unwrap() error { return e.cause }

// Errorf makes an error. Its text should name the cause, and then the fix.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Detail: fmt.Sprintf(format, args...)}
}

// At says which path an error is about, and returns the error.
func At(path string, e *Error) *Error {
	e.Path = path
	return e
}

// Heading is a heading in a note.
//
//syncd:public
type Heading struct {
	Level int    `json:"level"`
	Text  string `json:"text"`
	Line  int    `json:"line"`
}

// Headings lists a note's headings as replies and errors show them.
func Headings(headings []note.Heading) []Heading {
	return slice.Map(headings, func(h note.Heading) Heading { return Heading{Level: h.Level, Text: h.Text, Line: h.Line} })
}

// Wrap is Errorf for a failure that a system's error is behind.
func Wrap(cause error, code Code, format string, args ...any) *Error {
	e := Errorf(code, format, args...)
	e.cause = cause
	return e
}
