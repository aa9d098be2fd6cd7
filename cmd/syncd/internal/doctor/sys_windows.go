package doctor

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

func readable(path string) error { return access(path, windows.GENERIC_READ) }

// On a folder, the right to write data is the right to add a file.
func writable(dir string) error {
	if isFile(dir) {
		return errors.New("it is not a folder")
	}
	return access(dir, windows.FILE_WRITE_DATA)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func access(path string, right uint32) error {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return err
	}
	const share = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	const flags = windows.FILE_FLAG_BACKUP_SEMANTICS | windows.FILE_FLAG_OPEN_NO_RECALL
	handle, err := windows.CreateFile(name, right, share, nil, windows.OPEN_EXISTING, flags, 0)
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		return nil // a program has it open, which is no matter of permissions
	} else if err != nil {
		return err
	}
	return windows.CloseHandle(handle)
}

func freeSpace(dir string) (free uint64, err error) {
	if isFile(dir) { // Windows measures only a folder's disk
		dir = filepath.Dir(dir)
	}
	name, err := windows.UTF16PtrFromString(dir)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	}
	return free, err
}
