package bases

import (
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// A link leads into the vault, or to a URL.
type link struct {
	Target, Anchor, Text string
	form                 note.LinkForm
	embed, isURL         bool
	from                 *file // nil in a formula, whose links start from the vault's root

	// Worked out when first needed.
	key      string
	to       *file
	resolved bool
}

// vaultRoot stands for a file at the top of the vault.
var vaultRoot = (&catalog.Entry{}).Seal()

// isWikilink reports whether text is one link and nothing else.
func isWikilink(text string) bool {
	inner, opens := strings.CutPrefix(strings.TrimPrefix(text, "!"), "[[")
	inner, closes := strings.CutSuffix(inner, "]]")
	return opens && closes && strings.TrimSpace(inner) != "" && !strings.ContainsAny(inner, "\r\n") && !strings.Contains(inner, "[[") && !strings.Contains(inner, "]]")
}

// parseLink reads "[[Target#Anchor|Text]]", the same without brackets, or a URL.
func parseLink(text string, from *file) *link {
	l := &link{from: from}
	if isWikilink(text) {
		text = text[strings.Index(text, "[[")+2 : len(text)-2]
	} else if strings.Contains(text, "://") || strings.HasPrefix(text, "mailto:") {
		return &link{Target: text, isURL: true, resolved: true}
	}
	text, l.Text, _ = strings.Cut(text, "|")
	l.Target, l.Anchor, _ = strings.Cut(strings.TrimSuffix(text, `\`), "#")
	l.Target = strings.TrimSpace(l.Target)
	return l
}

func linkTo(f *file) *link { return &link{Target: name.TrimNote(f.Path), to: f, resolved: true} }

// inner is what a wikilink has before any "|".
func (l *link) inner() string {
	if l.Anchor != "" {
		return l.Target + "#" + l.Anchor
	}
	return l.Target
}

func (l *link) String() string {
	switch {
	case l.isURL && l.Text == "":
		return l.Target
	case l.isURL:
		return "[" + l.Text + "](" + l.Target + ")"
	case l.Text == "":
		return "[[" + l.inner() + "]]"
	}
	return "[[" + l.inner() + "|" + l.Text + "]]"
}

func (l *link) linkKey() string {
	if l.key == "" {
		l.key = catalog.LinkKey(l.Target)
	}
	return l.key
}

// resolve returns the file that a link leads to, or nil.
func (r *run) resolve(l *link) *file {
	if l.resolved {
		return l.to
	}
	from := vaultRoot
	if l.from != nil {
		from = l.from.Entry
	}
	if l.Target == "" {
		l.to, l.resolved = l.from, true
		return l.to
	}
	// Where a link leads depends on its file's folder alone, and many share one.
	route := route{name.Dir(from.Path), l.Target, l.form}
	to, known := r.routes[route]
	if !known {
		r.step(10)
		to = r.file(r.vault.Resolve(from, note.Link{Target: l.Target, Form: l.form}))
		if len(r.routes) < maxNodes && len(l.Target) < 256 {
			route.target = strings.Clone(route.target)
			r.routes[route] = to
		}
	}
	l.to, l.resolved = to, true
	return to
}

type route struct {
	folder, target string
	form           note.LinkForm
}

// leadsTo is resolve(l) == f. It resolves only a link that has one of f's names.
func (r *run) leadsTo(l *link, f *file) bool {
	return (l.resolved || l.Target == "" || slices.Contains(r.keysOf(f), l.linkKey())) && r.resolve(l) == f
}

// sameTarget reports whether two links lead to one file, or to none by the same text.
func (r *run) sameTarget(a, b *link) bool {
	if f := r.resolve(b); f != nil {
		return r.leadsTo(a, f)
	}
	return a.Target == b.Target && r.resolve(a) == nil
}

// asLink reads an argument that names a file.
func asLink(v value) *link {
	switch v := v.(type) {
	case *link:
		return v
	case *file:
		return linkTo(v)
	case list:
		if len(v) == 1 {
			return asLink(v[0])
		}
		fail("expected one file, link or path, and got a list of %d", len(v))
	}
	return parseLink(toString(v), nil)
}
