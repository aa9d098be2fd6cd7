package read

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/position"
	"github.com/syncd/syncd/engine/internal/settings"
)

// ActionList is what could be done at a cursor.
//
//syncd:public
type ActionList struct {
	Snapshot
	Actions []Action `json:"actions"`
}

// Action is an offer to make the note that a link misses, to turn a mention into a
// link, or to [Extract] a section.
//
//syncd:public
type Action struct {
	Kind       string             `json:"kind" enum:"create,link,extract"`
	Path       string             `json:"path" doc:"The note to make, or the one that is mentioned"`
	Edit       *position.TextEdit `json:"edit,omitempty" doc:"What makes the link"`
	Section    string             `json:"section,omitempty" doc:"The one to extract"`
	Occurrence int                `json:"occurrence,omitempty"`
}

// Actions lists what could be done at the cursor. A mention or a missing note counts
// anywhere on its line, unless the cursor is on one.
func (vw *View) Actions(ctx context.Context, req Editing) (ActionList, error) {
	return inEditor(ctx, vw, req, func(e *editorReading) (ActionList, error) {
		actions := slices.Concat(e.creations(), e.linkings(), e.extraction())
		return ActionList{Snapshot: e.snapshot(), Actions: append([]Action{}, actions...)}, nil
	})
}

// A placedAction is about a span on the cursor's line.
type placedAction struct {
	Action
	span note.Span
}

// nearest returns the actions at the cursor, or else those of its line: the first ten of either.
func (e *editorReading) nearest(found []placedAction) (actions []Action) {
	const most = 10
	atCursor := slices.ContainsFunc(found, func(a placedAction) bool { return touches(a.span, e.cursor) })
	for _, a := range found {
		if len(actions) < most && (!atCursor || touches(a.span, e.cursor)) && !slices.Contains(actions, a.Action) {
			actions = append(actions, a.Action)
		}
	}
	return actions
}

func (e *editorReading) creations() []Action {
	var found []placedAction
	line := e.here.lineAround(e.cursor)
	for _, link := range e.here.Links {
		if touches(line, link.Span.Start) && e.leadsTo(e.here.entry, link) == nil && !e.leadsToFolder(e.here.entry, link) {
			if to := e.pathFor(link); to != "" && e.isFree(to) {
				found = append(found, placedAction{Action: Action{Kind: "create", Path: to}, span: link.Span})
			}
		}
	}
	return e.nearest(found)
}

// pathFor returns where a note must be for a link to lead to it, or "" if the link
// means another kind of file. A bare name goes where Obsidian's settings put new notes.
func (e *editorReading) pathFor(link note.Link) string {
	target := link.Target
	if !name.IsNote(target) {
		if path.Ext(target) != "" && (link.Embed || link.Form != note.Wiki) {
			return ""
		}
		target += ".md"
	}
	folder := name.Dir(e.Path)
	switch {
	case strings.HasPrefix(target, "/"):
		folder = ""
	case link.Form != note.Wiki || strings.HasPrefix(target, "./") || strings.HasPrefix(target, "../"):
	case strings.Contains(target, "/"):
		folder = ""
	default:
		var app struct{ NewFileLocation, NewFileFolderPath string }
		_, _ = settings.Read(e.vault.Dir(), "app.json", &app) // the action shows the path before it is taken
		if app.NewFileLocation == "folder" {
			folder = app.NewFileFolderPath
		} else if app.NewFileLocation != "current" {
			folder = ""
		}
	}
	return strings.TrimPrefix(path.Join(folder, target), "/")
}

func (e *editorReading) isFree(path string) bool {
	return e.scope.Has(path) && e.lookup.CheckPath(path, false) == nil && e.Catalog.Find(path) == nil
}

