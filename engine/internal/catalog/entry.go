package catalog

import (
	"encoding/hex"
	"io/fs"
	"time"

	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/wire"
)

// Version changes with the encoding of an entry.
const Version = 5

// Kind is what a path holds.
type Kind uint8

// The kinds of entry. Symlinks and unreadable paths are only ever reported.
const (
	Note Kind = iota
	Canvas
	Base // parsed for its links, but to a caller an attachment
	Attachment
	Symlink
	Unreadable
)

// Flags say what is worth loading a note's record for.
type Flags uint8

// The flags of an entry.
const (
	HasLinks Flags = 1 << iota
	HasTasks
	HasProperties
	HasProblems
	TooLarge // there is no record
	Racy     // read within the clock's grain of its last change, so Stat proves nothing
	HasBases // it is a base, or a note with one in a code block
)

// Stat is what must match for a file to be taken as unchanged.
type Stat struct {
	Size, Mtime, Ctime int64
	Inode              uint64
	Mode               fs.FileMode
}

// Entry is one version of one path. Once in a catalog it never changes.
type Entry struct {
	Path     string
	ID       uint64 // outlives moves and rebuilds
	Revision uint64 // of its last change
	Doc      uint32 // its key in Badger and Bluge
	Kind     Kind
	Flags    Flags
	Declared bool // Wanted comes from the frontmatter
	conflict bool
	Stat     Stat
	Hash     [32]byte

	OwnTitle string // the title property, or ""
	Wanted   string // the permalink that it has unless another note does
	Tags     []string
	Aliases  []string

	key, wantedKey, titleKey, nameKey string
	slugKey                           string // the permalink that its path gives, if it declares another
}

// Key returns the folded path.
func (e *Entry) Key() string { return e.key }

// Title returns the title property, else the file's name without ".md".
func (e *Entry) Title() string {
	if e.OwnTitle != "" {
		return e.OwnTitle
	}
	return name.TrimNote(name.Base(e.Path))
}

// TitleKey returns the folded title.
func (e *Entry) TitleKey() string {
	if e.titleKey != "" {
		return e.titleKey
	}
	return name.TrimNote(name.Base(e.key))
}

// HashText returns the hash as the API spells it, or "" if the file is unread.
func (e *Entry) HashText() string {
	if e.Unread() {
		return ""
	}
	return hex.EncodeToString(e.Hash[:])
}

// Modified returns the file's modification time.
func (e *Entry) Modified() time.Time { return time.Unix(0, e.Stat.Mtime).UTC() }

// Is reports whether any of the flags is set.
func (e *Entry) Is(f Flags) bool { return e.Flags&f != 0 }

// IsFile reports whether the entry is a note, a canvas, a base or an attachment.
func (e *Entry) IsFile() bool { return e.Kind <= Attachment }

// HasRecord reports whether Badger holds the entry's text.
func (e *Entry) HasRecord() bool { return e.Kind <= Base && !e.Is(TooLarge) }

// Searchable reports whether Bluge holds the entry: of a base, only its links.
func (e *Entry) Searchable() bool { return e.Kind <= Base }

// ConflictCopy reports whether a sync tool made this file as the loser of a conflict.
func (e *Entry) ConflictCopy() bool { return e.conflict }

// Seal derives the keys that the entry is found by. It must be called after
// Path, OwnTitle and Wanted are set, and before the entry is shared.
func (e *Entry) Seal() *Entry {
	e.key, e.wantedKey, e.titleKey = name.Fold(e.Path), name.Fold(e.Wanted), name.Fold(e.OwnTitle)
	e.nameKey, e.slugKey = stem(e.key), ""
	if e.Declared {
		if slug := note.Slug(e.Path); slug != e.wantedKey {
			e.slugKey = slug
		}
	}
	_, e.conflict = name.ConflictOriginal(e.Path)
	return e
}

// Encode returns the entry as Badger stores it, under its Doc.
func (e *Entry) Encode() []byte {
	w := make(wire.Writer, 0, 96+len(e.Path)+len(e.Wanted)+len(e.OwnTitle))
	declared := uint64(0)
	if e.Declared {
		declared = 1
	}
	w.Text(e.Path)
	w.Uint(e.ID)
	w.Uint(e.Revision)
	w.Uint(uint64(e.Kind))
	w.Uint(uint64(e.Flags))
	w.Uint(declared)
	w.Int(e.Stat.Size)
	w.Int(e.Stat.Mtime)
	w.Int(e.Stat.Ctime - e.Stat.Mtime)
	w.Uint(e.Stat.Inode)
	w.Uint(uint64(e.Stat.Mode))
	w.Hash(e.Hash)
	w.Text(e.OwnTitle)
	w.Text(e.Wanted)
	for _, list := range [...][]string{e.Tags, e.Aliases} {
		w.Uint(uint64(len(list)))
		for _, item := range list {
			w.Text(item)
		}
	}
	return w
}

// Decode is the inverse of Encode.
func Decode(doc uint32, data []byte) (*Entry, error) {
	r := wire.NewReader(data)
	e := &Entry{
		Doc: doc, Path: r.Text(), ID: r.Uint(), Revision: r.Uint(),
		Kind: Kind(r.Uint()), Flags: Flags(r.Uint()), Declared: r.Uint() == 1,
		Stat: Stat{Size: r.Int(), Mtime: r.Int(), Ctime: r.Int(), Inode: r.Uint(), Mode: fs.FileMode(r.Uint())},
		Hash: r.Hash(), OwnTitle: r.Text(), Wanted: r.Text(),
	}
	e.Stat.Ctime += e.Stat.Mtime
	for _, list := range [...]*[]string{&e.Tags, &e.Aliases} {
		for n := r.Uint(); n > 0 && r.Err() == nil; n-- {
			*list = append(*list, r.Text())
		}
	}
	return e.Seal(), r.Err()
}
