package vault

import (
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
)

// Hash is the SHA-256 of a file's bytes.
type Hash = [sha256.Size]byte

// Stat is what tells, without reading it, that a file has changed. Times are
// Unix nanoseconds. On Windows, Ctime is the creation time, and Inode and Mode are zero.
type Stat struct {
	Size, Mtime, Ctime int64
	Inode              uint64
	Mode               fs.FileMode // only the permissions
}

// Kind is what a path names.
type Kind uint8

// The kinds. Other is a pipe, a socket or a device.
const (
	File Kind = iota
	Dir
	Symlink
	Other
)

// Info describes a path.
type Info struct {
	Kind Kind
	Stat Stat
	// Evicted says that a cloud drive has only the file's name and stat on this disk.
	// Reading it downloads it, or fails.
	Evicted bool
}

// Lstat describes path. It fails with ErrSymlink if a folder above it is a
// symlink, and with fs.ErrNotExist if the disk spells it otherwise.
func (v *Vault) Lstat(path string) (Info, error) {
	if path == "" {
		d, err := v.openFolder("")
		if err != nil {
			return Info{}, err
		}
		defer d.close()
		return d.lstat(".")
	}
	d, base, err := v.openParent(path)
	if err != nil {
		return Info{}, pathError("stat", path, err)
	}
	defer d.close()
	info, err := d.find(base)
	return info, pathError("stat", path, err)
}

// OpenFile opens a regular file for reading.
func (v *Vault) OpenFile(path string) (*os.File, Info, error) {
	f, info, err := v.open(path)
	if err != nil {
		return nil, info, pathError("open", path, err)
	}
	return f.osFile(path), info, nil
}

func (v *Vault) open(path string) (file, Info, error) {
	if err := v.rulesErr.Load(); err != nil && path != IgnoreFile {
		return file{}, Info{}, *err
	}
	if err := v.askCloud(path); err != nil {
		return file{}, Info{}, err
	}
	if r := v.root.Load(); !r.folds && pathFault(path) == "" {
		if f, info, ok := r.openDirect(path); ok {
			return f, info, nil
		}
	}
	d, base, err := v.openParent(path)
	if err != nil {
		return file{}, Info{}, err
	}
	defer d.close()
	return d.openRegular(base)
}

// readAttempts bounds the rereading of a file that never stops changing.
const readAttempts = 4

// Read returns a regular file of at most limit bytes. Info is from before the
// read, so it never vouches for a later change; it is also set with
// ErrTooLarge, ErrSymlink and ErrNotRegular. A file that changes during the read
// is read again, a few times.
func (v *Vault) Read(path string, limit int64) ([]byte, Info, error) {
	for attempt := 1; ; attempt++ {
		f, info, err := v.open(path)
		if err != nil {
			return nil, info, pathError("read", path, err)
		}
		data, err := readAll(f, info.Stat.Size, limit)
		after, statErr := f.stat()
		f.close()
		if err != nil || statErr == nil && after == info || attempt == readAttempts {
			return data, info, pathError("read", path, err)
		}
	}
}

func readAll(f file, size, limit int64) ([]byte, error) {
	if size > limit {
		return nil, ErrTooLarge
	}
	// With a byte to spare, one read that returns size bytes has met the end.
	data := make([]byte, 0, size+1)
	for {
		n, err := f.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
		switch {
		case int64(len(data)) > limit:
			return nil, ErrTooLarge
		case errors.Is(err, io.EOF) || err == nil && int64(len(data)) == size:
			return data, nil
		case err != nil:
			return nil, err
		}
		data = slices.Grow(data, 1)
	}
}

// openRegular looks before it opens, since opening a pipe or a device has
// effects, and again after, since the name may have been given to another.
func (d folder) openRegular(base string) (f file, info Info, err error) {
	if info, err = d.find(base); err != nil {
		return f, info, err
	}
	if err = notRegular(info.Kind); err != nil {
		return f, info, err
	}
	if f, err = d.open(base); err != nil {
		return f, info, err
	}
	if info, err = f.stat(); err == nil {
		err = notRegular(info.Kind)
	}
	if err != nil {
		f.close()
	}
	return f, info, err
}
