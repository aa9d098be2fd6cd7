package vault

import (
	"errors"
	"path"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

func (h handle) sysExchange(a, b string) error {
	// Drivers for other formats have taken the swap for a plain rename.
	var st unix.Statfs_t
	if unix.Fstatfs(h.fd, &st) != nil || unix.ByteSliceToString(st.Fstypename[:]) != "apfs" {
		return errors.ErrUnsupported
	}
	return h.renameWith(a, h, b, unix.RENAME_SWAP)
}

func (h handle) sysRenameNoReplace(from string, dest handle, to string) error {
	return h.renameWith(from, dest, to, unix.RENAME_EXCL)
}

func (h handle) renameWith(from string, dest handle, to string, flags uint32) error {
	err := uninterrupted(func() error { return unix.RenameatxNp(h.fd, from, dest.fd, to, flags) })
	if errors.Is(err, unix.EINVAL) {
		return errors.ErrUnsupported
	}
	return err
}

// fsync flushes the drive's cache too, as os.File.Sync does.
func fsync(fd int) error {
	_, err := unix.FcntlInt(uintptr(fd), unix.F_FULLFSYNC, 0)
	if cannotSet(err) || errors.Is(err, unix.ENOTTY) {
		return unix.Fsync(fd)
	}
	return err
}

func copyAttributes(to, from int, st *unix.Stat_t) error {
	if path, err := pathOf(to); err == nil {
		list := unix.Attrlist{Bitmapcount: unix.ATTR_BIT_MAP_COUNT, Commonattr: unix.ATTR_CMN_CRTIME}
		created := unsafe.Slice((*byte)(unsafe.Pointer(&st.Btim)), unsafe.Sizeof(st.Btim))
		_ = unix.Setattrlist(path, &list, created, unix.FSOPT_NOFOLLOW) // not every volume has one
	}
	return copyXattrs(to, from)
}

// pathOf returns an open file's path as the disk spells it.
func pathOf(fd int) (string, error) {
	buf := new([unix.PathMax]byte)
	var pin runtime.Pinner // the address travels as an integer
	pin.Pin(buf)
	defer pin.Unpin()
	_, err := unix.FcntlInt(uintptr(fd), unix.F_GETPATH, int(uintptr(unsafe.Pointer(buf))))
	return unix.ByteSliceToString(buf[:]), err
}

// isDataless reports a file whose content iCloud, or another file provider, has evicted.
func isDataless(st *unix.Stat_t) bool { return st.Flags&unix.SF_DATALESS != 0 }

// writers cannot tell, since macOS has no cheap way to.
func (file) writers(handle, string) writers { return unknownWriters }

func (handle) mayFold() bool { return true }

// spelled asks the kernel for the name, and reads the listing only in doubt.
func (h handle) spelled(base string) bool {
	if info, err := h.lstat(base); err == nil && (info.Kind == File || info.Kind == Dir) {
		if fd, err := openat(h.fd, base, unix.O_EVTONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0); err == nil {
			defer unix.Close(fd)
			if p, err := pathOf(fd); err == nil && path.Base(p) == base {
				return true
			}
		}
	}
	return h.listed(base)
}