// linkings finds the names of other notes in the prose of the cursor's line.
func (e *editorReading) linkings() []Action {
	const reach = 500 // bytes from the cursor, on a long line
	s, line := e.here, e.here.lineAround(e.cursor)
	if line.Start < s.Frontmatter.End {
		return nil
	}
	line = note.Span{Start: max(line.Start, e.cursor-reach), End: min(line.End, e.cursor+reach)}
	folded := name.Fold(s.slice(line))
	called := map[string][]*catalog.Entry{}
	for entry := range e.Catalog.All() {
		if entry.Kind != catalog.Note || entry == s.entry {
			continue
		}
		add := func(key string) {
			if len(key) > 1 && strings.Contains(folded, key) && e.scope.Sees(entry) {
				if others := called[key]; len(others) == 0 || others[len(others)-1] != entry {
					called[key] = append(others, entry)
				}
			}
		}
		add(name.TrimNote(name.Base(entry.Key())))
		add(entry.TitleKey())
		for _, alias := range entry.Aliases {
			add(name.Fold(alias))
		}
	}
	if len(called) == 0 {
		return nil
	}
	prose, inTable := note.Prose(s.Text), s.inTable(e.cursor)
	var found []placedAction
	for key, entries := range called {
		patterns, err := namePatterns([]string{key})
		if err != nil {
			continue // a name that is not UTF-8 cannot be in the text
		}
		for _, at := range patterns[0].FindAllStringIndex(s.slice(line), -1) {
			span := note.Span{Start: line.Start + at[0], End: line.Start + at[1]}
			isProse := slices.ContainsFunc(prose, func(p note.Span) bool { return p.Start <= span.Start && span.End <= p.End })
			if isProse && !splitsWord(s.Text, span.Start) && !splitsWord(s.Text, span.End) {
				found = append(found, e.linksAt(span, entries, inTable)...)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b placedAction) int { return cmp.Or(a.span.Start-b.span.Start, b.span.End-a.span.End) })
	return e.nearest(found)
}

// linksAt offers to link the words at span, as they are typed, to each of a few notes.
func (e *editorReading) linksAt(span note.Span, notes []*catalog.Entry, inTable bool) (actions []placedAction) {
	const most = 3
	words, speller := e.here.slice(span), edit.NewSpeller(e.here.Note, note.Link{Form: note.Wiki, Span: span})
	plain := e.Catalog.Resolve(e.here.entry, note.Link{Form: note.Wiki, Target: words})
	if i := slices.Index(notes, plain); i > 0 {
		notes = slices.Concat(notes[i:i+1], notes[:i], notes[i+1:])
	}
	for _, to := range notes[:min(len(notes), most)] {
		target, found := e.Catalog.Spell(e.here.entry, to, note.Wiki)
		text, fits := speller.Target(target)
		label := speller.Label(words, inTable)
		if !found || !fits || label == "" {
			continue
		}
		if text += label; name.Fold(words) == name.Fold(target) && plain == to {
			text = words
		}
		link := &position.TextEdit{Extent: e.here.extent(span), Text: "[[" + text + "]]"}
		actions = append(actions, placedAction{Action: Action{Kind: "link", Path: to.Path, Edit: link}, span: span})
	}
	return actions
}

// extraction offers the innermost section around the cursor, for a note beside this one.
func (e *editorReading) extraction() []Action {
	const mostTries = 100
	for i, section := range slices.Backward(e.here.Sections()) {
		if e.cursor < section.Start || e.cursor >= section.End && section.End < len(e.here.Text) {
			continue
		}
		title := name.TrimNote(note.FileName(note.ShownText(e.here.Headings[i].Text)))
		a := Action{Kind: "extract", Path: name.Join(name.Dir(e.Path), title+".md")}
		a.Section, a.Occurrence = edit.SectionName(e.here.Note, i)
		for n := 2; title != "" && n < mostTries; n++ {
			if a.Path != e.Path && e.isFree(a.Path) {
				return []Action{a}
			}
			a.Path = name.Join(name.Dir(e.Path), fmt.Sprintf("%s %d.md", title, n))
		}
		break
	}
	return nil
}
