package edit

import (
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/note"
)

// ErrBothKeys is a note that has a property under its new name already.
var ErrBothKeys = errors.New("it has both properties")

// CheckKey refuses what cannot be a property's name.
func CheckKey(key string) error {
	if key == "" || key != strings.TrimSpace(key) || len(key) > maxHeading || !utf8.ValidString(key) || strings.ContainsFunc(key, unicode.IsControl) {
		return invalid("%.100q cannot be a property's name; give one line of UTF-8, of at most %d bytes, with no space at either end", key, maxHeading)
	}
	return nil
}

// MayHaveKey reports whether a note has a property, in any case, or frontmatter that
// does not parse and has a line that starts as that property would.
func MayHaveKey(n *note.Note, key string) bool {
	if has := indexOf(n.Properties, key) >= 0; has || frontmatterProblem(n) == nil {
		return has
	}
	for line := range strings.Lines(n.Text[:n.Frontmatter.End]) {
		if end := strings.IndexAny(line, ":="); end > 0 && strings.EqualFold(strings.TrimRight(strings.TrimLeft(line[:end], `"'`), `"' `), key) {
			return true
		}
	}
	return false
}

// RenameKey returns n's bytes with only a top-level key changed, or nil if it has no such key.
func RenameKey(n *note.Note, from, to string) ([]byte, error) {
	i := indexOf(n.Properties, from)
	if i < 0 && MayHaveKey(n, from) {
		return nil, refuse("bad_frontmatter", "its frontmatter does not parse, and seems to have %.100q; mend it, and rename again", from)
	}
	if i < 0 || n.Properties[i].Key == to {
		return nil, nil
	}
	if indexOf(slices.Delete(slices.Clone(n.Properties), i, i+1), to) >= 0 {
		return nil, ErrBothKeys
	}
	want := slices.Clone(n.Properties)
	want[i].Key = to
	_, markup := note.ParseMarkup(n.Text)
	key := markup.Keys[i].Span
	whole := key // with its quotes
	if key.Start > 0 && strings.IndexByte(`"'`, n.Text[key.Start-1]) >= 0 && n.Text[key.End] == n.Text[key.Start-1] {
		whole = note.Span{Start: key.Start - 1, End: key.End + 1}
	}
	tries := []splice{{key.Start, key.End, to}, {whole.Start, whole.End, quoted(to)}}
	if whole == key && !plain(to, true) { // some other reader would take it for a number or the like
		tries = tries[1:]
	}
	for _, s := range tries {
		text := spliced(n.Text, s)
		after := note.Parse([]byte(text[:n.Frontmatter.End+len(text)-len(n.Text)]))
		if key.End > key.Start && sameProperties(after.Properties, want) && (frontmatterProblem(after) == nil || frontmatterProblem(n) != nil) {
			return encode(text, n.Encoding)
		}
	}
	return nil, refuse("bad_frontmatter", "the key %.100q cannot be changed alone, as when it is a TOML table or has a YAML anchor; edit the text with the replace op", from)
}
