package vault

import (
	"errors"

	"golang.org/x/sys/unix"
)

// openDirect opens a regular file in one call, with the kernel refusing symlinks
// on the way: far cheaper than a handle for each folder. In any doubt it gives
// up, and leaves finding the reason to the slow way.
func (r *root) openDirect(path string) (f file, info Info, ok bool) {
	abs := r.path + "/" + path
	var st unix.Stat_t
	if unix.Lstat(abs, &st) != nil || st.Mode&unix.S_IFMT != unix.S_IFREG || uint64(st.Dev) != r.id.dev { //nolint:unconvert // Dev's type differs by architecture
		return f, info, false
	}
	fd, err := unix.Openat2(unix.AT_FDCWD, abs, &unix.OpenHow{
		Flags:   unix.O_RDONLY | unix.O_CLOEXEC | unix.O_NONBLOCK | unix.O_NOCTTY | unix.O_LARGEFILE,
		Resolve: unix.RESOLVE_NO_SYMLINKS,
	})
	if err != nil {
		return f, info, false
	}
	f = file{fd}
	if info, err = f.stat(); err != nil || info.Kind != File {
		f.close()
		return f, info, false
	}
	return f, info, true
}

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

// writers asks for a read lease, which is refused while a program has the file open
// for writing. Only the file's owner may ask. The kernel knows only of this machine's
// programs, and NFS and SMB refuse for reasons of their own.
func (f file) writers(handle, string) writers {
	_, err := unix.FcntlInt(uintptr(f.fd), unix.F_SETLEASE, unix.F_RDLCK)
	if err == nil {
		_, _ = unix.FcntlInt(uintptr(f.fd), unix.F_SETLEASE, unix.F_UNLCK)
		if isLocal(f.fd) {
			return noWriters
		}
	} else if errors.Is(err, unix.EAGAIN) {
		if t := fsType(f.fd); t != unix.NFS_SUPER_MAGIC && t != unix.CIFS_SUPER_MAGIC && t != unix.SMB2_SUPER_MAGIC {
			return someWriters
		}
	}
	return unknownWriters
}

// isLocal reports whether every program that writes a file must do so through this kernel.
func isLocal(fd int) bool {
	const zfs = 0x2fc12fc1
	switch fsType(fd) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.BCACHEFS_SUPER_MAGIC, zfs,
		unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, unix.MSDOS_SUPER_MAGIC, unix.EXFAT_SUPER_MAGIC:
		return true
	case unix.FUSE_SUPER_MAGIC: // on a block device, as exfat-fuse is and sshfs is not
		var st unix.Stat_t
		return unix.Fstat(fd, &st) == nil && unix.Major(uint64(st.Dev)) != 0 //nolint:unconvert // Dev's type differs by architecture
	}
	return false
}

// namesUnlinked reports whether an unlinked file may keep a name here while it is open.
func (h handle) namesUnlinked() bool {
	return fsType(h.fd) == unix.FUSE_SUPER_MAGIC || !isLocal(h.fd)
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

func isDataless(*unix.Stat_t) bool { return false }
