package engine

import (
	"context"
	"io"
	"strings"
)

// View returns the newest revision, to ask several queries of. The files that ids
// mean are first brought up to date, even in a folder that is polled. It must be closed.
func (e *Engine) View(ctx context.Context, c Caller, ids ...string) (*View, error) {
	return e.queries.Hold(ctx, c, ids...)
}

// Changes lists changes, oldest first.
func (e *Engine) Changes(ctx context.Context, c Caller, req ChangesRequest) (ChangeList, error) {
	return e.queries.Latest(c).Changes(ctx, req)
}

// OpenFile opens any file of the vault by its path.
func (e *Engine) OpenFile(ctx context.Context, c Caller, path string) (io.ReadSeekCloser, File, error) {
	return e.queries.Latest(c).OpenFile(ctx, path)
}

// Files lists the files that are not notes, by path.
func (e *Engine) Files(ctx context.Context, c Caller, req FilesRequest) (FileList, error) {
	return e.queries.Latest(c).Files(ctx, req)
}

// Graph returns the files that are within some links of one, in either
// direction. It never passes through a file that is out of the caller's scope.
func (e *Engine) Graph(ctx context.Context, c Caller, req GraphRequest) (Graph, error) {
	return e.queries.Latest(c).Graph(ctx, req)
}

// Orphans lists, in path order, the notes that link to no other file and that
// no other file links to.
func (e *Engine) Orphans(ctx context.Context, c Caller, page Page) (NoteList, error) {
	return e.queries.Latest(c).Orphans(ctx, page)
}

// OrphansOf lists one kind of orphan, in path order.
func (e *Engine) OrphansOf(ctx context.Context, c Caller, req OrphansRequest) (NoteList, error) {
	return e.queries.Latest(c).OrphansOf(ctx, req)
}

// Mentions lists the lines of other notes that name a note without linking to it.
func (e *Engine) Mentions(ctx context.Context, c Caller, req MentionsRequest) (MentionList, error) {
	return e.queries.Latest(c).Mentions(ctx, req)
}

// History lists the versions of a note or an attachment that can still be had.
func (e *Engine) History(ctx context.Context, c Caller, req HistoryRequest) (VersionList, error) {
	return e.queries.Latest(c).History(ctx, req)
}

// OpenVersion returns the bytes of one of a file's versions. The start of its
// hash will do.
func (e *Engine) OpenVersion(ctx context.Context, c Caller, id, hash string) (io.ReadCloser, error) {
	return e.queries.Latest(c).OpenVersion(ctx, id, hash)
}

// Diff returns the unified diff between two versions of a note. An empty to is
// the note as it is now, and an empty from is the version before to.
func (e *Engine) Diff(ctx context.Context, c Caller, id, from, to string) (string, error) {
	return e.queries.Latest(c).Diff(ctx, id, from, to)
}

// Links returns the links in a note or canvas, in order, and the links to it, by
// path and line. An attachment has only the latter.
func (e *Engine) Links(ctx context.Context, c Caller, id string) (LinkList, error) {
	return e.queries.Latest(c).Links(ctx, id)
}

// Backlinks lists the links to a file, by path and line.
func (e *Engine) Backlinks(ctx context.Context, c Caller, req BacklinksRequest) (BacklinkList, error) {
	return e.queries.Latest(c).Backlinks(ctx, req)
}

// List lists notes.
func (e *Engine) List(ctx context.Context, c Caller, req ListRequest) (NoteList, error) {
	return e.queries.Latest(c).List(ctx, req)
}

// Folder lists a folder's files and folders, each folder before what is in it.
func (e *Engine) Folder(ctx context.Context, c Caller, req FolderRequest) (FolderList, error) {
	return e.queries.Latest(c).Folder(ctx, req)
}

// Read returns a note, never older than the disk was when it was called.
func (e *Engine) Read(ctx context.Context, c Caller, req ReadRequest) (Note, error) {
	return e.queries.Latest(c).Read(ctx, req)
}

// Problems lists what is wrong in the vault, by path and line. Overwritten edits, and
// then outside edits of reserved paths, come last: they can end without a new
// revision, and so cannot shift the rest between two pages.
func (e *Engine) Problems(ctx context.Context, c Caller, req ProblemsRequest) (ProblemList, error) {
	return e.queries.Latest(c).Problems(ctx, req)
}

// Properties lists the properties, the most used first and then by name.
func (e *Engine) Properties(ctx context.Context, c Caller, page Page) (PropertyList, error) {
	return e.queries.Latest(c).Properties(ctx, page)
}

// Search answers a query from one revision, in full or not at all.
func (e *Engine) Search(ctx context.Context, c Caller, req SearchRequest) (SearchResult, error) {
	return e.queries.Latest(c).Search(ctx, req)
}

// Tags lists the tags, the most used first and then by name.
func (e *Engine) Tags(ctx context.Context, c Caller, page Page) (TagList, error) {
	return e.queries.Latest(c).Tags(ctx, page)
}

// Tasks lists tasks, by path and line unless another order is asked for.
func (e *Engine) Tasks(ctx context.Context, c Caller, req TasksRequest) (TaskList, error) {
	return e.queries.Latest(c).Tasks(ctx, req)
}

// Follow calls fn for every change after a revision, as queries come to see it,
// until fn fails, ctx ends or the engine closes. It reads the log, so a slow fn
// holds nothing up; if it falls behind what is kept, Follow fails.
func (e *Engine) Follow(ctx context.Context, c Caller, since uint64, fn func(Change) error) error {
	return e.queries.Follow(ctx, c, since, fn)
}

// QuoteQuery returns text as one literal operand of a query, whatever is in it.
func QuoteQuery(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}
