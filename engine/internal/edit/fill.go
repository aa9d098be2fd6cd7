package edit

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/syncd/syncd/engine/internal/lazy"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/template"
)

// plainValue matches text that means the same anywhere in frontmatter, quoted or not.
var plainValue = lazy.Regexp(`^[\pL\pN](?:[\pL\pN\pM _./+()-]|:\d)*$`)

// FromTemplate returns the text of a new note: a template, whose file is named
// stem, with its placeholders filled in. A value in a property stays text, whatever
// marks it holds. What names the template itself, its permalink or a title that is
// its name, is left out.
func FromTemplate(n *note.Note, stem string, values template.Values) (string, error) {
	// A value that could be taken for syntax has a word in its place, until the frontmatter is parsed.
	var plain, inJSON []string
	head := values.Fill(n.Text[:n.Frontmatter.End], func(value string) string {
		if plainValue().MatchString(value) {
			return value
		}
		standIn := fmt.Sprintf("syncdPlaceholder%dx", len(plain))
		quoted, _ := json.Marshal(value) // a string always encodes
		plain, inJSON = append(plain, standIn, value), append(inJSON, standIn, string(quoted[1:len(quoted)-1]))
		return standIn
	})
	var ops []Op
	escaped := strings.NewReplacer(inJSON...)
	for _, p := range note.Parse([]byte(head)).Properties {
		value, _ := p.Value.MarshalJSON() // it never fails
		filled := escaped.Replace(string(value))
		switch key := strings.ToLower(p.Key); {
		case key == "permalink" && p.Value.Text == n.Permalink && note.Placeholders(n.Permalink) == nil, key == "title" && n.Title == stem:
			ops = append(ops, Op{Op: "remove_property", Key: p.Key})
		case filled != string(value):
			ops = append(ops, Op{Op: "set_property", Key: p.Key, Value: json.RawMessage(filled)})
		}
	}
	data, err := Apply([]byte(head), ops)
	if err != nil {
		return "", err
	}
	size := 0
	body := values.Fill(n.Text[n.Frontmatter.End:], func(value string) string {
		size += len(value)
		if size > maxText {
			return ""
		}
		return value
	})
	if size > maxText {
		return "", tooLarge()
	}
	return strings.NewReplacer(plain...).Replace(string(data)) + body, nil // those in comments and keys
}

// AddTo returns a template's text with content after it. If content has
// frontmatter, its properties win over the template's, and its tags are added.
func AddTo(text, content string) (string, error) {
	var ops []Op
	if n := note.Parse([]byte(strings.TrimLeft(content, "\r\n"))); n.Frontmatter.End > 0 {
		if p := frontmatterProblem(n); p != nil {
			return "", refuse("bad_frontmatter", "content starts with frontmatter that does not parse at line %d (%s); mend it, or give it as properties", p.Line, p.Message)
		}
		for _, p := range n.Properties {
			if value, _ := p.Value.MarshalJSON(); !strings.EqualFold(p.Key, "tags") {
				ops = append(ops, Op{Op: "set_property", Key: p.Key, Value: value})
			}
		}
		for _, tag := range note.Parse([]byte(n.Text[:n.Frontmatter.End])).Tags {
			ops = append(ops, Op{Op: "add_tag", Tag: tag})
		}
		content = n.Text[n.Frontmatter.End:]
	}
	if content != "" {
		ops = append(ops, Op{Op: "append", Content: content})
	}
	data, err := Apply([]byte(text), ops)
	return string(data), err
}
