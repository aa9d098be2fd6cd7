package reserve

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/syncd/syncd/engine"
)

// A fixture is a book on a clock of its own, with the vault "notes" and the agents Ann and Bob.
type fixture struct {
	*Book
	t          testing.TB
	state, dir string
	vault      engine.Reservations
	elapsed    atomic.Int64
}

var (
	epoch    = time.Date(2031, 4, 9, 8, 0, 0, 0, time.UTC)
	ann, bob = actor("Ann"), actor("Bob")
)

func actor(name string) Actor { return Actor{Project: "notes", Caller: engine.Caller{Name: name}} }

func newFixture(t testing.TB) *fixture {
	f := &fixture{t: t, state: t.TempDir(), dir: t.TempDir()}
	f.reopen()
	t.Cleanup(func() { _ = f.Close() })
	must(f.Register(ann, "editor", "m1"))
	must(f.Register(bob, "editor", "m2"))
	return f
}

func (f *fixture) reopen() {
	if f.Book != nil {
		_ = f.Close()
	}
	f.Book = must(Open(f.state, Options{Now: func() time.Time { return epoch.Add(time.Duration(f.elapsed.Load())) }}))
	f.vault = f.ForVault("notes", f.dir)
}

func (f *fixture) wait(d time.Duration) { f.elapsed.Add(int64(d)) }

func (f *fixture) take(who Actor, paths ...string) Grant {
	return must(f.Reserve(who, Request{Paths: paths, TTL: 3600, Exclusive: true, Reason: "tidying"}))
}

func (f *fixture) held() (all []string) {
	for _, l := range must(f.List(engine.Caller{}, "notes", false)).Leases {
		all = append(all, l.Agent+":"+l.Pattern)
	}
	return all
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func code(err error) engine.Code {
	if e, ok := errors.AsType[*engine.Error](err); ok {
		return e.Code
	}
	return ""
}

func failure[T any](_ T, err error) error { return err }

func equal(t testing.TB, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Fatalf("got %v, want %s", got, want)
	}
}

func TestConflicts(t *testing.T) {
	for _, c := range []struct {
		name                  string
		first, second         string
		firstSole, secondSole bool
		secondAgent           Actor
		conflict              bool
	}{
		{"exclusive against exclusive", "a.md", "A.md", true, true, bob, true},
		{"exclusive against shared", "a.md", "a.md", false, true, bob, true},
		{"shared against exclusive", "a.md", "a.md", true, false, bob, true},
		{"shared with shared", "a.md", "a.md", false, false, bob, false},
		{"a file under a glob", "src/**", "src/a/b.md", true, true, bob, true},
		{"a glob over a file", "src/a/b.md", "src/**", true, true, bob, true},
		{"two globs", "a/*/x.md", "*/b/*.md", true, true, bob, true},
		{"globs apart", "a/*.md", "a/*.txt", true, true, bob, false},
		{"oneself", "src/**", "src/a.md", true, true, ann, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t)
			must(f.Reserve(ann, Request{Paths: []string{c.first}, TTL: 60, Exclusive: c.firstSole}))
			got := must(f.Reserve(c.secondAgent, Request{Paths: []string{c.second, "free.md"}, TTL: 60, Exclusive: c.secondSole}))
			if !c.conflict {
				equal(t, []int{len(got.Granted), len(got.Conflicts)}, "[2 0]")
				return
			}
			equal(t, got.Conflicts, fmt.Sprint([]Conflict{{c.second, []Holder{{1, "Ann", c.first, c.firstSole, epoch.Add(time.Minute)}}}}))
			equal(t, f.held(), fmt.Sprintf("[Ann:%s Bob:free.md]", c.first))
		})
	}
}

func TestAskingAgainExtendsAndExpiryFrees(t *testing.T) {
	f := newFixture(t)
	f.take(ann, "docs")
	f.wait(10 * time.Minute)
	again := f.take(ann, "./Docs/").Granted[0]
	equal(t, []any{again.ID, again.Expires.Sub(epoch)}, "[1 1h10m0s]")
	f.wait(time.Hour - time.Second)
	equal(t, code(f.vault.Check("Bob", "docs/a.md")), "reserved")
	equal(t, f.vault.Check("Ann", "docs/a.md"), "<nil>")
	f.wait(time.Second)
	equal(t, f.vault.Check("Bob", "docs/a.md"), "<nil>")
	f.take(bob, "docs")
	f.wait(-30 * time.Minute) // a clock that jumps back revives nothing
	equal(t, f.held(), "[Bob:docs]")
}

