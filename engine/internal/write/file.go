package write

import (
	"crypto/sha256"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/sighting"
)

// A file is one content of a path, or none.
type file struct {
	path   string
	hash   history.Hash // zero if there is no file
	size   int64
	data   []byte          // of a note or a canvas that is not too large
	origin string          // where on disk it was read, if it was
	packed *history.Packed // if it was uploaded
	isDir  bool
	onDisk *file // what the disk has instead, if this is only proposed
	kept   bool  // history is known to have it

	packedData *history.Packed
	parsed     *note.Note
	described  *catalog.Entry
}

func newFile(path string, data []byte) *file {
	if data == nil {
		data = []byte{}
	}
	return &file{path: path, hash: sha256.Sum256(data), size: int64(len(data)), data: data}
}

func (f *file) exists() bool { return f.hash != history.Hash{} }

// note returns nil for a file that is not parsed.
func (f *file) note() *note.Note {
	if f.parsed == nil && f.data != nil && sighting.KindOf(f.path) != catalog.Attachment {
		f.parsed = sighting.Parse(f.path, f.data)
	}
	return f.parsed
}

func (f *file) text() string {
	if n := f.note(); n != nil {
		return n.Text
	}
	return ""
}

func (f *file) entry() *catalog.Entry {
	if f.described == nil || f.described.Path != f.path { // a move copies a file to its new path
		f.described = sighting.Describe(f.path, f.hash, f.note())
		f.described.Stat.Size = f.size
	}
	e := *f.described
	return &e
}
