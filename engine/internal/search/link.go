package search

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/view"
	"github.com/syncd/syncd/index"
)

// Linking returns the notes, canvases and bases that have a link whose
// catalog.LinkKey is key, in no order.
func Linking(v *view.View, key string) ([]*catalog.Entry, error) {
	postings, err := v.Index.Postings(keyTerm(linkKind, key), nil)
	if err != nil {
		return nil, err
	}
	entries := make([]*catalog.Entry, len(postings))
	for i, p := range postings {
		if entries[i], err = entryOf(v, v.Index.Doc(p.Slot)); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

func entryOf(v *view.View, doc uint32) (*catalog.Entry, error) {
	if e := v.Catalog.ByDoc(doc); e != nil {
		return e, nil
	}
	return nil, fmt.Errorf("%w: document %d belongs to no file", index.ErrDamaged, doc)
}

// resolve returns where a link leads. A hidden target is as good as none.
func (s *Search) resolve(from *catalog.Entry, link note.Link) *catalog.Entry {
	if e := s.view.Catalog.Resolve(from, link); e != nil && s.sees(e) {
		return e
	}
	return nil
}

// named returns the file that an operand names, as a link from the vault's
// root would, and the operand without any anchor or display text.
func (s *Search) named(operand string) (*catalog.Entry, string) {
	root := (&catalog.Entry{}).Seal()
	e := s.resolve(root, note.Link{Target: operand})
	if i := strings.IndexAny(operand, "#|"); e == nil && i > 0 {
		return s.named(operand[:i])
	}
	return e, operand
}

// linksTo returns the test for a link to the operand, and the terms that a
// note with such a link has one of. If no file has that name, the links that
// ask for it still count.
func (s *Search) linksTo(ctx context.Context, typed string) (leads func(*catalog.Entry, note.Link) bool, terms []string, err error) {
	target, operand := s.named(typed)
	rest, _, _ := strings.Cut(typed[len(operand):], "|")
	reaches, err := s.anchorTest(ctx, target, strings.TrimSpace(strings.TrimPrefix(rest, "#")))
	keys := []string{catalog.LinkKey(operand)}
	if target != nil {
		keys = s.view.Catalog.LinkKeys(target)
	}
	isKey := map[string]bool{}
	for _, key := range keys {
		isKey[key], terms = true, append(terms, keyTerm(linkKind, key))
	}
	wanted := "/" + name.TrimNote(name.Fold(operand))
	return func(from *catalog.Entry, link note.Link) bool {
		return link.Target != "" && isKey[catalog.LinkKey(link.Target)] && s.resolve(from, link) == target &&
			(target != nil || strings.HasSuffix("/"+name.TrimNote(name.Fold(link.Target)), wanted)) && reaches(link.Anchor)
	}, terms, err
}

// anchorTest returns the test for a link's anchor that leads where want does in
// the target, however it is spelled. If want leads nowhere, it is for the same words.
func (s *Search) anchorTest(ctx context.Context, target *catalog.Entry, want string) (_ func(string) bool, err error) {
	if want == "" {
		return func(string) bool { return true }, nil
	}
	anchors := new(note.Note).Anchors()
	if target != nil && target.HasRecord() {
		err = s.req.WithMemory(ctx, target, func() error {
			n, err := s.view.Note(target)
			if err == nil {
				anchors = n.Anchors()
			}
			return err
		})
	}
	place := func(anchor string) string {
		if id, ok := note.BlockAnchor(anchor); ok {
			return "^" + strings.ToLower(id)
		}
		if parts, _ := anchors.Follow(anchor); len(parts) > 0 {
			return "#" + strconv.Itoa(parts[len(parts)-1].Heading)
		}
		return note.HeadingKey(anchor)
	}
	wanted := place(want)
	return func(anchor string) bool { return anchor != "" && place(anchor) == wanted }, err
}

// linkedFrom returns the test for a file that the operand links to.
func (s *Search) linkedFrom(ctx context.Context, operand string) (_ func(*catalog.Entry) bool, err error) {
	targets := map[*catalog.Entry]bool{}
	if source, _ := s.named(operand); source != nil {
		err = s.req.WithMemory(ctx, source, func() error {
			n, err := s.view.Note(source)
			if err != nil {
				return err
			}
			for _, link := range n.Links {
				if link.Target != "" {
					targets[s.resolve(source, link)] = true
				}
			}
			return nil
		})
	}
	return func(e *catalog.Entry) bool { return targets[e] }, err
}
