package bases

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Rewrite returns a base's text with new names. rename is asked about each [Ref],
// and returns its new name, or else the one that it has.
//
// Every other byte stays as it is, except that a bare YAML value gets quotes if
// the new name needs them. The result is read back, and is returned only if it is
// a base that differs in nothing but those names. The error is an [*Error].
func Rewrite(text string, rename func(Ref) string) (string, error) {
	rewritten, bad := rewrite(text, rename)
	if bad != nil {
		return "", bad
	}
	return rewritten, nil
}

// A splice replaces bytes of a text.
type splice struct {
	from, to int
	with     string
}

// spliced applies splices, which are in order and do not overlap.
func spliced(text string, splices []splice) string {
	var out strings.Builder
	at := 0
	for _, s := range splices {
		out.WriteString(text[at:max(at, s.from)] + s.with)
		at = s.to
	}
	return out.String() + text[at:]
}

func rewrite(text string, rename func(Ref) string) (_ string, bad *Error) {
	defer catch(&bad)
	b, bad := parse(text)
	if bad != nil {
		return "", bad
	}
	var scalars []scalar
	changes := map[*yaml.Node][]splice{}
	for _, ref := range b.Refs() {
		if name := rename(ref); name != ref.Name {
			if changes[ref.in.Node] == nil {
				scalars = append(scalars, ref.in)
			}
			changes[ref.in.Node] = append(changes[ref.in.Node], splice{ref.from, ref.to, ref.spell(name)})
		}
	}
	if len(scalars) == 0 {
		return text, nil
	}

	var splices []splice
	for _, s := range scalars {
		splices = append(splices, s.respell(changes[s.Node], b.isInFlow(s.Node))...)
		s.Value = spliced(s.Value, changes[s.Node]) // b.root is now what the result must say
	}
	result := spliced(text, splices)
	after, bad := parse(result)
	if bad == nil && sameYAML(b.root, after.root) {
		return result, nil
	}
	reason := "the new name cannot be written here without changing the base's meaning"
	if bad != nil {
		reason += " (" + bad.Reason + ")"
	}
	return "", &Error{Line: scalars[0].Line, Reason: reason + "; edit the base by hand"}
}

// respell turns changes to a scalar's value into changes to the file.
func (s scalar) respell(changes []splice, inFlow bool) (splices []splice) {
	offsets := s.offsets()
	if value := spliced(s.Value, changes); s.isPlain() && !canBePlain(value, inFlow) {
		return []splice{{offsets[0], offsets[len(s.Value)], strconv.Quote(value)}}
	}
	for _, c := range changes {
		if s.Style&yaml.SingleQuotedStyle != 0 {
			c.with = strings.ReplaceAll(c.with, "'", "''")
		} else if s.Style&yaml.DoubleQuotedStyle != 0 {
			c.with = escape(c.with, '"')
		}
		splices = append(splices, splice{offsets[c.from], offsets[c.to], c.with})
	}
	return splices
}

// canBePlain asks YAML whether a value without quotes would still be this text.
func canBePlain(value string, inFlow bool) bool {
	trial := "- " + value
	if inFlow {
		trial = "[" + value + "]"
	}
	var read []any
	return yaml.Unmarshal([]byte(trial), &read) == nil && len(read) == 1 && read[0] == any(value)
}

// isInFlow reports whether a node is within YAML's [] or {}.
func (b *Base) isInFlow(n *yaml.Node) bool {
	var within func(parent *yaml.Node) bool
	within = func(parent *yaml.Node) bool {
		return parent.Style&yaml.FlowStyle != 0 && slices.Contains(parent.Content, n) || slices.ContainsFunc(parent.Content, within)
	}
	return within(b.root)
}

func sameYAML(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, sameYAML)
}
