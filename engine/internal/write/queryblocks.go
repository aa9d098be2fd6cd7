package write

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// maxQueryNotes is how many notes the warning of stale queries names.
const maxQueryNotes = 10

// staleQueries warns of the query blocks in scope that name a tag or a property by its
// old name. They are code, and so are never changed.
func (p *plan) staleQueries(r edit.BaseRenaming) []string {
	if name.Fold(r.From) == name.Fold(r.To) {
		return nil
	}
	paths, err := p.queriesNaming(r)
	if err != nil || p.committer.Stale() {
		return []string{fmt.Sprintf("query, tasks and dataview blocks could not be checked for %q; search for it, and edit those that name it", r.From)}
	}
	if paths == nil {
		return nil
	}
	list := strings.Join(paths[:min(len(paths), maxQueryNotes)], ", ")
	if more := len(paths) - maxQueryNotes; more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	return []string{fmt.Sprintf("query, tasks or dataview blocks in %s may still name %q; syncd never changes code, so edit them yourself", list, r.From)}
}

// queriesNaming returns quoted paths. It reads only the notes in which the index has both
// the name and a query's language.
func (p *plan) queriesNaming(r edit.BaseRenaming) (paths []string, err error) {
	languages := `"` + strings.ReplaceAll(note.QueryLanguages, "|", `" OR "`) + `"`
	phrase := strings.NewReplacer(`"`, " ", `\`, " ").Replace(r.From)
	candidates, err := p.match(p.ctx, p.view, p.scope, `content:(`+languages+`) content:"`+phrase+`"`)
	if err != nil {
		return nil, err
	}
	for _, was := range candidates {
		e := p.cat.ByID(was.ID) // an earlier write of the batch may have moved or deleted it
		if e == nil || e.Kind != catalog.Note {
			continue
		}
		n, err := p.peekMoved(p.view, e)
		if err != nil {
			return nil, err
		}
		if n != nil && r.NamedInQuery(n) {
			paths = append(paths, strconv.Quote(e.Path))
		}
	}
	return paths, nil
}
