//go:build unix

package engine

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/slice"
	"github.com/syncd/syncd/engine/internal/vault"
	"github.com/syncd/syncd/engine/internal/vault/crashtest"
)

// The sweep fails every operation of each kind of write, and crashes at each.
// The operations are the vault's system calls and the updates of history, Badger
// and Bluge. By default each crash gets one aftermath, in rotation; with
// SYNCD_SWEEP=full it gets all of them.
var fullSweep = os.Getenv("SYNCD_SWEEP") == "full"

var sweptFiles = map[string]string{"a/Kiln.md": "hot [log](../Log.md)\n", "Log.md": "see [[Kiln]]\n", "plan.png": "pixels"}

type sweptWrite struct {
	name    string
	prepare []Write // made by the same writer, before any fault
	propose []Write // likewise, as proposal 1
	writes  []Write
	after   map[string]string // how sweptFiles differ afterwards; "" is no file
	// sampled marks a write whose steps are of the same kinds as an earlier row's.
	// By default, only every sixth of its operations gets a fault.
	sampled bool
}

// faultsAt returns the places, from 0, of the operations that get a fault.
func (w sweptWrite) faultsAt(t *testing.T) (places []int) {
	for at := range w.countOps(t) {
		if fullSweep || !w.sampled || at%6 == 5 {
			places = append(places, at)
		}
	}
	return places
}

var sweptWrites = []sweptWrite{
	{name: "create", writes: []Write{Put{Path: "b/New.md", Content: []byte("new\n")}}, after: map[string]string{"b/New.md": "new\n"}},
	{name: "overwrite", writes: []Write{Put{Path: "Log.md", Content: []byte("new\n")}}, after: map[string]string{"Log.md": "new\n"}},
	{name: "patch", writes: []Write{appendTo("Log.md", "more")}, after: map[string]string{"Log.md": "see [[Kiln]]\nmore\n"}},
	{name: "delete", writes: []Write{Delete{ID: "a/Kiln.md"}}, after: map[string]string{"a/Kiln.md": ""}},
	{
		name: "move", writes: []Write{Move{From: "a/Kiln.md", To: "b/c/Oven.md"}},
		after: map[string]string{"a/Kiln.md": "", "b/c/Oven.md": "hot [log](../../Log.md)\n", "Log.md": "see [[Oven]]\n"},
	},
	{
		name: "batch", writes: []Write{appendTo("Log.md", "one"), DeleteFile{Path: "plan.png"}, Put{Path: "New.md", Content: []byte("new\n")}, appendTo("Log.md", "two")},
		after: map[string]string{"Log.md": "see [[Kiln]]\none\ntwo\n", "plan.png": "", "New.md": "new\n"},
	},
	{
		// The three files are revisions 1 to 3.
		name: "reapply", prepare: []Write{appendTo("Log.md", "more"), put("Log.md", sweptFiles["Log.md"])},
		writes: []Write{Reapply{Revision: 4}}, after: map[string]string{"Log.md": "see [[Kiln]]\nmore\n"},
	},
	{
		name: "undo", prepare: []Write{appendTo("Log.md", "more"), DeleteFile{Path: "plan.png"}, Move{From: "a/Kiln.md", To: "b/Kiln.md"}},
		writes: []Write{Undo{By: sweeper.Name, FromStart: true}},
	},
	{name: "accept", propose: []Write{appendTo("Log.md", "more")}, writes: []Write{Accept{Proposal: 1}}, after: map[string]string{"Log.md": "see [[Kiln]]\nmore\n"}},
	{
		name: "accept a move", propose: []Write{appendTo("Kiln", "more"), Move{From: "Kiln", To: "a/Oven"}}, writes: []Write{Accept{Proposal: 1}},
		after: map[string]string{"a/Kiln.md": "", "a/Oven.md": "hot [log](../Log.md)\nmore\n", "Log.md": "see [[Oven]]\n"},
	},
	{name: "merge", writes: []Write{Merge{From: "Kiln", Into: "Log"}}, after: map[string]string{"a/Kiln.md": "", "Log.md": "see [[Log]]\n\nhot [log](Log.md)\n"}},
	{
		name: "extract", prepare: sweptSection, writes: []Write{Extract{ID: "Kiln", Section: "Heat", To: "Heat", Leave: "none"}},
		after: map[string]string{"a/Kiln.md": "---\nk: 1\n---\n", "Heat.md": "# Heat\n", "Log.md": "[[Heat#Heat]]\n"},
	},
	{
		name: "renames", prepare: sweptSection, writes: []Write{RenameHeading{ID: "Kiln", Section: "Heat", To: "Fire"}, RenameProperty{From: "k", To: "j"}},
		after: map[string]string{"a/Kiln.md": "---\nj: 1\n---\n# Fire\n", "Log.md": "[[Kiln#Fire]]\n"},
	},
	{name: "upload", writes: []Write{PutFile{Path: "plan.png", Content: strings.NewReader("sharper"), IfMatch: "*"}}, after: map[string]string{"plan.png": "sharper"}},
	{
		name: "title", sampled: true, writes: []Write{Create{Title: "New", Template: "Log"}},
		after: map[string]string{"New.md": "---\ntitle: New\npermalink: new\n---\nsee [[Kiln]]\n"},
	},
	{name: "daily", sampled: true, writes: []Write{PatchDaily{Date: "2026-01-31", Ops: appendTo("", "rain").Ops}}, after: map[string]string{"2026-01-31.md": "rain\n"}},
	{name: "restore", sampled: true, prepare: []Write{Delete{ID: "Kiln"}}, writes: []Write{Restore{Path: "a/Kiln.md"}}},
	{
		name: "bulk", sampled: true, writes: []Write{PatchWhere{Query: "hot OR see", Ops: appendTo("", "#old").Ops}, RenameTag{From: "old", To: "new"}},
		after: map[string]string{"a/Kiln.md": "hot [log](../Log.md)\n#new\n", "Log.md": "see [[Kiln]]\n#new\n"},
	},
}

