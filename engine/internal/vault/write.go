package vault

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/syncd/syncd/engine/internal/name"
)

// Keep makes durable, in history, bytes that were displaced from path and are
// about to vanish. If it fails they stay in a temp file, for RecoverTemp.
type Keep func(path string, content io.Reader) error

// Create writes a new file, making its folders. It fails with fs.ErrExist if the
// name is taken, and so never displaces anything for a Keep. A file that comes
// back is given the [Modes] that it had.
func (v *Vault) Create(path string, content io.Reader, modes ...fs.FileMode) (Info, error) {
	if _, err := Clean(path); err != nil {
		return Info{}, err
	}
	t, release := v.newToken()
	defer release()
	var info Info
	err := v.inFolder(name.Dir(path), modes, func(d folder) error {
		dr, err := d.writeDraft(t, content, "", Modes(modes).ofFile())
		if isMissing(err) && dr.hash == (Hash{}) {
			return errFolderGone // and none of the content is consumed
		} else if err != nil {
			return err
		}
		if err := d.rename(dr.name, d, name.Base(path)); err != nil {
			d.discard(dr.name)
			return err
		}
		info = d.placed(dr, name.Base(path))
		v.own.add(path, info.Stat)
		return unsynced(d.sync())
	})
	return info, writeError("create", path, err)
}

// Remove deletes the file whose bytes hash to old, and fails as Replace does.
func (v *Vault) Remove(path string, old Hash, keep Keep) error {
	return writeError("remove", path, v.remove(path, old, keep))
}

func (v *Vault) remove(path string, old Hash, keep Keep) error {
	d, base, err := v.openParent(path)
	if err != nil {
		return goneIsChanged(err)
	}
	defer d.close()
	current, err := d.openWritable(base)
	if err != nil {
		return goneIsChanged(err)
	}
	current.Close()
	t, release := v.newToken()
	defer release()
	s := swap{folder: d, temp: t.swapName(Hash{}, base), target: base, keep: keep}
	if err = s.takeAway(old); err != nil && !errors.Is(err, ErrUnsynced) {
		return err
	}
	return errors.Join(err, unsynced(d.sync()))
}

// openWritable opens a file that is about to be replaced or removed. A rename
// would pass over its lack of write permission, which is its owner's "hands off".
func (d folder) openWritable(base string) (*os.File, error) {
	f, _, err := d.openRegular(base)
	if err != nil {
		return nil, err
	}
	current := f.osFile(base)
	if fi, err := current.Stat(); err == nil && fi.Mode()&0o222 == 0 || d.deniesWrite(base) {
		current.Close()
		return nil, fmt.Errorf("%w: the file is read-only", ErrReadOnly)
	}
	return current, nil
}

func goneIsChanged(err error) error {
	if isMissing(err) {
		return fmt.Errorf("%w: it is gone", ErrChanged)
	}
	return err
}
