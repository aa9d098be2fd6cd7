package engine

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/search"
	"github.com/syncd/syncd/engine/internal/vault"
	"github.com/syncd/syncd/index"
)

// A sighting is what a path held at one moment. It claims no change: only the
// committer decides whether it is one.
type sighting struct {
	path   string
	entry  *catalog.Entry // nil if nothing is there; has no ID or Doc yet
	data   []byte         // of a note or a canvas
	record []byte
	terms  index.Document

	sameBytes bool  // as the path's latest entry, so only its stat is new
	force     bool  // derive it again even if nothing changed
	ignored   bool  // the path is skipped now
	cause     error // why it cannot be read, or why nothing is there

	// Only a write sets the rest.
	from     string
	repair   bool
	revives  *history.Change // the deletion that it takes back
	write    int             // its place in a batch
	revision uint64          // set by the committer, if it was a change
}

// concealed reports that a file may well be there, but cannot be read.
func (s *sighting) concealed() bool {
	return s.entry != nil && s.entry.Kind == catalog.Unreadable || errors.Is(s.cause, fs.ErrPermission)
}

// news reports whether the sighting differs from the path's latest entry.
func (s *sighting) news(latest *catalog.Entry) bool {
	if s.force || s.entry == nil || latest == nil {
		return s.force || s.entry != latest
	}
	return s.entry.Kind != latest.Kind || s.entry.Hash != latest.Hash || s.entry.Stat != latest.Stat || s.entry.Flags != latest.Flags
}

// midSave reports that the file has vanished or been emptied, as it does for a
// moment while an editor saves it.
func (s *sighting) midSave(latest *catalog.Entry) bool {
	return latest != nil && (s.entry == nil || s.entry.IsFile() && s.entry.Stat.Size == 0 && latest.Stat.Size > 0)
}

func kindOf(path string) catalog.Kind {
	switch {
	case name.IsNote(path):
		return catalog.Note
	case name.IsCanvas(path):
		return catalog.Canvas
	}
	return catalog.Attachment
}

func parse(path string, data []byte) *note.Note {
	if name.IsCanvas(path) {
		return note.ParseCanvas(data)
	}
	return note.Parse(data)
}

// describe returns the entry for a file. n is nil if the file was not parsed.
func describe(path string, hash history.Hash, n *note.Note) *catalog.Entry {
	e := &catalog.Entry{Path: path, Kind: kindOf(path), Hash: hash}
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
	// The copies keep the catalog from holding on to the note's whole text.
	e.Tags = slices.Grow(e.Tags, len(n.Tags))
	for _, tag := range n.Tags {
		e.Tags = append(e.Tags, strings.Clone(tag))
	}
	if e.Kind == catalog.Note {
		e.OwnTitle, e.Wanted, e.Declared = strings.Clone(n.Title), strings.Clone(n.Permalink), n.Permalink != ""
		if !e.Declared {
			e.Wanted = note.Slug(path)
		}
	}
	return e.Seal()
}

// derive fills in what Badger and Bluge will hold.
func (s *sighting) derive(n *note.Note) {
	if n != nil {
		s.record = n.AppendRecord(nil)
	}
	if s.entry.Searchable() {
		s.terms = search.Document(s.entry, n)
	}
}

// examine reads a path from the disk. latest, if it has the same bytes, saves
// parsing them. An error means that nothing was learned about the path.
func (e *Engine) examine(path string, latest *catalog.Entry, force bool) (*sighting, error) {
	s := &sighting{path: path, force: force}
	if s.ignored = e.vault.Skipped(path, false); s.ignored {
		return s, nil
	}
	if force || latest != nil && !latest.IsFile() {
		latest = nil
	}
	readAt := e.now()
	hash, info, err := e.readFile(s, latest)
	switch {
	case errors.Is(err, vault.ErrUnavailable), exhausted(err):
		return nil, err
	case err != nil:
		s.cause = err
		return s, e.explain(s)
	case latest != nil && latest.Hash == hash:
		same := *latest
		s.entry, s.sameBytes = &same, true
	default:
		if err := e.digest(s, hash); err != nil {
			e.log.Error("cannot index a file", "path", path, "error", err)
			return &sighting{path: path, force: force, cause: err, entry: faulty(path, catalog.Unreadable, info)}, nil
		}
	}
	s.entry.Stat = catalog.Stat(info.Stat)
	if s.entry.Flags &^= catalog.Racy; racy(info.Stat, readAt) {
		s.entry.Flags |= catalog.Racy
	}
	return s, nil
}

