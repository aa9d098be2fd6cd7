package reserve

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sort"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"github.com/syncd/syncd/engine/internal/durable"
)

// go-git encodes and reads the repository, but its files are placed here: its
// own writer rewrites a branch and the index in place and syncs nothing, so a
// crash could leave them empty.

const (
	branch = plumbing.ReferenceName("refs/heads/main")
	packAt = 512 // loose objects
)

func (a *archive) git(names ...string) string {
	return filepath.Join(a.dir, ".git", filepath.Join(names...))
}

func (a *archive) storage() *filesystem.Storage {
	return filesystem.NewStorage(osfs.New(a.git()), cache.NewObjectLRU(4*cache.MiByte))
}

func (a *archive) looseObjects() ([]plumbing.Hash, error) {
	return dotgit.New(osfs.New(a.git())).Objects()
}

// create makes an empty repository under another name, and renames it into place.
func (a *archive) create() error {
	fresh := &archive{dir: filepath.Join(a.dir, ".new")}
	if err := os.RemoveAll(fresh.dir); err != nil {
		return err
	}
	for _, folder := range []string{"objects", "refs/heads"} {
		if err := os.MkdirAll(fresh.git(folder), 0o700); err != nil {
			return err
		}
	}
	if err := cmp.Or(
		fresh.place(fresh.git("HEAD"), []byte("ref: "+branch+"\n"), true),
		fresh.place(fresh.git("config"), []byte("[core]\n\trepositoryformatversion = 0\n\tbare = false\n\tautocrlf = false\n"), true),
	); err != nil {
		return err
	}
	if err := os.Rename(fresh.git(), a.git()); err != nil {
		return err
	}
	return cmp.Or(os.Remove(fresh.dir), a.load())
}

// readHead returns the zero hash before the first commit.
func (a *archive) readHead() (plumbing.Hash, error) {
	if _, err := os.Stat(a.git("HEAD")); err != nil {
		return plumbing.ZeroHash, err
	}
	text, err := os.ReadFile(a.git(branch.String()))
	if errors.Is(err, fs.ErrNotExist) { // `git gc` packs it
		ref, err := dotgit.New(osfs.New(a.git())).Ref(branch)
		if errors.Is(err, plumbing.ErrReferenceNotFound) {
			return plumbing.ZeroHash, nil
		} else if err != nil {
			return plumbing.ZeroHash, err
		}
		return ref.Hash(), nil
	}
	name := string(bytes.TrimSpace(text))
	if err == nil && !plumbing.IsHash(name) {
		err = errors.New("its branch names no commit")
	}
	return plumbing.NewHash(name), err
}

// place puts a whole file at path or leaves the old one. The one temp file is
// reused, so crashes leave no litter.
func (a *archive) place(path string, data []byte, durable bool) error {
	temp := a.git("syncd.tmp")
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if _, err = f.Write(data); err == nil && durable {
		err = f.Sync()
	}
	if err = cmp.Or(err, f.Close(), os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	return os.Rename(temp, path)
}

func sortTree(t *object.Tree) { sort.Sort(object.TreeEntrySorter(t.Entries)) }

func (a *archive) encode(o object.Object) (plumbing.Hash, error) {
	var encoded plumbing.MemoryObject
	if err := o.Encode(&encoded); err != nil {
		return plumbing.ZeroHash, err
	}
	r, _ := encoded.Reader() // from memory
	data, _ := io.ReadAll(r)
	return a.put(o.Type(), data)
}

func (a *archive) put(kind plumbing.ObjectType, data []byte) (plumbing.Hash, error) {
	var buf bytes.Buffer
	w := objfile.NewWriter(&buf)
	if err := w.WriteHeader(kind, int64(len(data))); err != nil {
		return plumbing.ZeroHash, err
	}
	if _, err := w.Write(data); cmp.Or(err, w.Close()) != nil {
		return plumbing.ZeroHash, cmp.Or(err, io.ErrShortWrite)
	}
	a.loose++
	return w.Hash(), a.place(a.objectPath(w.Hash()), buf.Bytes(), true)
}

func (a *archive) objectPath(h plumbing.Hash) string {
	return a.git("objects", h.String()[:2], h.String()[2:])
}

// pack replaces the loose objects with one pack, in which a commit takes
// hundreds of bytes and not five blocks of the disk. Older packs are not read.
func (a *archive) pack() error {
	loose, err := a.looseObjects()
	if err != nil {
		return err
	}
	storage := a.storage()
	defer storage.Close()
	var pack, packIndex bytes.Buffer
	name, err := packfile.NewEncoder(&pack, storage, false).Encode(loose, 4)
	if err != nil {
		return err
	}
	var indexer idxfile.Writer
	parser, err := packfile.NewParser(packfile.NewScanner(bytes.NewReader(pack.Bytes())), &indexer)
	if err != nil {
		return err
	}
	if _, err := parser.Parse(); err != nil {
		return err
	}
	built, err := indexer.Index()
	if err != nil {
		return err
	}
	if _, err := idxfile.NewEncoder(&packIndex).Encode(built); err != nil {
		return err
	}
	// An index without its pack is ignored; go-git fails on a pack without its index.
	base := a.git("objects", "pack", "pack-"+name.String())
	if err := a.place(base+".idx", packIndex.Bytes(), true); err != nil {
		return err
	}
	if err := a.place(base+".pack", pack.Bytes(), true); err != nil {
		return err
	}
	_ = durable.SyncDir(filepath.Dir(base)) // not every file system can
	for _, h := range loose {
		if err := os.Remove(a.objectPath(h)); err != nil {
			return err
		}
	}
	return nil
}