func TestReleaseAndRenew(t *testing.T) {
	f := newFixture(t)
	f.take(ann, "a.md", "b/*.md", "c.md", "d/e.md", "f.md")
	f.take(bob, "z.md")
	equal(t, must(f.Renew(ann, Selection{}, 60)).Renewed, "5")
	one := must(f.Renew(ann, Selection{IDs: []int64{3, 6}}, 600)).Leases
	equal(t, []any{len(one), one[0].ID, one[0].Old.Sub(epoch), one[0].New.Sub(epoch)}, "[1 3 1h1m0s 1h11m0s]")

	f.wait(time.Minute)
	equal(t, must(f.Release(ann, Selection{Paths: []string{"b/*.md", "d", "z.md"}, IDs: []int64{1, 6}})).Released, "3")
	f.reopen()
	equal(t, f.held(), "[Ann:c.md Ann:f.md Bob:z.md]")
	equal(t, must(f.Release(ann, Selection{})).Released, "2")
	equal(t, must(f.Release(ann, Selection{})).Released, "0")
	all := must(f.List(engine.Caller{}, f.dir, true)).Leases
	equal(t, len(all), "6")
	for _, l := range all {
		if released := l.Released != nil && l.Released.Equal(epoch.Add(time.Minute)); released != (l.Agent == "Ann") {
			t.Errorf("%+v", l)
		}
	}
}

func TestForcedReleaseWaitsUntilTheHolderIsStale(t *testing.T) {
	f := newFixture(t)
	id := must(f.Reserve(ann, Request{Paths: []string{"docs"}, TTL: 36000, Exclusive: true})).Granted[0].ID
	for _, activity := range []func(){
		func() {},
		func() { f.Touch("Ann") },
		func() { f.vault.Changed(engine.ByDisk, "docs/a.md") },
		func() { f.vault.Changed("Ann", "elsewhere.md"); f.reopen() },
	} {
		activity()
		f.wait(29 * time.Minute)
		if _, err := f.ForceRelease(bob, id, "", true); err == nil || !strings.Contains(err.Error(), "still shows recent activity") {
			t.Fatalf("got %v", err)
		}
	}
	f.wait(time.Minute)
	equal(t, must(f.ForceRelease(bob, id, "I need it", true)).Released, "1")
	f.reopen()
	equal(t, f.held(), "[]")
	notices := must(f.Inbox(ann, 0)).Messages
	equal(t, []any{len(notices), notices[0].Kind, notices[0].From, strings.Contains(notices[0].Body, "I need it")}, "[2 forced_release Bob true]")
	equal(t, must(f.Inbox(ann, notices[0].ID)).Messages, "[]")
}

func TestAnOutsideEditIsReportedOnceUntilTheLeaseEnds(t *testing.T) {
	f := newFixture(t)
	f.take(ann, "docs")
	for range 3 {
		f.vault.Changed(engine.ByDisk, "docs/a.md")
	}
	f.vault.Changed("Ann", "docs/b.md")
	f.vault.Changed(engine.ByDisk, "other.md")
	f.reopen()
	problems := f.vault.Problems()
	equal(t, []any{len(problems), problems[0].Kind, problems[0].Path, len(must(f.Inbox(ann, 0)).Messages)}, "[1 reserved_edit docs/a.md 1]")
	must(f.Release(ann, Selection{}))
	equal(t, f.vault.Problems(), "[]")
}

func TestNamesOfExistingFilesAreNotGlobs(t *testing.T) {
	f := newFixture(t)
	for _, dir := range []string{"Node.js", "[old] trips", "a["} {
		must(0, os.Mkdir(filepath.Join(f.dir, dir), 0o700))
	}
	f.take(ann, filepath.Join(engine.RealPath(f.dir), "Node.js"), "[old] trips", "a[", "[draft] to come.md")
	for _, path := range []string{"Node.js/a.md", "[old] trips/a.md", "a[/b.md", "[draft] to come.md"} {
		equal(t, code(f.vault.Check("Bob", path)), "reserved")
	}
	equal(t, f.vault.Check("Bob", "o trips/a.md"), "<nil>")
}

