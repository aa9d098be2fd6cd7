package httpapi

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/syncd/syncd/engine"
)

type listInput struct {
	InVault
	Paging
}

// OfNote names a note.
type OfNote struct {
	InVault
	ID string `path:"id" doc:"A path, a path without .md, a permalink, a title, file name or alias that only one note has, or [[Note#Heading]]"`
}

type notesInput struct {
	InVault
	Paging
	Folder string `query:"folder"`
	Sort   string `query:"sort" doc:"path, title, modified or size; key:asc is ascending, and key:desc or -key descending"`
}

type foldersInput struct {
	InVault
	Paging
	Folder string `query:"folder"`
	Depth  int    `query:"depth"`
	Glob   string `query:"glob" doc:"Only names that match"`
	Only   string `query:"only" doc:"folders, or attachments for the files that are not notes"`
}

type searchInput struct {
	InVault
	Paging
	Query    string   `query:"q" doc:"Words, phrases and operators; at most 8 KiB"`
	Match    string   `query:"match" doc:"all (the default) or any"`
	Mode     string   `query:"mode" doc:"fts (the default), vector or hybrid"`
	Sort     string   `query:"sort" doc:"score, modified, size, path, title or [property]; key:asc is ascending, and key:desc or -key descending"`
	Fields   []string `query:"fields" doc:"Properties to return with each hit"`
	Rerank   bool     `query:"rerank"`
	Like     string   `query:"like" doc:"Finds notes like the one with this id"`
	Filter   string   `query:"filter" doc:"A second query that only narrows"`
	Snippets string   `query:"snippets" doc:"best (the default), or all for every matching line"`
	Typing   bool     `query:"typing" doc:"The last word may be unfinished"`
}

type noteListInput struct {
	OfNote
	Paging
}

type orphansInput struct {
	InVault
	Paging
	Kind string `query:"kind" doc:"unlinked for notes that nothing links to, or attachments for those that nothing uses"`
}

type graphInput struct {
	OfNote
	Depth int `query:"depth"`
	Limit int `query:"limit" doc:"The most nodes"`
}

type tasksInput struct {
	InVault
	Paging
	Status string `query:"status" doc:"open (to do or in progress), todo (an empty box) or done (any other box)"`
	Query  string `query:"q" doc:"A search, which also takes due:, scheduled:, start:, done: and priority:"`
	Sort   string `query:"sort" doc:"path, priority, due, scheduled, start or done; add :asc or :desc"`
}

type problemsInput struct {
	InVault
	Paging
	Kind string `query:"kind"`
}

// query declares a read, whose id may be ambiguous or whose cursor may be gone.
func query(route, id, summary string, statuses ...int) huma.Operation {
	return Operation(route, id, summary, append(statuses, http.StatusConflict, http.StatusRequestEntityTooLarge)...)
}

func (s *Server) readRoutes() {
	s.bufferRoutes()
	answer(s, query("GET /v1/notes", "listNotes", "List notes"),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, in *notesInput) (engine.NoteList, error) {
			return e.List(ctx, c, engine.ListRequest{Page: in.page(), Folder: in.Folder, Sort: in.Sort})
		})
	answer(s, query("GET /v1/folders", "listFolder", "List a folder's files and folders"),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, in *foldersInput) (engine.FolderList, error) {
			return e.Folder(ctx, c, engine.FolderRequest{Page: in.page(), Folder: in.Folder, Depth: in.Depth, Glob: in.Glob, Only: in.Only})
		})
	answer(s, query("GET /v1/search", "search", "Search notes"),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, in *searchInput) (engine.SearchResult, error) {
			return e.Search(ctx, c, engine.SearchRequest{Page: in.page(), Query: in.Query, Match: in.Match, Mode: in.Mode,
				Sort: in.Sort, Fields: in.Fields, Rerank: in.Rerank, Like: in.Like, Filter: in.Filter, Snippets: in.Snippets, Typing: in.Typing})
		})
	answer(s, query("GET /v1/links/{id}", "links", "A note's links and backlinks"),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, in *OfNote) (engine.LinkList, error) {
			return e.Links(ctx, c, in.ID)
		})
	answer(s, query("GET /v1/backlinks/{id}", "backlinks", "List the links to a note or file"),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, in *noteListInput) (engine.BacklinkList, error) {
			return e.Backlinks(ctx, c, engine.BacklinksRequest{Page: in.page(), ID: in.ID})
		})
	answer(s, query("GET /v1/graph/{id}", "graph", "A note's neighbours"),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, in *graphInput) (engine.Graph, error) {
			return e.Graph(ctx, c, engine.GraphRequest{ID: in.ID, Depth: in.Depth, Limit: in.Limit})
		})
	answer(s, query("GET /v1/orphans", "orphans", "List notes that are linked to no other, or unused attachments"),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, in *orphansInput) (engine.NoteList, error) {
			return e.OrphansOf(ctx, c, engine.OrphansRequest{Page: in.page(), Kind: in.Kind})
		})
	answer(s, query("GET /v1/mentions/{id}", "mentions", "List the lines that name a note without linking to it"),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, in *noteListInput) (engine.MentionList, error) {
			return e.Mentions(ctx, c, engine.MentionsRequest{Page: in.page(), ID: in.ID})
		})
	answer(s, query("GET /v1/tags", "tags", "List tags"),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, in *listInput) (engine.TagList, error) {
			return e.Tags(ctx, c, in.page())
		})
	answer(s, query("GET /v1/properties", "properties", "List properties"),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, in *listInput) (engine.PropertyList, error) {
			return e.Properties(ctx, c, in.page())
		})
	answer(s, query("GET /v1/tasks", "tasks", "List tasks"),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, in *tasksInput) (engine.TaskList, error) {
			return e.Tasks(ctx, c, engine.TasksRequest{Page: in.page(), Status: in.Status, Query: in.Query, Sort: in.Sort})
		})
	answer(s, query("GET /v1/problems", "problems", "List what a person may want to mend"),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, in *problemsInput) (engine.ProblemList, error) {
			return e.Problems(ctx, c, engine.ProblemsRequest{Page: in.page(), Kind: in.Kind})
		})
}
