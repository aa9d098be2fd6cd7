package read

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/syncd/syncd/engine/internal/bases"
	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/note"
)

// The limits of one expanded read. An embed that is past one stays as it was typed, with the reason.
const (
	maxEmbedDepth = 4
	maxEmbeds     = 1000
	maxEmbedded   = 8 << 20  // bytes filled in, counted again at each depth
	maxEmbedReads = 32 << 20 // bytes of the notes that they come from
)

// An expansion fills in the embeds of one read, all from its revision and within its scope.
type expansion struct {
	*reading
	ctx      context.Context
	deadline time.Time // after which no base is begun

	sources map[*catalog.Entry]*source
	open    []embedded // from the note that was asked for, inward

	embeds, filled, loaded int // against the limits
}

// embedded is the part of a note that an embed shows.
type embedded struct {
	*source
	span note.Span
}

// An unfilled is why an embed is left as it was typed.
type unfilled string

func (u unfilled) Error() string { return string(u) }

// expand replaces a reply's text with what a person sees of that span of the note.
func (r *reading) expand(ctx context.Context, reply *Note, entry *catalog.Entry, n *note.Note, span note.Span) error {
	x := &expansion{
		reading: r, ctx: ctx, deadline: time.Now().Add(bases.MaxTime),
		sources: map[*catalog.Entry]*source{entry: newSource(entry, n)},
	}
	content, err := x.text(embedded{x.sources[entry], span})
	if err != nil {
		return err
	}
	frontmatter := len(reply.Content) - len(reply.Body)
	reply.Content, reply.Body, reply.Bytes = content, content[frontmatter:], []byte(content)
	return nil
}

// text returns a part of a note with its slots filled.
func (x *expansion) text(part embedded) (string, error) {
	x.open = append(x.open, part)
	defer func() { x.open = x.open[:len(x.open)-1] }()
	out := newSplice(part.source, part.span)
	for _, s := range part.slotsIn(part.span) {
		content, err := x.content(part.source, s)
		if err == nil {
			err = x.put(out, s, content)
		}
		if reason, ok := errors.AsType[unfilled](err); ok {
			out.remark(s, "Not filled in: "+string(reason))
		} else if err != nil && !errors.Is(err, errNotText) {
			return "", err
		}
	}
	return out.finish(), nil
}

func (x *expansion) put(out *splice, s slot, content string) error {
	size := out.sizeOf(s, content)
	if x.filled+size > maxEmbedded {
		return errTooMuchEmbedded
	}
	if !out.fill(s, content) {
		return unfilled("it takes more than this line")
	}
	x.filled += size
	return nil
}

var (
	// errNotText is for an embed that is as plain as it can be: an attachment, or a link to nowhere.
	errNotText         = errors.New("there is no text to fill in")
	errTooMuchEmbedded = unfilled(fmt.Sprintf("the embeds come to over %d MiB", maxEmbedded>>20))
)

// content returns what a slot of a note shows.
func (x *expansion) content(in *source, s slot) (string, error) {
	var to *catalog.Entry
	if s.embed != nil {
		if to = x.leadsTo(in.entry, *s.embed); to == nil || to.Kind != catalog.Note && to.Kind != catalog.Base {
			return "", errNotText
		}
	}
	if x.embeds++; x.embeds > maxEmbeds {
		return "", unfilled(fmt.Sprintf("there are over %d embeds", maxEmbeds))
	}
	switch {
	case to == nil:
		return x.table(baseRun{text: s.base, this: in.entry})
	case to.Kind == catalog.Base:
		return x.table(baseRun{saved: to, view: s.embed.Anchor, this: in.entry})
	case len(x.open) > maxEmbedDepth:
		return "", unfilled(fmt.Sprintf("embeds nest over %d deep", maxEmbedDepth))
	}
	return x.notePart(to, s.embed.Anchor)
}

func (x *expansion) table(run baseRun) (string, error) {
	if time.Now().After(x.deadline) {
		return "", unfilled(fmt.Sprintf("the bases before it took over %v", bases.MaxTime))
	}
	run.limit = MaxLimit
	table, err := x.runBase(x.ctx, run)
	if bad, ok := errors.AsType[*fault.Error](err); ok && (bad.Code == fault.CodeInvalidQuery || bad.Code == fault.CodeNotFound) {
		return "", unfilled(bad.Detail)
	} else if err != nil {
		return "", err
	}
	text := table.Markdown()
	if table.Total > len(table.Rows) {
		text += fmt.Sprintf("\nThese are the first %d of %d rows.", len(table.Rows), table.Total)
	}
	return text, nil
}

// notePart returns a note's body, or the section or block that an anchor names.
func (x *expansion) notePart(entry *catalog.Entry, anchor string) (string, error) {
	from, err := x.load(entry)
	if err != nil {
		return "", err
	}
	place, found := from.Find(anchor)
	part := embedded{from, place.Span}
	switch {
	case !found:
		return "", unfilled("the note has no such heading or block")
	case slices.Contains(x.open, part) || len(x.open) == 1 && x.open[0].source == from && anchor == "":
		return "", unfilled("it embeds itself")
	case x.filled+part.span.End-part.span.Start > maxEmbedded:
		return "", errTooMuchEmbedded
	}
	text, err := x.text(part)
	if id, isBlock := note.BlockAnchor(anchor); isBlock {
		text = bareBlock(text, id)
	}
	return text, err
}

// bareBlock takes off a block's ID, and the indent of a nested item, which would be read as code.
func bareBlock(text, id string) string {
	text = strings.TrimRight(text, " \t\r\n")
	if at := len(text) - len("^"+id); at > 0 && strings.EqualFold(text[at:], "^"+id) {
		text = strings.TrimRight(text[:at], " \t\r\n")
	}
	rest := strings.TrimLeft(text, " \t")
	return strings.ReplaceAll(rest, "\n"+text[:len(text)-len(rest)], "\n")
}

// load reads each note once.
func (x *expansion) load(entry *catalog.Entry) (*source, error) {
	if known := x.sources[entry]; known != nil {
		return known, nil
	}
	if !entry.HasRecord() || x.loaded+int(entry.Stat.Size) > maxEmbedReads {
		return nil, unfilled(fmt.Sprintf("the embedded notes come to over %d MiB", maxEmbedReads>>20))
	}
	x.loaded += int(entry.Stat.Size)
	err := x.withNote(x.ctx, entry, func(n *note.Note) error {
		x.sources[entry] = newSource(entry, n)
		return nil
	})
	return x.sources[entry], err
}
