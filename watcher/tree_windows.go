package watcher

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"unsafe"

	"github.com/fsnotify/fsnotify"
	"golang.org/x/sys/windows"
)

// changeBuffer is how many bytes of changes Windows keeps for a watch between two
// reads, before it reports an overflow. No network drive takes more.
const changeBuffer = 64 << 10

// A treeNotifier reports every change below a root from one handle. No folder in the
// tree is held open, so any of them can be renamed, and adding one costs nothing.
//
// Cookies come through a second handle. Windows queues a change before the call that
// made it returns, so emptying the tree's queue before passing a cookie on puts the
// two in order.
type treeNotifier struct {
	tree, cookies *directoryWatch // cookies is nil if its folder cannot be watched

	events    chan fsnotify.Event
	errors    chan error
	stop      chan struct{}
	stopEvent windows.Handle // the same, for a wait in the kernel
	stopped   chan struct{}
}

func openTree(root, scratch string) (feed, error) {
	stopEvent, err := windows.CreateEvent(nil, 1, 0, nil)
	if err != nil {
		return feed{}, err
	}
	n := &treeNotifier{
		events: make(chan fsnotify.Event), errors: make(chan error),
		stop: make(chan struct{}), stopEvent: stopEvent, stopped: make(chan struct{}),
	}
	opened := make(chan error)
	go n.run(root, scratch, opened)
	if err := <-opened; err != nil {
		n.Close()
		return feed{}, err
	}
	return feed{n, n.events, n.errors}, nil
}

func (n *treeNotifier) run(root, scratch string, opened chan<- error) {
	defer close(n.stopped)
	defer close(n.errors)
	defer close(n.events)
	// A read is completed on the thread that began it, so only there is its state never behind.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	var err error
	if n.tree, err = watchDirectory(root, true); err != nil {
		opened <- err
		return
	}
	defer n.tree.close()
	signals := []windows.Handle{n.stopEvent, n.tree.read.HEvent}
	if os.MkdirAll(scratch, 0o700) == nil {
		if n.cookies, err = watchDirectory(scratch, false); err == nil {
			defer n.cookies.close()
			signals = append(signals, n.cookies.read.HEvent)
		}
	}
	opened <- nil
	for {
		signal, err := windows.WaitForMultipleObjects(signals, false, windows.INFINITE)
		if err != nil || signal == windows.WAIT_OBJECT_0 {
			return
		}
		if err := n.deliver(); err != nil {
			select {
			case n.errors <- err:
			case <-n.stop:
			}
			<-n.stop // an error has the watcher start over with another notifier
			return
		}
	}
}

// deliver passes on all that is queued.
func (n *treeNotifier) deliver() error {
	var cookies, events []fsnotify.Event
	var err error
	if n.cookies != nil {
		if cookies, err = n.cookies.take(); err != nil {
			return err
		}
	}
	// The first takes the read that had completed, and the second what has queued up behind it.
	for range 2 {
		more, err := n.tree.take()
		if err != nil {
			return err
		}
		events = append(events, more...)
	}
	for _, ev := range append(events, cookies...) {
		select {
		case n.events <- ev:
		case <-n.stop:
			return nil
		}
	}
	return nil
}

