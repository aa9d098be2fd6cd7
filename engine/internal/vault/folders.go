package vault

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/syncd/syncd/engine/internal/name"
)

// errFolderGone asks inFolder for another try: an empty folder may be pruned at
// any moment.
var errFolderGone = errors.New("its folder keeps being removed")

const folderAttempts = 8

// inFolder runs fn in the folder at path, which it makes if need be, and takes
// away again if fn fails. modes are those of a file in it.
func (v *Vault) inFolder(path string, modes Modes, fn func(folder) error) (err error) {
	var made []string
	for range folderAttempts {
		var d folder
		if d, err = v.makeFolder(path, modes, &made); err == nil {
			err = fn(d)
			d.close()
		}
		if !errors.Is(err, errFolderGone) {
			break
		}
	}
	for i := len(made) - 1; err != nil && i >= 0; i-- {
		v.removeIfEmpty(made[i])
	}
	return err
}

// makeFolder opens the folder at path, once it and all above it are durable.
func (v *Vault) makeFolder(path string, modes Modes, made *[]string) (folder, error) {
	d, err := v.openFolder("")
	if err != nil || path == "" {
		return d, err
	}
	parts := strings.Split(path, "/")
	for i, part := range parts {
		next, err := d.makeSub(part, modes.ofFolder(len(parts)-i), made)
		d.close()
		switch {
		case errors.Is(err, errNotDir):
			return folder{}, fmt.Errorf("%w: %q is a file, not a folder", ErrInvalidPath, next.path)
		case isMissing(err):
			return folder{}, errFolderGone
		case err != nil:
			return folder{}, err
		}
		d = next
	}
	return d, nil
}

func (d folder) makeSub(base string, perm fs.FileMode, made *[]string) (sub folder, err error) {
	sub = folder{v: d.v, path: d.join(base)}
	sub.handle, err = d.sub(base)
	if isMissing(err) && !errors.Is(err, errNotDir) {
		// The mark comes first, so that another write that finds the folder there
		// does not take it for durable.
		mark := new(int)
		d.v.unsyncedDirs.Store(sub.path, mark)
		if err = d.mkdir(base, perm); err == nil {
			*made = append(*made, sub.path)
		} else if !errors.Is(err, fs.ErrExist) {
			return sub, err
		}
		d.v.unsyncedDirs.Store(sub.path, mark)
		sub.handle, err = d.sub(base)
	}
	if err != nil {
		return sub, err
	}
	if mark, ok := d.v.unsyncedDirs.Load(sub.path); ok {
		if err := d.sync(); err != nil {
			sub.close()
			return sub, err
		}
		d.v.unsyncedDirs.CompareAndDelete(sub.path, mark)
	}
	return sub, nil
}

// Rename moves a file or a folder, making the folders that it needs. It fails
// with fs.ErrExist if the new name is taken.
func (v *Vault) Rename(from, to string) error {
	return writeError("move", from, v.rename(from, to))
}

func (v *Vault) rename(from, to string) error {
	if _, err := Clean(to); err != nil {
		return err
	}
	src, base, err := v.openParent(from)
	if err != nil {
		return err
	}
	defer src.close()
	if name.Under(to, from) {
		return fmt.Errorf("%w: %q lies inside it", ErrInvalidPath, to)
	}
	info, err := src.find(base)
	if err != nil {
		return err
	} else if info.Kind != Dir && info.Kind != File {
		return notRegular(info.Kind)
	}
	return v.inFolder(name.Dir(to), nil, func(dest folder) error {
		err := src.rename(base, dest, name.Base(to))
		if errors.Is(err, fs.ErrExist) && src.path == dest.path && name.Fold(from) == name.Fold(to) {
			// Where case is ignored, the name may be taken by the file itself.
			if _, findErr := dest.find(name.Base(to)); isMissing(findErr) {
				err = src.renameOver(base, name.Base(to))
			}
		}
		if isMissing(err) {
			if _, srcErr := src.lstat(base); srcErr == nil {
				return errFolderGone
			}
		}
		if err != nil {
			return err
		}
		if err = dest.sync(); err == nil && src.path != dest.path {
			err = src.sync()
		}
		return unsynced(err)
	})
}

// List returns every name in a folder, skipped ones too.
func (v *Vault) List(dir string) ([]string, error) {
	d, err := v.openFolder(dir)
	if err != nil {
		return nil, pathError("list", dir, err)
	}
	defer d.close()
	names, err := d.names()
	return names, pathError("list", dir, err)
}

// CanChange fails with ErrReadOnly if permissions keep a file at path from being
// replaced, removed or made.
func (v *Vault) CanChange(path string) error {
	d, base, err := v.openParent(path)
	if err != nil {
		return nil // the change itself makes the folder, or says why it cannot
	}
	defer d.close()
	current, err := d.openWritable(base)
	if err == nil {
		current.Close()
	}
	if errors.Is(err, ErrReadOnly) || d.deniesWrite(".") {
		return pathError("change", path, ErrReadOnly)
	}
	return nil
}

// PruneDirsBelow removes dir and the folders above it, for as long as they are empty and
// below the folder top. It is tidying: nothing is fsynced, and a failure just ends it.
func (v *Vault) PruneDirsBelow(top, dir string) {
	for len(dir) > len(top) && v.removeIfEmpty(dir) {
		dir = name.Dir(dir)
	}
}

// removeIfEmpty reports whether the folder is gone.
func (v *Vault) removeIfEmpty(path string) bool {
	d, base, err := v.openParent(path)
	if err == nil {
		err = d.rmdir(base)
		d.close()
	}
	return err == nil || isMissing(err)
}