func TestTheSweepHasEveryVerb(t *testing.T) {
	var writes []Write
	for _, w := range sweptWrites {
		writes = append(writes, w.writes...)
	}
	wantEveryVerb(t, writes)
}

var sweptSection = []Write{put("a/Kiln.md", "---\nk: 1\n---\n# Heat\n"), put("Log.md", "[[Kiln#Heat]]\n")}

var sweeper = Caller{Name: "agent"}

// An aftermath is what happens between a crash and the next start.
type aftermath struct {
	loss   crashtest.Loss
	edited bool // a person adds a line to every note
}

var aftermaths = []aftermath{{loss: crashtest.LoseAll}, {crashtest.LoseNothing, true}, {loss: crashtest.LoseContents}, {loss: crashtest.LoseNothing}, {crashtest.LoseAll, true}}

// A trial is one write under one fault.
type trial struct {
	*testVault
	swept         sweptWrite
	device        *crashtest.Disk
	before, after map[string]string
	keptAtCrash   crashtest.Files
	err           error // the write's

	crashAtLog atomic.Bool // for a test that must not depend on how many operations come first
}

func newTrial(t *testing.T, w sweptWrite) *trial {
	r := &trial{testVault: layVault(t, sweptFiles, func(o *Options) { o.NoWatch = true }), swept: w}
	r.device = crashtest.New(t, r.dir)
	r.seams.vault.Intercept = r.device.Intercept
	r.options.Intercept = func(point string) error {
		if point == "view" || point == "rename" { // these are not I/O
			return nil
		}
		if point == "log" && r.crashAtLog.Swap(false) {
			r.device.Crash()
		}
		return r.device.Intercept(vault.Op{Kind: vault.OpKind(point)})
	}
	r.open()
	for _, write := range w.prepare {
		r.do(sweeper, write)
	}
	for _, write := range w.propose {
		r.propose(write)
	}
	r.before, r.after = r.disk(), maps.Clone(sweptFiles)
	maps.Copy(r.after, w.after)
	maps.DeleteFunc(r.after, func(_, text string) bool { return text == "" })
	return r
}

