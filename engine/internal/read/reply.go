package read

import (
	"encoding/json"
	"time"

	"github.com/syncd/syncd/engine/internal/fault"
)

// Snapshot names the revision that all of a reply came from.
//
//syncd:public
type Snapshot struct {
	Revision uint64 `json:"revision"`
	Stale    bool   `json:"stale,omitempty" doc:"The first scan is running, or the index is behind"`
}

// Page asks for part of a list.
//
//syncd:public
type Page struct {
	Limit  int    `json:"-"` // 0 is 20; at most 1,000
	Cursor Cursor `json:"-"` // a reply's NextCursor, with the request otherwise the same
	Offset int    `json:"-"` // items to skip when there is no cursor; pins no revision
}

// Paged heads a reply that is part of a list.
//
//syncd:public
type Paged struct {
	Snapshot
	Total      int    `json:"total"`
	NextCursor Cursor `json:"next_cursor" nullable:"true" doc:"Null on the last page"`
}

// Cursor is a place in one revision of a list. "" is none.
//
//syncd:public
type Cursor string

// MarshalJSON writes none as null. A client that sent "" back would get the first page again.
func (c Cursor) MarshalJSON() ([]byte, error) {
	if c == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(c))
}

// Summary identifies one version of a note.
//
//syncd:public
type Summary struct {
	Path      string    `json:"path"`
	Permalink string    `json:"permalink"`
	Title     string    `json:"title"`
	Hash      string    `json:"hash"`
	Size      int64     `json:"size"`
	Modified  time.Time `json:"modified"`
}

// Note is a note's text and what it says.
//
//syncd:public
type Note struct {
	Snapshot
	Summary
	Content      string          `json:"content" doc:"The whole file, or the section or lines asked for"`
	ContentLine  int             `json:"content_line" doc:"The line of the file that content starts on"`
	BodyLine     int             `json:"body_line" doc:"The first line after the frontmatter"`
	Properties   json.RawMessage `json:"properties"`
	Tags         []string        `json:"tags"`
	Aliases      []string        `json:"aliases"`
	Headings     []fault.Heading `json:"headings"`
	Links        []Link          `json:"links"`
	Tasks        []Task          `json:"tasks"`
	Observations []Observation   `json:"observations"`
	Fields       []Field         `json:"fields"`
	Problems     []Problem       `json:"problems"`

	Body  string `json:"-"` // Content without the frontmatter
	Bytes []byte `json:"-"` // the file's exact bytes; if Content is cut, Content
}

// Link is a link from a note into the vault.
//
//syncd:public
type Link struct {
	Target   string  `json:"target"`
	Anchor   string  `json:"anchor"`
	Text     string  `json:"text"`
	Type     string  `json:"type"`
	Embed    bool    `json:"embed"`
	Line     int     `json:"line"`
	Resolved *string `json:"resolved" doc:"The path that it leads to, or null"`
}

// Observation is a list item of the form "[category] text #tag (context)".
//
//syncd:public
type Observation struct {
	Category string   `json:"category"`
	Text     string   `json:"text"`
	Tags     []string `json:"tags"`
	Context  string   `json:"context"`
	Line     int      `json:"line"`
}

// Field is an inline field: "key:: value" as a line, or in brackets or parentheses.
//
//syncd:public
type Field struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	Line  int    `json:"line"`
}

// Problem is something in the vault that a person may want to mend.
//
//syncd:public
type Problem struct {
	Kind    string `json:"kind"`
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Message string `json:"message"`
	Related string `json:"related,omitempty" doc:"A conflict copy's original, or the note that has the permalink"`

	Revision uint64 `json:"revision,omitempty" doc:"Of the write that an overwritten_edit lost"`
	By       string `json:"by,omitempty" doc:"Who made that write"`
}

// Heading is a heading in a note. Errors list headings too, so it is declared with them.
type Heading = fault.Heading