// digest parses and analyses what s read. A panic over one file is an error, or
// that file would stop the daemon at every start.
func (e *Engine) digest(s *sighting, hash history.Hash) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%q cannot be parsed, which is a fault in syncd: %v", s.path, r)
		}
	}()
	if err := e.pause("parse"); err != nil {
		return err
	}
	var n *note.Note
	if s.data != nil {
		n = parse(s.path, s.data)
	}
	s.entry = describe(s.path, hash, n)
	s.derive(n)
	return nil
}

// readFile hashes a file, and keeps its bytes in s if they are to be parsed.
func (e *Engine) readFile(s *sighting, latest *catalog.Entry) (hash history.Hash, info vault.Info, err error) {
	if kindOf(s.path) != catalog.Attachment {
		data, info, err := e.vault.Read(s.path, note.MaxSize)
		if !errors.Is(err, vault.ErrTooLarge) {
			if s.data = data; data == nil && err == nil {
				s.data = []byte{}
			}
			return sha256.Sum256(data), info, err
		}
	}
	f, info, err := e.vault.OpenFile(s.path)
	if err != nil {
		return hash, info, err
	}
	defer f.Close()
	if latest != nil && vouches(latest, info) {
		return latest.Hash, info, nil
	}
	hash, err = hashStream(f)
	return hash, info, err
}

func hashStream(r io.Reader) (hash history.Hash, err error) {
	sum := sha256.New()
	_, err = io.Copy(sum, r)
	sum.Sum(hash[:0])
	return hash, err
}

// explain gives a sighting that could not be read the entry that says why, if any.
func (e *Engine) explain(s *sighting) error {
	if errors.Is(s.cause, fs.ErrNotExist) {
		return nil
	}
	info, err := e.vault.Lstat(s.path)
	switch {
	case errors.Is(err, vault.ErrUnavailable), exhausted(err):
		return err
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission), errors.Is(err, vault.ErrSymlink):
		s.cause = err
	case err != nil || info.Kind == vault.File:
		s.entry = faulty(s.path, catalog.Unreadable, info)
	case info.Kind == vault.Symlink:
		s.entry = faulty(s.path, catalog.Symlink, info)
	default:
		s.cause = &fs.PathError{Op: "read", Path: s.path, Err: vault.ErrNotRegular}
	}
	return nil
}

func faulty(path string, kind catalog.Kind, info vault.Info) *catalog.Entry {
	return (&catalog.Entry{Path: path, Kind: kind, Stat: catalog.Stat(info.Stat)}).Seal()
}

// vouches reports whether a stat proves that an entry is still right.
func vouches(e *catalog.Entry, info vault.Info) bool {
	return e.Stat == catalog.Stat(info.Stat) && !e.Is(catalog.Racy) && e.Kind != catalog.Unreadable
}

// racy is Git's rule: a file that changed within the clock's grain of being
// read could change again and keep its times.
func racy(stat vault.Stat, readAt time.Time) bool {
	grain := 25 * time.Millisecond
	if stat.Ctime%1e7 == 0 && stat.Mtime%1e7 == 0 {
		grain = 2*time.Second + grain // FAT, exFAT, HFS+ and the like
	}
	near := func(t int64) bool { return readAt.Sub(time.Unix(0, t)).Abs() < grain }
	// A change that is dated after the reading happened during it.
	return near(stat.Mtime) || near(stat.Ctime) || stat.Ctime > readAt.UnixNano() && stat.Ctime < readAt.Add(time.Minute).UnixNano()
}
