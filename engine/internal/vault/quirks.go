package vault

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/syncd/syncd/engine/internal/lazy"
)

// refusedName turns the failure to make a name in d into ErrNameRefused, if the
// name is at fault. FAT and exFAT refuse "?" and the like: the kernel's drivers with
// EINVAL, and exfat-fuse with ENOENT, which otherwise means that d has been removed.
func (d folder) refusedName(base string, err error) error {
	if runtime.GOOS == "windows" || !errors.Is(err, syscall.EINVAL) && (!isMissing(err) || !d.inPlace()) {
		return err
	}
	return fmt.Errorf("%w: %q", ErrNameRefused, base)
}

// inPlace reports whether d is still the folder at its path.
func (d folder) inPlace() bool {
	open, err := d.lstat(".")
	if err != nil {
		return false
	}
	named, err := d.v.Lstat(d.path)
	return err == nil && named.Stat.Inode == open.Stat.Inode
}

var unlinkedName = lazy.Regexp(`^\.(fuse_hidden|nfs)[0-9a-f]{16,}$`)

// isUnlinked reports a name that FUSE or NFS gives to a file that has been unlinked,
// for as long as it is open. syncd's displaced files are such.
func isUnlinked(base string) bool {
	return strings.HasPrefix(base, ".") && unlinkedName().MatchString(base)
}

// names lists a folder, without the files that have been unlinked.
func (d folder) names() ([]string, error) {
	names, err := d.handle.names()
	return slices.DeleteFunc(names, isUnlinked), err
}

// holdsOnlyUnlinked reports a folder in d that only such files keep from being empty.
func (d folder) holdsOnlyUnlinked(base string) bool {
	sub, err := d.sub(base)
	if err != nil {
		return false
	}
	defer sub.close()
	if !sub.namesUnlinked() { // which spares listing a large folder
		return false
	}
	names, err := sub.names()
	return err == nil && !slices.ContainsFunc(names, func(n string) bool { return !isUnlinked(n) })
}
