package mcpserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/syncd/syncd/engine"
)

// The bounds on one reply.
const (
	maxText    = 32 << 10
	maxImage   = 3 << 20
	maxOutline = 100
)

func readTools() []tool {
	return []tool{
		define("read_note", reads, "Read a note, base or canvas; or a section, lines or the outline of a note. A long one comes in parts.", readNote),
		define("view_note", reads, "The same as read_note, to show the user.", readNote).undescribed(),
		define("read_content", reads, "Read any file of the vault as it is: text, or an image.", readContent),
	}
}

// A noteName identifies a note in a reply.
type noteName struct {
	Title     string `json:"title"`
	Permalink string `json:"permalink"`
	FilePath  string `json:"file_path"`
}

func nameOf(s engine.Summary) noteName { return noteName{s.Title, s.Permalink, s.Path} }

// A part is as much of a text as fits in a reply.
type part struct {
	Content   string `json:"content"`
	Truncated bool   `json:"truncated,omitempty"`
	Next      string `json:"next,omitempty"`
}

// partOf cuts at the end of a line if there is one near, else of a character.
func partOf(text string, offset int) part { return partWithin(text, offset, maxText) }

func partWithin(text string, offset, textLimit int) part {
	start := min(max(offset, 0), len(text))
	for start < len(text) && !utf8.RuneStart(text[start]) {
		start++
	}
	if len(text)-start <= textLimit {
		return part{Content: text[start:]}
	}
	end := start + textLimit
	if i := strings.LastIndexAny(text[start:end], "\r\n"); i > textLimit/2 {
		end = start + i + 1
	}
	for i := 0; i < utf8.UTFMax && !utf8.RuneStart(text[end]); i++ {
		end--
	}
	return part{text[start:end], true, fmt.Sprintf("This is bytes %d to %d of %d. For the rest, call again with offset=%d.", start, end, len(text), end)}
}

func (p part) String() string {
	if p.Truncated {
		return p.Content + "\n\n[" + p.Next + "]"
	}
	return p.Content
}

func headingLine(h engine.Heading) string {
	return fmt.Sprintf("%s %.200s (line %d)", strings.Repeat("#", h.Level), h.Text, h.Line)
}

type readArgs struct {
	Identifier         string   `json:"identifier,omitempty" jsonschema:"A path, permalink, title or memory:// URL"`
	Identifiers        []string `json:"identifiers,omitempty" jsonschema:"Or up to 20"`
	Outline            bool     `json:"outline,omitempty" jsonschema:"Only the headings"`
	IncludeFrontmatter bool     `json:"include_frontmatter,omitempty"`
	Section            string   `json:"section,omitempty" jsonschema:"Only this heading's text: Heading, Parent#Child or ^block-id"`
	Occurrence         int      `json:"occurrence,omitempty" jsonschema:"Which of several equal headings, from 1"`
	Lines              string   `json:"lines,omitempty" jsonschema:"Only these lines of the file, such as 10-40"`
	Expand             bool     `json:"expand,omitempty" jsonschema:"Fill in embedded notes and bases"`
	Offset             int      `json:"offset,omitempty" jsonschema:"Where to go on in a long note, as the last reply said"`
	inVault

	textLimit int // in bytes, if it is less than maxText
}

func readNote(c *call, args readArgs) (reply, error) {
	if len(args.Identifiers) > 0 {
		return readSeveral(c, args)
	} else if strings.TrimSpace(args.Identifier) == "" {
		return reply{}, invalid("identifier is missing; give it, or identifiers for several notes")
	}
	t, id, err := c.address(args.Project, args.Identifier)
	if err != nil {
		return reply{}, err
	}
	if t.hasDocument(id) && args.Expand {
		return reply{}, withNext(invalid("expand is for notes, and %.200q is not one", id), "Call query_base for a base's table, or leave expand out.")
	} else if t.hasDocument(id) {
		return t.readDocument(id, args)
	}
	n, err := t.Read(t.ctx, t.caller, engine.ReadRequest{ID: id, Section: args.Section, Occurrence: args.Occurrence, Lines: args.Lines, Expand: args.Expand})
	if err != nil {
		return reply{}, err
	}
	if args.Outline {
		r := outlineOf(n)
		if args.Section+args.Lines != "" {
			r.notice = strings.TrimSpace("An outline is of the whole note. " + r.notice)
		}
		return r, nil
	}
	textLimit, content := cmp.Or(args.textLimit, maxText), n.Body
	if args.IncludeFrontmatter || args.Section+args.Lines != "" {
		content = n.Content
	}
	data := struct {
		engine.Snapshot
		noteName
		Checksum string `json:"checksum"`
		part
		Frontmatter json.RawMessage  `json:"frontmatter"`
		Outline     []engine.Heading `json:"outline,omitempty"`
	}{n.Snapshot, nameOf(n.Summary), n.Hash, partWithin(content, args.Offset, textLimit), n.Properties, nil}

	text := fmt.Sprintf("file_path: %s\npermalink: %s\nchecksum: %s\n", n.Path, n.Permalink, n.Hash)
	if n.Stale {
		text += staleNotice
	}
	notice := ""
	if len(n.Properties) > textLimit {
		data.Frontmatter, notice = nil, "The frontmatter is too long to give whole; include_frontmatter gives it in parts."
	} else if len(n.Properties) > len("{}") && !args.IncludeFrontmatter {
		text += fmt.Sprintf("frontmatter: %s\n", n.Properties)
	}
	if args.Expand {
		notice = strings.TrimSpace(notice + " With embeds filled in, this text is not the file's own; edit from a read without expand.")
	}
	text += "\n" + data.String()
	if data.Truncated && args.Offset == 0 && len(n.Headings) > 0 {
		data.Outline = outline(n.Headings)
		text += "\nOr ask for one section:\n" + strings.Join(mapped(data.Outline, headingLine), "\n")
	}
	return reply{data: data, text: text, notice: notice}, nil
}

