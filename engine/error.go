package engine

import (
	"fmt"
	"time"
)

// Code names a kind of failure.
type Code string

// The codes of an [Error].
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
	CodeTooLarge               Code = "too_large"
	CodeSectionNotFound        Code = "section_not_found"
	CodeAmbiguousSection       Code = "ambiguous_section"
	CodeMatchCount             Code = "match_count"
	CodeBadFrontmatter         Code = "bad_frontmatter"
	CodeCapabilityNotSupported Code = "capability_not_supported"
	CodeReserved               Code = "reserved"
	CodeVaultUnavailable       Code = "vault_unavailable"
	CodeEmbedderUnavailable    Code = "embedder_unavailable"
	CodeOverloaded             Code = "overloaded"
	CodeDiskFull               Code = "disk_full"
	CodeInternal               Code = "internal"
)

// Error is a failure, with enough in it to get the next call right.
type Error struct {
	Code   Code   `json:"code"`
	Detail string `json:"detail" doc:"What went wrong, and what to do"`

	Path        string     `json:"path,omitempty"`
	Hash        string     `json:"hash,omitempty" doc:"The file's current hash"`
	Column      int        `json:"column,omitempty" doc:"Where in the query, from 1"`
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
type Hunk struct {
	Line  int    `json:"line" doc:"In the version that both started from"`
	Base  string `json:"base"`
	Disk  string `json:"disk"`
	Yours string `json:"yours"`
}

func (e *Error) Error() string { return e.Detail }

// Unwrap returns the system's error behind this one, if any.
func (e *Error) Unwrap() error { return e.cause }

func errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Detail: fmt.Sprintf(format, args...)}
}

func (e *Error) at(path string) *Error {
	e.Path = path
	return e
}
