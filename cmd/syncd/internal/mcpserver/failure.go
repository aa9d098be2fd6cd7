package mcpserver

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/syncd/syncd/engine"
)

// nextStep is what a model should do about each kind of failure.
var nextStep = map[engine.Code]string{
	engine.CodeNotFound:         "Call search_notes or list_directory to find it, then use its file_path.",
	engine.CodeAmbiguous:        "Call again with one of the candidates, or with expected_hash.",
	engine.CodeNoteExists:       "Choose another name, or change that note with edit_note.",
	engine.CodeHashMismatch:     "Call read_note again, and redo the change with its checksum.",
	engine.CodeMergeConflict:    "Call read_note, and make the change with edit_note.",
	engine.CodeSectionNotFound:  "Call again with one of the headings, or add the section with edit_note's append.",
	engine.CodeAmbiguousSection: `Call again with section as "Parent#Child", or with occurrence.`,
	engine.CodeMatchCount:       "Call read_note for the exact text; then give a longer find_text, or set expected_replacements.",
	engine.CodeBadFrontmatter:   "Mend the frontmatter with edit_note's find_replace first.",
	engine.CodeReserved:         "Work on other notes meanwhile; list_file_reservations shows what is held. If you are the holder, pass agent_name.",
	engine.CodeInvalidQuery:     "Put the text in double quotes to search for it as it stands.",
	engine.CodeFileBusy:         "Call again in a few seconds. If it stays busy, tell the user, and work on other notes.",
	engine.CodeOverloaded:       "Call again in a moment.",
}

// An advised error has a next step of its own, which may be none.
type advised struct {
	error
	next string
}

func (a advised) Unwrap() error { return a.error }

func withNext(err error, next string) error {
	if err == nil {
		return nil
	}
	return advised{err, next}
}

func invalid(format string, args ...any) error {
	return &engine.Error{Code: engine.CodeInvalidRequest, Detail: fmt.Sprintf(format, args...)}
}

// refusalOf returns the engine's error within err, or nil.
func refusalOf(err error) *engine.Error {
	e, _ := errors.AsType[*engine.Error](err)
	return e
}

func codeOf(err error) engine.Code {
	if e, ok := errors.AsType[*engine.Error](err); ok {
		return e.Code
	}
	return ""
}

// failure is the one place where an error becomes a tool's result.
func failure(err error, asJSON bool) *mcp.CallToolResult {
	e := *cmp.Or(refusalOf(err), &engine.Error{Code: engine.CodeInternal, Detail: err.Error()})
	e.Headings = e.Headings[:min(len(e.Headings), maxOutline)]
	next := nextStep[e.Code]
	if a, ok := errors.AsType[advised](err); ok {
		next = a.next
	}
	data := marshal(struct {
		*engine.Error
		Next string `json:"next,omitempty"`
	}{&e, next})

	text := fmt.Sprintf("%s: %s", e.Code, e.Detail)
	for _, more := range [][2]string{
		{"Did you mean", strings.Join(e.Suggestions, "; ")},
		{"Candidates", strings.Join(e.Candidates, "; ")},
		{"Headings", strings.Join(mapped(e.Headings, headingLine), "; ")},
		{"Current checksum", e.Hash},
		{"Reason", e.Reason},
		{"Next", next},
	} {
		if more[1] != "" {
			text += "\n" + more[0] + ": " + more[1]
		}
	}
	if asJSON {
		text = string(data)
	}
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: text}}, StructuredContent: data}
}
