package vault

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
)

// A handle is an open folder, and a file is a file open for reading.
type (
	handle struct {
		root *os.Root
		abs  string // in the \\?\ form, which has no length limit
	}
	file struct{ *os.File }
)

func openRoot(path string) (handle, rootID, error) {
	r, err := os.OpenRoot(path)
	if err != nil {
		return handle{}, rootID{}, err
	}
	var info windows.ByHandleFileInformation
	f, err := r.Open(".")
	if err == nil {
		err = windows.GetFileInformationByHandle(windows.Handle(f.Fd()), &info)
		f.Close()
	}
	if err != nil {
		r.Close()
		return handle{}, rootID{}, err
	}
	switch {
	case strings.HasPrefix(path, `\\?\`):
	case strings.HasPrefix(path, `\\`):
		path = `\\?\UNC` + path[1:]
	default:
		path = `\\?\` + path
	}
	id := rootID{uint64(info.VolumeSerialNumber), uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow)}
	return handle{r, path}, id, nil
}

func (h handle) close() { h.root.Close() }

func (h handle) wide(base string) *uint16 {
	p, _ := windows.UTF16PtrFromString(filepath.Join(h.abs, base)) // Clean refused NUL
	return p
}

// sub looks first, since os.Root follows a symlink that stays inside it.
func (h handle) sub(base string) (handle, error) {
	switch info, err := h.lstat(base); {
	case err != nil:
		return handle{}, err
	case info.Kind == Symlink:
		return handle{}, ErrSymlink
	case info.Kind != Dir:
		return handle{}, errNotDir
	}
	r, err := h.root.OpenRoot(base)
	return handle{r, filepath.Join(h.abs, base)}, err
}

// lstat goes by path. os.Root would open the file, which fails while a program has it
// to itself, and makes that program's own opening fail meanwhile.
func (h handle) lstat(base string) (Info, error) {
	fi, err := os.Lstat(filepath.Join(h.abs, base))
	if err != nil {
		return Info{}, err
	}
	return infoOf(fi), nil
}

func infoOf(fi fs.FileInfo) Info {
	data := fi.Sys().(*syscall.Win32FileAttributeData)
	info := Info{Kind: File, Stat: Stat{Size: fi.Size(), Mtime: fi.ModTime().UnixNano(), Ctime: data.CreationTime.Nanoseconds()}}
	info.Evicted = data.FileAttributes&(windows.FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS|windows.FILE_ATTRIBUTE_OFFLINE) != 0
	switch {
	case fi.IsDir():
		info.Kind = Dir
	case fi.Mode()&fs.ModeSymlink != 0, data.FileAttributes&windows.FILE_ATTRIBUTE_DIRECTORY != 0: // or a junction
		info.Kind = Symlink
	case fi.Mode().Type()&^fs.ModeIrregular != 0: // a cloud drive's placeholder is irregular, but a file
		info.Kind = Other
	}
	return info
}

func (h handle) names() ([]string, error) {
	f, err := h.root.Open(".")
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.Readdirnames(-1)
}

func (handle) mayFold() bool { return true }

func (h handle) spelled(base string) bool {
	var data windows.Win32finddata
	find, err := windows.FindFirstFile(h.wide(base), &data)
	if err != nil {
		return !isMissing(err)
	}
	_ = windows.FindClose(find)
	return windows.UTF16ToString(data.FileName[:]) == base
}

func (h handle) open(base string) (f file, err error) {
	err = whileHeld(func() error {
		f.File, err = h.root.Open(base)
		return err
	})
	return f, err
}

// deniesWrite is false: the read-only attribute shows in the mode, and the
// rename itself obeys an ACL.
func (handle) deniesWrite(string) bool { return false }

func (h handle) sysCreate(base string, perm fs.FileMode) (*os.File, error) {
	return h.root.OpenFile(base, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
}

func (h handle) sysMkdir(base string, perm fs.FileMode) error { return h.root.Mkdir(base, perm) }

func (h handle) sysRmdir(base string) error {
	if info, err := h.lstat(base); err == nil && info.Kind != Dir {
		return ErrNotRegular
	}
	return windows.RemoveDirectory(h.wide(base))
}

func (h handle) sysUnlink(base string) error {
	return whileHeld(func() error { return h.root.Remove(base) })
}

func (h handle) sysRename(from string, dest handle, to string) error {
	return h.move(from, dest, to, windows.MOVEFILE_REPLACE_EXISTING)
}

func (h handle) sysRenameNoReplace(from string, dest handle, to string) error {
	return h.move(from, dest, to, 0)
}

func (h handle) move(from string, dest handle, to string, flags uint32) error {
	err := windows.MoveFileEx(h.wide(from), dest.wide(to), flags|windows.MOVEFILE_WRITE_THROUGH)
	// Windows also says "access denied" of a target that is open, and of a folder with an open file in it.
	if errors.Is(err, windows.ERROR_ACCESS_DENIED) && (dest.isOpen(to) || h.isRemovableFolder(from)) {
		return windows.ERROR_SHARING_VIOLATION
	}
	return err
}

func (handle) sysExchange(_, _ string) error { return errors.ErrUnsupported }

// sysSync has nothing left to do, since renames are written through.
func (handle) sysSync() error { return nil }

// copyMeta gives dst the creation time and the ACL of src, where the volume has them.
func (h handle) copyMeta(base string, dst, src *os.File) error {
	var info windows.ByHandleFileInformation
	if err := windows.GetFileInformationByHandle(windows.Handle(src.Fd()), &info); err != nil {
		return err
	}
	_ = windows.SetFileTime(windows.Handle(dst.Fd()), &info.CreationTime, nil, nil)
	what := windows.SECURITY_INFORMATION(windows.DACL_SECURITY_INFORMATION)
	sd, err := windows.GetSecurityInfo(windows.Handle(src.Fd()), windows.SE_FILE_OBJECT, what)
	if err != nil || sd == nil {
		return nil
	}
	if control, _, err := sd.Control(); err == nil && control&windows.SE_DACL_PROTECTED != 0 {
		what |= windows.PROTECTED_DACL_SECURITY_INFORMATION
	}
	if acl, _, err := sd.DACL(); err == nil {
		_ = windows.SetNamedSecurityInfo(filepath.Join(h.abs, base), windows.SE_FILE_OBJECT, what, nil, nil, acl, nil)
	}
	return nil
}

func (f file) stat() (Info, error) {
	fi, err := f.Stat()
	if err != nil {
		return Info{}, err
	}
	return infoOf(fi), nil
}

func (f file) close() { f.Close() }

func (f file) osFile(string) *os.File { return f.File }

func isDiskFull(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL) || errors.Is(err, syscall.ENOSPC)
}

func isReadOnly(err error) bool {
	return errors.Is(err, windows.ERROR_WRITE_PROTECT) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

func isBadName(err error) bool {
	return errors.Is(err, windows.ERROR_INVALID_NAME) || errors.Is(err, windows.ERROR_FILENAME_EXCED_RANGE)
}

func isOutOfHandles(err error) bool { return errors.Is(err, windows.ERROR_TOO_MANY_OPEN_FILES) }
