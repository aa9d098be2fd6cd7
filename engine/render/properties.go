package render

import (
	"cmp"
	"fmt"
	"html"
	"slices"
	"strings"
	"unicode"

	"github.com/syncd/syncd/engine/internal/lazy"
	"github.com/syncd/syncd/engine/internal/note"
)

// Property is one key of a note's frontmatter, ready to be shown.
type Property struct {
	Key  string `json:"key"`
	Line int    `json:"line"`
	HTML string `json:"html" doc:"Its value as it was typed, with links and tags live; sanitised"`
}

// outsideLink matches "[text](URL)", or a URL by itself.
var outsideLink = lazy.Regexp(`\[([^\[\]]*)\]\((https?://(?:[^\s()]|\([^\s()]*\))+)\)|https?://[^\s<>]*[^\s<>.,;]`)

// A frontmatter is the properties of one note being rendered.
type frontmatter struct {
	page    *page
	leadsTo map[linkName]string // for each link that the index found in them
	tags    map[string]bool     // the note's, in lower case
}

type linkName struct {
	form   note.LinkForm
	target string
}

func (p *page) properties(s *source) []Property {
	f := frontmatter{page: p, leadsTo: map[linkName]string{}, tags: map[string]bool{}}
	for i, l := range s.Links {
		if l.Span.Start < s.Frontmatter.End {
			f.leadsTo[linkName{l.Form, l.Target}] = s.leadsTo[i]
		}
	}
	for _, tag := range s.Tags {
		f.tags[strings.ToLower(tag)] = true
	}
	shown := make([]Property, len(s.Properties))
	for i, property := range s.Properties {
		isTags := strings.EqualFold(property.Key, "tags") || strings.EqualFold(property.Key, "tag")
		shown[i] = Property{Key: property.Key, Line: property.Line, HTML: sanitise(f.value(property.Value, isTags))}
	}
	return shown
}

func (f frontmatter) value(v note.Value, isTags bool) string {
	var chips []string
	switch {
	case len(v.Items) == 1 && len(v.Items[0].Items) == 1 && v.Items[0].Items[0].Text != "": // to YAML, an unquoted [[link]]
		return f.text("[[" + v.Items[0].Items[0].Text + "]]")
	case isTags && v.Text != "":
		for _, word := range strings.FieldsFunc(v.Text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
			if tag := strings.TrimPrefix(word, "#"); f.tags[strings.ToLower(tag)] {
				chips = append(chips, tagLink(tag))
			} else {
				chips = append(chips, html.EscapeString(word))
			}
		}
		return strings.Join(chips, " ")
	case v.Kind != note.Null && v.Text != "":
		return f.text(v.Text)
	}
	for _, item := range v.Items {
		if isTags {
			chips = append(chips, f.value(item, true))
		} else {
			chips = append(chips, `<span class="md-chip">`+f.value(item, false)+"</span>")
		}
	}
	for _, field := range v.Fields {
		chips = append(chips, fmt.Sprintf(`<span class="md-chip"><span class="md-quiet">%s</span> %s</span>`, html.EscapeString(field.Key), f.value(field.Value, false)))
	}
	if chips == nil {
		return `<span class="md-quiet">—</span>`
	}
	return `<div class="md-chips">` + strings.Join(chips, "") + "</div>"
}

// text returns a scalar, with the links into the vault that the index found in it.
func (f frontmatter) text(text string) string {
	if !strings.Contains(text, "[") {
		return withOutsideLinks(text)
	}
	parsed, _ := note.ParseMarkup(text)
	var out strings.Builder
	at := 0
	for _, l := range parsed.Links {
		if to, indexed := f.leadsTo[linkName{l.Form, l.Target}]; indexed && l.Span.Start >= at && parsed.Text == text {
			out.WriteString(withOutsideLinks(text[at:l.Span.Start]) + f.page.link(to, l.Anchor, cmp.Or(l.Text, labelOf(l))))
			at = l.Span.End
		}
	}
	return out.String() + withOutsideLinks(text[at:])
}

func withOutsideLinks(text string) string {
	var out strings.Builder
	at := 0
	for _, match := range outsideLink().FindAllStringSubmatchIndex(text, -1) {
		label, to := text[match[0]:match[1]], text[match[0]:match[1]]
		if match[2] >= 0 {
			to = text[match[4]:match[5]]
			label = cmp.Or(text[match[2]:match[3]], to)
		}
		fmt.Fprintf(&out, `%s<a href="%s">%s</a>`, html.EscapeString(text[at:match[0]]), address([]byte(to)), html.EscapeString(label))
		at = match[1]
	}
	return out.String() + html.EscapeString(text[at:])
}

// brokenFrontmatter returns frontmatter that has a problem, as it was typed, and otherwise "".
func (s *source) brokenFrontmatter() string {
	if s.FrontmatterTooLarge() || !slices.ContainsFunc(s.Problems, func(p note.Problem) bool { return p.Kind == "frontmatter" }) {
		return ""
	}
	return s.Text[:s.Frontmatter.End]
}
