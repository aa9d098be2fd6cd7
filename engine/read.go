package engine

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/vault"
)

// freshenMost is how long a read waits for the index before it goes to the disk alone.
const freshenMost = 2 * time.Second

// ReadRequest asks for a note, or for part of its text.
type ReadRequest struct {
	ID         string // a path with or without ".md", a permalink, or a title
	Section    string // "Heading", "Parent#Child" or "^block-id"
	Occurrence int    // picks among repeated sections, from 1
	Lines      string // "10-40"
}

// Read returns a note, never older than the disk was when it was called.
func (e *Engine) Read(ctx context.Context, c Caller, req ReadRequest) (Note, error) {
	if req.Section != "" && req.Lines != "" {
		return Note{}, errorf(CodeInvalidRequest, "ask for a section or for lines, not both")
	}
	r, entry, n, err := e.readFresh(ctx, c, req.ID, false)
	if err != nil {
		return Note{}, e.failed(err)
	}
	defer r.Close()
	if entry.Is(catalog.TooLarge) {
		return Note{}, errTooLarge(entry.Path)
	}
	if n == nil {
		var leave func()
		if leave, err = e.noteRoom.take(ctx, entry.Stat.Size); err != nil {
			return Note{}, e.failed(err)
		}
		defer leave()
		n, err = r.Note(entry)
	}
	if derivedDamage(err) { // the file itself is still good
		e.committer.reportDamage(err)
		entry, n, err = r.fromDisk(ctx, entry.Path)
	}
	if err != nil {
		return Note{}, e.failed(err)
	}
	reply, err := r.present(entry, n, req)
	return reply, e.failed(err)
}

func errTooLarge(path string) error {
	return errorf(CodeTooLarge, "%q is over the limit of %d MiB for a note; split it in an editor", path, note.MaxSize>>20).at(path)
}

// readFresh finds a file in a view that is no older than the disk. If the index
// cannot be brought up to date, it returns what is on disk, parsed.
func (e *Engine) readFresh(ctx context.Context, c Caller, id string, anyFile bool) (*reading, *catalog.Entry, *note.Note, error) {
	if err := e.presence.err(); err != nil {
		return nil, nil, nil, err
	}
	fresh := e.freshen(ctx, c.scope(), id, anyFile)
	r, err := e.beginRead(ctx, c, Page{}, "note")
	if err != nil {
		return nil, nil, nil, err
	}
	var entry *catalog.Entry
	var n *note.Note
	if f := (finder{e, r.Catalog, r.scope, anyFile}); fresh && !r.stale {
		entry, _, err = f.find(id)
	} else {
		f.cat = e.working.catalog()
		entry, n, err = r.findOnDisk(ctx, f, id)
	}
	if err != nil {
		r.Close()
		return nil, nil, nil, err
	}
	return r, entry, n, nil
}

// freshen has the files that id could mean reconciled, if the view is behind
// them. It reports whether that was done in time.
func (e *Engine) freshen(ctx context.Context, s *scope, id string, anyFile bool) bool {
	v := e.views.take()
	if v == nil {
		return false
	}
	defer v.Release()
	entry, form, _ := finder{e, v.Catalog, s, anyFile}.lookup(id)
	var paths []string
	if entry == nil || form != asPath {
		for _, path := range pathsFor(id, anyFile) {
			if _, err := e.vault.Lstat(path); err == nil && s.has(path) && !e.vault.Skipped(path, false) {
				paths = append(paths, path)
			}
		}
	}
	if entry != nil && !e.matchesDisk(entry) {
		paths = append(paths, entry.Path)
	}
	if entry != nil && len(paths) == 0 {
		return true
	}

	ctx, cancel := context.WithTimeout(ctx, freshenMost)
	defer cancel()
	var err error
	if len(paths) == 0 && !v.Partial { // a title or a permalink, perhaps of a file saved just now
		err = e.reconciler.catchUp(ctx)
	}
	for _, path := range paths {
		done := make(chan struct{})
		e.reconciler.lookAt(path, hint{waiters: []chan struct{}{done}}, true)
		err = cmp.Or(err, e.await(ctx, done))
	}
	return err == nil && e.committer.do(ctx, nil) == nil && e.reconciler.trouble() == nil && e.presence.err() == nil
}

func (e *Engine) matchesDisk(entry *catalog.Entry) bool {
	info, err := e.vault.Lstat(entry.Path)
	if err != nil || entry.Stat != catalog.Stat(info.Stat) || vouches(entry, info) {
		return err == nil && vouches(entry, info)
	}
	hash, _, err := e.readFile(&sighting{path: entry.Path}, nil)
	if entry.Stat.Size > largeNote { // so that its stat vouches for it next time
		e.reconciler.lookAt(entry.Path, hint{}, true)
	}
	return err == nil && hash == entry.Hash
}

func (r *reading) findOnDisk(ctx context.Context, f finder, id string) (*catalog.Entry, *note.Note, error) {
	paths := pathsFor(id, f.anyFile)
	known, _, err := f.lookup(id)
	if known != nil {
		paths = append(paths, known.Path)
	}
	for _, path := range paths {
		if r.scope.has(path) {
			if entry, n, err := r.fromDisk(ctx, path); !isAbsent(err) {
				return entry, n, err
			}
		}
	}
	if err == nil {
		err = f.notFound(id)
	}
	return nil, nil, err
}

// fromDisk reads a file past the view, which makes the reply stale.
func (r *reading) fromDisk(ctx context.Context, path string) (*catalog.Entry, *note.Note, error) {
	r.stale = true
	if info, _ := r.e.vault.Lstat(path); kindOf(path) != catalog.Attachment { // examine reports a failure
		leave, err := r.e.queryRoom.take(ctx, info.Stat.Size)
		if err != nil {
			return nil, nil, err
		}
		defer leave()
	}
	s, err := r.e.examine(path, nil, false)
	switch {
	case err != nil:
		return nil, nil, err
	case s.ignored, errors.Is(s.cause, vault.ErrNotRegular):
		return nil, nil, fs.ErrNotExist
	case s.cause != nil:
		return nil, nil, s.cause
	case s.data == nil:
		return s.entry, &note.Note{}, nil
	}
	return s.entry, parse(path, s.data), nil
}

func (r *reading) present(entry *catalog.Entry, n *note.Note, req ReadRequest) (Note, error) {
	span, err := note.Span{End: len(n.Text)}, error(nil)
	if req.Section != "" {
		span, err = edit.Section(n, req.Section, req.Occurrence)
	} else if req.Lines != "" {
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
		Tags: listOf(n.Tags), Aliases: listOf(n.Aliases), Headings: headingsOf(n.Headings), Problems: listOf(r.fileProblems(entry, n)),
		Links: mapped(n.Links, func(l note.Link) Link { return r.link(entry, l) }),
		Tasks: mapped(n.Tasks, func(t note.Task) Task { return Task{Line: t.Line, Status: t.Status, Text: t.Text} }),
		Observations: mapped(n.Observations, func(o note.Observation) Observation {
			return Observation{o.Category, o.Text, listOf(o.Tags), o.Context, o.Line}
		}),
	}
	if req.Section != "" || req.Lines != "" {
		reply.Bytes = []byte(reply.Content)
	} else {
		reply.Bytes = n.Bytes()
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

func headingsOf(headings []note.Heading) []Heading {
	return mapped(headings, func(h note.Heading) Heading { return Heading{h.Level, h.Text, h.Line} })
}

// mapped never returns nil, so that an empty list is [] in JSON.
func mapped[A, B any](items []A, convert func(A) B) []B {
	out := make([]B, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}

func listOf[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
