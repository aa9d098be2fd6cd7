package engine

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/vault"
)

const linkers = 12 // enough for a move to prepare its files ahead

// A longMove is a vault in which Kiln.md has many backlinks, and whose next write
// can be interrupted at a chosen operation.
type longMove struct {
	*testVault
	at        atomic.Pointer[func(vault.Op) error]
	exchanges atomic.Int64
}

func newLongMove(t *testing.T) *longMove {
	files := map[string]string{"Kiln.md": "hot\n", "other.md": "other\n"}
	for i := range linkers {
		files[fmt.Sprintf("n/%02d.md", i)] = "[[Kiln]]\n"
	}
	m := &longMove{testVault: layVault(t, files)}
	m.seams.vault.Intercept = func(op vault.Op) error {
		if op.Kind == vault.OpExchange && strings.HasPrefix(op.To, "n/") {
			m.exchanges.Add(1)
		}
		if at := m.at.Load(); at != nil {
			return (*at)(op)
		}
		return nil
	}
	m.open()
	return m
}

// once runs meanwhile on the writer's goroutine, just before the first operation that matches.
func (m *longMove) once(matches func(vault.Op) bool, meanwhile func() error) {
	at := func(op vault.Op) error {
		if !matches(op) {
			return nil
		}
		m.at.Store(nil)
		return meanwhile()
	}
	m.at.Store(&at)
}

func exchangeOf(path string) func(vault.Op) bool {
	return func(op vault.Op) bool { return op.Kind == vault.OpExchange && op.To == path }
}

func preparing(op vault.Op) bool { return op.Kind == vault.OpCreate }

func (m *longMove) found(word string) int {
	m.t.Helper()
	m.must(m.reconciler.CatchUp(m.t.Context()))
	result, err := m.Search(m.t.Context(), owner, SearchRequest{Query: word})
	m.must(err)
	return result.Total
}

// wantMoved checks that the files are as the move leaves them, but for some.
func (m *longMove) wantMoved(but map[string]string) {
	m.t.Helper()
	want := map[string]string{"Oven.md": "hot\n", "other.md": "other\n"}
	for i := range linkers {
		want[fmt.Sprintf("n/%02d.md", i)] = "[[Oven]]\n"
	}
	maps.Copy(want, but)
	if got := m.disk(); !maps.Equal(got, want) {
		m.t.Errorf("got  %q\nwant %q", got, want)
	}
	m.settle()
	m.agree()
}

var renameKiln = Move{From: "Kiln.md", To: "Oven.md"}

func TestTheRestOfTheVaultGoesOnInTheMiddleOfAMove(t *testing.T) {
	m := newLongMove(t)
	start := m.revision()
	m.once(exchangeOf("n/05.md"), func() error {
		m.write("saved.md", "heron")
		if m.found("heron") != 1 {
			t.Error("a save was not found")
		}
		m.do(owner, appendTo("other.md", "more"))
		_, err := m.Batch(t.Context(), owner, []Write{put("x.md", "x"), put("y.md", "y")}, WriteOptions{})
		m.must(err)
		if m.found("Oven") != 0 {
			t.Error("half of the move shows")
		}
		ctx, cancel := context.WithCancel(t.Context())
		if err := failure(m.Write(OnWait(ctx, cancel), owner, appendTo("n/01.md", "x"), WriteOptions{})); !errors.Is(err, context.Canceled) {
			t.Errorf("a write to one of the move's notes did not wait: %v", err)
		}
		return nil
	})
	m.do(Caller{Name: "bot"}, renameKiln)
	m.wantMoved(map[string]string{"saved.md": "heron", "other.md": "other\nmore\n", "x.md": "x", "y.md": "y"})
	if outside := strings.Count(strings.Join(m.changesSince(start), "\n"), " disk"); outside != 1 {
		t.Errorf("the move's own changes were taken for saves: %q", m.changesSince(start))
	}
}

