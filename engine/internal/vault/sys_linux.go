package vault

import (
	"errors"

	"golang.org/x/sys/unix"
)

func (h handle) sysExchange(a, b string) error {
	return h.renameWith(a, h, b, unix.RENAME_EXCHANGE)
}

func (h handle) sysRenameNoReplace(from string, dest handle, to string) error {
	return h.renameWith(from, dest, to, unix.RENAME_NOREPLACE)
}

func (h handle) renameWith(from string, dest handle, to string, flags uint) error {
	err := uninterrupted(func() error { return unix.Renameat2(h.fd, from, dest.fd, to, flags) })
	if errors.Is(err, unix.EINVAL) { // how NFS and others refuse the flags
		return errors.ErrUnsupported
	}
	return err
}

func fsync(fd int) error { return unix.Fsync(fd) }

// copyAttributes leaves out the creation time, which Linux cannot set.
func copyAttributes(to, from int, _ *unix.Stat_t) error {
	// An ACL inherited from the folder could let in more than the old file did.
	_ = unix.Fremovexattr(to, "system.posix_acl_access")
	return copyXattrs(to, from)
}

// hasWriter reports whether a program has the file open for writing, which is
// when a read lease is refused. Only the file's owner may ask, and network file
// systems refuse for reasons of their own.
func (f file) hasWriter() bool {
	_, err := unix.FcntlInt(uintptr(f.fd), unix.F_SETLEASE, unix.F_RDLCK)
	if err == nil {
		_, _ = unix.FcntlInt(uintptr(f.fd), unix.F_SETLEASE, unix.F_UNLCK)
	}
	if !errors.Is(err, unix.EAGAIN) {
		return false
	}
	switch fsType(f.fd) {
	case unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC:
		return false
	}
	return true
}

func fsType(fd int) uint32 {
	var st unix.Statfs_t
	if unix.Fstatfs(fd, &st) != nil {
		return 0
	}
	return uint32(st.Type)
}

func (h handle) mayFold() bool {
	const casefoldFlag = 0x40000000 // FS_CASEFOLD_FL
	switch fsType(h.fd) {
	case unix.EXT4_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.TMPFS_MAGIC:
		flags, err := unix.IoctlGetUint32(h.fd, unix.FS_IOC_GETFLAGS)
		return err == nil && flags&casefoldFlag != 0
	case unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
		return false
	}
	return true
}

func (h handle) spelled(base string) bool { return h.listed(base) }
