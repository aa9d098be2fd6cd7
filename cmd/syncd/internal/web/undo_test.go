package web_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func undoBeyondThePage(t *testing.T, b *tab) {
	b.as("Wren", "PUT /v1/notes/Eggs.md", "Three.\n")
	b.as("Otter", "POST /v1/move", `{"from": "Pond.md", "to": "Lake.md"}`)
	for i := range 60 {
		b.as("Otter", fmt.Sprintf("PUT /v1/notes/new/%d.md", i), "x")
	}
	b.signIn()
	b.visit("#/activity")
	b.sees("select[name=by]", "Wren") // whose change is on no loaded page
	b.sees(".more", "12 left")
	b.visit("#/activity?by=Otter")
	b.sees(".more", "11 left")
	b.click("[data-undo-by]", "")
	b.sees("dialog h2", "the last 62 changes by Otter")
	b.confirm("Undo", "Undone: 62 files changed")
	b.wantFile("Pond.md", garden["Pond.md"])
	b.wantFile("Plan.md", garden["Plan.md"])
	if left, _ := os.ReadDir(filepath.Join(b.Dir, "new")); len(left) > 0 {
		t.Errorf("%d of the agent's notes are left", len(left))
	}
}

func undoSaysWhatItCovers(_ *testing.T, b *tab) {
	for i := range 3 {
		b.save(map[string]string{"Pond.md": fmt.Sprint(i)})
		b.as("Otter", fmt.Sprintf("PUT /v1/notes/%d.md", i), "x")
	}
	b.signIn()
	b.visit("#/activity")
	b.click("[data-undo-by=Otter]", "")
	b.sees("dialog h2", "Undo the last change by Otter?")
	b.sees("dialog", "The 2 earlier changes by Otter will stay")
}

func onlyWhatWasPreviewed(_ *testing.T, b *tab) {
	b.as("Otter", "PUT /v1/notes/Pond.md", "Drained.\n")
	b.signIn()
	b.visit("#/history/Pond.md")
	b.click(".version", "Outside syncd")
	b.click("button", "Restore this version")
	b.sees("dialog .removed", "Drained.")
	b.WriteFile("Pond.md", "Typed meanwhile.\n")
	b.click("dialog button", "Restore")
	b.sees("dialog .banner", "nothing was written")
	b.sees("dialog .removed", "Typed meanwhile.")
	b.wantFile("Pond.md", "Typed meanwhile.\n")
	b.click("dialog button", "Cancel")

	b.as("Wren", "PUT /v1/notes/Eggs.md", "Three.\n")
	b.visit("#/activity?by=Wren")
	b.click("[data-undo-by=Wren]", "")
	b.sees("dialog", "This changes 1 file")
	b.as("Wren", "PUT /v1/notes/Nest.md", "Twigs.\n")
	b.click("dialog button", "Undo")
	b.sees("dialog h2", "the last 2 changes")
	b.sees("dialog .file", "deletedNest.md")
	b.wantFile("Nest.md", "Twigs.\n")
	b.wantFile("Eggs.md", "Three.\n")
}

func skippedUndo(_ *testing.T, b *tab) {
	b.as("Otter", "PUT /v1/notes/Pond.md", "Drained.\n")
	b.as("Wren", "PUT /v1/notes/Pond.md", "Filled.\n")
	b.signIn()
	b.visit("#/activity")
	b.click("[data-undo-by=Otter]", "")
	b.sees("dialog", "Nothing can be undone")
	b.sees("dialog li", "Pond.md: someone has changed the same lines")
	b.count("dialog .primary:disabled", 1)
	b.do(chromedp.KeyEvent(kb.Escape))
	b.count("dialog", 0)
}

func rowOpensItsChange(_ *testing.T, b *tab) {
	b.as("Otter", "PUT /v1/notes/Pond.md", "Drained.\n")
	for i := range 55 {
		b.as("Wren", "PUT /v1/notes/Pond.md", fmt.Sprintln(i))
	}
	b.as("Otter", "POST /v1/move", `{"from": "Pond.md", "to": "Lake.md"}`)
	b.as("Otter", "DELETE /v1/notes/Lake.md", nil)
	b.signIn()
	open := func(row string) {
		b.visit("#/activity?by=Otter")
		b.count(".run li", 3)
		b.click(".run li:has([data-kind="+row+"]) a", "")
	}
	open("deleted")
	b.sees(".file .removed", "54")
	open("moved")
	b.sees(".file", "Pond.md → Lake.md")
	b.sees(".file", "linksPlan.md")
	b.until("[...document.querySelectorAll('.diff :is(del, ins)')].map(e => e.textContent).join() === 'Pond,Lake'")
	open("updated")
	b.sees(".file .added", "Drained.")
	b.click("a", "History")
	b.sees(".version", "deleted")
	b.sees(".version", "moved")
	b.click(".more", "9 left")
	b.click(".version", "Outside syncd")
	b.sees(".diff .added", "Frogs.")
}

func reservedUndo(t *testing.T, b *tab) {
	b.as("Otter", "POST /v1/reservations/agents", `{"name": "Otter"}`)
	b.as("Otter", "POST /v1/reservations", `{"paths": ["Pond.md"]}`)
	b.as("Otter", "PUT /v1/notes/Pond.md", "Drained.\n")
	guest := "Bearer " + b.NewToken(`{"name": "guest"}`)
	b.Do("POST /v1/reservations/force-release", `{"file_reservation_id": 1, "as_owner": true}`, "Authorization", guest).Want(http.StatusForbidden)
	b.signIn()
	b.visit("#/activity")
	b.click("[data-undo-by=Otter]", "")
	b.sees("dialog .banner", "Pond.md is reserved by Otter")
	b.click("dialog button", "Release")
	b.confirm("Undo", "Undone")
	b.wantFile("Pond.md", "Frogs.\n")
	if inbox := b.Do("GET /v1/reservations/inbox?agent_name=Otter", nil).Body; !strings.Contains(inbox, "owner released your reservation") {
		t.Errorf("the holder is not told: %s", inbox)
	}
}

func slowLine(_ *testing.T, b *tab) {
	b.as("Otter", "PUT /v1/notes/Pond.md", "Drained.\n")
	b.signIn()
	b.visit("#/activity")
	// The write reaches the daemon. Its reply is held, and then lost, until the line is mended.
	b.run(`const real = fetch, held = new Promise((go) => (window.lose = go));
		window.fetch = async (address, options) => {
			const reply = await real(address, options);
			if (!address.includes("plan=") || window.mended) return reply;
			await held;
			throw new TypeError("lost");
		}`)
	b.click("[data-undo]", "")
	b.click("dialog button", "Undo")
	b.sees("dialog", "Waiting for syncd")
	b.do(chromedp.KeyEvent(kb.Escape + kb.Escape))
	b.count("dialog[open] button:disabled", 2)
	b.run("lose()")
	b.sees("dialog", "may or may not have happened")
	b.wantFile("Pond.md", "Frogs.\n")
	b.Do("PUT /v1/notes/Pond.md", "Later.\n").Want(http.StatusOK)
	b.run("window.mended = true")
	b.confirm("Try again", "Undone: Pond.md changed")
	b.wantFile("Pond.md", "Later.\n")
}
