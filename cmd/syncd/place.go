package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/syncd/syncd/engine"
)

// place turns files as typed from the current folder into paths in the vault, and back.
type place struct {
	root string // the vault's folder; "" if the token may not know it
	here string
	// warnOfNamesake, if set, is told of an argument that is also a file here, outside the vault.
	warnOfNamesake func(arg string)
}

func newPlace(root string) place {
	if root == "" {
		return place{}
	}
	return place{root: engine.RealPath(root), here: engine.RealPath(".")}
}

func within(dir, path string) (rel string, inside bool) {
	rel, err := filepath.Rel(dir, path)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// local returns the vault's path for a file as typed, if that is in the vault.
// Symlinks are followed on the way into the vault and never inside it.
func (p place) local(arg string) (string, bool) {
	if p.root == "" {
		return "", false
	}
	path := filepath.Clean(arg)
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.here, path)
	}
	if rel, inside := within(p.root, path); inside {
		return rel, true
	}
	for dir := path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if engine.RealPath(dir) == p.root {
			return within(dir, path)
		}
	}
	return "", false
}

// explicit reports whether an argument can only be a file's name.
func explicit(arg string) bool {
	first, _, _ := strings.Cut(filepath.ToSlash(arg), "/")
	return filepath.IsAbs(arg) || first == "." || first == ".."
}

// path reads an argument that need not exist: from the current folder if that
// leads into the vault, else from the vault's root. The root itself is "".
func (p place) path(arg string) (string, error) {
	rel, inside := p.local(arg)
	switch {
	case inside && rel == ".":
		return "", nil
	case inside:
		return rel, nil
	case explicit(arg):
		return "", fmt.Errorf("%q is outside the vault %s; choose another with --vault", arg, p.root)
	}
	return strings.TrimSuffix(filepath.ToSlash(arg), "/"), nil
}

// id reads an argument that names something in the vault: the file as typed if
// there is one, else whatever the daemon finds by that path, permalink or title.
func (p place) id(arg string) (string, error) {
	rel, inside := p.local(arg)
	if explicit(arg) || inside && (p.exists(rel) || p.exists(rel+".md")) {
		return p.path(arg)
	}
	if here := (place{root: p.here}); !inside && p.warnOfNamesake != nil && (here.exists(arg) || here.exists(arg+".md")) {
		p.warnOfNamesake(arg)
	}
	return strings.TrimSuffix(filepath.ToSlash(arg), "/"), nil
}

// note is id, for an argument that cannot be the vault itself.
func (p place) note(arg string) (string, error) {
	id, err := p.id(arg)
	if err == nil && id == "" {
		err = fmt.Errorf("%q is the whole vault; name something in it", arg)
	}
	return id, err
}

func (p place) stat(path string) (os.FileInfo, error) {
	if p.root == "" {
		return nil, os.ErrNotExist
	}
	return os.Lstat(filepath.Join(p.root, filepath.FromSlash(path)))
}

func (p place) exists(path string) bool {
	_, err := p.stat(path)
	return err == nil
}

func (p place) isFolder(path string) bool {
	info, err := p.stat(path)
	return err == nil && info.IsDir()
}

// show spells a vault's path so that it opens from the current folder. From far
// away that is absolute, so a person gets the vault's path, which commands take too.
func (p place) show(path string, forPerson bool) string {
	if p.root == "" || path == "" {
		return path
	}
	file := filepath.Join(p.root, filepath.FromSlash(path))
	_, inVault := within(p.root, p.here)
	_, below := within(p.here, file)
	if forPerson && !inVault {
		return path
	}
	rel, err := filepath.Rel(p.here, file)
	switch {
	case err != nil || !inVault && !below:
		return file
	case strings.HasPrefix(rel, "-"): // the next program would take it for a flag
		return "." + string(filepath.Separator) + rel
	}
	return rel
}