// Add has nothing to do but say whether a folder is covered.
func (n *treeNotifier) Add(dir string) error {
	if n.cookies != nil && dir == n.cookies.dir {
		_, err := os.Stat(dir)
		return err
	}
	if !strings.HasPrefix(dir+`\`, strings.TrimSuffix(n.tree.dir, `\`)+`\`) {
		return fsnotify.ErrNonExistentWatch
	}
	return nil
}

func (*treeNotifier) Remove(string) error { return nil }

func (n *treeNotifier) WatchList() []string { return []string{n.tree.dir} }

// Close may be called once.
func (n *treeNotifier) Close() error {
	close(n.stop)
	err := windows.SetEvent(n.stopEvent)
	<-n.stopped
	return errors.Join(err, windows.CloseHandle(n.stopEvent))
}

// A directoryWatch is an open folder with a ReadDirectoryChangesW under way.
type directoryWatch struct {
	dir       string
	recursive bool
	handle    windows.Handle
	last      uint32 // the action of the last change
	reading   bool   // the kernel may write to the next two
	read      windows.Overlapped
	buffer    [changeBuffer / 4]uint32 // aligned, as the call demands
}

func watchDirectory(dir string, recursive bool) (*directoryWatch, error) {
	name, err := windows.UTF16PtrFromString(dir)
	if err != nil {
		return nil, err
	}
	d := &directoryWatch{dir: dir, recursive: recursive}
	const share = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	const flags = windows.FILE_FLAG_BACKUP_SEMANTICS | windows.FILE_FLAG_OVERLAPPED
	if d.handle, err = windows.CreateFile(name, windows.FILE_LIST_DIRECTORY, share, nil, windows.OPEN_EXISTING, flags, 0); err != nil {
		return nil, &fs.PathError{Op: "open", Path: dir, Err: err}
	}
	if d.read.HEvent, err = windows.CreateEvent(nil, 1, 0, nil); err == nil {
		err = d.beginRead()
	}
	if err != nil {
		d.close()
		return nil, &fs.PathError{Op: "watch", Path: dir, Err: err}
	}
	return d, nil
}

func (d *directoryWatch) bytes() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&d.buffer)), changeBuffer)
}

func (d *directoryWatch) beginRead() error {
	const changes = windows.FILE_NOTIFY_CHANGE_FILE_NAME | windows.FILE_NOTIFY_CHANGE_DIR_NAME | windows.FILE_NOTIFY_CHANGE_ATTRIBUTES |
		windows.FILE_NOTIFY_CHANGE_SIZE | windows.FILE_NOTIFY_CHANGE_LAST_WRITE | windows.FILE_NOTIFY_CHANGE_SECURITY
	err := windows.ResetEvent(d.read.HEvent)
	if err == nil {
		err = windows.ReadDirectoryChanges(d.handle, &d.bytes()[0], changeBuffer, d.recursive, changes, nil, &d.read, 0)
	}
	d.reading = err == nil
	return err
}

// take returns the changes of a read that has completed, and begins the next. It does not wait.
func (d *directoryWatch) take() ([]fsnotify.Event, error) {
	if signal, err := windows.WaitForSingleObject(d.read.HEvent, 0); signal != windows.WAIT_OBJECT_0 {
		return nil, err
	}
	var size uint32
	err := windows.GetOverlappedResult(d.handle, &d.read, &size, true)
	d.reading = false
	if err != nil {
		return nil, err
	} else if size == 0 {
		return nil, fsnotify.ErrEventOverflow
	}
	events := d.decode(d.bytes()[:size])
	return events, d.beginRead()
}

// decode reads a chain of FILE_NOTIFY_INFORMATION: the offset of the next, the
// action, the length of the name, and the name.
func (d *directoryWatch) decode(data []byte) (events []fsnotify.Event) {
	for {
		next, action, size := binary.LittleEndian.Uint32(data), binary.LittleEndian.Uint32(data[4:]), binary.LittleEndian.Uint32(data[8:])
		name := windows.UTF16ToString(unsafe.Slice((*uint16)(unsafe.Pointer(&data[12])), size/2))
		if action == windows.FILE_ACTION_ADDED && d.last == windows.FILE_ACTION_REMOVED { // as a move between folders is told
			action = windows.FILE_ACTION_RENAMED_NEW_NAME
		}
		d.last, events = action, append(events, eventOf(filepath.Join(d.dir, name), action))
		if next == 0 {
			return events
		}
		data = data[next:]
	}
}

// shortName matches a name such as MYLONG~1.MD, by which an old program may reach a file.
var shortName = regexp.MustCompile(`^[^a-z .]{1,6}~[0-9]{1,6}(\.[^a-z .]{1,3})?$`)

func eventOf(path string, action uint32) fsnotify.Event {
	if shortName.MatchString(filepath.Base(path)) { // its real name is unknown, so its whole folder is news
		return fsnotify.Event{Name: filepath.Dir(path), Op: fsnotify.Create}
	}
	switch action {
	case windows.FILE_ACTION_RENAMED_NEW_NAME:
		return fsnotify.Event{Name: path, Op: movedHere}
	case windows.FILE_ACTION_ADDED:
		return fsnotify.Event{Name: path, Op: fsnotify.Create}
	case windows.FILE_ACTION_REMOVED, windows.FILE_ACTION_RENAMED_OLD_NAME:
		return fsnotify.Event{Name: path, Op: fsnotify.Remove}
	}
	return fsnotify.Event{Name: path, Op: fsnotify.Write | fsnotify.Chmod}
}

// close waits for the kernel to let go of the buffer.
func (d *directoryWatch) close() {
	if d.reading {
		_ = windows.CancelIoEx(d.handle, &d.read) // fails if the read has completed
		var size uint32
		_ = windows.GetOverlappedResult(d.handle, &d.read, &size, true)
	}
	_ = windows.CloseHandle(d.handle)
	if d.read.HEvent != 0 {
		_ = windows.CloseHandle(d.read.HEvent)
	}
}
