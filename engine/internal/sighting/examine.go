package sighting

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/env"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/vault"
)

// An Examiner reads paths of one vault.
type Examiner struct {
	Env   *env.Env
	Vault *vault.Vault
}

// Examine reads a path from the disk. latest, if it has the same bytes, saves
// parsing them. An error means that nothing was learned about the path.
func (x Examiner) Examine(path string, latest *catalog.Entry, force bool) (*Sighting, error) {
	s := &Sighting{Path: path, Force: force}
	s.Ignored = x.Vault.Skipped(path, false)
	if s.Ignored {
		return s, nil
	}
	if force || latest != nil && !latest.IsFile() {
		latest = nil
	}
	readAt := x.Env.Now()
	hash, info, err := x.readFile(s, latest)
	switch {
	case errors.Is(err, context.Canceled):
		return nil, fault.Closed()
	case errors.Is(err, vault.ErrUnavailable), fault.IsExhausted(err):
		return nil, err
	case err != nil:
		s.Data, s.Cause = nil, x.orEvicted(path, err)
		return s, x.explain(s)
	case latest != nil && latest.Hash == hash:
		same := *latest
		s.Entry, s.SameBytes = &same, true
	default:
		if err := x.digest(s, hash); err != nil {
			x.Env.Log.Error("cannot index a file", "path", path, "error", err)
			return &Sighting{Path: path, Force: force, Cause: err, Entry: Faulty(path, catalog.Unreadable, info)}, nil
		}
	}
	s.Entry.Stat = catalog.Stat(info.Stat)
	s.Entry.Flags &^= catalog.Racy
	if racy(info.Stat, readAt) {
		s.Entry.Flags |= catalog.Racy
	}
	return s, nil
}

// digest parses and analyses what s read. A panic over one file is an error, or
// that file would stop the daemon at every start.
func (x Examiner) digest(s *Sighting, hash history.Hash) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%q cannot be parsed, which is a fault in syncd: %v", s.Path, r)
		}
	}()
	if err := x.Env.Intercept("parse"); err != nil {
		return err
	}
	var n *note.Note
	if s.Data != nil {
		n = Parse(s.Path, s.Data)
	}
	s.Entry = Describe(s.Path, hash, n)
	s.Derive(n)
	return nil
}

// readFile hashes a file, and keeps its bytes in s if they are to be parsed.
func (x Examiner) readFile(s *Sighting, latest *catalog.Entry) (hash history.Hash, info vault.Info, err error) {
	if KindOf(s.Path) != catalog.Attachment {
		data, info, err := x.Vault.Read(s.Path, note.MaxSize)
		lost := len(data) == 0 && latest != nil && latest.Stat.Size > 0
		if err == nil && info.Evicted && (lost || int64(len(data)) < info.Stat.Size) { // a placeholder that reads as nothing
			err = &fs.PathError{Op: "read", Path: s.Path, Err: vault.ErrEvicted}
		}
		if !errors.Is(err, vault.ErrTooLarge) {
			s.Data = data
			if data == nil && err == nil {
				s.Data = []byte{}
			}
			return sha256.Sum256(data), info, err
		}
	}
	f, info, err := x.Vault.OpenFile(s.Path)
	if err != nil {
		return hash, info, err
	}
	defer f.Close()
	if latest != nil && !latest.Unread() && Vouches(latest, info) {
		return latest.Hash, info, nil
	}
	hash, err = HashStream(untilDone{x.Env.Open, f})
	return hash, info, err
}

// HashStream hashes what is left of r.
func HashStream(r io.Reader) (hash history.Hash, err error) {
	sum := sha256.New()
	_, err = io.Copy(sum, r)
	sum.Sum(hash[:0])
	return hash, err
}

// explain gives a sighting that could not be read the entry that says why, if any.
func (x Examiner) explain(s *Sighting) error {
	if errors.Is(s.Cause, fs.ErrNotExist) {
		return nil
	}
	info, err := x.Vault.Lstat(s.Path)
	switch {
	case errors.Is(err, vault.ErrUnavailable), fault.IsExhausted(err):
		return err
	case errors.Is(s.Cause, vault.ErrEvicted):
		s.Entry = Faulty(s.Path, catalog.Unreadable, info)
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission), errors.Is(err, vault.ErrSymlink):
		s.Cause = err
	case err != nil || info.Kind == vault.File:
		s.Entry = Faulty(s.Path, catalog.Unreadable, info)
	case info.Kind == vault.Symlink:
		s.Entry = Faulty(s.Path, catalog.Symlink, info)
	default:
		s.Cause = &fs.PathError{Op: "read", Path: s.Path, Err: vault.ErrNotRegular}
	}
	return nil
}

// Faulty returns the entry for a symlink, or for a file that cannot be read.
func Faulty(path string, kind catalog.Kind, info vault.Info) *catalog.Entry {
	return (&catalog.Entry{Path: path, Kind: kind, Stat: catalog.Stat(info.Stat)}).Seal()
}

// Vouches reports whether a stat proves that an entry is still right.
func Vouches(e *catalog.Entry, info vault.Info) bool {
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

// Hash reads a file only to hash it. With an error it returns the zero hash, which is no file's.
func (x Examiner) Hash(path string) (history.Hash, error) {
	hash, _, err := x.readFile(&Sighting{Path: path}, nil)
	if err != nil {
		return history.Hash{}, err
	}
	return hash, nil
}
