package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/syncd/syncd/cmd/syncd/internal/config"
	"github.com/syncd/syncd/cmd/syncd/internal/daemon"
	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
)

var garden = map[string]string{
	"Plan.md":            "---\ntags: [work]\nsee: \"[[Pond]]\"\n---\nCheck the [[Soil#Lime|acidity]] by the heron.\n",
	"ref (old)/Soil.md":  strings.Repeat("Clay.\n\n", 80) + "## Lime\nCrème 図 heron lime\n",
	"a/ref (old)/Eel.md": "heron\n",
	"Pond.md":            "Frogs.\n",
}

func TestInChromium(t *testing.T) {
	browser := startChromium(t)
	for _, test := range []struct {
		name string
		run  func(*testing.T, *tab)
	}{
		{"signing in and out", signingIn},
		{"search", searching},
		{"following a link", followingALink},
		{"an outside save", outsideSave},
		{"restore", restoring},
		{"undo", undoing},
		{"a sync conflict and reservations", conflictAndReservations},
		{"nothing in a vault runs", nothingRuns},
		{"a second vault, while it is scanned", secondVault},
		{"a phone", onAPhone},
		{"the API reference", apiReference},
		{"an undo covers rows that are not loaded", undoBeyondThePage},
		{"an undo says what it covers", undoSaysWhatItCovers},
		{"a write is only what was previewed", onlyWhatWasPreviewed},
		{"an undo that can only be skipped", skippedUndo},
		{"a row opens its own change", rowOpensItsChange},
		{"an undo that a reservation blocks", reservedUndo},
		{"a slow line and a lost reply", slowLine},
		{"another tab signs in, and is revoked", changeOfIdentity},
		{"conflicts of files that are not notes", otherConflicts},
		{"what changes without a revision", unloggedChanges},
		{"an overwritten edit", overwrittenEdit},
		{"a problem's place", placeOfAProblem},
		{"a note that is renamed", renamedNote},
		{"searching by title and by name", titlesAndNames},
		{"the reading place", readingPlace},
		{"an update keeps the selection", quietUpdate},
		{"long lists", longLists},
		{"bases", liveBases},
		{"accepting part of a proposal, and rejecting one", proposing},
		{"taking back one hunk", reviewing},
		{"taking back half of a merge", halfOfAMerge},
		{"the count of notes", countOfNotes},
		{"lines added to a note without a final line end", appendedLines},
	} {
		// One tab does for all, as each daemon is an origin of its own.
		t.Run(test.name, func(t *testing.T) { test.run(t, &tab{daemontest.Start(t, garden), t, browser}) })
	}
}

func signingIn(_ *testing.T, b *tab) {
	b.do(chromedp.Navigate(b.URL))
	b.sees("#gate pre", "syncd open")
	link := b.signInLink()
	b.do(chromedp.Navigate(link))
	b.lists("Eel", "Plan", "Pond", "Soil")
	b.until("document.cookie === ''")

	b.click("#signout", "")
	b.sees("#gate pre", "syncd open")
	b.do(chromedp.Navigate(link))
	b.sees("#gate h1", "no longer works")
	b.until("!document.querySelector('.row')")
}

func searching(_ *testing.T, b *tab) {
	b.signIn()
	b.searchFor("her")
	b.lists("Eel", "Plan", "Soil")
	b.until(find(".snippet", "Crème") + ".querySelector('mark').textContent === 'heron'")

	choose := func(name, value string) {
		b.until(fmt.Sprintf("(s => (s.value = %q, s.value === %[1]q && s.dispatchEvent(new Event('change'))))(document.querySelector('select[name=%s]'))", value, name))
	}
	choose("tag", "work")
	b.lists("Plan")
	choose("tag", "")
	b.lists("Eel", "Plan", "Soil")
	choose("folder", "ref (old)")
	b.lists("Soil")

	b.searchFor(kb.ArrowDown + kb.Enter)
	b.sees(".note-title", "Soil")
	b.until("scrollY > 0")

	b.searchFor("/a(/")
	b.sees(".empty h2", "cannot be read")
}

func followingALink(_ *testing.T, b *tab) {
	b.signIn()
	b.click(".row", "Plan")
	b.sees(".properties a[href='#/note/Pond.md']", "Pond")
	b.click(".markdown a", "acidity")
	b.sees(".note-title", "Soil")
	b.until("scrollY > 0 && " + find(".markdown h2", "Lime") + ".getBoundingClientRect().bottom < innerHeight")
	b.sees(".graph a", "Plan")
	b.click(".backlinks a", "Check the acidity")
	b.sees(".note-title", "Plan")
}

