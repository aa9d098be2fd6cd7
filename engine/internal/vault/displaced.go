package vault

import (
	"io"
	"slices"
	"sync"
	"time"

	"github.com/syncd/syncd/engine/internal/name"
)

// How long a displaced file stays open.
const (
	// holdUnopened is for a file that no program had open. One may have found it by
	// name already, and not yet have finished opening it.
	holdUnopened = time.Second
	// holdUnknown is for a file of which the system cannot say that.
	holdUnknown = 5 * time.Minute
	// holdWritten runs from the last write to a file whose writer may still have it.
	holdWritten = 24 * time.Hour
	// SaveTime is how long a file must be unchanged for a save to count as finished,
	// where the system cannot say that its writer has closed it.
	SaveTime = 2 * time.Second
)

const (
	maxDisplaced = 128 // files open at once, if the process may open 16 times as many
	// maxRehash is the largest file whose last look does not trust its size and time.
	maxRehash = 1 << 20
)

// A version is one content of a file.
type version struct {
	hash Hash
	size int64
}

// Displaced holds files that were replaced or removed, open and without a name.
// A program that had one open, unseen, goes on writing to it, and only this
// descriptor can still reach that text. Their number and their time are bounded.
type Displaced struct {
	v     *Vault
	added chan struct{}

	lookMu sync.Mutex // held through a Look

	closing sync.RWMutex // shared while released files are being closed; taken after mu, or alone

	mu    sync.Mutex
	limit int              // zero if no file is to be kept
	files []*displacedFile // oldest first
	spent []*displacedFile // released, for unlock to close
	last  time.Time        // when the newest was displaced
}

type displacedFile struct {
	file
	path      string
	base      version // what it held when it was displaced, or last dealt with
	stat      Stat    // at the last look
	writers   writers
	changed   time.Time // when it was displaced, or last seen to change
	displaced time.Time
	noticed   time.Time // when pending was set
	written   bool      // it has changed since it was displaced; only Look closes it
	pending   bool      // it may differ from base
}

// A LateWrite is text that a program wrote to a file after syncd had displaced it.
type LateWrite struct {
	Path      string    // where the file that took its place is now
	Displaced time.Time // when; it differs for each file
	Noticed   time.Time // when this text, or the first part of it, was found
	Base      Hash      // what the program started from, or what was last dealt with
	BaseSize  int64
	Content   *io.SectionReader // all that the file holds
	Finished  bool              // the program has closed the file, or has paused for long
	Last      bool              // the file is about to be closed, so there is no later chance
	Open      bool              // Last, and the program may well write more
}

// KeepDisplaced makes the vault keep the files that it displaces. The caller must
// call [Displaced.Look] regularly while there are any, and [Displaced.Close] at the end.
func (v *Vault) KeepDisplaced() *Displaced {
	k := &v.displaced
	k.mu.Lock()
	defer k.mu.Unlock()
	k.limit = max(1, min(maxDisplaced, descriptorLimit()/16))
	return k
}

// Added receives after a file has been displaced.
func (k *Displaced) Added() <-chan struct{} { return k.added }

// add takes over a file, which may be nil, that was at path.
func (k *Displaced) add(path string, f *inspected) {
	k.mu.Lock()
	defer k.unlock()
	if f == nil || k.limit == 0 {
		f.close()
		return
	}
	// Room is made first among the files that nobody had open.
	for _, anyFile := range [...]bool{false, true} {
		k.release(func(f *displacedFile) bool { return anyFile || f.writers == noWriters }, len(k.files)+1-k.limit)
	}
	if now := time.Now().Round(0); now.After(k.last) {
		k.last = now
	} else {
		k.last = k.last.Add(time.Nanosecond)
	}
	k.files = append(k.files, &displacedFile{
		file: f.file, path: path, base: version{f.hash, f.stat.Size}, stat: f.stat, writers: f.writers,
		displaced: k.last, changed: time.Now(),
	})
	select {
	case k.added <- struct{}{}:
	default:
	}
}

// unlock lets go of mu, and then closes the files that were released. Closing one
// frees its blocks, which can take as long as an fsync, and every write needs mu.
func (k *Displaced) unlock() {
	k.closing.RLock()
	defer k.closing.RUnlock()
	spent := k.spent
	k.spent = nil
	k.mu.Unlock()
	for _, f := range spent {
		f.close()
	}
}

