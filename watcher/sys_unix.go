//go:build unix

package watcher

import (
	"errors"
	"io/fs"
	"syscall"

	"github.com/fsnotify/fsnotify"
	"golang.org/x/sys/unix"
)

func openFsnotify(_, _ string) (feed, error) {
	w, err := fsnotify.NewWatcher()
	if err != nil {
		return feed{}, err
	}
	return feed{w, w.Events, w.Errors}, nil
}

// canOpen follows a symlink, as kqueue's opening does.
func canOpen(path string) bool { return unix.Access(path, unix.R_OK) == nil }

// openDirectory keeps a pipe that took a folder's name from being opened.
const openDirectory = syscall.O_DIRECTORY

//nolint:unconvert // the fields' types differ by system
func idOf(info fs.FileInfo) folderID {
	st := info.Sys().(*syscall.Stat_t)
	return folderID{uint64(st.Dev), uint64(st.Ino)}
}

//nolint:unconvert // the field's type differs by system
func linkCount(info fs.FileInfo) uint64 { return uint64(info.Sys().(*syscall.Stat_t).Nlink) }

func isOutOfDescriptors(err error) bool {
	return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE)
}

// isHarmless recognises fsnotify's complaint about the watch of a folder that
// was moved and then deleted.
func isHarmless(err error) bool { return errors.Is(err, syscall.EINVAL) }
