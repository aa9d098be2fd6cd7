package bases

import (
	"slices"

	"github.com/syncd/syncd/engine/internal/note"
)

// linkForms says how each way in which a base names a file is read as a link.
var linkForms = map[RefKind]note.LinkForm{RefLink: note.Wiki, RefPath: note.CanvasFile, RefName: note.InBase}

// WithLinks adds to a file that was just parsed the files that its bases name. A
// base that does not parse names none; asking for its table says what is wrong.
func WithLinks(n *note.Note) *note.Note {
	own, line, counted := len(n.Links), 1, 0
	for _, text := range n.Bases() {
		b, err := Parse(text.YAML)
		if err != nil {
			continue
		}
		for _, ref := range b.Refs() {
			span := note.Span{Start: text.Offset(ref.Start), End: text.Offset(ref.End)}
			if form, names := linkForms[ref.Kind]; names {
				line, counted = line+note.LineAt(n.Text[counted:], span.Start-counted)-1, span.Start
				n.Links = append(n.Links, note.Link{
					Form: form, Target: ref.Name, Type: note.LinksTo, OfBase: true, Line: line,
					Span: span, TargetSpan: span, AnchorSpan: note.Span{Start: span.End, End: span.End},
				})
			} else if last := len(n.Links) - 1; ref.Kind == RefAnchor && ref.Target != "" && last >= own {
				n.Links[last].Anchor, n.Links[last].AnchorSpan, n.Links[last].Span.End = ref.Name, span, span.End
			}
		}
	}
	if len(n.Links) > own {
		slices.SortStableFunc(n.Links, func(a, b note.Link) int { return a.Span.Start - b.Span.Start })
	}
	return n
}