func TestASaveDuringAMoveCostsOnlyItsOwnStep(t *testing.T) {
	redone := int64(2) // the exchange that puts the save back, and the next try
	if runtime.GOOS == "windows" {
		redone = 1 // where the exchange is refused, there is nothing to put back
	}
	for name, c := range map[string]struct {
		when      func(vault.Op) bool
		path      string
		saved     string
		want      map[string]string
		exchanges int64
	}{
		"before its step":          {exchangeOf("n/05.md"), "n/09.md", "[[Kiln]] and [[Kiln|it]]\n", map[string]string{"n/09.md": "[[Oven]] and [[Oven|it]]\n"}, linkers},
		"in the gap of its step":   {exchangeOf("n/05.md"), "n/05.md", "typed [[Kiln]]\n", map[string]string{"n/05.md": "typed [[Oven]]\n"}, linkers + redone},
		"after its step":           {exchangeOf("n/05.md"), "n/01.md", "[[Oven]] typed\n", map[string]string{"n/01.md": "[[Oven]] typed\n"}, linkers},
		"that drops the link":      {exchangeOf("n/05.md"), "n/09.md", "none\n", map[string]string{"n/09.md": "none\n"}, linkers - 1},
		"under the old name":       {exchangeOf("n/05.md"), "Kiln.md", "hot, typed\n", map[string]string{"Kiln.md": "hot, typed\n"}, linkers},
		"of a new note":            {preparing, "late.md", "[[Kiln]]\n", map[string]string{"late.md": "[[Oven]]\n"}, linkers},
		"that adds the first link": {preparing, "other.md", "[[Kiln]]\n", map[string]string{"other.md": "[[Oven]]\n"}, linkers},
		"of the note that moves":   {preparing, "Kiln.md", "hot [[Kiln]]\n", map[string]string{"Oven.md": "hot [[Oven]]\n"}, linkers},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newLongMove(t)
			m.once(c.when, func() error {
				m.write(c.path, c.saved)
				if c.when(vault.Op{Kind: vault.OpCreate}) { // nothing is held yet
					m.settle()
				}
				return nil
			})
			result := m.do(Caller{Name: "bot"}, renameKiln)
			m.wantMoved(c.want)
			if got := m.exchanges.Load(); got != c.exchanges {
				t.Errorf("%d files were exchanged, want %d", got, c.exchanges)
			}
			if result.Hash != hashOf(m.read("Oven.md")) && c.path != "Kiln.md" {
				t.Errorf("the reply has the hash %s", result.Hash)
			}
			past, err := m.Changes(t.Context(), owner, ChangesRequest{Page: Page{Limit: 100}, By: ByDisk, Newest: true})
			if m.must(err); past.Changes[0].Hash != hashOf(c.saved) {
				t.Errorf("the save is not a change of its own: %+v", past.Changes[0])
			}
		})
	}
}

// A waitingContext calls onWait each time that its caller is about to wait.
type waitingContext struct {
	context.Context
	onWait func()
}

func (c waitingContext) Done() <-chan struct{} { c.onWait(); return c.Context.Done() }

func TestASaveIsFoundWhileAMoveMakesItsLastChecks(t *testing.T) {
	m := newLongMove(t)
	var saved atomic.Bool
	ctx := waitingContext{t.Context(), func() {
		leave, held, err := m.locks.EnterLane("n/03.md")
		m.must(err)
		if leave(); held == nil || saved.Swap(true) {
			return
		}
		m.write("n/03.md", "[[Kiln]] heron\n")
		m.lookOnce("n/03.md")
		m.must(m.committer.Flush(t.Context()))
		if m.exchanges.Load() > 0 || m.committer.Catalog().Get("n/03.md").HashText() != hashOf("[[Kiln]] heron\n") {
			t.Error("the save was left until the end of the move")
		}
	}}
	m.must(failure(m.Write(ctx, owner, renameKiln, WriteOptions{})))
	m.wantMoved(map[string]string{"n/03.md": "[[Oven]] heron\n"})
}

