package read

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// maxAnchors is how many notes' anchors a checker holds that it has read itself.
const maxAnchors = 2048

// linkChecker finds broken links, and seldom reads a target's anchors twice.
type linkChecker struct {
	*reading
	ctx     context.Context
	anchors map[*catalog.Entry]*note.Anchors // of unsaved text, which stands in for the file's
	stored  map[*catalog.Entry]*note.Anchors
}

func (r *reading) linkChecker(ctx context.Context) linkChecker {
	return linkChecker{reading: r, ctx: ctx, anchors: map[*catalog.Entry]*note.Anchors{}, stored: map[*catalog.Entry]*note.Anchors{}}
}

func (c linkChecker) broken(from *catalog.Entry, n *note.Note) ([]Problem, error) {
	var problems []Problem
	filledIn := sync.OnceValue(func() []note.Span { return c.templatePlaceholders(from, n) })
	for _, link := range n.Links {
		message, err := c.fault(from, link)
		if err != nil {
			return nil, err
		}
		if message != "" && !inPlaceholder(filledIn(), link) {
			problems = append(problems, Problem{Kind: kindBrokenLink, Path: from.Path, Line: link.Line, Message: message})
		}
	}
	return problems, nil
}

// fault says what is wrong with a link, or returns "".
func (c linkChecker) fault(from *catalog.Entry, link note.Link) (string, error) {
	to := c.leadsTo(from, link)
	broken, places, err := c.check(from, link, to)
	switch {
	case !broken || slices.ContainsFunc(places, c.isOnDisk):
		return "", err
	case to == nil:
		if hidden, err := c.leadsToIgnored(c.ctx, from, link); hidden || err != nil {
			return "", err
		}
		return fmt.Sprintf("the link to %q leads to no file", link.Target), nil
	}
	what := "heading"
	if link.Anchor[0] == '^' {
		what = "block"
	}
	return fmt.Sprintf("the link to %q is broken: %s has no such %s", link.Target+"#"+link.Anchor, name.Base(to.Path), what), nil
}

// check reports whether a link that leads to a file, or to nil, is broken as far as
// the view can tell. It is not, after all, if one of the places is on the disk.
func (c linkChecker) check(from *catalog.Entry, link note.Link, to *catalog.Entry) (broken bool, unless []place, err error) {
	switch {
	case link.Commented || link.Form == note.Definition || link.OfBase:
		// No reader sees these, and a base may well ask for a note that is yet to be written.
		return false, nil, nil
	case to == nil && c.leadsToListedFolder(from, link):
		return false, nil, nil
	case to == nil:
		return true, append(c.emptyFolders(from, link), c.dotFiles(from, link)...), nil
	case link.Anchor == "" || to.Kind != catalog.Note || !to.HasRecord():
		// Other files have anchors of their own kind, such as a PDF's "page=3".
		return false, nil, nil
	}
	anchors, err := c.anchorsOf(to)
	return err == nil && !anchors.Has(link.Anchor) && !isViewersAnchor(link), nil, err
}

func (c linkChecker) anchorsOf(e *catalog.Entry) (*note.Anchors, error) {
	if unsaved := c.anchors[e]; unsaved != nil {
		return unsaved, nil
	}
	if c.stored[e] == nil {
		n, err := c.Note(e)
		if err != nil {
			return nil, err
		}
		if len(c.stored) == maxAnchors {
			clear(c.stored)
		}
		c.stored[e] = n.Anchors()
	}
	return c.stored[e], nil
}
