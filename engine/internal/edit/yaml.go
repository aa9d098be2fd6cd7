package edit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/syncd/syncd/engine/internal/note"
)

// find returns the index of key's node in the root, or -1.
func (y *yamlText) find(key string) int {
	for i := 0; y.root.Kind == yaml.MappingNode && i < len(y.root.Content); i += 2 {
		if y.root.Content[i].Value == key {
			return i
		}
	}
	return -1
}

func (y *yamlText) add(props note.Properties) []splice {
	if isFlow(y.root) {
		var entries []string
		for _, p := range props {
			style := yaml.Style(0)
			if len(y.root.Content) > 0 {
				style = y.root.Content[0].Style // so that JSON stays JSON
			}
			entries = append(entries, yamlInline(stringValue(p.Key), style, true)+": "+yamlInline(p.Value, style, true))
		}
		return []splice{y.insertInFlow(y.root, len(y.root.Content), entries)}
	}
	margin := ""
	if y.root.Kind == yaml.MappingNode {
		margin = y.margin(y.starts[y.root])
	}
	var b strings.Builder
	for _, p := range props {
		head, tail := yamlBlock(p.Value, margin, y.eol)
		b.WriteString(margin + yamlKey(p.Key, false) + ":" + head + tail + y.eol)
	}
	return []splice{{len(y.text), len(y.text), b.String()}}
}

func (y *yamlText) remove(key string) []splice {
	i := y.find(key)
	if i < 0 {
		return nil
	}
	if isFlow(y.root) {
		return []splice{y.removeFromFlow(y.root, i, i+2)}
	}
	return []splice{{lineStart(y.text, y.starts[y.root.Content[i]]), nextLine(y.text, y.end(y.root.Content[i+1])), ""}}
}

func (y *yamlText) update(key string, old, value note.Value, origins []int) []splice {
	i := y.find(key)
	if i < 0 {
		return nil
	}
	k, v := y.root.Content[i], y.root.Content[i+1]
	start, end := y.starts[v], y.end(v)
	oneLine := lineStop(y.text, y.starts[k]) >= end
	switch {
	case v.Kind == yaml.SequenceNode && value.Kind == note.List && len(old.Items) == len(v.Content) && (isFlow(v) || len(value.Items) > 0) && !y.isBareLink(v):
		return y.updateList(v, old.Items, value.Items, origins)
	case isFlow(y.root), isFlow(v) && value.Kind == note.Map:
		return []splice{y.overwrite(v, value, isFlow(y.root))}
	case oneLine && v.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0 && len(value.Items)+len(value.Fields) == 0:
		return []splice{y.overwrite(v, value, false)}
	}
	// The value changes shape; a comment on the key's line stays there.
	colon := min(y.past(y.end(k), " \t")+1, end)
	comment := y.text[end:lineStop(y.text, end)]
	if first := y.text[colon:lineStop(y.text, colon)]; !oneLine && (start >= colon+len(first) || v.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0) {
		comment = ""
		if strings.Contains(first, " #") {
			comment = first[strings.Index(first, " #"):]
		}
	}
	if blank(comment) {
		comment = ""
	}
	head, tail := yamlBlock(value, y.margin(y.starts[k]), y.eol)
	return []splice{{colon, lineStop(y.text, end), head + comment + tail}}
}

// isBareLink reports whether a list is a [[link]] without quotes.
func (y *yamlText) isBareLink(list *yaml.Node) bool {
	return len(list.Content) == 1 && len(list.Content[0].Content) == 1 && strings.HasPrefix(y.text[y.starts[list]:], "[["+list.Content[0].Content[0].Value+"]]")
}

// overwrite puts value, on one line, where n is, quoted as n was.
func (y *yamlText) overwrite(n *yaml.Node, value note.Value, inFlow bool) splice {
	s := splice{y.starts[n], y.end(n), y.respell(n, value, inFlow)}
	if s.start > 0 && absent(n) && y.text[s.start-1] != ' ' {
		s.text = " " + s.text
		if blank(y.text[s.end:lineStop(y.text, s.end)]) {
			s.end = lineStop(y.text, s.end)
		}
	}
	return s
}

// respell writes value as n is written. The placeholders that it has from n are
// neither escaped nor a reason for quotes, since a template is filled in as text.
func (y *yamlText) respell(n *yaml.Node, value note.Value, inFlow bool) string {
	const standIn = "xPLACEHOLDERx"
	kept := note.Placeholders(value.Text)
	typed := y.text[y.starts[n]:max(y.starts[n], y.end(n))]
	if kept == nil || strings.Contains(value.Text, standIn) || !slices.EqualFunc(kept, note.Placeholders(typed), func(a, b note.Span) bool {
		return value.Text[a.Start:a.End] == typed[b.Start:b.End]
	}) {
		return yamlInline(value, n.Style, inFlow)
	}
	var splices []splice
	for _, s := range kept {
		splices = append(splices, splice{s.Start, s.End, standIn})
	}
	parts := strings.Split(yamlInline(stringValue(spliced(value.Text, splices...)), n.Style, inFlow), standIn)
	for i, s := range kept {
		parts[i] += value.Text[s.Start:s.End]
	}
	return strings.Join(parts, "")
}

// insertInFlow adds entries before child i of a [list] or {map}, parted as its
// first two are.
func (y *yamlText) insertInFlow(n *yaml.Node, i int, entries []string) splice {
	comma, step := ", ", 1
	if n.Kind == yaml.MappingNode {
		step = 2
	}
	if len(n.Content) > step {
		from := y.end(n.Content[step-1])
		if gap := y.text[from:max(from, y.starts[n.Content[step]])]; len(gap) <= maxIndent && strings.TrimSpace(gap) == "," {
			comma = gap
		}
	}
	text := strings.Join(entries, comma)
	switch {
	case len(n.Content) == 0:
		return splice{y.bare(n) + 1, y.bare(n) + 1, text}
	case i < len(n.Content):
		return splice{y.starts[n.Content[i]], y.starts[n.Content[i]], text + comma}
	}
	at := y.end(n.Content[i-1])
	return splice{at, at, comma + text}
}

// removeFromFlow removes children [from, to) of a [list] or {map}, and a comma each.
func (y *yamlText) removeFromFlow(n *yaml.Node, from, to int) splice {
	start, end := y.starts[n.Content[from]], y.end(n.Content[to-1])
	switch {
	case to < len(n.Content):
		end = y.starts[n.Content[to]]
	case from == 0:
		start, end = y.bare(n)+1, y.end(n)-1
	default:
		// With a comment in the gap the comma before stays, as a trailing one.
		if before := y.end(n.Content[from-1]); before <= start && !strings.Contains(y.text[before:start], "#") {
			start = before
		} else if strings.HasPrefix(y.text[end:], ",") {
			end++
		}
	}
	return splice{start, max(start, end), ""}
}