func (r *trial) keptDir() string { return filepath.Join(r.options.StateDir, "history") }

func (r *trial) arm(f crashtest.Fault) {
	// The engine runs on after its crash, and must get no credit for what it does then.
	f.OnCrash = func() { r.keptAtCrash = crashtest.ReadFiles(r.t, r.keptDir()) }
	r.device.Arm(f)
}

// run makes the write, and returns how many operations it took.
func (r *trial) run(f crashtest.Fault) int {
	r.arm(f)
	_, r.err = r.Batch(r.t.Context(), sweeper, slice.Map(r.swept.writes, afresh), WriteOptions{})
	ops := len(r.device.Ops())
	if f.Crash && ops >= f.At {
		r.err = crashtest.ErrCrashed // a reply after the crash never left
	}
	return ops
}

// powerOff crashes, if that has not happened, and leaves what the disk would.
func (r *trial) powerOff(loss crashtest.Loss) {
	r.device.Crash()
	r.must(r.Close())
	r.device.Reboot(loss)
	if loss == crashtest.LoseNothing {
		r.must(os.RemoveAll(r.keptDir()))
	} else { // Badger and Bluge are never fsynced
		r.must(os.RemoveAll(r.options.StateDir))
	}
	r.keptAtCrash.Write(r.t, r.keptDir())
}

// broken returns the first promise that the vault does not keep, or "".
func (r *trial) broken() string {
	r.sync()
	r.agree()
	switch now := r.disk(); {
	case maps.Equal(now, r.after):
	case r.err == nil:
		return fmt.Sprintf("the write was acknowledged, but the files are %q", now)
	case !maps.Equal(now, r.before):
		return fmt.Sprintf("after %v the files are neither all old nor all new: %q", r.err, now)
	}
	if r.swept.propose != nil {
		if status := r.proposal(1).Status; (status == "accepted") != maps.Equal(r.disk(), r.after) {
			return fmt.Sprintf("the proposal is %s, but the files are %q", status, r.disk())
		}
	}
	return r.lostText()
}

// lostText looks for each earlier text on disk, or else in history.
func (r *trial) lostText() string {
	now := r.disk()
	for path, text := range r.before {
		ids := append(slices.Collect(maps.Keys(now)), path)
		if !slices.Contains(slices.Collect(maps.Values(now)), text) && !slices.ContainsFunc(ids, func(id string) bool { return r.hasVersion(id, text) }) {
			return fmt.Sprintf("the old text of %s is not in history", path)
		}
	}
	return ""
}

func (v *testVault) hasVersion(id, text string) bool {
	content, err := v.OpenVersion(v.t.Context(), owner, id, history.HashText(sha256.Sum256([]byte(text))))
	if err != nil {
		return false
	}
	defer content.Close()
	data, err := io.ReadAll(content)
	return err == nil && string(data) == text
}

// recover restarts after a crash, and returns the first promise that is broken.
func (r *trial) recover(a aftermath) string {
	r.powerOff(a.loss)
	if !a.edited {
		r.open()
		return r.broken()
	}
	var typed []string
	for path, text := range r.disk() {
		if strings.HasSuffix(path, ".md") {
			typed = append(typed, text+"typed in "+path+"\n")
			r.write(path, typed[len(typed)-1])
		}
	}
	r.open()
	r.agree()
	now := r.disk()
	for _, text := range typed { // a move that is taken back carries the text along
		if !slices.Contains(slices.Collect(maps.Values(now)), text) {
			return fmt.Sprintf("%q was overwritten: %q", text, now)
		}
	}
	if slices.ContainsFunc(slices.Collect(maps.Keys(now)), vault.IsTemp) {
		return fmt.Sprintf("a temp file is left: %q", now)
	}
	return ""
}

func (w sweptWrite) countOps(t *testing.T) int {
	r := newTrial(t, w)
	ops := r.run(crashtest.Fault{})
	r.must(r.err)
	if broken := r.recover(aftermath{loss: crashtest.LoseAll}); broken != "" {
		t.Fatal(broken)
	}
	return ops
}

