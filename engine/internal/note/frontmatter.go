package note

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/adrg/frontmatter"
	"go.yaml.in/yaml/v3"
)

// MaxFrontmatter is the most that frontmatter may hold, with its aliases expanded.
const MaxFrontmatter = 1 << 20

// syntax is a language that frontmatter is written in. Both decode to a
// [yaml.Node], which keeps the order of keys and the place of each value.
type syntax struct {
	name, fence string
	unmarshal   frontmatter.UnmarshalFunc
	// startsKey reports whether a line starts a top-level key, given the first
	// line of the key before it.
	startsKey func(line, previous string) bool
}

// syntaxError is a fault in frontmatter, at an offset in the text that was decoded.
type syntaxError struct {
	offset  int
	message string
}

func (e *syntaxError) Error() string { return e.message }

// frontmatter reads the block at the top, and returns the body's first line.
func (p *parser) frontmatter() int {
	var lang syntax
	switch {
	case strings.HasPrefix(p.text, "---"):
		lang = syntax{"YAML", "---", unmarshalYAML, startsYAMLKey}
	case strings.HasPrefix(p.text, "+++"):
		lang = syntax{"TOML", "+++", unmarshalTemplateTOML, startsTOMLKey}
	default:
		return 1
	}
	if !p.isFence(1, lang.fence) {
		return 1
	}
	b, found := p.findBlock(lang.fence)
	if !found {
		return 1
	}
	p.note.Frontmatter = p.lines.span(1, b.closing)
	p.readProperties(lang, b)
	p.readNames()
	return b.closing + 1
}

// readProperties reads a block: as a whole if it parses, and else one top-level
// key at a time.
func (p *parser) readProperties(lang syntax, b block) {
	start, last := p.lines.span(1, 1).End, b.closing-1
	spare := MaxFrontmatter - len(b.data)
	r := propertyReader{parser: p, lang: lang, spare: spare}
	err := errTooLarge()
	if spare >= 0 {
		if p.note.Properties, err = r.read(b.data, start); err == nil {
			return
		}
	}
	r.spare = spare
	fault := r.salvage(last, start+err.offset)
	p.problem("frontmatter", max(2, min(last, p.lines.at(fault))), fmt.Sprintf(
		"the %s frontmatter cannot be read as a whole: %s; only the keys that parse alone are used", lang.name, err.message))
}

// salvage keeps the top-level keys that parse alone; of a repeated one, the
// first. It returns the offset of the fault, which it may know better: a parser
// often notices an unclosed quote only many lines later.
func (r *propertyReader) salvage(last, fault int) int {
	const maxFailures = 1000 // by then, this is not frontmatter
	p, lang := r.parser, r.lang
	seen, room, failures := map[string]bool{}, MaxFrontmatter, 0
	for first := 2; first <= last && room > 0 && failures < maxFailures; {
		next, opening := first+1, p.lines.content(p.text, first).of(p.text)
		for next <= last && !lang.startsKey(p.lines.content(p.text, next).of(p.text), opening) {
			next++
		}
		part := p.lines.span(first, next-1)
		if first = next; part.End-part.Start > room {
			continue
		}
		room -= part.End - part.Start
		links := len(p.note.Links)
		properties, err := r.read([]byte(part.of(p.text)), part.Start)
		if err != nil {
			if failures++; failures == 1 && part.Start <= fault {
				fault = part.Start + err.offset
			}
		}
		for _, property := range properties {
			if seen[property.Key] {
				p.note.Links = p.note.Links[:links]
				continue
			}
			seen[property.Key] = true
			p.note.Properties = append(p.note.Properties, property)
		}
	}
	if len(p.note.Links) == 0 {
		p.note.Links = nil
	}
	return fault
}

func errTooLarge() *syntaxError {
	return &syntaxError{message: overLimit}
}

const overLimit = "it is larger than 1 MiB, expanded"

// FrontmatterTooLarge reports whether the frontmatter is over [MaxFrontmatter].
func (n *Note) FrontmatterTooLarge() bool {
	return n != nil && slices.ContainsFunc(n.Problems, func(p Problem) bool {
		return p.Kind == "frontmatter" && strings.Contains(p.Message, overLimit)
	})
}

// decode parses whole lines of frontmatter. It turns their CR line ends into
// LF in place, which moves no offset.
func (lang syntax) decode(lines []byte) (*yaml.Node, *syntaxError) {
	if i := bytes.IndexByte(lines, 0); i >= 0 {
		return nil, &syntaxError{i, "it holds a NUL character"}
	}
	if bytes.IndexByte(lines, '\r') >= 0 {
		for i, c := range lines {
			if c == '\r' && (i+1 == len(lines) || lines[i+1] != '\n') {
				lines[i] = '\n'
			}
		}
	}
	root := new(yaml.Node)
	if err := lang.unmarshal(lines, root); err != nil {
		fault := &syntaxError{message: err.Error()}
		errors.As(err, &fault)
		return nil, fault
	}
	return root, nil
}

// readNames takes the title, permalink, aliases and tags from the properties.
func (p *parser) readNames() {
	n := p.note
	title, _ := n.Properties.Get("title")
	permalink, _ := n.Properties.Get("permalink")
	n.Title, n.Permalink = shortened(strings.TrimSpace(title.Text)), strings.TrimSpace(permalink.Text)
	if isPlaceholder(n.Title) {
		n.Title = ""
	}
	if isPlaceholder(n.Permalink) {
		n.Permalink = ""
	}
	for _, property := range n.Properties {
		switch key := property.Key; {
		case strings.EqualFold(key, "tags"), strings.EqualFold(key, "tag"):
			for _, item := range listItems(property.Value) {
				n.Tags = append(n.Tags, SplitTags(item)...)
			}
		case strings.EqualFold(key, "aliases"), strings.EqualFold(key, "alias"):
			n.Aliases = append(n.Aliases, slices.DeleteFunc(listItems(property.Value), isPlaceholder)...)
		}
	}
}

// MaxTitle bounds a title, which a reply may repeat for each of a note's links.
const MaxTitle = 1024

func shortened(title string) string {
	if len(title) <= MaxTitle {
		return title
	}
	return strings.ToValidUTF8(title[:MaxTitle], "") + "…"
}

// listItems returns the texts of a list, or of one string with commas.
func listItems(v Value) []string {
	var items []string
	keep := func(s string) {
		if s = strings.TrimSpace(s); s != "" {
			items = append(items, s)
		}
	}
	for _, item := range v.Items {
		keep(item.Text)
	}
	for item := range strings.SplitSeq(MaskPlaceholders(v.Text), ",") {
		keep(Unmask(item))
	}
	return items
}

// SplitTags returns the tags in one string of a tags property, without "#".
// A word that holds a placeholder is none yet.
func SplitTags(s string) []string {
	var tags []string
	for word := range strings.FieldsSeq(strings.ReplaceAll(MaskPlaceholders(s), ",", " ")) {
		if tag := strings.TrimLeft(word, "#"); tag != "" && !IsMasked(tag) {
			tags = append(tags, tag)
		}
	}
	return tags
}
