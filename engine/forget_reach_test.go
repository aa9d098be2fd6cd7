package engine

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/syncd/syncd/engine/internal/history"
)

// stateHolding returns the files in the state directory that have some text, uncompressed.
func (v *testVault) stateHolding(text string) (found []string) {
	v.t.Helper()
	v.must(filepath.WalkDir(v.options.StateDir, func(path string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(text)) {
			found = append(found, filepath.Base(path))
		}
		return err
	}))
	return found
}

func (v *testVault) forget(id string) {
	v.t.Helper()
	_, err := v.Forget(v.t.Context(), owner, id)
	v.must(err)
}

const password = "q7Zk2xW9vB4mT1"

func TestForgettingLeavesAloneTheNoteThatHasItsOldPath(t *testing.T) {
	v := newVault(t, map[string]string{"Untitled.md": "first\n"})
	v.must(v.committer.Rescue("Untitled.md", strings.NewReader(password)))
	v.do(owner, Move{From: "Untitled.md", To: "Draft.md"})
	v.do(owner, Move{From: "Draft.md", To: "Keys.md"})
	v.do(owner, put("Untitled.md", "second\n"))
	v.must(v.committer.Rescue("Untitled.md", strings.NewReader("a late save\n")))
	edit, creation := v.propose(appendTo("Untitled.md", "more")), v.propose(put("Draft.md", "third\n"))

	v.forget("Keys.md")
	wantStrings(t, v.stateHolding(password))
	wantStrings(t, v.versions("Untitled.md"), "second\n", "a late save\n")
	v.do(owner, Accept{Proposal: edit})
	v.do(owner, Accept{Proposal: creation})
	v.holds(map[string]string{"Keys.md": "first\n", "Untitled.md": "second\nmore\n", "Draft.md": "third\n"})
}

func TestForgettingReachesAPathThatOnlyAMoveStillNames(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "plain\n"})
	v.forget("a.md") // as if its creation had left the log
	_, err := v.Write(t.Context(), proposer, appendTo("a", password), WriteOptions{IdempotencyKey: "k"})
	v.must(err)
	v.do(owner, Move{From: "a.md", To: "b.md"})
	v.forget("b.md")
	wantStrings(t, v.stateHolding(password))
}

func TestForgettingReachesANoteThatIsIgnoredNow(t *testing.T) {
	v := newVault(t, nil)
	v.do(owner, put("keys.md", password))
	v.write(".syncdignore", "keys.md\n")
	v.sync()
	v.forget("keys")
	wantStrings(t, v.stateHolding(password))
}

func TestForgettingReachesWhatAFailedWriteLeft(t *testing.T) {
	large := password + strings.Repeat("\nfiller", 20_000)
	var failing atomic.Bool
	v := newVault(t, map[string]string{"a.md": large}, func(o *Options) {
		o.Intercept = func(point string) error {
			if point == "keep" && failing.Load() {
				return errors.New("injected")
			}
			return nil
		}
	})
	failing.Store(true)
	if _, err := v.Write(t.Context(), owner, appendTo("a", "more"), WriteOptions{}); err == nil {
		t.Fatal("the write did not fail")
	}
	failing.Store(false)
	v.do(owner, put("a.md", "clean"))
	v.forget("a.md")
	if files, err := os.ReadDir(filepath.Join(v.options.StateDir, "history", "versions")); err != nil || len(files) > 0 {
		t.Errorf("history still has %v, %v", files, err)
	}
}

func TestAForgettingThatFailedHalfwayCanBeRepeated(t *testing.T) {
	for name, leak := range map[string]func(*testVault){
		"a deleted note":  func(v *testVault) { v.do(owner, put("a.md", password)); v.do(owner, Delete{ID: "a.md"}) },
		"a proposed note": func(v *testVault) { v.propose(put("a.md", password)) },
	} {
		t.Run(name, func(t *testing.T) {
			v := newVault(t, nil)
			leak(v)
			// A file is in the way of the index's next generation.
			generations, _ := filepath.Glob(filepath.Join(v.options.StateDir, "derived", "*"+v.history.Epoch()+"-*"))
			cut := strings.LastIndex(generations[0], "-") + 1
			number, err := strconv.Atoi(generations[0][cut:])
			v.must(errors.Join(err, os.WriteFile(generations[0][:cut]+strconv.Itoa(number+1), nil, 0o600)))
			if _, err = v.Forget(t.Context(), owner, "a.md"); err == nil {
				t.Fatal("it did not fail")
			}
			v.reopen()
			v.forget("a")
			wantStrings(t, v.stateHolding(password))
			_, err = v.Forget(t.Context(), owner, "a")
			wantCode(t, err, CodeNotFound)
		})
	}
}

func TestForgettingWaitsForAHalfMadeWrite(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "the only copy\n"})
	v.do(owner, put("a.md", "half made\n"))
	old := sha256.Sum256([]byte("the only copy\n"))
	v.must(v.history.Update(func(t *history.Tx) error {
		t.SetIntent(&history.Intent{Reach: 1, Steps: []history.Step{{Path: "a.md", Old: old, New: sha256.Sum256([]byte("half made\n"))}}})
		return nil
	}))
	_, err := v.Forget(t.Context(), owner, "a.md")
	wantCode(t, err, CodeOverloaded)
	v.reopen()
	v.holds(map[string]string{"a.md": "the only copy\n"})
	v.forget("a.md")
}
