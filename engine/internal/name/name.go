// Package name holds the rules for paths that need no disk: how names compare,
// and what a name says about its file.
package name

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/syncd/syncd/engine/internal/lazy"
)

// Fold returns the form in which names compare: NFC, without case.
func Fold(s string) string {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return norm.NFC.String(cases.Fold().String(norm.NFC.String(s)))
		}
	}
	return strings.ToLower(s)
}

// FoldTag is [Fold] for a tag. Turkish "İ" is the capital of "i" there, as it is in a search.
func FoldTag(tag string) string { return strings.ReplaceAll(Fold(tag), "i\u0307", "i") }

// Base returns the last part of a path.
func Base(path string) string {
	return path[strings.LastIndexByte(path, '/')+1:]
}

// Dir returns a path's folder, which is "" for the vault's root.
func Dir(path string) string {
	return path[:max(0, strings.LastIndexByte(path, '/'))]
}

// Join returns the path of rel within dir.
func Join(dir, rel string) string {
	if dir == "" {
		return rel
	}
	return dir + "/" + rel
}

// Under reports whether path lies somewhere below dir.
func Under(path, dir string) bool {
	return dir == "" || len(path) > len(dir) && path[len(dir)] == '/' && path[:len(dir)] == dir
}

// TrimNote returns the path without a note's extension, if it has one.
func TrimNote(path string) string {
	for _, ext := range [...]string{".md", ".markdown"} {
		if hasExt(path, ext) {
			return path[:len(path)-len(ext)]
		}
	}
	return path
}

// IsNote reports whether path names a note.
func IsNote(path string) bool { return len(TrimNote(path)) < len(path) }

// IsBase reports whether path names one of Obsidian's bases.
func IsBase(path string) bool { return hasExt(path, ".base") }

// IsCanvas reports whether path names a canvas.
func IsCanvas(path string) bool { return hasExt(path, ".canvas") }

func hasExt(path, ext string) bool {
	return len(path) > len(ext) && strings.EqualFold(path[len(path)-len(ext):], ext)
}

// conflictMark matches what Syncthing, Obsidian Sync, Dropbox and Nextcloud add
// to the name of the copy that lost.
var conflictMark = lazy.Regexp(`(?i)\.sync-conflict-\d{8}-\d{6}(-[A-Z0-9]+)?| ?\([^()]*conflicted copy[^()]*(\(\d+\))?\)`)

// ConflictOriginal returns the path that a sync tool's conflict copy is a copy
// of, and false for any other file.
func ConflictOriginal(path string) (string, bool) {
	base := Base(path)
	if !strings.Contains(base, "onflict") && !strings.Contains(base, "ONFLICT") {
		return "", false
	}
	original := conflictMark().ReplaceAllLiteralString(base, "")
	return Join(Dir(path), original), original != base
}