func TestALongCallKeepsItsVersionsAsDifferences(t *testing.T) {
	m := newLongMove(t)
	random := make([]byte, 32<<10)
	for i := range linkers {
		_, _ = rand.NewChaCha8([32]byte{byte(i)}).Read(random)
		m.do(owner, put(fmt.Sprintf("n/%02d.md", i), fmt.Sprintf("[[Kiln]]\n%x\n", random)))
	}
	before := m.history.Bytes()
	m.do(owner, renameKiln)
	if grown := m.history.Bytes() - before; grown == 0 || grown > before/10 {
		t.Errorf("history grew by %d bytes, from %d", grown, before)
	}
	if got := m.versions("n/03.md"); !slices.Contains(got, m.read("n/03.md")) {
		t.Errorf("the new text is not among %d versions", len(got))
	}
}

func TestForgettingTakesWhatARefusedMoveHadReadied(t *testing.T) {
	m := newLongMove(t)
	m.do(owner, put("n/09.md", "[[Kiln]] hunter2\n"))
	m.once(exchangeOf("n/05.md"), func() error { return syscall.ENOSPC })
	m.refuse(CodeDiskFull, owner, renameKiln)
	m.do(owner, put("n/09.md", "clean\n"))
	m.must(failure(m.Forget(t.Context(), owner, "n/09.md")))
	if _, err := m.history.ReadVersion(sha256.Sum256([]byte("[[Oven]] hunter2\n"))); !errors.Is(err, history.ErrGone) {
		t.Errorf("the secret is still in history: %v", err)
	}
}

func TestARefusedMoveLeavesNothingBehind(t *testing.T) {
	for name, c := range map[string]struct {
		move  Move
		saved string
	}{
		"a note":   {Move{From: "Kiln.md", To: "empty/new/Oven.md"}, "Kiln.md"},
		"a folder": {Move{From: "n", To: "empty/new/m"}, "n/03.md"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newLongMove(t)
			m.write("z.md", "[[n/03]] [[Kiln]]\n")
			m.must(os.Mkdir(m.abs("empty"), 0o755))
			want := m.tree()
			want[c.saved] = "saved under its old name\n"
			m.once(exchangeOf("z.md"), func() error {
				m.write(c.saved, want[c.saved])
				return syscall.ENOSPC
			})
			m.refuse(CodeDiskFull, owner, c.move)
			if got := m.tree(); !maps.Equal(got, want) {
				t.Errorf("got  %q\nwant %q", got, want)
			}
			m.settle()
			m.agree()
		})
	}
}

func TestABatchSeesWhatWasWrittenWhileItWasPlanned(t *testing.T) {
	m := newLongMove(t)
	writes := []Write{put("a b.md", "new"), Put{Path: "other.md", Content: []byte("other\n")}, put("Twin.md", "ours")}
	for i := range linkers {
		writes = append(writes, appendTo(fmt.Sprintf("n/%02d.md", i), "batch"))
	}
	var rival Result
	m.once(preparing, func() error {
		rival = m.do(owner, put("a_b.md", "rival"))
		m.do(owner, put("other.md", "changed"))
		m.do(owner, put("twin.md", "theirs"))
		m.do(owner, appendTo("n/00.md", "single"))
		return nil
	})
	result, err := m.Batch(t.Context(), owner, writes, WriteOptions{})
	m.must(err)
	wantStrings(t, []string{m.read("other.md"), m.read("twin.md"), m.read("n/00.md")}, "other\n", "ours", "[[Kiln]]\nsingle\nbatch\n")
	if _, twins := m.disk()["Twin.md"]; twins || rival.Permalink == result.Results[0].Permalink {
		t.Errorf("%q, with the permalink %q twice", m.paths(), rival.Permalink)
	}
}

