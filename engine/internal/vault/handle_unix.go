//go:build unix

package vault

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// A handle is an open folder, and a file is a file open for reading. Both are
// bare descriptors: an os.File costs more than reading a small note does.
type (
	handle struct{ fd int }
	file   struct{ fd int }
)

// uninterrupted repeats a call that a signal cut short, as happens on network
// and FUSE file systems.
func uninterrupted(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// keepsDisplaced says that a file can be replaced while it is open, by syncd too.
const keepsDisplaced = true

// whileHeld makes one try, since an open file keeps no rename from being made.
func whileHeld(try func() error) error { return try() }

// descriptorLimit returns how many files the process may have open.
func descriptorLimit() int {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) != nil {
		return 0
	}
	return int(min(limit.Cur, 1<<20))
}

func openat(dir int, base string, flags int, perm uint32) (fd int, err error) {
	err = uninterrupted(func() error {
		fd, err = unix.Openat(dir, base, flags|unix.O_CLOEXEC, perm)
		return err
	})
	return fd, err
}

func openRoot(path string) (handle, rootID, error) {
	fd, err := openat(unix.AT_FDCWD, path, unix.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return handle{}, rootID{}, err
	}
	var st unix.Stat_t
	if err := uninterrupted(func() error { return unix.Fstat(fd, &st) }); err != nil {
		unix.Close(fd)
		return handle{}, rootID{}, err
	}
	return handle{fd}, rootID{uint64(st.Dev), st.Ino}, nil //nolint:unconvert // Dev's type differs by system
}

func (h handle) close() { unix.Close(h.fd) }

func (h handle) sub(base string) (handle, error) {
	fd, err := openat(h.fd, base, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil && !isMissing(err) {
		// Systems disagree on the errno for a symlink.
		if info, statErr := h.lstat(base); statErr == nil && info.Kind == Symlink {
			err = ErrSymlink
		} else if errors.Is(err, unix.ENOTDIR) {
			err = errNotDir
		}
	}
	return handle{fd}, err
}

func (h handle) lstat(base string) (Info, error) {
	var st unix.Stat_t
	if err := uninterrupted(func() error { return unix.Fstatat(h.fd, base, &st, unix.AT_SYMLINK_NOFOLLOW) }); err != nil {
		return Info{}, err
	}
	return infoOf(&st), nil
}

func infoOf(st *unix.Stat_t) Info {
	stat := Stat{Size: st.Size, Mtime: st.Mtim.Nano(), Ctime: st.Ctim.Nano(), Inode: st.Ino, Mode: fs.FileMode(st.Mode).Perm()}
	info := Info{Kind: Other, Stat: stat, Evicted: isDataless(st)}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		info.Kind = File
	case unix.S_IFDIR:
		info.Kind = Dir
	case unix.S_IFLNK:
		info.Kind = Symlink
	}
	return info
}

var direntBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

func (h handle) names() ([]string, error) {
	fd, err := openat(h.fd, ".", unix.O_RDONLY|unix.O_DIRECTORY, 0) // for an offset of its own
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	buf := direntBuffers.Get().(*[32 << 10]byte)
	defer direntBuffers.Put(buf)
	var names []string
	for {
		n, err := unix.ReadDirent(fd, buf[:])
		if errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil || n == 0 {
			return names, err
		}
		_, _, names = unix.ParseDirent(buf[:n], -1, names)
	}
}

func (h handle) open(base string) (file, error) {
	// O_NONBLOCK is for a pipe that took the name a moment ago.
	const flags = unix.O_RDONLY | unix.O_NOFOLLOW | unix.O_NOCTTY
	fd, err := openat(h.fd, base, flags|unix.O_NONBLOCK, 0)
	if errors.Is(err, unix.EWOULDBLOCK) { // a lease, as Samba takes: wait for its release
		fd, err = openat(h.fd, base, flags, 0)
	}
	if errors.Is(err, unix.ELOOP) {
		err = ErrSymlink
	}
	return file{fd}, err
}

func (h handle) deniesWrite(base string) bool {
	return errors.Is(unix.Faccessat(h.fd, base, unix.W_OK, 0), unix.EACCES)
}

func (h handle) sysCreate(base string, perm fs.FileMode) (*os.File, error) {
	fd, err := openat(h.fd, base, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL, uint32(perm))
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), base), nil
}

func (h handle) sysMkdir(base string, perm fs.FileMode) error {
	return uninterrupted(func() error { return unix.Mkdirat(h.fd, base, uint32(perm)) })
}

func (h handle) sysRmdir(base string) error {
	return uninterrupted(func() error { return unix.Unlinkat(h.fd, base, unix.AT_REMOVEDIR) })
}

func (h handle) sysUnlink(base string) error {
	return uninterrupted(func() error { return unix.Unlinkat(h.fd, base, 0) })
}

func (h handle) sysRename(from string, dest handle, to string) error {
	return uninterrupted(func() error { return unix.Renameat(h.fd, from, dest.fd, to) })
}

func (h handle) sysSync() error {
	err := uninterrupted(func() error { return fsync(h.fd) })
	if errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil // this file system has no such thing as syncing a folder
	}
	return err
}

func (f file) Read(p []byte) (n int, err error) {
	err = uninterrupted(func() error {
		n, err = unix.Read(f.fd, p)
		return err
	})
	if err == nil && n == 0 && len(p) > 0 {
		err = io.EOF
	}
	return max(n, 0), err
}

func (f file) ReadAt(p []byte, offset int64) (total int, err error) {
	for total < len(p) {
		var n int
		err = uninterrupted(func() error {
			n, err = unix.Pread(f.fd, p[total:], offset+int64(total))
			return err
		})
		if err != nil {
			return total, err
		} else if n == 0 {
			return total, io.EOF
		}
		total += n
	}
	return total, nil
}

func (f file) stat() (Info, error) {
	var st unix.Stat_t
	if err := uninterrupted(func() error { return unix.Fstat(f.fd, &st) }); err != nil {
		return Info{}, err
	}
	return infoOf(&st), nil
}

func (f file) close() { unix.Close(f.fd) }

// osFile hands the descriptor over to an os.File.
func (f file) osFile(name string) *os.File { return os.NewFile(uintptr(f.fd), name) }

// copyMeta gives dst the owner, extended attributes and mode of src, as far as
// this user and this file system can set them.
func (h handle) copyMeta(_ string, dst, src *os.File) error {
	from, to := int(src.Fd()), int(dst.Fd())
	var st unix.Stat_t
	if err := unix.Fstat(from, &st); err != nil {
		return err
	}
	if unix.Fchown(to, int(st.Uid), int(st.Gid)) != nil {
		_ = unix.Fchown(to, -1, int(st.Gid))
	}
	if err := copyAttributes(to, from, &st); err != nil {
		return err
	}
	err := unix.Fchmod(to, uint32(st.Mode)&0o7777) //nolint:unconvert // Mode's type differs by system
	if cannotSet(err) {
		return nil
	}
	return err
}

func cannotSet(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, unix.EINVAL)
}

func isDiskFull(err error) bool { return errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) }

func isReadOnly(err error) bool {
	return errors.Is(err, unix.EROFS) || errors.Is(err, fs.ErrPermission)
}

func isBadName(err error) bool {
	return errors.Is(err, unix.ENAMETOOLONG) || errors.Is(err, unix.EILSEQ)
}

func isOutOfHandles(err error) bool {
	return errors.Is(err, unix.EMFILE) || errors.Is(err, unix.ENFILE)
}
