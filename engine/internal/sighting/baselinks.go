package sighting

import (
	"github.com/syncd/syncd/engine/internal/bases"
	"github.com/syncd/syncd/engine/internal/note"
)

// baseForms says how each way in which a base names a file is read as a link.
var baseForms = map[bases.RefKind]note.LinkForm{bases.RefLink: note.Wiki, bases.RefPath: note.CanvasFile, bases.RefName: note.InBase}

// parseBase reads a base, whose links are the files that it names. One that does
// not parse has none; asking for its table says what is wrong.
func parseBase(data []byte) *note.Note {
	n := note.ParseBase(data)
	b, err := bases.Parse(n.Text)
	if err != nil {
		return n
	}
	line, counted := 1, 0
	for _, ref := range b.Refs() {
		span := note.Span{Start: ref.Start, End: ref.End}
		if form, names := baseForms[ref.Kind]; names {
			line, counted = line+note.LineAt(n.Text[counted:], ref.Start-counted)-1, ref.Start
			n.Links = append(n.Links, note.Link{
				Form: form, Target: ref.Name, Type: note.LinksTo, Line: line,
				Span: span, TargetSpan: span, AnchorSpan: note.Span{Start: ref.End, End: ref.End},
			})
		} else if last := len(n.Links) - 1; ref.Kind == bases.RefAnchor && ref.Target != "" && last >= 0 {
			n.Links[last].Anchor, n.Links[last].AnchorSpan, n.Links[last].Span.End = ref.Name, span, ref.End
		}
	}
	return n
}
