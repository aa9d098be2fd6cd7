package write

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/merge"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/position"
	"github.com/syncd/syncd/engine/internal/scope"
	"github.com/syncd/syncd/engine/internal/slice"
)

// PreviewRequest asks what some refactorings would do, for an editor that will do it itself.
//
//syncd:public
type PreviewRequest struct {
	Writes  []Write            // each a Move, RenameHeading, RenameTag, RenameProperty or Extract
	Unsaved []position.Unsaved // these stand in for their files
	Unit    position.Unit
}

// Preview is a refactoring as an editor carries it out: first Created, then Edited,
// then each of Moved in turn.
//
//syncd:public
type Preview struct {
	Revision uint64             `json:"revision"`
	Created  []position.Unsaved `json:"created"`
	Edited   []EditedFile       `json:"edited"`
	Moved    []MovedFile        `json:"moved"`
	Skipped  []Skipped          `json:"skipped"`
	Warnings []string           `json:"warnings"`
}

// EditedFile is the edits of one file, under the path that it has before any move.
//
//syncd:public
type EditedFile struct {
	Path  string              `json:"path"`
	Edits []position.TextEdit `json:"edits"`
}

// MovedFile is a file or a folder that gets a new path.
//
//syncd:public
type MovedFile struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Preview plans refactorings as a dry run does, but over unsaved texts, and writes
// nothing. Files outside the caller's scope are left out of the reply.
func (wr *Writer) Preview(ctx context.Context, c scope.Caller, req PreviewRequest) (Preview, error) {
	if err := wr.MayWrite(c); err != nil { // the editor would make what a token may only propose
		return Preview{}, wr.committer.Failed(err)
	}
	if !req.Unit.Known() {
		return Preview{}, fault.Errorf(fault.CodeInvalidRequest, "the unit is %.20q; give utf-8, utf-16 or utf-32", req.Unit)
	}
	if len(req.Writes) == 0 || len(req.Writes) > MaxBatch {
		return Preview{}, fault.Errorf(fault.CodeInvalidRequest, "give from 1 to %d writes", MaxBatch)
	}
	for _, w := range req.Writes {
		switch w.(type) {
		case Move, RenameHeading, RenameTag, RenameProperty, Extract:
		default:
			return Preview{}, fault.Errorf(fault.CodeInvalidRequest, "only a move, a renaming or an extraction has a preview; make a dry run of any other write")
		}
	}
	var preview Preview
	writes := slices.Concat([]Write{overlay(req.Unsaved)}, req.Writes, []Write{collect{request: req, into: &preview}})
	batch, err := wr.run(ctx, c, writes, WriteOptions{DryRun: true}, false)
	if err != nil {
		return Preview{}, wr.committer.Failed(err)
	}
	preview.Revision, preview.Skipped, preview.Warnings = batch.Revision, []Skipped{}, []string{}
	for _, r := range batch.Results {
		preview.Skipped, preview.Warnings = append(preview.Skipped, r.Skipped...), append(preview.Warnings, r.Warnings...)
	}
	return preview, nil
}

// overlay opens a preview. It makes the plan believe that it read these texts from the disk.
type overlay []position.Unsaved

func (o overlay) plan(p *plan) (Result, error) {
	if err := p.needIndex(); err != nil {
		return Result{}, err
	}
	for _, u := range o {
		if !name.IsNote(u.Path) || p.checkTarget(u.Path) != nil {
			continue // an editor may hold files that are no part of the vault, or of the scope
		}
		if len(u.Text) > MaxNoteSize {
			return Result{}, fault.NoteTooLarge(u.Path)
		}
		f := newFile(u.Path, []byte(u.Text))
		p.found[u.Path] = f
		p.setFile(f)
		p.track(f, nil)
		if err := p.count(f); err != nil {
			return Result{}, err
		}
	}
	return Result{}, nil
}

// collect ends a preview. It turns the plan's steps into edits.
type collect struct {
	request PreviewRequest
	into    *Preview
}

func (c collect) plan(p *plan) (Result, error) {
	preview := Preview{Created: []position.Unsaved{}, Edited: []EditedFile{}}
	origin := map[string]string{} // the first path of each file that has moved, by its path now
	first, last := map[string]*file{}, map[string]*file{}
	for _, s := range p.steps {
		if s.from != "" {
			preview.Moved = append(preview.Moved, MovedFile{From: s.from, To: s.path})
			for _, f := range s.carried {
				origin[f.path] = cmp.Or(origin[s.source(f)], s.source(f))
				delete(origin, s.source(f))
			}
		} else if path := cmp.Or(origin[s.path], s.path); p.scope.Has(path) {
			first[path], last[path] = cmp.Or(first[path], s.old), s.next
		}
	}
	for _, path := range slices.Sorted(maps.Keys(first)) {
		if !first[path].exists() {
			preview.Created = append(preview.Created, position.Unsaved{Path: path, Text: last[path].text()})
			continue
		}
		mark := c.byteOrderMark(path)
		if edits := merge.Edits(mark+first[path].text(), mark+last[path].text(), c.request.Unit); len(edits) > 0 {
			preview.Edited = append(preview.Edited, EditedFile{Path: path, Edits: edits})
		}
	}
	preview.Moved = slice.OrEmpty(preview.Moved)
	*c.into = preview
	return Result{}, nil
}

// byteOrderMark returns the mark if an editor has it in its text, and so counts it as a column.
func (c collect) byteOrderMark(path string) string {
	const mark = "\ufeff"
	if slices.ContainsFunc(c.request.Unsaved, func(u position.Unsaved) bool { return u.Path == path && strings.HasPrefix(u.Text, mark) }) {
		return mark
	}
	return ""
}
