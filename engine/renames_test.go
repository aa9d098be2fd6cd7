package engine

import (
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// renameAll takes "a>b c>d" for `mv a.md b.md; mv c.md d.md`.
func (v *testVault) renameAll(steps string) {
	v.t.Helper()
	for step := range strings.FieldsSeq(steps) {
		from, to, _ := strings.Cut(step, ">")
		v.rename(from+".md", to+".md")
	}
}

// threeNotes returns a vault whose notes 1, 2 and 3 each have two versions.
func threeNotes(t *testing.T, configure ...func(*Options)) *testVault {
	v := newVault(t, map[string]string{"1.md": "old 1", "2.md": "old 2", "3.md": "old 3"}, configure...)
	for _, n := range []string{"1", "2", "3"} {
		v.do(owner, put(n+".md", "note "+n))
	}
	v.settle()
	return v
}

// wantHistoriesFollow checks that each of threeNotes has its own past, wherever it is.
// The past of a note that was deleted stays with its path.
func (v *testVault) wantHistoriesFollow() {
	v.t.Helper()
	disk := v.disk()
	deleted := func(version string) bool {
		return !slices.Contains(slices.Collect(maps.Values(disk)), strings.Replace(version, "old", "note", 1))
	}
	for path, text := range disk {
		if got := slices.DeleteFunc(v.versions(path), deleted); !slices.Equal(got, []string{text, strings.Replace(text, "note", "old", 1)}) {
			v.t.Errorf("%s holds %q, and its history is %q", path, text, got)
		}
	}
	v.agree()
}

func needInodes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a stat has no inode on Windows, so a chain or a swap of renames is logged as edits")
	}
}

func noWatch(o *Options) { o.NoWatch = true }

func TestChainsSwapsAndCyclesOfRenamesAreMoves(t *testing.T) {
	needInodes(t)
	for _, tc := range []struct {
		name, steps string
		changes     []string // sorted
	}{
		{"a chain", "3>4 2>3 1>2", []string{"moved 1.md 2.md disk", "moved 2.md 3.md disk", "moved 3.md 4.md disk"}},
		{"a chain downward", "1>0 2>1 3>2", []string{"moved 1.md 0.md disk", "moved 2.md 1.md disk", "moved 3.md 2.md disk"}},
		{"a chain over a note", "2>3 1>2", []string{"deleted 3.md disk", "moved 1.md 2.md disk", "moved 2.md 3.md disk"}},
		{"a swap by a hidden name", "1>.t 2>1 .t>2", []string{"moved 1.md 2.md disk", "moved 2.md 1.md disk"}},
		{"a cycle", "1>.t 2>1 3>2 .t>3", []string{"moved 1.md 3.md disk", "moved 2.md 1.md disk", "moved 3.md 2.md disk"}},
	} {
		for when, act := range map[string]func(*testVault){
			"watched": func(v *testVault) { v.renameAll(tc.steps) },
			"stopped": func(v *testVault) { v.reopen(func() { v.renameAll(tc.steps) }) },
		} {
			t.Run(tc.name+", "+when, func(t *testing.T) {
				t.Parallel()
				v := threeNotes(t)
				start, before := v.revision(), v.disk()
				act(v)
				v.settle()
				wantStrings(t, slices.Sorted(slices.Values(v.changesSince(start))), tc.changes...)
				v.wantHistoriesFollow()

				skipped := v.do(owner, Undo{By: ByDisk, Since: start}).Skipped
				if now := v.disk(); len(skipped) > 0 || !maps.Equal(now, before) {
					t.Errorf("an undo left %q, and skipped %+v", now, skipped)
				}
				v.agree()
			})
		}
	}
}

func TestRenamesAreMovesInWhateverOrderTheyAreSeen(t *testing.T) {
	needInodes(t)
	for steps, orders := range map[string][]string{
		"3>4 2>3 1>2":       {"1234", "4321", "2413", "3142", "2341"},
		"1>.t 2>1 3>2 .t>3": {"123", "321", "2213"},
	} {
		for _, order := range orders {
			t.Run(steps+" as "+order, func(t *testing.T) {
				t.Parallel()
				v := threeNotes(t, noWatch)
				start := v.revision()
				v.renameAll(steps)
				for _, n := range order {
					v.lookOnce(string(n) + ".md")
					for v.committer.Health().Queued > 0 { // so that each look has a group of its own
						runtime.Gosched()
					}
				}
				v.must(v.reconciler.CatchUp(t.Context()))
				changes := v.changesSince(start)
				if len(changes) != 3 || slices.ContainsFunc(changes, func(c string) bool { return !strings.HasPrefix(c, "moved") }) {
					t.Errorf("logged %q", changes)
				}
				v.wantHistoriesFollow()
			})
		}
	}
}

