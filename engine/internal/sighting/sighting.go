// Package sighting reads one path and says what it held at that moment, with all
// that the stores will need of it. It changes nothing and decides nothing, so the
// reconciler, a write and a check of the index all see a file in the same way.
package sighting

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/bases"
	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/search"
	"github.com/syncd/syncd/engine/internal/vault"
	"github.com/syncd/syncd/index"
)

// A Sighting is what a path held at one moment. It claims no change: only the
// committer decides whether it is one.
type Sighting struct {
	Path   string
	Entry  *catalog.Entry // nil if nothing is there; has no ID or Doc yet
	Data   []byte         // of a note, a canvas or a base
	Record []byte         // for Badger
	Terms  index.Document // for Bluge

	SameBytes bool  // as the path's latest entry, so it was not parsed and only its stat is new
	Force     bool  // derive it again even if nothing changed
	Ignored   bool  // the path is skipped now
	Cause     error // why it cannot be read, or why nothing is there

	// Only a write sets the rest.
	From              string          // where the file was before the write moved it
	Repair            bool            // the write only mended its links
	Revives           *history.Change // the deletion that it takes back
	MadeDirs, Carried int             // as in history.Change
	Modes             vault.Modes     // likewise
	DeletedAs         string          // the name that its deletion went by, unless that was its path
	Write             int             // its place in a batch
	Revision          uint64          // set by the committer, if it was a change
}

// Hash returns the zero hash if no file was there.
func (s *Sighting) Hash() history.Hash {
	if s.Entry == nil {
		return history.Hash{}
	}
	return s.Entry.Hash
}

// Concealed reports that a file may well be there, but cannot be read.
func (s *Sighting) Concealed() bool {
	return s.Entry != nil && s.Entry.Kind == catalog.Unreadable || errors.Is(s.Cause, fs.ErrPermission)
}

// Differs reports whether the sighting differs from the path's latest entry.
func (s *Sighting) Differs(latest *catalog.Entry) bool {
	if s.Force || s.Entry == nil || latest == nil {
		return s.Force || s.Entry != latest
	}
	return s.Entry.Kind != latest.Kind || s.Entry.Hash != latest.Hash || s.Entry.Stat != latest.Stat || s.Entry.Flags != latest.Flags
}

// MidSave reports that the file has vanished or been emptied, as it does for a
// moment while an editor saves it.
func (s *Sighting) MidSave(latest *catalog.Entry) bool {
	return latest != nil && (s.Entry == nil || s.Entry.IsFile() && s.Entry.Stat.Size == 0 && latest.Stat.Size > 0)
}

// KindOf tells from its name what a file is.
func KindOf(path string) catalog.Kind {
	switch {
	case name.IsNote(path):
		return catalog.Note
	case name.IsCanvas(path):
		return catalog.Canvas
	case name.IsBase(path):
		return catalog.Base
	}
	return catalog.Attachment
}

// Parse reads a note, a canvas or a base, as its name says.
func Parse(path string, data []byte) *note.Note {
	switch {
	case name.IsCanvas(path):
		return note.ParseCanvas(data)
	case name.IsBase(path):
		return bases.WithLinks(note.ParseBase(data))
	}
	return bases.WithLinks(note.Parse(data))
}

// Describe returns the entry for a file. n is nil if the file was not parsed.
func Describe(path string, hash history.Hash, n *note.Note) *catalog.Entry {
	e := &catalog.Entry{Path: path, Kind: KindOf(path), Hash: hash}
	if n == nil {
		n = &note.Note{}
		if e.Kind != catalog.Attachment {
			e.Flags = catalog.TooLarge
		}
	}
	for flag, count := range [...]int{
		catalog.HasLinks: len(n.Links), catalog.HasTasks: len(n.Tasks),
		catalog.HasProperties: len(n.Properties), catalog.HasProblems: len(n.Problems),
	} {
		if count > 0 {
			e.Flags |= catalog.Flags(flag)
		}
	}
	if n.Bases() != nil {
		e.Flags |= catalog.HasBases
	}
	// The copies keep the catalog from holding on to the note's whole text.
	e.Tags = slices.Grow(e.Tags, len(n.Tags))
	for _, tag := range n.Tags {
		e.Tags = append(e.Tags, strings.Clone(tag))
	}
	for _, alias := range n.Aliases {
		e.Aliases = append(e.Aliases, strings.Clone(alias))
	}
	if e.Kind == catalog.Note {
		e.OwnTitle, e.Wanted, e.Declared = strings.Clone(n.Title), strings.Clone(n.Permalink), n.Permalink != ""
		if !e.Declared {
			e.Wanted = note.Slug(path)
		}
	}
	return e.Seal()
}

// Derive fills in what Badger and Bluge will hold.
func (s *Sighting) Derive(n *note.Note) {
	if n != nil {
		s.Record = n.AppendRecord(nil)
	}
	if s.Entry.Searchable() {
		s.Terms = search.Document(s.Entry, n)
	}
}

// SameFile reports whether two entries, either of which may be nil, have the same content.
func SameFile(a, b *catalog.Entry) bool {
	return a == nil && b == nil || a != nil && b != nil && a.Kind == b.Kind && a.Hash == b.Hash
}