func TestEveryOperationOfAWriteFailsOnce(t *testing.T) {
	for _, w := range sweptWrites {
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			for _, at := range w.faultsAt(t) {
				t.Run(fmt.Sprint(at+1), func(t *testing.T) {
					r := newTrial(t, w)
					r.run(crashtest.Fault{At: at + 1})
					r.device.DropFault() // background commits are counted too, so it may be left over for the checks
					if now := r.disk(); r.err != nil && !maps.Equal(now, r.before) {
						t.Errorf("the write failed with %v, but the files are %q", r.err, now)
					}
					broken := r.broken()
					if broken == "" && fullSweep {
						broken = r.recover(aftermath{loss: crashtest.LoseAll})
					}
					if broken != "" {
						t.Errorf("%s\noperations: %v", broken, r.device.Ops())
					}
				})
			}
		})
	}
}

func TestACrashAtEveryOperationOfAWrite(t *testing.T) {
	for _, w := range sweptWrites {
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			for _, at := range w.faultsAt(t) {
				for i, a := range aftermaths {
					if !fullSweep && i != at%len(aftermaths) {
						continue
					}
					t.Run(fmt.Sprintf("%d %v edited=%v", at+1, a.loss, a.edited), func(t *testing.T) {
						r := newTrial(t, w)
						r.run(crashtest.Fault{At: at + 1, Crash: true})
						if broken := r.recover(a); broken != "" {
							t.Errorf("%s\noperations: %v", broken, r.device.Ops())
						}
					})
				}
			}
		})
	}
}

// isCommit reports whether op is one of the two with which a commit begins.
func isCommit(op vault.Op) bool { return op.Kind == "log" || op.Kind == "index" }

func TestASecondCrashAtEveryOperationOfARecovery(t *testing.T) {
	if !fullSweep {
		t.Skip("set SYNCD_SWEEP=full")
	}
	for _, w := range sweptWrites[4:] {
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			for at, more := 1, true; more; at++ {
				more = false
				for _, loss := range crashtest.Losses {
					t.Run(fmt.Sprint(at, " ", loss), func(t *testing.T) {
						r := newTrial(t, w)
						r.crashAtLog.Store(true) // every step is made by then, so the recovery has the most to take back
						r.run(crashtest.Fault{})
						r.powerOff(crashtest.LoseNothing)
						r.arm(crashtest.Fault{At: at, Crash: true})
						var err error
						r.Engine, err = open(r.options, r.seams) // takes the write back before it returns
						r.must(err)
						ops := r.device.Ops()
						more = len(ops) >= at && !isCommit(ops[at-1])
						if broken := r.recover(aftermath{loss: loss}); broken != "" {
							t.Errorf("%s\noperations: %v", broken, ops)
						}
					})
				}
			}
		})
	}
}

func TestTheSweepFailsWhenAnFsyncIsTakenOut(t *testing.T) {
	for _, w := range sweptWrites {
		for _, skip := range []vault.OpKind{vault.OpSync, vault.OpSyncDir} {
			if w.name == "delete" && skip == vault.OpSync { // it writes no bytes
				continue
			}
			t.Run(w.name+" without "+string(skip), func(t *testing.T) {
				t.Parallel()
				r := newTrial(t, w)
				r.run(crashtest.Fault{Skip: skip})
				r.must(r.err)
				if r.recover(aftermath{loss: crashtest.LoseAll}) == "" {
					t.Error("nothing was found broken")
				}
			})
		}
	}
}

func TestARecoveryKeepsExtractedTextThatCannotGoBack(t *testing.T) {
	w := sweptWrites[slices.IndexFunc(sweptWrites, func(w sweptWrite) bool { return w.name == "extract" })]
	r := newTrial(t, w)
	r.crashAtLog.Store(true)
	r.run(crashtest.Fault{})
	r.powerOff(crashtest.LoseNothing)
	r.write("a/Kiln.md", "typed\n")
	r.open()
	wantStrings(t, []string{r.read("a/Kiln.md"), r.read("Heat.md")}, "typed\n", "# Heat\n")
}
