package vaults_test

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/syncd/syncd/cmd/syncd/internal/config"
	"github.com/syncd/syncd/cmd/syncd/internal/vaults"
	"github.com/syncd/syncd/engine"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantRefusal(t *testing.T, err error, code engine.Code, words string) {
	t.Helper()
	if refusal, ok := errors.AsType[*engine.Error](err); !ok || refusal.Code != code || !strings.Contains(refusal.Detail, words) {
		t.Errorf("got %v, want %s with %q", err, code, words)
	}
}

// A home is a folder that holds vaults and the state directory.
type home struct {
	t   *testing.T
	dir string
}

func newHome(t *testing.T, folders ...string) home {
	t.Parallel()
	h := home{t, t.TempDir()}
	for _, folder := range append(folders, "state") {
		must(t, os.MkdirAll(h.path(folder), 0o755))
	}
	return h
}

func (h home) path(folder string) string { return filepath.Join(h.dir, folder) }

func (h home) link(name, target string) {
	if err := os.Symlink(target, h.path(name)); err != nil {
		h.t.Skip("this system makes no symlinks:", err)
	}
}

func (h home) options(configured ...string) vaults.Options {
	opts := vaults.Options{State: h.path("state"), Log: slog.New(slog.DiscardHandler),
		Engine: func(string, string) engine.Options { return engine.Options{NoWatch: true} }}
	for _, folder := range configured {
		opts.Vaults = append(opts.Vaults, config.Vault{Path: h.path(folder)})
	}
	return opts
}

func (h home) open(opts vaults.Options) *vaults.Set {
	h.t.Helper()
	s, err := vaults.Open(opts)
	must(h.t, err)
	h.t.Cleanup(func() { _ = s.Close() })
	return s
}

func (h home) add(s *vaults.Set, name, folder string) {
	h.t.Helper()
	_, err := s.Add(name, h.path(folder))
	must(h.t, err)
}

func wantNames(t *testing.T, s *vaults.Set, want string) {
	t.Helper()
	var names []string
	for _, v := range s.List(engine.Caller{}) {
		names = append(names, v.Name)
	}
	if got := strings.Join(names, " "); got != want {
		t.Errorf("the vaults are %q, want %q", got, want)
	}
}

func TestAddedVaultsOutliveARestartAndRemovedOnesKeepTheirHistory(t *testing.T) {
	h := newHome(t, "notes", "work")
	s := h.open(h.options("notes"))
	h.add(s, "Office", "work")
	e, err := s.Get("office")
	must(t, err)
	written, err := e.Write(t.Context(), engine.Caller{}, engine.Put{Path: "Plan.md", Content: []byte("first\n")}, engine.WriteOptions{})
	must(t, err)
	_, err = e.Write(t.Context(), engine.Caller{}, engine.Delete{ID: "Plan.md"}, engine.WriteOptions{})
	must(t, err)
	must(t, s.Close())
	_, err = s.Add("", h.path("work"))
	wantRefusal(t, err, engine.CodeVaultUnavailable, "stopping")

	s = h.open(h.options("notes"))
	wantNames(t, s, "notes Office")
	_, err = s.Remove("OFFICE")
	must(t, err)
	_, err = s.Get("office")
	wantRefusal(t, err, engine.CodeNotFound, `"notes"`)
	must(t, s.Close())

	s = h.open(h.options())
	_, err = s.Get("")
	wantRefusal(t, err, engine.CodeNotFound, "vault add")
	h.add(s, "renamed", "work")
	e, err = s.Get("")
	must(t, err)
	_, err = e.Write(t.Context(), engine.Caller{}, engine.Restore{Path: "Plan.md", Hash: written.Hash}, engine.WriteOptions{})
	must(t, err)
}

func TestNoFolderIsServedTwiceOrInsideAnother(t *testing.T) {
	h := newHome(t, "all/notes/inner", "all/notes2", "other/Notes", "state/inner")
	h.link("link", h.path("all/notes"))
	must(t, os.WriteFile(h.path("file"), nil, 0o644))
	s := h.open(h.options("all/notes", "link"))
	for _, c := range []struct{ name, folder, want string }{
		{"again", "all/notes", "already served"}, {"", "link", "already served"},
		{"", "all/notes/inner", "inside the vault"}, {"", "link/inner", "inside the vault"}, {"", "all", "holds the vault"},
		{"", "other/Notes", "both be named"}, {"", "state/inner", "inside the state directory"}, {"home", ".", "state directory"},
		{"", "missing", "not a folder"}, {"", "file", "not a folder"}, {"a/b", "other", "name"},
	} {
		_, err := s.Add(c.name, h.path(c.folder))
		wantRefusal(t, err, engine.CodeInvalidRequest, c.want)
	}
	h.add(s, "", "all/notes2")
	wantNames(t, s, "notes notes2")
	_, err := vaults.Open(h.options("all", "all/notes"))
	wantRefusal(t, err, engine.CodeInvalidRequest, "nested")
}

