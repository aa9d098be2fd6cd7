package read

import (
	"context"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/slice"
)

// ReadRequest asks for a note, or for part of its text.
//
//syncd:public
type ReadRequest struct {
	ID         string // a path with or without ".md", a permalink, a title, a file name, an alias, or "[[Note#Heading]]"
	Section    string // "Heading", "Parent#Child" or "^block-id"
	Occurrence int    // picks among repeated sections, from 1
	Lines      string // "10-40"
	Expand     bool   // fill in embedded notes and bases; Content, Body and Bytes are then not the file's
}

// Read returns a note, or part of its text.
func (vw *View) Read(ctx context.Context, req ReadRequest) (Note, error) {
	if req.Section != "" && req.Lines != "" {
		return Note{}, fault.Errorf(fault.CodeInvalidRequest, "ask for a section or for lines, not both")
	}
	if req.Occurrence > 1 && req.Section == "" {
		return Note{}, fault.Errorf(fault.CodeInvalidRequest, "occurrence picks among the sections of one name; give the section too")
	}
	r, entry, n, err := vw.readFresh(ctx, req.ID, false)
	if err != nil {
		return Note{}, vw.q.committer.Failed(err)
	}
	defer r.Close()
	if entry.Is(catalog.TooLarge) {
		return Note{}, fault.NoteTooLarge(entry.Path)
	}
	if n == nil {
		var leave func()
		if leave, err = vw.q.locks.NoteMemory.Take(ctx, entry.Stat.Size); err != nil {
			return Note{}, vw.q.committer.Failed(err)
		}
		defer leave()
		n, err = r.Note(entry)
	}
	if fault.IsDerivedDamage(err) && vw.held == nil { // the file itself is still good
		vw.q.committer.ReportDamage(err)
		entry, n, err = r.fromDisk(ctx, entry.Path)
	}
	if err != nil {
		return Note{}, vw.q.committer.Failed(err)
	}
	reply, err := r.present(ctx, entry, n, req)
	return reply, vw.q.committer.Failed(err)
}

func (r *reading) present(ctx context.Context, entry *catalog.Entry, n *note.Note, req ReadRequest) (Note, error) {
	span, err := note.Span{End: len(n.Text)}, error(nil)
	anchor := r.lookup.In(r.Catalog, r.scope, false).Anchor(req.ID)
	switch {
	case anchor != "" && req.Section+req.Lines != "":
		err = fault.Errorf(fault.CodeInvalidRequest, "%q names a section already; leave out section and lines, or name only the note", req.ID)
	case anchor != "":
		span, err = edit.Anchored(n, anchor)
	case req.Section != "":
		span, err = edit.Section(n, req.Section, req.Occurrence)
	case req.Lines != "":
		span, err = edit.Lines(n, req.Lines)
	}
	if err != nil {
		return Note{}, err
	}
	properties, err := n.Properties.MarshalJSON()
	reply := Note{
		Snapshot: r.snapshot(), Summary: r.summary(entry), Properties: properties,
		Content: n.Text[span.Start:span.End], ContentLine: note.LineAt(n.Text, span.Start),
		Body: n.Text[min(span.End, max(span.Start, n.Frontmatter.End)):span.End], BodyLine: note.LineAt(n.Text, n.Frontmatter.End),
		Tags: slice.OrEmpty(n.Tags), Aliases: slice.OrEmpty(n.Aliases), Headings: fault.Headings(n.Headings), Problems: slice.OrEmpty(r.fileProblems(entry, n)),
		Links:  slice.Map(n.Links, func(l note.Link) Link { return r.link(entry, l) }),
		Tasks:  slice.Map(n.Tasks, r.taskReader().read),
		Fields: slice.Map(n.Fields, func(f note.Field) Field { return Field{Key: f.Key, Value: f.Value, Line: f.Line} }),
		Observations: slice.Map(n.Observations, func(o note.Observation) Observation {
			return Observation{o.Category, o.Text, slice.OrEmpty(o.Tags), o.Context, o.Line}
		}),
	}
	if anchor+req.Section+req.Lines != "" {
		reply.Bytes = []byte(reply.Content)
	} else {
		reply.Bytes = n.Bytes()
	}
	if req.Expand && err == nil {
		err = r.expand(ctx, &reply, entry, n, span)
	}
	return reply, err
}

// link resolves a link. One that leads out of the caller's scope leads nowhere.
func (r *reading) link(from *catalog.Entry, l note.Link) Link {
	link := Link{Target: l.Target, Anchor: l.Anchor, Text: l.Text, Type: l.Type, Embed: l.Embed, Line: l.Line}
	if to := r.leadsTo(from, l); to != nil {
		path := to.Path
		link.Resolved = &path
	}
	return link
}
