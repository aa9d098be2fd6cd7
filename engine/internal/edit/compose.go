package edit

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/note"
)

// maxComposed bounds the work of merging properties, each of which is looked for among the rest.
const maxComposed = 1000

// Compose returns a new note. If content has frontmatter, the rest is merged
// into it: title and permalink, unless "", win over properties, which win over
// content's, and tags are added to those there are.
func Compose(title, permalink, content string, tags []string, properties map[string]json.RawMessage) ([]byte, error) {
	if !utf8.ValidString(title) || !utf8.ValidString(content) {
		return nil, invalid("the title or content holds bytes that are not UTF-8; send text as UTF-8")
	}
	if len(content) > note.MaxSize {
		return nil, tooLarge()
	}
	if len(properties) > maxComposed {
		return nil, refuse("too_large", "a new note may be given %d properties, and this has %d; put them in its content, as frontmatter", maxComposed, len(properties))
	}
	var props note.Properties
	if title != "" {
		props = append(props, note.Property{Key: "title", Value: stringValue(title)})
	}
	if permalink != "" {
		props = append(props, note.Property{Key: "permalink", Value: stringValue(permalink)})
	}
	own := len(props)
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		p, err := property(key, properties[key])
		if err != nil {
			return nil, err
		}
		if indexOf(props[:own], key) < 0 {
			props = append(props, p)
		}
	}
	// Callers often open with a blank line, which would hide their frontmatter.
	n := note.Parse([]byte(strings.TrimLeft(content, "\r\n")))
	if endsLine(content[:min(1, len(content))]) && (n.Properties == nil || frontmatterProblem(n) != nil) {
		n = note.Parse([]byte(content))
	}
	if p := frontmatterProblem(n); p != nil {
		return nil, refuse("bad_frontmatter", "content starts with frontmatter that does not parse at line %d (%s); mend it, or give it as properties", p.Line, p.Message)
	}
	enc := n.Encoding
	text, err := setProperties(n, props...)
	if tags = strings.FieldsFunc(strings.Join(tags, ","), partsTags); err == nil && len(tags) > 0 {
		text, err = addTags(note.Parse([]byte(text)), tags...)
	}
	if err != nil {
		return nil, err
	}
	return encode(text, enc)
}
