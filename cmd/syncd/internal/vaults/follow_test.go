//go:build linux || darwin

package vaults_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/syncd/syncd/cmd/syncd/internal/statefile"
	"github.com/syncd/syncd/cmd/syncd/internal/vaults"
	"github.com/syncd/syncd/engine"
)

func (h home) shell(script string) {
	h.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = h.dir
	if out, err := cmd.CombinedOutput(); err != nil {
		h.t.Fatalf("%s: %v: %s", script, err, out)
	}
}

// sign has each vault's history hold a change by a writer of the vault's own name.
func (h home) sign(s *vaults.Set, names ...string) {
	for _, name := range names {
		e, err := s.Get(name)
		must(h.t, err)
		_, err = e.Write(h.t.Context(), engine.Caller{Name: "of-" + name}, engine.Put{Path: name + ".md", Content: []byte("text")}, engine.WriteOptions{})
		must(h.t, err)
	}
}

// signature says whose history a vault has.
func (h home) signature(s *vaults.Set, name string) string {
	h.t.Helper()
	e, err := s.Get(name)
	must(h.t, err)
	list, err := e.Changes(h.t.Context(), engine.Caller{}, engine.ChangesRequest{})
	must(h.t, err)
	for _, c := range list.Changes {
		if first, ok := strings.CutPrefix(c.By, "of-"); ok {
			return first
		}
	}
	return "new"
}

func TestHistoryFollowsAFolderAndNotItsCopy(t *testing.T) {
	for name, test := range map[string]struct {
		script string
		starts []string // the folders that each start serves
		want   string   // whose history each has at the last
		warned bool
	}{
		"renamed":                           {"mv a c", []string{"c"}, "a", false},
		"moved, with a link left behind":    {"mv a c; ln -s c a", []string{"c"}, "a", false},
		"renamed and back":                  {"mv a c; mv c a", []string{"a"}, "a", false},
		"names exchanged":                   {"mv a t; mv b a; mv t b", []string{"a b"}, "b a", false},
		"names exchanged, served in turn":   {"mv a t; mv b a; mv t b", []string{"a", "b"}, "a", false},
		"renamed over a deleted vault":      {"rm -r b; mv a b", []string{"b"}, "a", false},
		"renamed, with a copy in its place": {"mv a c; cp -a c a", []string{"a c"}, "new a", false},
		"the same, the copy served first":   {"mv a c; cp -a c a", []string{"a", "c"}, "new", true},
		"restored to the same path":         {"cp -a a t; rm -r a; mv t a", []string{"a"}, "a", false},
		"copied":                            {"cp -a a c", []string{"c a"}, "new a", false},
		"copied, and the original deleted":  {"cp -a a c; rm -r a", []string{"c", "c"}, "new", true},
		"copied, and the original renamed":  {"cp -a a c; mv a d", []string{"c", "c d"}, "new a", false},
		"deleted, and another made":         {"rm -r a; mkdir c; echo x > c/other.md", []string{"c"}, "new", false},
		"renamed before it was recorded":    {"rm state/vaults/a-*/folder.json; mv a c", []string{"c"}, "new", true},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t, "a", "b")
			s := h.open(h.options("a", "b"))
			h.sign(s, "a", "b")
			must(t, s.Close())
			h.shell(test.script)
			var got []string
			var warnings []string
			for _, folders := range test.starts {
				s, got = h.open(h.options(strings.Fields(folders)...)), nil
				for _, folder := range strings.Fields(folders) {
					got = append(got, h.signature(s, folder))
				}
				warnings = s.Warnings()
				must(t, s.Close())
			}
			if strings.Join(got, " ") != test.want || len(warnings) > 0 != test.warned {
				t.Errorf("the histories are %q, with warnings %q", got, warnings)
			}
		})
	}
}

func TestAFolderWithADeletedVaultsInodeDoesNotTakeItsHistory(t *testing.T) {
	h := newHome(t, "a")
	s := h.open(h.options("a"))
	h.sign(s, "a")
	must(t, s.Close())
	record := filepath.Join(vaults.StateDir(h.path("state"), h.path("a")), "folder.json")
	h.shell("rm -r a; mkdir c; echo text > c/a.md")

	// Whether the inode is reused is up to the file system, so the record is made to say so.
	var f struct {
		Path string `json:"path"`
		ID   struct {
			Inode uint64 `json:"inode"`
			Born  int64  `json:"born"`
		} `json:"id"`
	}
	must(t, statefile.Read(record, 1, &f))
	info, err := os.Stat(h.path("c"))
	must(t, err)
	f.ID.Inode = info.Sys().(*syscall.Stat_t).Ino
	must(t, statefile.Save(record, 1, f))
	if s = h.open(h.options("c")); h.signature(s, "c") != "new" || len(s.Warnings()) != 1 {
		t.Errorf("it has the history of %s, with warnings %q", h.signature(s, "c"), s.Warnings())
	}
}

func TestAnAddedVaultIsListedAtItsNewPath(t *testing.T) {
	for name, meet := range map[string]func(h home){
		"served": func(h home) { must(h.t, h.open(h.options("c")).Close()) },
		"added while it is awaited at its old path": func(h home) {
			s := h.open(h.options())
			must(h.t, s.Settle(h.t.Context()))
			h.add(s, "work", "c")
			must(h.t, s.Close())
		},
		"used by one command": func(h home) {
			opts := h.options()
			opts.Manual = true
			s := h.open(opts)
			_, err := s.Use(h.path("c"))
			must(h.t, errors.Join(err, s.Close()))
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t, "a")
			s := h.open(h.options())
			h.add(s, "work", "a")
			h.sign(s, "work")
			must(t, s.Close())
			h.shell("mv a c")
			meet(h)
			s = h.open(h.options())
			if list := s.List(engine.Caller{}); len(list) != 1 || list[0].Path != h.path("c") || h.signature(s, "work") != "work" {
				t.Errorf("%+v", list)
			}
		})
	}
}