// release gives up the oldest files that are chosen, up to most, and returns how many.
// It passes over one that turns out to have been written to, or to have a writer.
func (k *Displaced) release(chosen func(*displacedFile) bool, most int) (closed int) {
	k.files = slices.DeleteFunc(k.files, func(f *displacedFile) bool {
		if closed >= most || f.written || !chosen(f) {
			return false
		}
		if k.refresh(f, true); f.written {
			return false
		}
		k.spent = append(k.spent, f)
		closed++
		return true
	})
	return closed
}

// refresh notes what has happened to a file. A thorough one also reads it, since a
// save of the same length within the clock's grain leaves its size and time alone.
func (k *Displaced) refresh(f *displacedFile, thorough bool) {
	f.writers = k.v.writersOf(f.file, handle{}, "")
	info, err := f.file.stat()
	if err != nil {
		return // its volume has gone, and the text with it
	}
	changed := info.Stat.Size != f.stat.Size || info.Stat.Mtime != f.stat.Mtime
	if !changed && thorough && !f.pending && info.Stat.Size <= maxRehash {
		hash, err := hashCopy(io.Discard, io.NewSectionReader(f.file, 0, info.Stat.Size))
		changed = err == nil && hash != f.base.hash
	}
	if changed && !f.pending {
		f.noticed = time.Now()
	}
	if changed {
		f.stat, f.changed, f.pending = info.Stat, time.Now(), true
	}
	f.written = f.written || changed || f.writers == someWriters
}

func (f *displacedFile) expired() bool {
	hold := holdUnknown
	if f.writers == noWriters {
		hold = holdUnopened
	} else if f.written {
		hold = holdWritten
	}
	return time.Since(f.changed) > hold
}

// Look hands what was written late to deal, closes the files whose time is up, and
// reports whether any are left. deal returns the hash of the content if it has put
// that in a safe place, and else false, to be asked again. It may write to the vault.
func (k *Displaced) Look(deal func(LateWrite) (Hash, bool)) (more bool) { return k.look(deal, false) }

// Close is a last Look at every file. No file is kept after it.
func (k *Displaced) Close(deal func(LateWrite) (Hash, bool)) { k.look(deal, true) }

func (k *Displaced) look(deal func(LateWrite) (Hash, bool), closing bool) (more bool) {
	k.lookMu.Lock()
	defer k.lookMu.Unlock()
	k.mu.Lock()
	defer k.unlock()
	if closing {
		k.limit = 0
	}
	k.release(func(f *displacedFile) bool { return closing || f.expired() }, len(k.files))
	var written []*displacedFile
	for _, f := range k.files {
		if k.refresh(f, f.written && (closing || f.expired())); f.written {
			written = append(written, f)
		}
	}
	for i, f := range written {
		late := f.late(len(written)-i > k.limit)
		if f.pending || late.Open {
			k.unlock()
			hash, safe := deal(late)
			k.mu.Lock()
			if safe {
				f.base, f.pending = version{hash, late.Content.Size()}, false
			} else if !closing {
				continue // even past its time: this is the only copy
			}
		}
		if late.Last {
			k.spent = append(k.spent, f)
			k.files = slices.DeleteFunc(k.files, func(other *displacedFile) bool { return other == f })
		}
	}
	return len(k.files) > 0
}

// late describes a file that has been written to. One that is crowded out is closed early.
func (f *displacedFile) late(crowdedOut bool) LateWrite {
	last, still := crowdedOut || f.expired(), time.Since(f.changed)
	return LateWrite{
		Path: f.path, Displaced: f.displaced, Noticed: f.noticed,
		Base: f.base.hash, BaseSize: f.base.size, Content: io.NewSectionReader(f.file, 0, f.stat.Size),
		Finished: f.writers == noWriters || f.writers == unknownWriters && still > SaveTime,
		Last:     last,
		Open:     last && (f.writers == someWriters || f.writers == unknownWriters && still < holdUnknown),
	}
}

// follow gives the files that were displaced from a path, or below it, its new name.
func (k *Displaced) follow(from, to string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, f := range k.files {
		if f.path == from || name.Under(f.path, from) {
			f.path = to + f.path[len(from):]
		}
	}
}

// leave closes the files that were displaced from a folder, and reports whether there may
// have been any.
func (k *Displaced) leave(dir string) bool {
	k.mu.Lock()
	closed := k.release(func(f *displacedFile) bool { return name.Dir(f.path) == dir }, len(k.files))
	k.unlock()
	if k.closing.TryLock() {
		k.closing.Unlock()
		return closed > 0
	}
	k.closing.Lock() // the files that others are closing may be from there too
	defer k.closing.Unlock()
	return true
}
