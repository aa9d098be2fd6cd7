package engine

import (
	"context"

	"github.com/syncd/syncd/engine/internal/read"
)

// Bases lists the vault's .base files with the names of their views, by path.
func (e *Engine) Bases(ctx context.Context, c Caller, page Page) (BaseList, error) {
	return e.queries.Latest(c).Bases(ctx, page)
}

// Table works out a view of a base, saved or given as YAML, from one revision. A
// file that is out of the caller's scope is no row, and no formula can reach it.
func (e *Engine) Table(ctx context.Context, c Caller, req TableRequest) (Table, error) {
	return e.queries.Latest(c).Table(ctx, req)
}

// CellText spells a value of a [Table] for a person. Null is no text.
func CellText(value any) string { return read.CellText(value) }
