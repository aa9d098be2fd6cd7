package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/bases"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// relinkBases is [Relink] for the links of a file's bases, whose names are escaped for
// a formula and then for YAML. It passes over the other changes.
func relinkBases(n *note.Note, changes []Retarget) (splices []splice, err error) {
	names := map[int]string{} // by the offset of the old one
	for _, c := range changes {
		if !c.Link.OfBase {
			continue
		}
		c.Anchor = cmp.Or(c.Anchor, c.Link.Anchor)
		if c.Link.Form == note.Wiki {
			if _, err := c.splices(n); err != nil { // it holds a name to what a link can spell
				return nil, err
			}
		}
		names[c.Link.TargetSpan.Start] = c.Target
		if c.Link.Anchor != "" {
			names[c.Link.AnchorSpan.Start] = c.Anchor
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	for _, b := range n.Bases() {
		if _, err := bases.Parse(b.YAML); err != nil {
			continue // it has no links
		}
		more, err := rewriteBase(b, func(ref bases.Ref) string { return cmp.Or(names[b.Offset(ref.Start)], ref.Name) })
		if err != nil {
			return nil, err
		}
		splices = append(splices, more...)
	}
	return splices, nil
}

// rewriteBase returns the splices that give a base new names, as [bases.Rewrite] does.
func rewriteBase(b note.BaseText, rename func(bases.Ref) string) (splices []splice, err error) {
	text, err := bases.Rewrite(b.YAML, rename)
	if err != nil {
		return nil, invalid("%v", err)
	}
	if text == b.YAML {
		return nil, nil
	}
	parts := []string{text}
	if len(b.Parts) > 1 {
		if parts = slices.Collect(strings.Lines(text)); len(parts) != len(b.Parts) {
			return nil, invalid("a formula of several lines in a base would need quotes around it; put it on one line")
		}
	}
	for i, part := range b.Parts {
		splices = append(splices, splice{part.Start, part.End, parts[i]})
	}
	return splices, nil
}

// A BaseRenaming is the new name of a tag, a folder or a property, for the bases that name it.
type BaseRenaming struct {
	Kind     bases.RefKind
	From, To string
}

// of returns what a name has become. Tags and folders take along those under them.
func (r BaseRenaming) of(ref bases.Ref) string {
	switch {
	case ref.Kind != r.Kind:
		return ref.Name
	case r.Kind == bases.RefTag:
		return renameUnder(ref.Name, r.From, r.To, name.FoldTag)
	case r.Kind == bases.RefFolder:
		return renameUnder(ref.Name, r.From, r.To, name.Fold)
	case name.Fold(ref.Name) == name.Fold(r.From):
		return r.To
	}
	return ref.Name
}

// renameUnder gives a tag or a path that is from, or is under it, to as its start.
func renameUnder(path, from, to string, fold func(string) string) string {
	depth := strings.Count(from, "/") + 1
	if parts := strings.Split(path, "/"); len(parts) >= depth && fold(strings.Join(parts[:depth], "/")) == fold(from) {
		return strings.Join(append([]string{to}, parts[depth:]...), "/")
	}
	return path
}

// Apply returns the bytes of n with the new name in its bases, or nil if none has the
// old one. It fails if a base that may have it cannot be changed.
func (r BaseRenaming) Apply(n *note.Note) ([]byte, error) {
	var splices []splice
	for _, b := range n.Bases() {
		more, err := rewriteBase(b, r.of)
		if err != nil && strings.Contains(name.Fold(b.YAML), name.Fold(r.From)) {
			return nil, err
		}
		splices = append(splices, more...)
	}
	if splices == nil {
		return nil, nil
	}
	return encode(spliced(n.Text, splices...), n.Encoding)
}

// Unfollowed returns a part of a folder's old path that one of n's bases looks for, as in
// file.path.contains("Books"), and that the new path lacks. It may mean other folders too,
// so it is not for syncd to change.
func (r BaseRenaming) Unfollowed(n *note.Note) (part string) {
	for _, text := range n.Bases() {
		b, err := bases.Parse(text.YAML)
		if err != nil || r.Kind != bases.RefFolder {
			continue
		}
		for _, ref := range b.Refs() {
			if ref.Kind == bases.RefPathPart && strings.Contains(r.From+"/", ref.Name) && !strings.Contains(r.To+"/", ref.Name) {
				return ref.Name
			}
		}
	}
	return ""
}