func TestABadCallChangesNothing(t *testing.T) {
	f := newFixture(t)
	ask := func(who Actor, ttl int64, paths ...string) error {
		return failure(f.Reserve(who, Request{Paths: paths, TTL: ttl, Exclusive: true}))
	}
	readOnly := Actor{"notes", engine.Caller{Name: "reader", ReadOnly: true}, true}
	for i, c := range []struct {
		err  error
		want string
	}{
		{ask(ann, 60, "good.md", "a["), "invalid_path"},
		{ask(ann, 60, "../up.md"), "invalid_path"},
		{ask(ann, 59, "a.md"), "invalid_request"},
		{ask(ann, 1<<60, "a.md"), "invalid_request"},
		{ask(ann, 60), "invalid_request"},
		{ask(actor("Nobody"), 60, "a.md"), "not_found"},
		{ask(Actor{Project: "other", Caller: ann.Caller}, 60, "a.md"), "not_found"},
		{ask(readOnly, 60, "a.md"), "read_only"},
		{failure(f.EnsureProject(readOnly.Caller, "new")), "read_only"},
		{failure(f.Register(actor("disk"), "", "")), "invalid_request"},
		{failure(f.ForceRelease(ann, 7, "", true)), "not_found"},
	} {
		if string(code(c.err)) != c.want {
			t.Errorf("case %d: got %v, want %s", i, c.err, c.want)
		}
	}
	equal(t, f.held(), "[]")
}

func TestAScopeHidesAndRefusesWhatIsOutsideIt(t *testing.T) {
	f := newFixture(t)
	token := Actor{"notes", engine.Caller{Name: "helper", Allow: []string{"Open"}, Deny: []string{"Open/private"}}, true}
	for _, path := range []string{"**", "*/a.md", "Secret/a.md", "{Open/a,Secret}", "Open", "Open/*/a.md", "Open/Private/a.md", "Open2"} {
		if _, err := f.Reserve(token, Request{Paths: []string{path}, TTL: 60}); code(err) != engine.CodeForbidden {
			t.Errorf("%q: %v", path, err)
		}
	}
	hidden := f.take(ann, "{Open/a.md,Secret/plan.md}").Granted[0].ID
	got := f.take(token, "Open/*.md", "open/b/**")
	equal(t, []any{len(got.Granted), got.Conflicts[0].Holders[0].Pattern, len(must(f.List(token.Caller, "notes", true)).Leases)}, "[1 Open/*.md 1]")
	f.wait(45 * time.Minute)
	equal(t, code(failure(f.ForceRelease(token, hidden, "", true))), "not_found")
}

func TestProjectsKeepApart(t *testing.T) {
	f := newFixture(t)
	var slugs []string
	for _, key := range []string{"/src/App", "/src/app", "/src/App", "../..", "日本", "notes", f.dir} {
		slugs = append(slugs, must(f.EnsureProject(engine.Caller{}, key)).Slug)
	}
	equal(t, slugs, "[src-app src-app-2 src-app project project-2 notes notes]")
	who := Actor{Project: "/src/App"}
	who.Name = must(f.Register(who, "", "")).Name
	f.take(who, "**")
	equal(t, f.vault.Check("Bob", "a.md"), "<nil>")
}

func TestTwoCallsAtOnceCannotBothWin(t *testing.T) {
	f := newFixture(t)
	inside, resume, done := make(chan bool), make(chan bool), make(chan error)
	go func() {
		done <- f.change(ann, "reserve", func(c *change) error {
			inside <- true
			<-resume
			c.grant("Ann", must(c.project.parseAll(ann.Caller, []string{"a.md"}))[0], Request{TTL: 60, Exclusive: true})
			return nil
		})
	}()
	<-inside
	if f.changing.TryLock() {
		f.changing.Unlock()
		t.Error("a second call could decide while the first is deciding")
	}
	equal(t, f.vault.Check("Bob", "a.md"), "<nil>") // the write path does not wait
	go func() { resume <- true }()
	f.take(bob, "*.md")
	if err := <-done; err != nil || !slices.Equal(f.held(), []string{"Ann:a.md"}) {
		t.Fatal(err, f.held())
	}
}
