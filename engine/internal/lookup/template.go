package lookup

import (
	"github.com/syncd/syncd/engine/internal/catalog"
)

// Templates returns the notes in the templates' folder and below it, by path.
func (f Finder) Templates(folder string) (found []*catalog.Entry) {
	for e := range f.cat.Under(folder) {
		if e.Kind == catalog.Note && f.scope.Sees(e) {
			found = append(found, e)
		}
	}
	return found
}
