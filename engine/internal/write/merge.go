package write

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/note"
)

// Merge appends one note's body to another, adds its properties, deletes it, and
// points its links at the other. Lists are joined, and Into wins any other clash.
//
//syncd:public
type Merge struct {
	From, Into string // notes' ids
	IfMatch    string // From's hash
}

// mergeRequest is the JSON form of [Merge].
type mergeRequest struct {
	From string `json:"from" doc:"The id of the note that goes"`
	Into string `json:"into" doc:"The id of the note that gets its text"`
}

func (r mergeRequest) write() (Write, error) { return Merge{From: r.From, Into: r.Into}, nil }

func (w Merge) request() (mergeRequest, error) { return mergeRequest{From: w.From, Into: w.Into}, nil }

// A merging is one Merge being planned. The notes are first joined as they are, which
// shows how links must be spelled, and then again with their own links so spelled.
type merging struct {
	*plan
	redirect
	from, into *file
	distinct   *note.Note // from, with nothing named as in into
	joined     *file
}

func (w Merge) plan(p *plan) (Result, error) {
	if w.From == "" || w.Into == "" {
		return Result{}, fault.Errorf(fault.CodeInvalidRequest, "a merge needs both from and into")
	}
	err := p.needIndex()
	if err != nil {
		return Result{}, err
	}
	m := &merging{plan: p}
	if m.from, err = p.mustParse(w.From, w.IfMatch); err != nil {
		return Result{}, err
	}
	if m.into, err = p.mustParse(w.Into, ""); err != nil {
		return Result{}, err
	}
	from, into := m.from.path, m.into.path
	if from == into {
		return Result{}, fault.At(from, fault.Errorf(fault.CodeInvalidRequest, "%q cannot be merged into itself; name two notes", from))
	}
	m.Shift = catalog.Shift{Before: p.cat.Clone(), After: p.cat.Clone(), Moved: map[string]string{from: into}}
	m.After.Delete(from)
	if err := m.try(nil); err != nil {
		return Result{}, err
	}
	shadowed, err := m.shadowed()
	if err == nil && len(shadowed) > 0 {
		err = m.try(shadowed)
	}
	if err != nil {
		return Result{}, err
	}
	dropped, err := m.join()
	if err != nil {
		return Result{}, err
	}
	if err := p.redirectLinks(m.redirect, from, into); err != nil {
		return Result{}, err
	}
	result, err := p.finishRefactoring(actionUpdated, into, map[string]*note.Note{into: m.joined.note()})
	if err != nil {
		return Result{}, err
	}
	result.From = from
	result.Warnings, err = m.warnings(dropped, shadowed)
	return result, err
}

// warnings tells what the merge has dropped or renamed, and what shows something else now.
func (m *merging) warnings(dropped []string, shadowed []int) (warnings []string, err error) {
	from, into := m.from.path, m.into.path
	if len(dropped) > 0 {
		warnings = append(warnings, fmt.Sprintf("%q keeps its own %s; what %q had is in its history", into, strings.Join(dropped, ", "), from))
	}
	for _, i := range shadowed {
		warnings = append(warnings, fmt.Sprintf("the heading %q is now %q, so that links can tell it from one that %q had",
			m.from.note().Headings[i-1].Text, m.distinct.Headings[i-1].Text, into))
	}
	joined, own := m.joined.note(), m.into.note()
	for _, id := range edit.GrownBlocks(joined, own, m.distinct) {
		warnings = append(warnings, fmt.Sprintf("^%s now names text of both notes, which has run together in %q; put a paragraph or a heading between the two parts", id, into))
	}
	firstLine := note.LineAt(joined.Text, joined.Frontmatter.End) // of from's text
	if ownText := strings.TrimRight(own.Text[own.Frontmatter.End:own.BodyEnd()], " \t\r\n"); ownText != "" {
		firstLine += note.LineAt(ownText, len(ownText))
	}
	ofBases, err := m.basesWithThis(into, firstLine, from)
	return slices.Concat(warnings, m.selfEmbeds(into), ofBases), err
}

// try joins the notes with their links as they are.
func (m *merging) try(shadowed []int) error {
	distinct, ids, err := edit.Distinguish(m.from.note(), m.into.note(), shadowed, m.from.entry().Title())
	if err != nil {
		return err
	}
	data, _, err := edit.Join(m.into.note(), distinct)
	if err != nil {
		return m.blameBoth(err)
	}
	m.distinct, m.joined = distinct, newFile(m.into.path, data)
	ofInto, ofFrom := edit.JoinTrails(m.into.note(), m.from.note(), m.joined.note(), ids)
	m.fates = map[string]fate{m.into.path: {Trail: ofInto}, m.from.path: {Trail: ofFrom, leftFor: m.into.path}}
	return nil
}

func (m *merging) blameBoth(err error) error {
	if refusal, ok := errors.AsType[*fault.Error](fault.From(err)); ok {
		refusal.Detail = fmt.Sprintf("cannot merge %q into %q: %s", m.from.path, m.into.path, refusal.Detail)
		return refusal
	}
	return err
}

// shadowed returns the headings of from that links lead to, and that no link
// could name once into's come before them.
func (m *merging) shadowed() ([]int, error) {
	paths, err := m.linkers(m.Shift)
	if err != nil {
		return nil, err
	}
	found := map[int]bool{}
	for _, path := range paths {
		linker := m.Before.Get(path)
		if linker == nil {
			continue
		}
		f, err := m.load(path)
		if err != nil {
			return nil, err
		}
		if f.note() == nil {
			continue
		}
		for _, link := range f.note().Links {
			if link.Anchor != "" && m.Before.Resolve(linker, link) == m.Before.Get(m.from.path) {
				to, _ := m.fates[m.from.path].Follow(link) // it is followed again, and refused then
				found[to.Shadowed] = true
			}
		}
	}
	delete(found, 0)
	return slices.Sorted(maps.Keys(found)), nil
}

// join plans the steps of the two notes themselves.
func (m *merging) join() (dropped []string, err error) {
	home := m.After.Get(m.into.path)
	into, err := m.redirectedNote(m.redirect, m.Before.Get(m.into.path), home, m.into.note(), nil)
	if err != nil {
		return nil, err
	}
	from, err := m.redirectedNote(m.redirect, m.Before.Get(m.from.path), home, m.distinct, nil)
	if err != nil {
		return nil, err
	}
	data, dropped, err := edit.Join(into, from)
	if err != nil {
		return nil, m.blameBoth(err)
	}
	if _, err = m.store(m.into, newFile(m.into.path, data)); err == nil {
		_, err = m.remove(m.from, false)
	}
	return dropped, err
}
