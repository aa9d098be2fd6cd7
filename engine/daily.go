package engine

import "context"

// DailyPath returns the path of a day's note, such as that of "today" or
// "2026-01-31". If there is none, the error's Path is where [PatchDaily] would make it.
func (e *Engine) DailyPath(ctx context.Context, c Caller, date string) (string, error) {
	return e.queries.Latest(c).DailyPath(ctx, date)
}

// Templates lists the notes in the templates' folder and below it, by path.
func (e *Engine) Templates(ctx context.Context, c Caller, page Page) (TemplateList, error) {
	return e.queries.Latest(c).Templates(ctx, page)
}