func TestAWriteWithAPlanDoesWhatWasShownOrNothing(t *testing.T) {
	files := map[string]string{"a.md": "one\n", "b.md": "[[a]]\n", "c.md": "c\n"}
	bot := Caller{Name: "bot"}
	for name, c := range map[string]struct {
		write func(v *testVault, start uint64) Write
		spoil func(v *testVault)
	}{
		"a patch of a note that is saved": {
			func(*testVault, uint64) Write { return appendTo("a", "x") }, func(v *testVault) { v.write("a.md", "saved\n") }},
		"a patch that no longer applies": {
			func(*testVault, uint64) Write {
				return Patch{ID: "a", Ops: []Op{{Op: "replace", Find: "one", Content: "1"}}}
			},
			func(v *testVault) { v.write("a.md", "saved\n") }},
		"a move that gains a backlink": {
			func(*testVault, uint64) Write { return Move{From: "a", To: "z"} }, func(v *testVault) { v.write("c.md", "[[a]]\n") }},
		"a restore over a new save": {
			func(v *testVault, _ uint64) Write {
				v.do(bot, put("a.md", "two\n"))
				return Restore{Path: "a.md", Hash: hashOf("one\n")}
			}, func(v *testVault) { v.write("a.md", "saved\n") }},
		"an undo of a writer who goes on": {
			func(v *testVault, start uint64) Write {
				v.do(bot, put("a.md", "two\n"))
				return Undo{By: "bot", Since: start}
			}, func(v *testVault) { v.do(bot, put("new.md", "new\n")) }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v := newVault(t, files)
			w := c.write(v, v.revision())
			shown, err := v.Write(t.Context(), owner, w, WriteOptions{DryRun: true})
			v.must(err)
			c.spoil(v)
			before := v.disk()
			wantCode(t, failure(v.Write(t.Context(), owner, w, WriteOptions{Plan: shown.Plan})), CodePlanChanged)
			if !maps.Equal(v.disk(), before) {
				t.Fatalf("a refusal left %q", v.disk())
			}
			if shown, err = v.Write(t.Context(), owner, w, WriteOptions{DryRun: true}); err != nil {
				return
			}
			v.write("unrelated.md", "this changes no plan")
			done, err := v.Write(t.Context(), owner, w, WriteOptions{Plan: shown.Plan})
			if v.must(err); done.Action != shown.Action || done.Hash != shown.Hash || done.Plan != "" {
				t.Errorf("shown %+v, done %+v", shown, done)
			}
		})
	}
}

func TestAPlanThatIsOvertakenHalfWayIsTakenBack(t *testing.T) {
	m := newLongMove(t)
	shown, err := m.Write(t.Context(), owner, renameKiln, WriteOptions{DryRun: true})
	m.must(err)
	want := m.disk()
	want["n/09.md"] = "typed [[Kiln]]\n"
	m.once(exchangeOf("n/05.md"), func() error { m.write("n/09.md", want["n/09.md"]); return nil })
	wantCode(t, failure(m.Write(t.Context(), owner, renameKiln, WriteOptions{Plan: shown.Plan})), CodePlanChanged)
	if got := m.disk(); !maps.Equal(got, want) {
		t.Errorf("%q", got)
	}
}

func TestARestoreTakesAHash(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "one"})
	v.do(owner, put("a.md", "two"))
	v.refuse(CodeHashMismatch, owner, Restore{Path: "a.md", Hash: hashOf("one"), IfMatch: hashOf("other")})
	v.do(owner, Restore{Path: "a.md", Hash: hashOf("one"), IfMatch: hashOf("two")})
	wantStrings(t, []string{v.read("a.md")}, "one")
}

func TestAPermalinkDoesNotGiveAHiddenNoteAway(t *testing.T) {
	pub := Caller{Name: "bot", Allow: []string{"Pub"}}
	for _, c := range []struct {
		hidden, permalink string
		dryRun            bool
	}{{"Private/Plan.md", "private/plan", true}, {"Private/Plan.md", "private/plan", false}, {"Plan.md", "plan", true}} {
		var replies []string
		for _, other := range []string{c.hidden, "Private/Other.md"} {
			v := newVault(t, map[string]string{other: "hidden"})
			r, err := v.Write(t.Context(), pub, put("Pub/n.md", "---\npermalink: "+c.permalink+"\n---\n"), WriteOptions{DryRun: c.dryRun})
			v.must(err)
			replies = append(replies, fmt.Sprint(r.Action, r.Permalink, r.Hash, r.Diff))
		}
		if replies[0] != replies[1] {
			t.Errorf("%+v: %q", c, replies)
		}
	}
}