func outsideSave(_ *testing.T, b *tab) {
	b.signIn()
	// With the slow poll off, only the change feed can bring the news.
	b.until("(wait => window.setTimeout = (f, ms) => ms < 1000 && wait(f, ms))(setTimeout)")
	b.until("dispatchEvent(new Event('written'))")
	b.visit("#/note/Pond.md")
	b.sees(".markdown", "Frogs.")
	for _, text := range []string{"Newts.", "Toads."} {
		b.WriteFile("Pond.md", text)
		b.sees(".markdown", text)
	}
	if err := os.Remove(filepath.Join(b.Dir, "Pond.md")); err != nil {
		b.t.Fatal(err)
	}
	b.click("a", "Look in history")
	b.sees(".banner", "was deleted")
}

func restoring(_ *testing.T, b *tab) {
	b.Do("PUT /v1/notes/Pond.md", "Drained.\n", "Syncd-Agent", "Otter").Want(http.StatusOK)
	b.signIn()
	b.visit("#/note/Pond.md")
	b.click("a", "History")
	b.sees(".diff .removed", "Frogs.")
	b.sees(".diff .added", "Drained.")
	b.click(".version", "Outside syncd")
	b.click("button", "Restore this version")
	b.sees("dialog .added", "Frogs.")
	b.wantFile("Pond.md", "Drained.\n")
	b.click("dialog button", "Restore")
	b.sees("#toast", "Restored")
	b.wantFile("Pond.md", "Frogs.\n")
	b.sees(".heading", "3 versions")
}

func undoing(_ *testing.T, b *tab) {
	b.Do("PUT /v1/notes/Pond.md", "Drained.\n", "Syncd-Agent", "Otter").Want(http.StatusOK)
	b.Do("DELETE /v1/notes/Plan.md", nil, "Syncd-Agent", "Otter").Want(http.StatusOK)
	b.Do("PUT /v1/notes/Eggs.md", "Three.\n", "Syncd-Agent", "Wren").Want(http.StatusCreated)
	b.Do("PUT /v1/notes/Eggs.md", "Four.\n", "Syncd-Agent", "Wren").Want(http.StatusOK)
	b.signIn()
	b.click("#places a", "Activity")
	b.click("[data-undo-by=Otter]", "")
	b.sees("dialog", "This changes 2 files")
	b.sees("dialog .file", "createdPlan.md")
	b.sees("dialog .file .added", "Frogs.")
	b.click("dialog button", "Undo")
	b.sees("#toast", "Undone")
	b.wantFile("Pond.md", "Frogs.\n")
	b.wantFile("Plan.md", garden["Plan.md"])
	b.wantFile("Eggs.md", "Four.\n")

	b.visit("#/activity?by=Wren")
	b.until("document.querySelectorAll('.run').length === 1")
	b.click("[data-undo]", "")
	b.click("dialog button", "Undo")
	b.until("!document.querySelector('dialog')")
	b.wantFile("Eggs.md", "Three.\n")
}

func conflictAndReservations(_ *testing.T, b *tab) {
	b.WriteFile("Pond.sync-conflict-20260101-120000-ABCDEFG.md", "Newts.\n")
	b.Do("POST /v1/sync", nil).Want(http.StatusOK)
	b.Do("POST /v1/reservations/agents", `{"name": "Otter"}`).Want(http.StatusOK)
	b.Do("POST /v1/reservations", `{"agent_name": "Otter", "paths": ["a/**"], "reason": "sorting"}`).Want(http.StatusOK)
	b.signIn()
	b.click("#places a", "Problems")
	b.click(".row", "Compare")
	b.sees(".diff .removed", "Frogs.")
	b.sees(".diff .added", "Newts.")
	b.click("#places a", "Reservations")
	b.sees(".run", "a/** sorting")
}

