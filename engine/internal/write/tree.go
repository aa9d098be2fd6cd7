package write

import (
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/vault"
)

// A plannedTree is the vault's folders, with all that is in them, as the steps so far
// will leave them. The catalog knows only the files that syncd indexes; this also
// knows hidden files and empty folders. It reads the disk only where it is asked.
type plannedTree struct {
	vault   *vault.Vault
	root    *node
	applied int // steps
}

type node struct {
	isDir    bool
	onDisk   *string          // where it is before the first step; nil if a step makes it
	children map[string]*node // those that are known; nil for a name that is free
	taken    int              // how many of those are not nil
	listed   bool             // all are known
}

// tree returns the planned tree, with every step so far applied.
func (p *plan) tree() *plannedTree {
	t := &p.folders
	if t.root == nil {
		t.vault, t.root = p.vault, &node{isDir: true, onDisk: new("")}
	}
	for _, s := range p.steps[t.applied:] {
		switch {
		case s.from != "":
			moved := t.find(s.from)
			t.put(s.from, nil)
			t.put(s.path, moved)
		case !s.next.exists():
			t.put(s.path, nil)
		case !s.old.exists():
			t.put(s.path, &node{})
		}
		for dir, left := name.Dir(s.vacated()), s.tidy; left > 0 && dir != "" && t.isEmpty(dir); dir, left = name.Dir(dir), left-1 {
			t.put(dir, nil)
		}
	}
	t.applied = len(p.steps)
	return t
}

func (t *plannedTree) child(dir *node, base string) *node {
	child, known := dir.children[base]
	if known || !dir.isDir || dir.onDisk == nil {
		return child
	}
	path := name.Join(*dir.onDisk, base)
	if info, err := t.vault.Lstat(path); err == nil {
		child = &node{isDir: info.Kind == vault.Dir, onDisk: &path}
	}
	dir.set(base, child)
	return child
}

func (n *node) set(base string, child *node) {
	if n.children == nil {
		n.children = map[string]*node{}
	}
	if n.children[base] != nil {
		n.taken--
	}
	if child != nil {
		n.taken++
	}
	n.children[base] = child
}

// find returns what is at a path, or nil.
func (t *plannedTree) find(path string) *node {
	n := t.root
	for base := range strings.SplitSeq(path, "/") {
		if n != nil && base != "" {
			n = t.child(n, base)
		}
	}
	return n
}

// put sets what is at a path, making the folders over it.
func (t *plannedTree) put(path string, n *node) {
	dir := t.find(name.Dir(path))
	if dir == nil {
		dir = &node{isDir: true}
		t.put(name.Dir(path), dir)
	}
	dir.set(name.Base(path), n)
}

// list returns a folder with all its children known. One that is not there has none.
func (t *plannedTree) list(path string) *node {
	dir := t.find(path)
	if dir == nil {
		return &node{}
	}
	if dir.isDir && dir.onDisk != nil && !dir.listed {
		dir.listed = true
		onDisk, _ := t.vault.List(*dir.onDisk) // what cannot be listed stays where it is
		for _, base := range onDisk {
			t.child(dir, base)
		}
	}
	return dir
}

func (t *plannedTree) isEmpty(path string) bool { return t.list(path).taken == 0 }

// names returns, in order, all that is in a folder.
func (t *plannedTree) names(path string) (names []string) {
	for base, child := range t.list(path).children {
		if child != nil {
			names = append(names, base)
		}
	}
	slices.Sort(names)
	return names
}

// blocked reports whether something that is no folder stands where a path needs one.
func (t *plannedTree) blocked(path string) bool {
	for dir := name.Dir(path); dir != ""; dir = name.Dir(dir) {
		if n := t.find(dir); n != nil {
			return !n.isDir
		}
	}
	return false
}
