package reserve

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/index"
	"github.com/go-git/go-git/v5/plumbing/object"
)

const (
	leaseFolder = "file_reservations"
	trailer     = "\nSyncd-Entry: "
)

// An entry is a commit that is owed to the archive. It is stored with the
// change that it records.
type entry struct {
	Number  int64     `json:"number"`
	ID      string    `json:"id"` // in the commit too, so that a crash cannot double it
	Author  string    `json:"author"`
	Time    time.Time `json:"time"`
	Message string    `json:"message"`
	Leases  []Lease   `json:"leases"`
	Dropped []int64   `json:"dropped,omitempty"`
}

// An archive is a project's Git repository. A commit takes effect in one step,
// when its branch is renamed into place; all before that can be done again.
type archive struct {
	dir string

	// What is known of the last commit, if loaded.
	loaded  bool
	head    plumbing.Hash
	entryID string
	files   map[string]plumbing.Hash // in leaseFolder
	others  []object.TreeEntry       // what someone else has committed beside it
	loose   int                      // objects outside packs
}

// append commits entries in order, and returns how many are now in the archive.
func (a *archive) append(entries []entry, log *slog.Logger) (done int, err error) {
	if err := a.refresh(log); err != nil {
		return 0, err
	}
	done = 1 + slices.IndexFunc(entries, func(e entry) bool { return e.ID == a.entryID })
	for ; done < len(entries); done++ {
		if err := a.commit(entries[done]); err != nil {
			a.loaded = false
			return done, err
		}
	}
	if a.loose >= packAt {
		if err := a.pack(); err != nil {
			log.Warn("cannot pack the archive of reservations; `git gc` can", "archive", a.dir, "error", err)
		}
		a.loose = 0
	}
	return done, nil
}

// refresh loads the last commit unless it is the one known. A repository that
// cannot be read is set aside.
func (a *archive) refresh(log *slog.Logger) error {
	if _, err := os.Stat(a.git()); errors.Is(err, fs.ErrNotExist) {
		return a.create()
	} else if err != nil {
		return err
	}
	if head, err := a.readHead(); err == nil && a.loaded && head == a.head {
		return nil
	}
	err := a.load()
	if system := (*fs.PathError)(nil); err == nil || errors.As(err, &system) && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	aside := asideName(a.dir)
	if err := os.Rename(a.dir, aside); err != nil {
		return err
	}
	log.Warn("an archive of reservations was damaged, and starts anew", "error", err, "kept", aside)
	return a.create()
}

func (a *archive) load() (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("go-git: %v", r)
		}
	}()
	*a = archive{dir: a.dir, files: map[string]plumbing.Hash{}}
	if a.head, err = a.readHead(); err != nil {
		return err
	}
	if !a.head.IsZero() {
		if err := a.loadCommit(); err != nil {
			return err
		}
	}
	loose, err := a.looseObjects()
	a.loaded, a.loose = err == nil, len(loose)
	return err
}

func (a *archive) loadCommit() error {
	storage := a.storage()
	defer storage.Close()
	commit, err := object.GetCommit(storage, a.head)
	if err != nil {
		return err
	}
	if i := strings.LastIndex(commit.Message, trailer); i >= 0 {
		a.entryID = strings.TrimSpace(commit.Message[i+len(trailer):])
	}
	root, err := commit.Tree()
	if err != nil {
		return err
	}
	for _, e := range root.Entries {
		if e.Name != leaseFolder {
			a.others = append(a.others, e)
			continue
		}
		folder, err := object.GetTree(storage, e.Hash)
		if err != nil {
			return err
		}
		for _, f := range folder.Entries {
			if f.Mode.IsFile() {
				a.files[f.Name] = f.Hash
			}
		}
	}
	return nil
}

func (a *archive) commit(e entry) error {
	if err := a.writeLeases(e); err != nil {
		return err
	}
	folder, staged := &object.Tree{}, &index.Index{Version: 2}
	for _, name := range slices.Sorted(maps.Keys(a.files)) {
		folder.Entries = append(folder.Entries, object.TreeEntry{Name: name, Mode: filemode.Regular, Hash: a.files[name]})
		staged.Entries = append(staged.Entries, &index.Entry{Name: leaseFolder + "/" + name, Mode: filemode.Regular, Hash: a.files[name]})
	}
	folderHash, err := a.encode(folder)
	if err != nil {
		return err
	}
	root := &object.Tree{Entries: append(slices.Clone(a.others), object.TreeEntry{Name: leaseFolder, Mode: filemode.Dir, Hash: folderHash})}
	sortTree(root)
	who := object.Signature{Name: strings.NewReplacer("<", "(", ">", ")").Replace(e.Author), Email: "syncd@localhost", When: e.Time}
	commit := &object.Commit{Author: who, Committer: who, Message: e.Message + trailer + e.ID + "\n"}
	if !a.head.IsZero() {
		commit.ParentHashes = []plumbing.Hash{a.head}
	}
	if commit.TreeHash, err = a.encode(root); err != nil {
		return err
	}
	head, err := a.encode(commit)
	if err != nil {
		return err
	}
	var buf bytes.Buffer
	if err := index.NewEncoder(&buf).Encode(staged); err != nil {
		return err
	}
	if err := a.place(a.git("index"), buf.Bytes(), false); err != nil {
		return err
	}
	if err := a.place(a.git(branch.String()), []byte(head.String()+"\n"), true); err != nil {
		return err
	}
	a.head, a.entryID = head, e.ID
	return nil
}

func (a *archive) writeLeases(e entry) error {
	name := func(id int64) string { return fmt.Sprintf("%d.json", id) }
	for _, l := range e.Leases {
		data, err := json.MarshalIndent(struct {
			Format int `json:"format"`
			Lease
		}{format, l}, "", "  ")
		if err != nil {
			return err
		}
		data = append(data, '\n')
		if a.files[name(l.ID)], err = a.put(plumbing.BlobObject, data); err != nil {
			return err
		}
		if err := a.place(filepath.Join(a.dir, leaseFolder, name(l.ID)), data, false); err != nil {
			return err
		}
	}
	for _, id := range e.Dropped {
		delete(a.files, name(id))
		if err := os.Remove(filepath.Join(a.dir, leaseFolder, name(id))); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
