//go:build unix

package engine

import (
	"errors"
	"io/fs"
	"os"
	"sync/atomic"
	"testing"
)

func TestWhatComesBackHasThePermissionsThatItHad(t *testing.T) {
	modes := map[string]fs.FileMode{"d": 0o700, "d/sub": 0o750, "d/sub/diary.md": 0o600, "d/sub/shared.md": 0o666, "d/sub/tool.sh": 0o755}
	folder := Delete{ID: "d", Folder: true}
	for how, thereAndBack := range map[string]func(*testVault){
		"undo": func(v *testVault) { v.do(owner, Undo{Revision: v.do(owner, folder).Revision}) },
		"restore": func(v *testVault) {
			v.do(owner, folder)
			v.reopen()
			for _, base := range []string{"diary.md", "shared.md", "tool.sh"} {
				v.do(owner, Restore{Path: "d/sub/" + base})
			}
		},
		"deleted outside": func(v *testVault) {
			v.reopen(func() { v.remove("d/sub/diary.md") })
			v.do(owner, Undo{By: ByDisk, FromStart: true})
		},
		"rollback": func(v *testVault) {
			var begun atomic.Bool
			v.options.Intercept = func(point string) error {
				if point == "rename" {
					begun.Store(true)
				} else if point == "log" && begun.Swap(false) {
					return errors.New("the log fails once")
				}
				return nil
			}
			v.reopen()
			if _, err := v.Write(v.t.Context(), owner, folder, WriteOptions{}); err == nil {
				v.t.Fatal("the deletion did not fail")
			}
		},
	} {
		t.Run(how, func(t *testing.T) {
			v := newVault(t, map[string]string{"d/sub/diary.md": "secret\n", "d/sub/shared.md": "ours\n", "d/sub/tool.sh": "true\n"})
			for path, mode := range modes {
				v.must(os.Chmod(v.abs(path), mode))
			}
			v.sync()
			thereAndBack(v)
			for path, mode := range modes {
				info, err := os.Stat(v.abs(path))
				if v.must(err); info.Mode().Perm() != mode {
					t.Errorf("%s has the mode %o, and had %o", path, info.Mode().Perm(), mode)
				}
			}
		})
	}
}
