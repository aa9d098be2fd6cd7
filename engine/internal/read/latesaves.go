package read

import (
	"fmt"

	"github.com/syncd/syncd/engine/internal/history"
)

const kindLateSave = "late_save"

// lateSaves reports what programs wrote to files that syncd had just displaced.
func (r *reading) lateSaves(report func(Problem)) error {
	return r.history.View(func(t *history.Tx) error {
		for _, l := range t.LateSaves(r.env.Now()) {
			if r.scope.Has(l.Path) {
				report(Problem{Kind: kindLateSave, Path: l.Path, Line: 1, Message: lateSaveMessage(l)})
			}
		}
		return nil
	})
}

func lateSaveMessage(l history.LateSave) string {
	const cause = "a program wrote to this file after syncd had replaced or removed it"
	version := history.HashText(l.Hash)[:12]
	switch {
	case l.Open:
		return fmt.Sprintf("%s, and syncd can follow it no longer; restart that program so that it opens the file again. What it had written is version %s in the file's history", cause, version)
	case l.Merged:
		return fmt.Sprintf("%s; its save, version %s in the file's history, was merged in and took lines out, so check that they were meant to go", cause, version)
	}
	return fmt.Sprintf("%s, and that could not be merged in; copy what you need from version %s in the file's history", cause, version)
}
