package edit

import (
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

func addToBody(n *note.Note, op Op) string {
	at := len(n.Text)
	if op.Op == "prepend" {
		at = n.Frontmatter.End
	}
	return putLines(n, at, at, op.Content)
}

func editSection(n *note.Note, op Op) (string, error) {
	p, err := locate(n, op.Section, op.Occurrence)
	if err != nil {
		return "", err
	}
	if op.Subsections != nil && !*op.Subsections && p.blockID == "" {
		p.text.End, p.end = p.ownEnd, p.ownEnd
	}
	at := p.text.Start
	switch op.Op {
	case "replace_section":
		return replaceSection(n, p, op.Content), nil
	case "delete_section":
		return putLines(n, p.heading.Span.Start, p.end, ""), nil
	case "insert_before":
		at = p.heading.Span.Start
	case "insert_after":
		at = p.end
	case "append":
		// Blank lines at the end part this section from the next, and stay last.
		if filled := strings.TrimRight(n.Text[at:p.text.End], " \t\r\n"); filled != "" {
			at = nextLine(n.Text, at+len(filled))
		}
	}
	text := putLines(n, at, at, op.Content)
	if p.blockID != "" && at >= p.text.End && op.Content != "" && !hasBlock(text, p.blockID) {
		// An id must end its block, so what follows has to be a new one.
		text = putLines(n, at, at, "\n"+op.Content)
	}
	return text, nil
}

func replaceSection(n *note.Note, p place, content string) string {
	if p.blockID == "" {
		content = withoutHeading(content, p.heading)
	}
	if old := n.Text[p.text.Start:p.text.End]; withLineEnd(content, "\n") == withLineEnd(old, "\n") {
		return n.Text // even if its line ends are mixed
	}
	text := putLines(n, p.text.Start, p.text.End, content)
	if p.blockID == "" || blank(content) || hasBlock(text, p.blockID) {
		return text
	}
	// Links lead to the id, so it stays as a heading would.
	content = strings.TrimRight(content, " \t\r\n")
	if inline := content + " ^" + p.blockID; hasBlock("\n"+inline, p.blockID) {
		return putLines(n, p.text.Start, p.text.End, inline)
	}
	return putLines(n, p.text.Start, p.text.End, content+"\n\n^"+p.blockID+"\n\n")
}

func hasBlock(text, id string) bool {
	return slices.ContainsFunc(note.Parse([]byte(text)).Blocks, func(b note.Block) bool { return b.ID == id })
}

// withoutHeading drops a repeat of h from the start of content. A deeper
// heading of the same name is a subsection, and stays.
func withoutHeading(content string, h note.Heading) string {
	// The blank first line keeps a leading "---" from being read as frontmatter.
	c := note.Parse([]byte("\n" + content))
	if len(c.Headings) > 0 {
		first := c.Headings[0]
		if first.Level == h.Level && name.Fold(first.Text) == name.Fold(h.Text) && blank(c.Text[:first.Span.Start]) {
			return c.Text[first.Span.End:]
		}
	}
	return content
}
