package crashtest

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

// An image is what has reached the disk, by inode.
type image struct {
	t     testing.TB
	dir   string
	nodes []*node
}

type node struct {
	pin     *os.File // keeps the inode's number from being reused
	info    fs.FileInfo
	data    []byte           // a file's durable bytes
	entries map[string]*node // a folder's durable names
	tied    []*node          // folders that share an unsynced rename with this one
}

func newImage(t testing.TB, dir string) *image {
	im := &image{t: t, dir: dir}
	im.check(filepath.WalkDir(dir, func(abs string, e fs.DirEntry, err error) error {
		if err == nil && e.IsDir() {
			im.nodeAt(abs).entries = im.list(abs)
		} else if err == nil && e.Type().IsRegular() {
			im.nodeAt(abs).data, err = os.ReadFile(abs)
		}
		return err
	}))
	return im
}

// check does not stop the test, since it may run on any goroutine.
func (im *image) check(err error) {
	if err != nil {
		im.t.Errorf("crashtest: %v", err)
	}
}

func (im *image) close() {
	for _, n := range im.nodes {
		n.pin.Close()
	}
}

// nodeAt returns nil unless a file or a folder is there.
func (im *image) nodeAt(abs string) *node {
	info, err := os.Lstat(abs)
	if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return nil
	}
	for _, n := range im.nodes {
		if os.SameFile(n.info, info) {
			return n
		}
	}
	pin, err := os.Open(abs)
	im.check(err)
	n := &node{pin: pin, info: info}
	im.nodes = append(im.nodes, n)
	return n
}

func (im *image) list(abs string) map[string]*node {
	entries, err := os.ReadDir(abs)
	im.check(err)
	nodes := map[string]*node{}
	for _, e := range entries {
		if n := im.nodeAt(filepath.Join(abs, e.Name())); n != nil {
			nodes[e.Name()] = n
		}
	}
	return nodes
}

func (im *image) syncFile(path string) {
	abs := filepath.Join(im.dir, path)
	if n := im.nodeAt(abs); n != nil {
		var err error
		n.data, err = os.ReadFile(abs)
		im.check(err)
	}
}

// tie notes that whichever of two folders is fsynced takes the other along.
func (im *image) tie(from, to string) {
	a, b := im.nodeAt(filepath.Join(im.dir, from)), im.nodeAt(filepath.Join(im.dir, to))
	if a != nil && b != nil && a != b {
		a.tied, b.tied = append(a.tied, b), append(b.tied, a)
	}
}

func (im *image) syncFolder(path string) {
	paths := map[*node]string{}
	im.check(filepath.WalkDir(im.dir, func(abs string, e fs.DirEntry, err error) error {
		if err == nil && e.IsDir() {
			paths[im.nodeAt(abs)] = abs
		}
		return err
	}))
	for todo := []*node{im.nodeAt(filepath.Join(im.dir, path))}; len(todo) > 0; todo = todo[1:] {
		if n := todo[0]; n != nil {
			todo, n.tied, n.entries = append(todo, n.tied...), nil, nil
			if abs, ok := paths[n]; ok {
				n.entries = im.list(abs)
			}
		}
	}
}

func (im *image) restore(loss Loss) {
	if loss != LoseNothing {
		im.restoreFolder(im.dir, im.nodeAt(im.dir), loss)
	}
}

// restoreFolder touches only what differs, so that the rest keeps its stat.
func (im *image) restoreFolder(abs string, folder *node, loss Loss) {
	have, want := im.list(abs), folder.entries
	if loss == LoseContents {
		want = have
	}
	for base, n := range have {
		if want[base] != n {
			im.check(os.RemoveAll(filepath.Join(abs, base)))
		}
	}
	for base, n := range want {
		path := filepath.Join(abs, base)
		if n.info.IsDir() {
			im.check(os.MkdirAll(path, n.info.Mode().Perm()))
			im.restoreFolder(path, n, loss)
		} else if data, err := os.ReadFile(path); err != nil || !bytes.Equal(data, n.data) {
			im.check(os.WriteFile(path, n.data, n.info.Mode().Perm()))
		}
	}
}