func TestAnAddedVaultGivesWayToAConfiguredOneAndIsNotForgotten(t *testing.T) {
	h := newHome(t, "all/notes")
	s := h.open(h.options())
	h.add(s, "", "all/notes")
	must(t, s.Close())
	manual := func(configured ...string) *vaults.Set {
		opts := h.options(configured...)
		opts.Manual = true
		return h.open(opts)
	}
	wantNames(t, manual("all"), "all")
	wantNames(t, manual(), "notes")
	_, err := manual("all").Remove("notes")
	must(t, err)
	wantNames(t, manual(), "")
}

func TestAListThatCannotBeSavedIsNotChanged(t *testing.T) {
	h := newHome(t, "notes", "work")
	s := h.open(h.options())
	h.add(s, "", "notes")
	must(t, os.MkdirAll(h.path("state/vaults.json.tmp/in the way"), 0o700))
	_, added := s.Add("", h.path("work"))
	if _, removed := s.Remove("notes"); added == nil || removed == nil || len(s.All()) != 1 {
		t.Errorf("adding: %v; removing: %v", added, removed)
	}
	wantNames(t, s, "notes")
	must(t, os.RemoveAll(h.path("state/vaults.json.tmp")))
	h.add(s, "", "work") // the first attempt has let go of its state
}

func TestAVaultThatCannotOpenIsTriedAgainWhileOthersServe(t *testing.T) {
	h := newHome(t, "notes", "work")
	obstacle := vaults.StateDir(h.path("state"), h.path("work"))
	must(t, os.MkdirAll(filepath.Dir(obstacle), 0o700))
	must(t, os.WriteFile(obstacle, nil, 0o600))
	alone := h.open(h.options("work"))
	if alone.Settle(t.Context()) == nil {
		t.Error("a daemon would start with none of its vaults")
	}
	must(t, alone.Close())

	s := h.open(h.options("notes", "work"))
	must(t, s.Settle(t.Context()))
	_, err := s.Get("work")
	wantRefusal(t, err, engine.CodeVaultUnavailable, "keeps trying")
	if v := s.List(engine.Caller{})[1]; v.State != "failed" || v.Error == "" || len(s.All()) != 1 {
		t.Errorf("listed as %+v", v)
	}
	must(t, os.Remove(obstacle))
	for deadline := time.Now().Add(time.Minute); err != nil; _, err = s.Get("work") {
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func TestAManualSetOpensOnlyWhatIsUsedUnderItsKnownName(t *testing.T) {
	h := newHome(t, "notes", "work")
	opts := h.options("notes", "work")
	opts.Manual, opts.Vaults[1].Name = true, "office"
	s := h.open(opts)
	if v := s.List(engine.Caller{})[0]; v.State != "closed" || len(s.All()) != 0 {
		t.Errorf("listed as %+v", v)
	}
	used, err := s.Use(h.path("work"))
	must(t, err)
	wantNames(t, s, "office")
	if e, err := s.Get(""); e != used {
		t.Errorf("the first vault is another: %v", err)
	}
}

func TestAVaultsStateFollowsWhereItReallyIs(t *testing.T) {
	h := newHome(t, "drive/notes", "other/notes")
	h.link("link", "drive")
	want := vaults.StateDir("state", h.path("drive/notes"))
	if vaults.StateDir("state", h.path("other/notes")) == want {
		t.Error("two vaults share their state")
	}
	for _, when := range []string{"there", "away"} {
		if got := vaults.StateDir("state", h.path("link/notes")); got != want {
			t.Errorf("with the drive %s, the state is in %s, want %s", when, got, want)
		}
		must(t, os.RemoveAll(h.path("drive")))
	}
}

// The name is a stored format: under another, every vault would lose its history.
func TestTheNameOfAVaultsStateFolderNeverChanges(t *testing.T) {
	if filepath.Separator != '/' {
		t.Skip("the paths are Unix's")
	}
	for dir, want := range map[string]string{
		"/syncd-test/Notes": "Notes-66510bd295790a71",
		"/syncd-test/Größere Sammlung von Notizen aus zehn Jahren": "Größere Sammlung von Notizen aus-61d8cd397169176b",
	} {
		if got := vaults.StateDir("state", dir); got != "state/vaults/"+want {
			t.Errorf("%s has its state in %s, want %s", dir, got, want)
		}
	}
}
