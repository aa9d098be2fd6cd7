package vault

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"strings"
	"sync"

	"github.com/syncd/syncd/engine/internal/name"
)

// A temp file's name tells, after a crash, what the file may hold:
//
//	.syncthing.syncd-TOKEN.tmp              a draft: only ever our own bytes
//	.syncthing.syncd-TOKEN-MARK-TARGET.tmp  a swap: our bytes if they hash to
//	                                        MARK, else text displaced from TARGET
//
// Syncthing does not send such names.
const (
	tempPrefix = ".syncthing.syncd-"
	tempSuffix = ".tmp"
	tokenLen   = 12
	markLen    = 16
	// maxTarget keeps a swap's name within maxName.
	maxTarget = maxName - len(tempPrefix) - tokenLen - markLen - len("--") - len(tempSuffix)
)

// IsTemp reports whether path names one of syncd's temp files.
func IsTemp(path string) bool {
	base := name.Base(path)
	return len(base) >= len(tempPrefix)+tokenLen+len(tempSuffix) &&
		strings.HasPrefix(base, tempPrefix) && strings.HasSuffix(base, tempSuffix)
}

// A token is the part of temp files' names that belongs to one write.
type token string

// newToken returns a token whose files count as live until release.
func (v *Vault) newToken() (t token, release func()) {
	t = token(fmt.Sprintf("%0*x", tokenLen, rand.Uint64()>>(64-4*tokenLen)))
	v.liveTemps.Store(t, nil)
	return t, func() { v.liveTemps.Delete(t) }
}

func (v *Vault) isLive(temp string) bool {
	_, live := v.liveTemps.Load(token(temp[len(tempPrefix):][:tokenLen]))
	return live
}

func (t token) draftName() string { return tempPrefix + string(t) + tempSuffix }

func (t token) swapName(ours Hash, target string) string {
	if len(target) > maxTarget {
		ext := path.Ext(target)
		ext = ext[:min(len(ext), len(".markdown"))]
		target = strings.ToValidUTF8(target[:maxTarget-len(ext)]+ext, "")
	}
	return tempPrefix + string(t) + "-" + markOf(ours) + "-" + target + tempSuffix
}

func markOf(h Hash) string { return fmt.Sprintf("%x", h[:markLen/2]) }

// parseSwap returns the parts of a temp file's name, and false for a draft.
func parseSwap(temp string) (mark, target string, ok bool) {
	rest := strings.TrimSuffix(temp[len(tempPrefix)+tokenLen:], tempSuffix)
	return strings.Cut(strings.TrimPrefix(rest, "-"), "-")
}

// A draft is new content, whole and fsynced under a temp name.
type draft struct {
	name string
	hash Hash
	info Info
}

// writeDraft is the one function that puts bytes into the vault. If like is not
// "", the draft takes the mode, owner and attributes of the file of that name.
// If mode is not 0, it takes that.
func (d folder) writeDraft(t token, content io.Reader, like string, mode fs.FileMode) (draft, error) {
	dr := draft{name: t.draftName()}
	perm := fs.FileMode(0o666)
	if like != "" || mode != 0 {
		perm = 0o600 // the old file may be private
	}
	f, err := d.create(dr.name, perm)
	if err != nil {
		return dr, err
	}
	path := d.join(dr.name)
	dr.hash, err = hashCopy(interceptedWriter{d.v, path, f}, content)
	if err == nil && like != "" {
		if err = d.v.before(OpSetMeta, path, ""); err == nil {
			err = d.imitate(dr.name, f, like)
		}
	}
	if err == nil && mode != 0 {
		_ = f.Chmod(mode) // on a disk that refuses, it stays private
	}
	if err == nil {
		if err = d.v.before(OpSync, path, ""); err == nil {
			err = f.Sync()
		}
	}
	if err = errors.Join(err, f.Close()); err == nil {
		dr.info, err = d.lstat(dr.name)
	}
	if err != nil {
		d.discard(dr.name)
	}
	return dr, err
}

// imitate keeps the other file open only for a moment, and not while a draft is
// written and fsynced: on Windows no editor can save by rename meanwhile.
func (d folder) imitate(base string, f *os.File, like string) error {
	other, _, err := d.openRegular(like)
	if errors.Is(err, ErrSymlink) || errors.Is(err, ErrNotRegular) {
		return ErrChanged
	} else if err != nil {
		return err
	}
	src := other.osFile(like)
	defer src.Close()
	return d.copyMeta(base, f, src)
}

// placed describes a draft that now has the name base. Only the change time,
// which a rename moves, is taken afresh: if an editor has been there since, the
// result must not match the disk.
func (d folder) placed(dr draft, base string) Info {
	if now, err := d.lstat(base); err == nil && now.Stat.Inode == dr.info.Stat.Inode {
		dr.info.Stat.Ctime = now.Stat.Ctime
	}
	return dr.info
}

// discard removes a temp file. If it fails twice, the file is a leftover for the
// next Walk to report.
func (d folder) discard(temp string) {
	if err := d.unlink(temp); err != nil && !isMissing(err) {
		_ = d.unlink(temp)
	}
}

type interceptedWriter struct {
	v    *Vault
	path string
	f    *os.File
}

func (w interceptedWriter) Write(p []byte) (int, error) {
	if err := w.v.before(OpWrite, w.path, ""); err != nil {
		return 0, err
	}
	return w.f.Write(p)
}

var copyBuffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

func hashCopy(dst io.Writer, src io.Reader) (sum Hash, err error) {
	buf := copyBuffers.Get().(*[64 << 10]byte)
	defer copyBuffers.Put(buf)
	h := sha256.New()
	_, err = io.CopyBuffer(io.MultiWriter(h, dst), src, buf[:])
	h.Sum(sum[:0])
	return sum, err
}

// RecoverTemp clears away a temp file that a crash left. Text that was displaced
// goes to keep first, under the path that it had. A temp file that is gone, or
// that belongs to a write under way, is left alone.
func (v *Vault) RecoverTemp(path string, keep Keep) error {
	return writeError("recover", path, v.recoverTemp(path, keep))
}

func (v *Vault) recoverTemp(path string, keep Keep) error {
	if !IsTemp(path) {
		return fmt.Errorf("%w: it is not one of syncd's temp files", ErrInvalidPath)
	}
	if v.isLive(name.Base(path)) {
		return nil
	}
	d, temp, err := v.openParent(path)
	if err != nil {
		return unlessMissing(err)
	}
	defer d.close()
	if mark, target, ok := parseSwap(temp); ok {
		f, err := d.inspect(temp)
		if err != nil {
			return unlessMissing(err)
		}
		f.close()
		if f.writers == someWriters {
			return ErrBusy // a later scan finds it again
		}
		if markOf(f.hash) != mark {
			if err := d.preserve(temp, target, keep); err != nil {
				return err
			}
		}
	}
	return unlessMissing(d.unlink(temp))
}

func unlessMissing(err error) error {
	if isMissing(err) {
		return nil
	}
	return err
}