func outlineOf(n engine.Note) reply {
	data := struct {
		engine.Snapshot
		noteName
		Checksum string           `json:"checksum"`
		Size     int64            `json:"size"`
		Outline  []engine.Heading `json:"outline"`
	}{n.Snapshot, nameOf(n.Summary), n.Hash, n.Size, outline(n.Headings)}
	r := reply{data: data, text: fmt.Sprintf("file_path: %s\nchecksum: %s\nsize: %d\n\n", n.Path, n.Hash, n.Size) + strings.Join(mapped(data.Outline, headingLine), "\n")}
	if len(data.Outline) < len(n.Headings) {
		r.notice = fmt.Sprintf("These are %d of its %d headings, the deepest left out first.", len(data.Outline), len(n.Headings))
	}
	return r
}

// outline leaves out the deepest headings until the rest fit.
func outline(headings []engine.Heading) []engine.Heading {
	for level := 6; level > 2 && len(headings) > maxOutline; level-- {
		if upper := slices.DeleteFunc(slices.Clone(headings), func(h engine.Heading) bool { return h.Level >= level }); len(upper) > 0 {
			headings = upper
		}
	}
	return headings[:min(len(headings), maxOutline)]
}

func readContent(c *call, args struct {
	Path   string `json:"path" jsonschema:"A file's path, or a note's permalink"`
	Offset int    `json:"offset,omitempty" jsonschema:"Where to go on in a long text, as the last reply said"`
	inVault
}) (reply, error) {
	t, id, err := c.address(args.Project, args.Path)
	if err != nil {
		return reply{}, err
	}
	var data struct {
		Type        string `json:"type"`
		FilePath    string `json:"file_path"`
		Checksum    string `json:"checksum"`
		ContentType string `json:"content_type"`
		part
	}
	if n, err := t.Read(t.ctx, t.caller, engine.ReadRequest{ID: id}); err == nil && engine.IsNote(n.Path) {
		data.Type, data.FilePath, data.Checksum, data.ContentType, data.part = "text", n.Path, n.Hash, "text/markdown", partOf(n.Content, args.Offset)
		return reply{data: data, text: data.String()}, nil
	}
	r, file, err := t.OpenFile(t.ctx, t.caller, id)
	if err != nil {
		return reply{}, err
	}
	defer r.Close()
	if file.Size > maxImage {
		return reply{}, &engine.Error{Code: engine.CodeTooLarge, Detail: fmt.Sprintf("%q is %d bytes, and a tool gives %d at most; GET /v1/files/{path} gives any file", file.Path, file.Size, maxImage)}
	}
	content, err := io.ReadAll(io.LimitReader(r, maxImage))
	if err != nil {
		return reply{}, err
	}
	data.FilePath, data.Checksum, data.ContentType = file.Path, file.Hash, http.DetectContentType(content)
	switch {
	case slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, data.ContentType):
		data.Type = "image"
		return reply{data: data, image: &mcp.ImageContent{Data: content, MIMEType: data.ContentType}}, nil
	case utf8.Valid(content) && !slices.Contains(content, 0):
		data.Type, data.part = "text", partOf(string(content), args.Offset)
		return reply{data: data, text: data.String()}, nil
	}
	return reply{}, &engine.Error{Code: engine.CodeCapabilityNotSupported, Detail: fmt.Sprintf("%q is %s, neither text nor an image; GET /v1/files/{path} gives any file", file.Path, data.ContentType)}
}
