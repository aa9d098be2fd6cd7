package engine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestNothingIsReadWhileTheIgnoreFileCannotBe(t *testing.T) {
	const rules = "private/\n"
	for fault, spoil := range map[string]func(*testVault){
		"a symlink": func(v *testVault) {
			target := filepath.Join(v.t.TempDir(), "rules")
			v.must(os.WriteFile(target, []byte(rules), 0o644))
			if err := os.Symlink(target, v.abs(".syncdignore")); err != nil {
				v.t.Skip(err)
			}
		},
		"a folder":  func(v *testVault) { v.write(".syncdignore/rules", rules) },
		"too large": func(v *testVault) { v.write(".syncdignore", rules+strings.Repeat("\n", 1<<20)) },
	} {
		for _, when := range []string{"at the first start", "at a restart", "while running"} {
			t.Run(fault+" "+when, func(t *testing.T) {
				v := layVault(t, map[string]string{"a.md": "a"})
				if when != "at the first start" {
					v.open()
				}
				if when == "at a restart" {
					v.must(v.Close())
				}
				spoil(v)
				if when == "while running" {
					_, _ = v.Sync(t.Context(), owner)
				} else {
					e, err := open(v.options, v.seams)
					v.must(err)
					v.Engine = e
				}
				v.write("private/p.md", "secret")
				v.write("b.md", "b")

				_, err := v.Sync(t.Context(), owner)
				wantCode(t, err, CodeVaultUnavailable)
				v.refuse(CodeVaultUnavailable, owner, put("private/p.md", "x"))
				if _, err := v.examine("private/p.md", nil, false); err == nil {
					t.Error("an event would have the hidden note read")
				}
				if s := v.Status(owner); s.State != "degraded" || !s.Stale || s.Notes > 1 || !strings.Contains(s.Warnings[0], ".syncdignore") {
					t.Errorf("%+v", s)
				}

				v.write(".mended", rules)
				if fault == "a folder" {
					v.remove("private") // no rules at all hold for a moment
					v.remove(".syncdignore")
				}
				v.rename(".mended", ".syncdignore")
				if synced := v.sync(); synced.Notes != 2 || v.Status(owner).State != "ready" {
					t.Errorf("once it is mended: %+v", v.Status(owner))
				}
				wantStrings(t, slices.Sorted(slices.Values(v.changesSince(0))), "created a.md disk", "created b.md disk")
				v.agree()
			})
		}
	}
}
