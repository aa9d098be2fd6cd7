package engine

import "context"

// Inspect returns what is wrong in an editor's text, and its headings.
func (e *Engine) Inspect(ctx context.Context, c Caller, req Editing) (Inspection, error) {
	return e.queries.Latest(c).Inspect(ctx, req)
}

// Complete returns what could be typed at an editor's cursor.
func (e *Engine) Complete(ctx context.Context, c Caller, req Editing) (Completion, error) {
	return e.queries.Latest(c).Complete(ctx, req)
}

// Subject returns what an editor's cursor is on, and where that leads.
func (e *Engine) Subject(ctx context.Context, c Caller, req Editing) (Subject, error) {
	return e.queries.Latest(c).Subject(ctx, req)
}

// References lists the uses of what an editor's cursor is on.
func (e *Engine) References(ctx context.Context, c Caller, req Editing) (ReferenceList, error) {
	return e.queries.Latest(c).References(ctx, req)
}

// Actions lists what could be done at an editor's cursor.
func (e *Engine) Actions(ctx context.Context, c Caller, req Editing) (ActionList, error) {
	return e.queries.Latest(c).Actions(ctx, req)
}

// Symbols finds files and headings by name.
func (e *Engine) Symbols(ctx context.Context, c Caller, req SymbolsRequest) (SymbolList, error) {
	return e.queries.Latest(c).Symbols(ctx, req)
}

// CatchUp merges what has happened to a note's file into an editor's text. It changes nothing.
func (e *Engine) CatchUp(ctx context.Context, c Caller, req CatchUpRequest) (CatchUp, error) {
	return e.queries.Latest(c).CatchUp(ctx, req)
}

// Preview returns a refactoring as edits for an editor to make. It writes nothing.
func (e *Engine) Preview(ctx context.Context, c Caller, req PreviewRequest) (Preview, error) {
	return e.writer.Preview(ctx, c, req)
}
