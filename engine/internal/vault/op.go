package vault

import (
	"errors"
	"io/fs"
	"os"
	"time"
)

// OpKind is a kind of system operation that changes the disk.
type OpKind string

// Every change to a vault is made of these.
const (
	OpCreate   OpKind = "create"
	OpWrite    OpKind = "write"
	OpSetMeta  OpKind = "setmeta" // mode, owner, extended attributes
	OpSync     OpKind = "fsync"
	OpRename   OpKind = "rename"
	OpExchange OpKind = "exchange"
	OpUnlink   OpKind = "unlink"
	OpMkdir    OpKind = "mkdir"
	OpRmdir    OpKind = "rmdir"
	OpSyncDir  OpKind = "fsync-folder"
)

// An Op is what Options.Intercept sees. To is set for a rename and an exchange.
// Failing an exchange with errors.ErrUnsupported imitates a file system that
// has none.
type Op struct {
	Kind     OpKind
	Path, To string
}

func (v *Vault) before(kind OpKind, path, to string) error {
	if v.intercept == nil {
		return nil
	}
	return v.intercept(Op{kind, path, to})
}

func (d folder) create(base string, perm fs.FileMode) (*os.File, error) {
	if err := d.v.before(OpCreate, d.join(base), ""); err != nil {
		return nil, err
	}
	return d.sysCreate(base, perm)
}

func (d folder) mkdir(base string, perm fs.FileMode) error {
	if err := d.v.before(OpMkdir, d.join(base), ""); err != nil {
		return err
	}
	return d.refusedName(base, d.sysMkdir(base, perm))
}

func (d folder) rmdir(base string) error {
	if err := d.v.before(OpRmdir, d.join(base), ""); err != nil {
		return err
	}
	err := d.sysRmdir(base)
	if err != nil && d.holdsOnlyUnlinked(base) && d.v.displaced.leave(d.join(base)) {
		// The file system drops the names a moment after the files are closed.
		for end := time.Now().Add(writerPatience); err != nil && time.Now().Before(end); err = d.sysRmdir(base) {
			time.Sleep(2 * time.Millisecond)
		}
	}
	return err
}

func (d folder) unlink(base string) error {
	if err := d.v.before(OpUnlink, d.join(base), ""); err != nil {
		return err
	}
	return d.sysUnlink(base)
}

func (d folder) sync() error {
	if err := d.v.before(OpSyncDir, d.path, ""); err != nil {
		return err
	}
	return d.sysSync()
}

// exchange swaps two names at once, or fails with errors.ErrUnsupported.
func (d folder) exchange(a, b string) error {
	if err := d.v.before(OpExchange, d.join(a), d.join(b)); err != nil {
		return err
	}
	return d.sysExchange(a, b)
}

// renameOver renames within d, replacing whatever has the new name.
func (d folder) renameOver(from, to string) error {
	return whileHeld(func() error { return d.renameOverOnce(from, to, func() error { return nil }) })
}

// renameOverOnce is one try at renameOver, made right after lastCheck has passed.
func (d folder) renameOverOnce(from, to string, lastCheck func() error) error {
	if err := d.v.before(OpRename, d.join(from), d.join(to)); err != nil {
		return err
	}
	if err := lastCheck(); err != nil {
		return err
	}
	return d.sysRename(from, d.handle, to)
}

// rename fails with fs.ErrExist if the new name is taken. A program that has the
// file open goes on writing to it under its new name, so none is waited for.
func (d folder) rename(from string, dest folder, to string) error {
	if err := d.v.before(OpRename, d.join(from), dest.join(to)); err != nil {
		return err
	}
	err := whileHeld(func() error { return d.renameIfFree(from, dest, to) })
	if err == nil {
		d.v.displaced.follow(d.join(from), dest.join(to))
	} else if _, gone := d.lstat(from); gone == nil {
		return dest.refusedName(to, err)
	}
	return err
}

func (d folder) renameIfFree(from string, dest folder, to string) error {
	err := d.sysRenameNoReplace(from, dest.handle, to)
	if !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	if _, err := dest.lstat(to); err == nil {
		return fs.ErrExist
	} else if !isMissing(err) {
		return err
	}
	return d.sysRename(from, dest.handle, to)
}
