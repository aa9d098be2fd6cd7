package watcher

import (
	"io/fs"
	"path/filepath"

	"golang.org/x/sys/windows"
)

const openDirectory = 0

func inspect(dir string) fileSystem {
	volume, err := windows.UTF16PtrFromString(filepath.VolumeName(dir) + `\`)
	if err == nil && windows.GetDriveType(volume) == windows.DRIVE_REMOTE {
		return fileSystem{silent: "a network drive"}
	}
	return fileSystem{}
}

func realSystem() system { return system{open: openTree, inspect: inspect, recursive: true} }

// Windows lists neither inodes nor link counts, and has handles to spare.

func idOf(fs.FileInfo) folderID { return folderID{} }

func linkCount(fs.FileInfo) uint64 { return 0 }

func canOpen(string) bool { return true }

func isOutOfDescriptors(error) bool { return false }

func isHarmless(error) bool { return false }

func explainWatch(err error) (cause, remedy string) { return err.Error(), "" }

func explainOpen(err error) (cause, remedy string) { return err.Error(), "" }
