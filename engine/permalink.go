package engine

import "github.com/syncd/syncd/engine/internal/note"

// Slug returns the permalink that a path gives: "projects/garden-plan" for
// "Projects/Garden Plan.md".
func Slug(path string) string { return note.Slug(path) }
