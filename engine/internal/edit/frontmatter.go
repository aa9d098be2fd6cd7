package edit

import (
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// syntax is YAML or TOML: it turns a change of one key into splices of the text
// between the fences. What it returns is checked by reading it back.
type syntax interface {
	// origins, unless nil, has for each item of a list the index that it had.
	update(key string, old, value note.Value, origins []int) []splice
	add(props note.Properties) []splice
	remove(key string) []splice
}

func frontmatterProblem(n *note.Note) *note.Problem {
	for i, p := range n.Problems {
		if p.Kind == "frontmatter" {
			return &n.Problems[i]
		}
	}
	return nil
}

// needSound refuses frontmatter that does not parse.
func needSound(n *note.Note) error {
	if p := frontmatterProblem(n); p != nil {
		return refuse("bad_frontmatter", "the frontmatter does not parse at line %d (%s); mend it first, with the replace op or in an editor", p.Line, p.Message)
	}
	return nil
}

func frontmatterTooLarge() *Error {
	return refuse("too_large", "the frontmatter would be larger than %d MiB; put long text in the note's body", note.MaxFrontmatter>>20)
}

// betweenFences returns the lines inside a frontmatter block.
func betweenFences(block string) note.Span {
	return note.Span{Start: nextLine(block, 0), End: lineStart(block, len(strings.TrimRight(block, "\r\n")))}
}

// rewrite returns n's frontmatter block, made if there is none, after change.
// It refuses unless the block then holds exactly want.
func rewrite(n *note.Note, key string, want note.Properties, change func(syntax) []splice) (string, error) {
	block, eol := n.Text[:n.Frontmatter.End], note.LineEnd(n.Text)
	if block == "" {
		block = "---" + eol + "---" + eol
	}
	inner := betweenFences(block)
	text := block[inner.Start:inner.End]
	var s syntax
	var err error
	why := "a YAML anchor, tag or explicit key"
	if block[0] == '+' {
		why = "TOML, which has no null and whose tables are not edited"
		s, err = parseTOML(text, eol)
	} else {
		s, err = parseYAML(text, eol)
	}
	if err != nil {
		return "", refuse("bad_frontmatter", "the frontmatter does not parse (%v); mend it first, with the replace op or in an editor", err)
	}
	block = spliced(block, splice{inner.Start, inner.End, spliced(text, change(s)...)})
	if size := betweenFences(block); size.End-size.Start > note.MaxFrontmatter {
		return "", frontmatterTooLarge()
	}
	after := note.Parse([]byte(block))
	if p := frontmatterProblem(after); p != nil {
		return "", refuse("bad_frontmatter", "changing %.100q would break the frontmatter (%s); change the value, or edit the text with the replace op", key, p.Message)
	}
	if after.Frontmatter.End != len(block) || !sameProperties(after.Properties, want) {
		return "", refuse("bad_frontmatter", "%.100q cannot be changed alone and exactly as asked, probably because of %s; edit the text with the replace op", key, why)
	}
	return block, nil
}

// indexOf finds a key as typed, else without case, else returns -1.
func indexOf(props note.Properties, key string) int {
	if i := slices.IndexFunc(props, func(p note.Property) bool { return p.Key == key }); i >= 0 {
		return i
	}
	key = name.Fold(key)
	return slices.IndexFunc(props, func(p note.Property) bool { return name.Fold(p.Key) == key })
}

func setProperties(n *note.Note, props ...note.Property) (string, error) {
	return setWithOrigins(n, nil, props...)
}

// setWithOrigins is setProperties for a list whose items cannot be told by their values.
func setWithOrigins(n *note.Note, origins []int, props ...note.Property) (string, error) {
	if err := needSound(n); err != nil {
		return "", err
	}
	want := slices.Clone(n.Properties)
	var added note.Properties
	var updated []int
	key := ""
	for _, p := range props {
		if i := indexOf(n.Properties, p.Key); i < 0 {
			added, key = append(added, p), p.Key
		} else if !sameValue(want[i].Value, p.Value) {
			want[i].Value, updated, key = p.Value, append(updated, i), p.Key
		}
	}
	if added == nil && updated == nil {
		return n.Text, nil
	}
	block, err := rewrite(n, key, append(want, added...), func(s syntax) (splices []splice) {
		for _, i := range updated {
			splices = append(splices, s.update(want[i].Key, n.Properties[i].Value, want[i].Value, origins)...)
		}
		if added != nil {
			splices = append(splices, s.add(added)...)
		}
		return splices
	})
	if err != nil {
		return "", err
	}
	return block + n.Text[n.Frontmatter.End:], nil
}

func removeProperty(n *note.Note, key string) (string, error) {
	if key == "" {
		return "", invalid("key is missing; give the property's name")
	}
	if err := needSound(n); err != nil {
		return "", err
	}
	i := indexOf(n.Properties, key)
	if i < 0 {
		return n.Text, nil
	}
	want := slices.Delete(slices.Clone(n.Properties), i, i+1)
	block, err := rewrite(n, key, want, func(s syntax) []splice { return s.remove(n.Properties[i].Key) })
	if err != nil {
		return "", err
	}
	body := n.Text[n.Frontmatter.End:]
	// The empty block stays if the body's first lines would take its place.
	if inner := betweenFences(block); inner.Start == inner.End && note.Parse([]byte(body)).Frontmatter.End == 0 {
		return body, nil
	}
	return block + body, nil
}

// SetPermalink returns data with permalink declared in its frontmatter.
func SetPermalink(data []byte, permalink string) ([]byte, error) {
	return Apply(data, []Op{{Op: "set_property", Key: "permalink", Value: []byte(quoted(permalink))}})
}
