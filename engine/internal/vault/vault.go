package vault

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/syncd/syncd/engine/internal/ignore"
	"github.com/syncd/syncd/engine/internal/name"
)

// Options configures a Vault. The zero value is for production.
type Options struct {
	// Intercept is called before each operation that changes the disk, on the
	// goroutine that makes it. It may block; if it returns an error, the
	// operation is not made and fails with that error.
	Intercept func(Op) error
	// HideWriters imitates a system that cannot tell who has a file open.
	HideWriters bool
	// Cloud imitates a cloud drive.
	Cloud Cloud
}

// A Vault gives confined, atomic access to one folder.
type Vault struct {
	given       string // absolute; may be or pass through a symlink
	intercept   func(Op) error
	hideWriters bool
	cloud       Cloud

	root  atomic.Pointer[root]
	rules atomic.Pointer[ignore.Rules]

	rulesMu  sync.Mutex            // held through a reload
	rulesErr atomic.Pointer[error] // why the last one failed

	checkMu sync.Mutex
	lost    bool // the last Check failed

	liveTemps    sync.Map // tokens of the temp files of writes under way
	lostDraft    atomic.Bool
	unsyncedDirs sync.Map // paths of new folders whose parent is not fsynced yet

	displaced Displaced
	own       ownChanges
}

// root is what Check last found at the vault's path.
type root struct {
	path  string
	id    rootID
	folds bool // the file system may find a name under another spelling
}

type rootID struct{ dev, inode uint64 }

// Open returns the vault at dir. It succeeds even if dir is missing for now;
// Check says whether it is.
func Open(dir string, opts Options) (*Vault, error) {
	if dir == "" {
		return nil, fmt.Errorf("%w: no folder is named as the vault", ErrInvalidPath)
	}
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	v := &Vault{given: abs, intercept: opts.Intercept, hideWriters: opts.HideWriters, cloud: opts.Cloud}
	v.displaced.v, v.displaced.added = v, make(chan struct{}, 1)
	v.root.Store(&root{path: abs})
	v.rules.Store(new(ignore.Rules))
	_, _ = v.Check() // the caller's own Check reports a failure
	return v, nil
}

// Dir returns the vault's absolute path, with symlinks resolved.
func (v *Vault) Dir() string { return v.root.Load().path }

// RootID identifies the folder that Check last found; zero if it never found one.
func (v *Vault) RootID() (dev, inode uint64) {
	id := v.root.Load().id
	return id.dev, id.inode
}

// Folds reports whether the file system may find a name under another spelling.
func (v *Vault) Folds() bool { return v.root.Load().folds }

// Check fails with ErrUnavailable if the vault is missing or unreadable. If it
// is back, or its path now leads to another folder, Check adopts what is there,
// with its ignore rules, and reports reopened.
func (v *Vault) Check() (reopened bool, err error) {
	v.checkMu.Lock()
	defer v.checkMu.Unlock()
	wasLost := v.lost
	v.lost = true
	d, id, err := openRoot(v.given)
	if err != nil {
		v.lost = wasLost || !isOutOfHandles(err)
		return false, unavailable(pathError("open", v.given, err))
	}
	defer d.close()
	if _, err := d.lstat("."); err != nil { // a folder can be listable but not searchable
		return false, unavailable(pathError("search", v.given, err))
	}
	path, err := filepath.EvalSymlinks(v.given)
	if err != nil {
		return false, unavailable(err)
	}
	v.lost = false
	if old := v.root.Load(); !wasLost && id == old.id && path == old.path {
		return false, nil
	}
	v.root.Store(&root{path: path, id: id, folds: d.mayFold()})
	_, _ = v.ReloadIgnore(nil) // RetryIgnore reports a failure
	return true, nil
}

// A folder is an open handle on one of the vault's folders.
type folder struct {
	handle
	v    *Vault
	path string
}

var errOtherRoot = errors.New("its path now leads to another folder")

// openFolder opens the folder at a clean path.
func (v *Vault) openFolder(path string) (folder, error) {
	r := v.root.Load()
	h, id, err := openRoot(r.path)
	if err != nil {
		if isOutOfHandles(err) {
			return folder{}, err
		}
		return folder{}, unavailable(pathError("open", r.path, err))
	}
	if id != r.id {
		h.close()
		return folder{}, unavailable(errOtherRoot)
	}
	d := folder{h, v, ""}
	if path == "" {
		return d, nil
	}
	end := 0
	for part := range strings.SplitSeq(path, "/") {
		end += len(part)
		h, err := d.sub(part)
		if err == nil && r.folds && !d.spelled(part) {
			h.close()
			err = fs.ErrNotExist
		}
		d.close()
		if err != nil {
			return folder{}, err
		}
		d = folder{h, v, path[:end]}
		end++
	}
	return d, nil
}

// openParent checks path and opens the folder that holds it.
func (v *Vault) openParent(path string) (d folder, base string, err error) {
	if _, err := Clean(path); err != nil {
		return folder{}, "", err
	}
	d, err = v.openFolder(name.Dir(path))
	return d, name.Base(path), err
}

func (d folder) join(base string) string { return name.Join(d.path, base) }

// find is lstat for a name that must be spelled as it is on disk.
func (d folder) find(base string) (Info, error) {
	info, err := d.lstat(base)
	if err == nil && d.v.root.Load().folds && !d.spelled(base) {
		return Info{}, fs.ErrNotExist
	}
	return info, err
}