func nothingRuns(t *testing.T, b *tab) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the browser fetched %s", r.URL) }))
	defer elsewhere.Close()
	const run = "localStorage.ran=1"
	const markup = "<img src=x onerror=" + run + ">"
	b.WriteFile("run.js", run)
	b.WriteFile("bad.svg", `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="`+run+`"><script>`+run+`</script>`+
		`<script href="/v1/files/run.js"/><image href="`+elsewhere.URL+`/svg"/></svg>`)
	b.WriteFile("bad.html", "<p>page</p><script>"+run+"</script>")
	b.WriteFile(markup+".md", fmt.Sprintf("---\ntitle: %[1]s\nkey: %[1]s\n---\n<script>%[2]s</script>\n\nwasp %[1]s [press](javascript:%[2]s) [[Pond|%[1]s]]\n\n"+
		"![[bad.svg]] ![](%[3]s/markdown) <img src=\"%[3]s/html\"> <iframe src=\"/v1/files/bad.svg\"></iframe>\n", markup, run, elsewhere.URL))
	b.Do("POST /v1/sync", nil).Want(http.StatusOK)
	clean := func() {
		t.Helper()
		b.until("[...document.images].every(i => i.complete) && !document.querySelector('[onerror], iframe, #view script, [href^=javascript]')")
	}

	b.signIn()
	for _, shown := range [][2]string{
		{"#/search?q=wasp", ".snippet"}, {"#/activity", ".run"}, {"#/note/Pond.md", ".backlinks"},
		{"#/history/" + url.PathEscape(markup), ".diff"}, {"#/note/" + url.PathEscape(markup), ".note-title"},
	} {
		b.visit(shown[0])
		b.sees(shown[1], markup)
		clean()
	}
	b.until("document.querySelector('.markdown img[alt=\"bad.svg\"]').naturalWidth === 9")
	b.visit("#/file/bad.svg")
	b.until("document.querySelector('.preview img').naturalWidth === 9")
	// Were the sanitiser to miss something, the policy would still stop it.
	b.until("(() => { try { document.body.innerHTML = '<b>'; } catch { return true; } })()")

	for _, file := range []string{"bad.svg", "bad.html"} {
		b.do(chromedp.Navigate(b.URL + "/v1/files/" + file))
		b.until("document.querySelector('script') && document.readyState === 'complete'")
	}
	b.do(chromedp.Navigate(b.URL))
	if ran, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("'ran' in localStorage")); ran || err != nil {
		t.Errorf("a script ran: %v, %v", ran, err)
	}
}

func secondVault(t *testing.T, b *tab) {
	dir := filepath.Join(t.TempDir(), "bees & co")
	if err := os.CopyFS(dir, os.DirFS("../../../../fixtures/demo")); err != nil {
		t.Fatal(err)
	}
	var held sync.RWMutex
	b.Restart(func(_ *config.Config, opts *daemon.Options) {
		opts.Intercept = func(point string) error {
			if point == "index" {
				held.RLock()
				defer held.RUnlock()
			}
			return nil
		}
	})
	b.signIn()
	held.Lock()
	release := sync.OnceFunc(held.Unlock)
	defer release()
	b.Do("POST /v1/vaults", map[string]string{"path": dir}).Want(http.StatusCreated)
	b.do(chromedp.Reload())
	b.until("(s => (s.value = 'bees & co', s.value && s.dispatchEvent(new Event('change'))))(document.getElementById('vault'))")
	b.sees(".banner.scan", "Reading the vault")
	release()
	b.until("!document.querySelector('.banner.scan')")
	b.visit("#/note/Garden Plan")
	b.until("document.querySelector('.markdown img').naturalWidth > 0")
}

func onAPhone(_ *testing.T, b *tab) {
	b.WriteFile("Wide.md", strings.Repeat("w", 200)+"\n\n    "+strings.Repeat("code ", 50)+"\n\n"+strings.Repeat("|column", 20)+"\n"+strings.Repeat("|-", 20)+"\n")
	b.do(chromedp.EmulateViewport(360, 700))
	defer b.do(chromedp.EmulateViewport(windowWidth, windowHeight))
	b.signIn()
	b.visit("#/note/Wide.md")
	b.sees(".markdown th", "column")
	b.until("document.documentElement.scrollWidth <= 360")
	b.click("#menu", "")
	b.click("#places a", "Activity")
	b.sees("h1", "Activity")
	b.until("!document.getElementById('sidebar').checkVisibility()")

	// A tap beside the menu only closes it.
	b.visit("#/")
	b.sees(".row", "Wide")
	b.click("#menu", "")
	b.do(chromedp.MouseClickXY(330, 260))
	b.until("!document.getElementById('sidebar').checkVisibility() && location.hash === '#/'")
}

func apiReference(_ *testing.T, b *tab) {
	routes := 0
	for _, methods := range daemontest.As[struct{ Paths map[string]map[string]any }](b.Do("GET /openapi.json", nil)).Paths {
		routes += len(methods)
	}
	b.do(chromedp.Navigate(b.URL + "/docs"))
	b.until(fmt.Sprintf("document.querySelectorAll('.route').length === %d", routes))
	b.until("[...document.querySelectorAll('.route')].every(r => (r.open = true) && r.querySelector('.operation'))")
	b.searchFor("render")
	b.until("document.querySelectorAll('.route:not([hidden])').length === 1")
	b.sees(".route .field", "The body, sanitised")
}
