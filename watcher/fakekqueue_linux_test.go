package watcher

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/fsnotify/fsnotify"
	"golang.org/x/sys/unix"
)

// A fakeKqueue does to real files what fsnotify 1.10's kqueue backend does, faults and all:
//
//   - it takes a descriptor for each file of a folder, which follows the file and not its path;
//   - it lists a folder whenever a name in it changes, up to the first that it cannot open;
//   - when a folder is renamed, it keeps the descriptors of its files;
//   - a name that goes while a watch is being set stays known, so its return is not reported.
//
// inotify on each inode stands in for the kernel's part.
type fakeKqueue struct {
	fd     int
	kernel *os.File
	events chan fsnotify.Event
	errors chan error
	closed chan struct{}
	tally  *kqueueTally

	mu    sync.Mutex
	open  map[string]*vnode // by the path that it was opened at; nil once closed
	seen  map[string]bool
	added map[string]bool

	afterListing func(dir string) // if not nil, Add calls it before it opens what it has listed
}

type vnode struct {
	wd            int
	isDir, listed bool
}

// A kqueueTally is what all the fakes of one test have cost.
type kqueueTally struct{ descriptors, namesListed atomic.Int64 }

func (t *kqueueTally) system(pool *descriptorPool) system {
	open := func(_, _ string) (feed, error) {
		fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
		if err != nil {
			return feed{}, err
		}
		k := &fakeKqueue{
			fd: fd, kernel: os.NewFile(uintptr(fd), "inotify"), tally: t,
			events: make(chan fsnotify.Event), errors: make(chan error), closed: make(chan struct{}),
			open: map[string]*vnode{}, seen: map[string]bool{}, added: map[string]bool{},
		}
		go k.run()
		return feed{k, k.events, k.errors}, nil
	}
	return system{open: open, inspect: func(string) fileSystem { return fileSystem{} }, descriptors: pool}
}

func (k *fakeKqueue) locked(do func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	do()
}

// take opens a path, unless something was opened at it before.
func (k *fakeKqueue) take(path string) (*vnode, error) {
	if k.open == nil {
		return nil, fsnotify.ErrClosed
	}
	if v := k.open[path]; v != nil {
		return v, nil
	}
	info, err := os.Lstat(path)
	if err != nil {
		return nil, err
	}
	wd, err := unix.InotifyAddWatch(k.fd, path, unix.IN_MODIFY|unix.IN_CREATE|unix.IN_DELETE|unix.IN_MOVE|unix.IN_DELETE_SELF|unix.IN_MOVE_SELF)
	if err != nil {
		return nil, err
	}
	k.open[path] = &vnode{wd: wd, isDir: info.IsDir()}
	k.tally.descriptors.Add(1)
	return k.open[path], nil
}

func (k *fakeKqueue) drop(path string) {
	if k.open[path] != nil {
		k.tally.descriptors.Add(-1)
	}
	delete(k.open, path)
	delete(k.seen, path)
	delete(k.added, path)
}

func (k *fakeKqueue) Add(path string) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	v, err := k.take(path)
	if err != nil {
		return err
	}
	if v.isDir && !v.listed {
		v.listed = true
		entries, err := os.ReadDir(path)
		if err != nil {
			return err
		}
		if k.afterListing != nil {
			k.afterListing(path)
		}
		for _, entry := range entries {
			child := filepath.Join(path, entry.Name())
			_, _ = k.take(child) // at this point alone, what cannot be opened is passed over
			k.seen[child] = true
		}
	}
	k.added[path] = true
	return nil
}

func (k *fakeKqueue) Remove(path string) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	v := k.open[path]
	if v == nil {
		return fsnotify.ErrNonExistentWatch
	}
	k.drop(path)
	for child := range k.open {
		if v.isDir && filepath.Dir(child) == path && !k.added[child] {
			k.drop(child)
		}
	}
	return nil
}

func (k *fakeKqueue) WatchList() (paths []string) {
	k.locked(func() { paths = slices.Collect(maps.Keys(k.added)) })
	return paths
}

func (k *fakeKqueue) Close() error {
	k.locked(func() {
		k.tally.descriptors.Add(-int64(len(k.open)))
		k.open = nil
	})
	close(k.closed)
	return k.kernel.Close()
}

func (k *fakeKqueue) run() {
	defer close(k.errors)
	defer close(k.events)
	buf := make([]byte, 4096)
	var last unix.InotifyEvent
	for {
		n, err := k.kernel.Read(buf)
		if err != nil {
			return
		}
		for at := 0; at < n; {
			ev := (*unix.InotifyEvent)(unsafe.Pointer(&buf[at]))
			at += unix.SizeofInotifyEvent + int(ev.Len)
			secondHalf := ev.Cookie != 0 && ev.Cookie == last.Cookie && ev.Wd == last.Wd
			if last = *ev; secondHalf { // to kqueue, a rename within a folder is one change
				continue
			}
			var concerned map[string]vnode
			k.locked(func() {
				concerned = map[string]vnode{}
				for path, v := range k.open {
					if v.wd == int(ev.Wd) {
						concerned[path] = *v
					}
				}
			})
			for path, v := range concerned {
				k.react(path, v, ev.Mask)
			}
		}
	}
}

// react looks at the disk only under the lock. inotify tells of a deletion once nothing has
// the file open, where kqueue does at once; a cookie's Add waits for the lock, and so comes later.
func (k *fakeKqueue) react(path string, v vnode, mask uint32) {
	switch {
	case mask&unix.IN_MOVE_SELF != 0:
		k.locked(func() { k.drop(path) })
		k.send(path, fsnotify.Rename)
	case mask&unix.IN_DELETE_SELF != 0:
		k.locked(func() { k.drop(path) })
		k.send(path, fsnotify.Remove)
		var err error
		if k.locked(func() { _, err = os.Lstat(path) }); err == nil && !v.isDir {
			_ = k.found(path)
		}
	case !v.isDir && mask&unix.IN_MODIFY != 0:
		k.send(path, fsnotify.Write)
	case v.listed && mask&(unix.IN_CREATE|unix.IN_DELETE|unix.IN_MOVE) != 0:
		var entries []fs.DirEntry
		k.locked(func() { entries, _ = os.ReadDir(path) })
		for _, entry := range entries {
			k.tally.namesListed.Add(1)
			if err := k.found(filepath.Join(path, entry.Name())); errors.Is(err, fs.ErrNotExist) || errors.Is(err, fsnotify.ErrClosed) {
				return
			}
		}
	}
}

// found reports a name that has not been seen, and only then opens it.
func (k *fakeKqueue) found(path string) (err error) {
	var seen bool
	if k.locked(func() { seen = k.seen[path] }); !seen {
		k.send(path, fsnotify.Create)
	}
	k.locked(func() {
		if _, err = k.take(path); err == nil {
			k.seen[path] = true
		}
	})
	return err
}

func (k *fakeKqueue) send(path string, op fsnotify.Op) {
	select {
	case k.events <- fsnotify.Event{Name: path, Op: op}:
	case <-k.closed:
	}
}
