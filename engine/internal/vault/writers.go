package vault

import (
	"errors"
	"io"
	"slices"
	"sync"
	"time"
)

const (
	// writerPatience is how long a program that has the file open for writing is
	// given to finish, before the change fails with ErrBusy.
	writerPatience = 500 * time.Millisecond
	// quietTime is how long a file must have been left alone before it is replaced,
	// where the system cannot say whether a program has it open.
	quietTime = 100 * time.Millisecond
)

// writers is what the system says about programs that have a file open for writing.
type writers uint8

const (
	unknownWriters writers = iota // it cannot tell, which is never taken for none
	noWriters
	someWriters
)

// An inspected file is still open, and held the bytes of hash when it was read.
// Stat and writers are from before the read, so they never vouch for a later change.
type inspected struct {
	file
	stat    Stat
	writers writers
	hash    Hash
}

// inspect opens a file and hashes it, whoever is writing it.
func (d folder) inspect(base string) (*inspected, error) {
	f, _, err := d.openRegular(base)
	if err != nil {
		return nil, err
	}
	in := &inspected{file: f, writers: d.v.writersOf(f, d.handle, base)}
	info, err := f.stat()
	if err == nil {
		in.stat = info.Stat
		in.hash, err = hashCopy(io.Discard, struct{ io.Reader }{f})
	}
	if err != nil {
		f.close()
		return nil, err
	}
	return in, nil
}

// close does nothing to a nil file.
func (in *inspected) close() {
	if in != nil {
		in.file.close()
	}
}

// sum returns the zero hash, which matches no file, for a nil one.
func (in *inspected) sum() Hash {
	if in == nil {
		return Hash{}
	}
	return in.hash
}

func (v *Vault) writersOf(f file, parent handle, base string) writers {
	if v.hideWriters {
		return unknownWriters
	}
	return f.writers(parent, base)
}

// awaitWriters returns once no program seems to be writing a file, and fails with
// ErrBusy if one still is at the deadline.
func (d folder) awaitWriters(base string, deadline time.Time) error {
	return d.awaitQuiet(base, quietTime, deadline)
}

// awaitQuiet is awaitWriters. Where the system cannot say, a file counts as being
// written until it has been left alone for quiet.
func (d folder) awaitQuiet(base string, quiet time.Duration, deadline time.Time) error {
	for {
		f, info, err := d.openRegular(base)
		if err != nil {
			return err
		}
		writers := d.v.writersOf(f, d.handle, base)
		f.close()
		fresh := time.Since(time.Unix(0, info.Stat.Mtime)).Abs() < quiet
		if writers == noWriters || writers == unknownWriters && (!fresh || d.v.own.made(d.join(base), info.Stat)) {
			return nil
		}
		if time.Now().After(deadline) {
			return ErrBusy
		}
		time.Sleep(2 * time.Millisecond)
	}
}

// AwaitWriters waits briefly for programs that are writing the file at path, and
// fails with ErrBusy if one goes on. A call that changes several files asks this of
// each before it changes the first, so that it has nothing to take back.
func (v *Vault) AwaitWriters(path string) error { return v.await(path, quietTime) }

// AwaitSave is AwaitWriters for a file that may be half of a save, and so must have
// been left alone for longer.
func (v *Vault) AwaitSave(path string) error { return v.await(path, SaveTime) }

func (v *Vault) await(path string, quiet time.Duration) error {
	d, base, err := v.openParent(path)
	if err == nil {
		err = d.awaitQuiet(base, quiet, time.Now().Add(writerPatience))
		d.close()
	}
	if errors.Is(err, ErrBusy) {
		return pathError("change", path, err)
	}
	return nil // the change itself says what else is wrong
}

// ownChanges are the last few files that syncd put in place. They are fresh, but
// that is no sign of a writer, so the next change need not wait for quietTime.
type ownChanges struct {
	mu     sync.Mutex
	recent [64]ownChange
	next   int
}

type ownChange struct {
	path        string
	size, mtime int64
}

func (o *ownChanges) add(path string, stat Stat) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.recent[o.next] = ownChange{path, stat.Size, stat.Mtime}
	o.next = (o.next + 1) % len(o.recent)
}

func (o *ownChanges) made(path string, stat Stat) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Contains(o.recent[:], ownChange{path, stat.Size, stat.Mtime})
}