func TestASwapByAVisibleNameKeepsEachHistory(t *testing.T) {
	needInodes(t)
	for _, stepwise := range []bool{false, true} {
		v := threeNotes(t)
		start := v.revision()
		for step := range strings.FieldsSeq("1>t 2>1 t>2") {
			if v.renameAll(step); stepwise {
				v.settle()
			}
		}
		v.settle()
		if stepwise {
			wantStrings(t, v.changesSince(start), "moved 1.md t.md disk", "moved 2.md 1.md disk", "moved t.md 2.md disk")
		}
		v.wantHistoriesFollow()
	}
}

func TestALongChainIsMovesAfterARestart(t *testing.T) {
	needInodes(t)
	const n = 300
	files := map[string]string{}
	for i := range n {
		files[fmt.Sprint(i, ".md")] = fmt.Sprint("note ", i)
	}
	v := newVault(t, files)
	start := v.revision()
	v.reopen(func() {
		for i := n; i > 0; i-- {
			v.renameAll(fmt.Sprint(i-1, ">", i))
		}
	})
	var want []string
	for i := n; i > 0; i-- {
		want = append(want, fmt.Sprintf("moved %d.md %d.md disk", i-1, i))
	}
	wantStrings(t, v.changesSince(start), want...)
	v.agree()
}

func TestWhatOnlyLooksLikeARenameIsNoMove(t *testing.T) {
	saveOver := func(v *testVault, path, text string) { v.write(".tmp", text); v.rename(".tmp", path) }
	for _, tc := range []struct {
		name    string
		act     func(v *testVault)
		changes []string // sorted
	}{
		{"two notes trade their text", func(v *testVault) { saveOver(v, "a.md", "B"); saveOver(v, "b.md", "A") },
			[]string{"updated a.md disk", "updated b.md disk"}},
		{"they do so in place", func(v *testVault) { v.write("a.md", "B"); v.write("b.md", "A") },
			[]string{"updated a.md disk", "updated b.md disk"}},
		{"a copy, and the original is rewritten", func(v *testVault) { v.write("c.md", "A"); saveOver(v, "a.md", "new") },
			[]string{"created c.md disk", "updated a.md disk"}},
		{"a hard link over a note", func(v *testVault) { v.remove("b.md"); v.must(os.Link(v.abs("a.md"), v.abs("b.md"))) },
			[]string{"updated b.md disk"}},
		{"equal notes trade names", func(v *testVault) { v.renameAll("b>.t twin>b .t>twin") }, nil},
		{"one note over another", func(v *testVault) { v.renameAll("a>b") }, []string{"deleted a.md disk", "updated b.md disk"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			v := layVault(t, map[string]string{"a.md": "A", "b.md": "B", "twin.md": "B"}, noWatch)
			for path := range v.disk() { // an inode that is used again then has another mtime
				v.must(os.Chtimes(v.abs(path), anHourOn(), anHourOn()))
			}
			v.open()
			start := v.revision()
			tc.act(v)
			v.sync()
			wantStrings(t, slices.Sorted(slices.Values(v.changesSince(start))), tc.changes...)
			v.agree()
		})
	}
}

func TestAskingForTheOldNameInAPolledVaultKeepsARenameAMove(t *testing.T) {
	for name, ask := range map[string]func(*testVault) error{
		"a read": func(v *testVault) error {
			_, err := v.Read(v.t.Context(), owner, ReadRequest{ID: "cold/a.md"})
			return err
		},
		"a write": func(v *testVault) error {
			_, err := v.Write(v.t.Context(), owner, appendTo("cold/a.md", "more"), WriteOptions{})
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v := newVault(t, map[string]string{"cold/a.md": "1"}, func(o *Options) { o.Poll = true })
			for i := range 30 { // these take the places of the notes that are polled often
				v.write(fmt.Sprint(i, ".md"), fmt.Sprint("note ", i))
			}
			v.sync()
			start := v.revision()
			v.rename("cold/a.md", "cold/b.md")
			_ = ask(v) // whether a former name still finds the note is not the point
			v.sync()
			wantStrings(t, v.changesSince(start)[:1], "moved cold/a.md cold/b.md disk")
		})
	}
}

func TestAWriteDoesNotOvertakeARenameThatIsPutOff(t *testing.T) {
	needInodes(t)
	v := threeNotes(t, noWatch)
	v.renameAll("1>.t 2>1 .t>2")
	v.lookOnce("1.md")
	v.do(owner, appendTo("1.md", "more"))
	v.sync()
	wantStrings(t, v.versions("1.md")[:2], v.read("1.md"), "note 2")
	v.agree()
}
