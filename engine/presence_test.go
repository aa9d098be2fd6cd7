package engine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/syncd/syncd/engine/internal/embed/embedtest"
	"github.com/syncd/syncd/engine/internal/sighting"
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
		"a folder": func(v *testVault) { v.write(".syncdignore/rules", rules) },
		"too large": func(v *testVault) { // by a rename, because a part of it would be valid rules
			v.write(".large", rules+strings.Repeat("\n", 1<<20))
			v.rename(".large", ".syncdignore")
		},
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
				if _, err := (sighting.Examiner{Env: v.env, Vault: v.vault}).Examine("private/p.md", nil, false); err == nil {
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

func TestTheIgnoreFileHidesInAnyEncodingAndLineEnd(t *testing.T) {
	for _, rules := range []string{"\xff\xfea\x00/\x00\r\x00\n\x00b\x00/\x00", "a/\rb/\r"} {
		v := newVault(t, map[string]string{".syncdignore": rules, "a/n.md": "", "b/n.md": "", "c/n.md": ""})
		wantStrings(t, v.changesSince(0), "created c/n.md disk")
	}
}

func TestASaveOfTheIgnoreFileUncoversNothingOnTheWay(t *testing.T) {
	const rules = "private/\n"
	var v *testVault
	var saving atomic.Bool
	v = newVault(t, map[string]string{".syncdignore": rules, "private/p.md": "secret"}, func(o *Options) {
		o.NoWatch = true
		o.Intercept = func(point string) error {
			if point == "rules" && saving.Swap(false) {
				return os.WriteFile(v.abs(".syncdignore"), []byte(rules), 0o644)
			}
			return nil
		}
	})
	saving.Store(true)
	v.write(".syncdignore", "")
	if v.sync().Notes != 0 {
		t.Error("the hidden note was read in the middle of the save")
	}
	v.write(".syncdignore", "")
	if v.sync().Notes != 1 {
		t.Error("a rule that is gone for good still hides")
	}
}

func TestNothingIsSentWhileTheIgnoreFileCannotBeRead(t *testing.T) {
	v := newEmbeddedVault(t, map[string]string{"a.md": "oak one", "b.md": "oak two"})
	v.server.Alter(embedderDown)
	v.do(owner, put("c.md", "oak three"))
	v.write(".syncdignore/folder", "")
	wantCode(t, failure(v.Sync(t.Context(), owner)), CodeVaultUnavailable)
	if view := v.queries.ViewToEmbed(); view != nil {
		view.Release()
		t.Error("the embedder is still given notes")
	}
	v.server.Alter(func(*embedtest.Call) {})
	result, err := v.Search(t.Context(), owner, SearchRequest{Query: "oak", Rerank: true})
	if v.must(err); !strings.Contains(result.Notice, "paused") {
		t.Errorf("the notice is %q", result.Notice)
	}
	v.remove(".syncdignore")
	v.sync()
	v.awaitVectors()
}
