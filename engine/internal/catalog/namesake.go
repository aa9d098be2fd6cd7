package catalog

import "github.com/syncd/syncd/engine/internal/note"

// OwnName returns the [LinkKey] of a file's name, if a wikilink that is just that
// name leads to the file from every folder and in any case. Otherwise it returns "".
func (c *Catalog) OwnName(e *Entry) string {
	for other := range c.named(e.nameKey) {
		if other != e {
			return ""
		}
	}
	if c.Resolve(&Entry{}, note.Link{Target: e.nameKey}) != e {
		return ""
	}
	return e.nameKey
}
