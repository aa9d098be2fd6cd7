package vault

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// maxInPlace is the most that FUSE takes in one write, which a kill cannot cut short.
const maxInPlace = 128 << 10

// rewrite is install for a disk that is mounted through FUSE, as exFAT and NTFS often are.
//
// Such a disk has no rename that spares what has the name. Each call takes long enough
// for an editor's save to get between the last check and a rename, and that save
// would be gone without trace. So the file keeps its name and gets the new bytes,
// under a lease that makes every other program wait in open until they are whole.
//
// It fails with errors.ErrUnsupported, and leaves the temp file alone, on any other
// disk, for a large file, and if there is no lease to be had.
func (s *swap) rewrite(old Hash) error {
	if fsType(s.fd) != unix.FUSE_SUPER_MAGIC || !isLocal(s.fd) {
		return errors.ErrUnsupported
	}
	draft, _, err := s.openRegular(s.temp)
	if err != nil {
		return errors.ErrUnsupported
	}
	content, err := readSmall(draft)
	draft.close()
	if err == nil {
		err = s.rewriteWith(content, old)
	}
	if !errors.Is(err, errors.ErrUnsupported) {
		s.discard(s.temp)
	}
	return goneIsChanged(err)
}

func (s *swap) rewriteWith(content []byte, old Hash) error {
	f, err := s.lease(old)
	if err != nil {
		return err
	}
	defer f.Close()
	before, err := readSmall(f)
	if err != nil {
		return err
	}
	if sha256.Sum256(before) != old {
		return ErrChanged
	}
	if err := s.v.before(OpWrite, s.join(s.target), ""); err != nil {
		return err
	}
	// A save by rename from here on replaces our bytes, as a later one would.
	if err := setContent(f, content, len(before)); err != nil {
		return errors.Join(err, setContent(f, before, 0))
	}
	_, _ = unix.FcntlInt(f.Fd(), unix.F_SETLEASE, unix.F_UNLCK)
	return unsynced(f.Sync())
}

// lease opens the target once no other program has it open, even to read, and keeps
// them all out until it is closed.
func (s *swap) lease(old Hash) (*os.File, error) {
	for {
		current, err := s.expectTarget(old)
		if err != nil {
			return nil, err
		}
		current.close()
		fd, err := openat(s.fd, s.target, unix.O_RDWR|unix.O_NOFOLLOW, 0)
		if err != nil {
			return nil, err
		}
		if _, err = unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_WRLCK); err == nil {
			return file{fd}.osFile(s.target), nil
		}
		unix.Close(fd)
		if !errors.Is(err, unix.EAGAIN) || time.Now().After(s.deadline) {
			return nil, errors.ErrUnsupported
		}
		time.Sleep(2 * time.Millisecond)
	}
}

func readSmall(f io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(f, maxInPlace+1))
	if len(data) > maxInPlace {
		return nil, errors.ErrUnsupported
	}
	return data, err
}

// setContent covers all the old bytes in its one write. So a kill before the file is
// cut to length leaves blank lines at its end, and never a piece of the old text.
func setContent(f *os.File, content []byte, oldSize int) error {
	padding := bytes.Repeat([]byte{'\n'}, max(0, oldSize-len(content)))
	if _, err := f.WriteAt(append(bytes.Clone(content), padding...), 0); err != nil {
		return err
	}
	return f.Truncate(int64(len(content)))
}
