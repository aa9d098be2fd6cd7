package edit

import (
	"cmp"

	"github.com/syncd/syncd/engine/internal/bases"
	"github.com/syncd/syncd/engine/internal/note"
)

// relinkBase is [Relink] for a base, whose names are escaped for a formula and
// then for YAML.
func relinkBase(n *note.Note, changes []Retarget) ([]byte, error) {
	names := map[int]string{} // by the offset of the old one
	for _, c := range changes {
		c.Anchor = cmp.Or(c.Anchor, c.Link.Anchor)
		if c.Link.Form == note.Wiki {
			if _, err := c.splices(n); err != nil { // it holds a name to what a link can spell
				return nil, err
			}
		}
		if names[c.Link.TargetSpan.Start] = c.Target; c.Link.Anchor != "" {
			names[c.Link.AnchorSpan.Start] = c.Anchor
		}
	}
	text, err := bases.Rewrite(n.Text, func(ref bases.Ref) string { return cmp.Or(names[ref.Start], ref.Name) })
	if err != nil {
		return nil, invalid("%v", err)
	}
	return encode(text, n.Encoding)
}
