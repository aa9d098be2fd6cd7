package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// spaced returns a note whose lines are too far apart to share a hunk.
func spaced(lines ...string) string {
	return strings.Join(lines, "\n1\n2\n3\n4\n5\n6\n7\n8\n") + "\n"
}

func proposing(t *testing.T, b *tab) {
	b.save(map[string]string{"Bed.md": spaced("kale", "leek")})
	token := "Bearer " + b.NewToken(`{"name": "Otter", "propose": true}`)
	propose := func(path, content string) {
		b.Do("PUT /v1/notes/"+path, content, "Authorization", token).Want(http.StatusAccepted)
	}
	b.signIn()
	propose("Bed.md", spaced("chard", "onion"))
	propose("Pond.md", "Drained.\n")
	b.look()
	b.click("#places a", "Needs you2")
	b.click(".row:has(.snippet)", "Bed.md")
	b.sees(".hunk .added", "onion")
	b.wantFile("Bed.md", spaced("kale", "leek"))
	b.click(".hunk + .hunk button", "Leave out")
	b.click("button", "Accept 1 of 2")
	b.sees("dialog .added", "chard")
	b.confirm("Accept", "Accepted: Bed.md changed")
	b.wantFile("Bed.md", spaced("chard", "leek"))
	b.sees(".verdict", "accepted in part")

	b.save(map[string]string{"Pond.md": "Newts.\n"})
	b.click("#places a", "Needs you1")
	b.click(".row:has(.snippet)", "Pond.md")
	b.click("button", "Accept")
	b.sees("dialog .clash", "Newts.")
	b.click("dialog button", "Close")
	b.click("button", "Reject")
	b.click("dialog textarea", "")
	b.do(chromedp.KeyEvent("newts"))
	b.confirm("Reject", "Rejected")
	b.sees(".verdict", ": newts")
	b.wantFile("Pond.md", "Newts.\n")
	if inbox := b.Do("GET /v1/reservations/inbox", nil, "Authorization", token).Want(http.StatusOK).Body; !strings.Contains(inbox, "newts") {
		t.Errorf("the proposer is not told why: %s", inbox)
	}
}

func reviewing(_ *testing.T, b *tab) {
	b.save(map[string]string{"Bed.md": spaced("kale", "leek", "bean")})
	b.as("Otter", "PUT /v1/notes/Bed.md", spaced("chard", "onion", "bean"))
	b.as("Wren", "PUT /v1/notes/Bed.md", spaced("chard", "onion", "pea"))
	b.as("Otter", "POST /v1/move", `{"from": "Pond.md", "to": "Lake.md"}`)
	b.signIn()
	b.click("#places a", "Review")
	b.click(".row.writer", "Otter")
	b.sees(".heading", "2 files · 3 changes to look at")
	b.sees(".repairs", "links in 1 file")
	b.click(".hunk button", "Keep")
	b.sees(".heading", "2 changes to look at")
	b.click(".hunk button", "Take back")
	b.sees("dialog .added", "leek")
	b.confirm("Take back", "Taken back: Bed.md changed")
	b.wantFile("Bed.md", spaced("chard", "leek", "pea"))
	b.wantFile("Lake.md", "Frogs.\n")
	b.count(".hunk", 2)
}

func halfOfAMerge(_ *testing.T, b *tab) {
	b.save(map[string]string{"Bed.md": "kale\n", "Plot.md": "leek\n"})
	b.as("Otter", "POST /v1/merge", `{"from": "Plot.md", "into": "Bed.md"}`)
	b.signIn()
	b.visit("#/review?by=Otter")
	b.click(".hunk button", "Take back")
	b.sees("dialog .banner", "only history keeps that text")
}

// Obsidian saves a note without a final line end.
func appendedLines(_ *testing.T, b *tab) {
	changed := func(within, want string) {
		b.until(fmt.Sprintf("[...document.querySelectorAll('%s :is(.added, .removed)')].map(e => e.textContent).join() === %q", within, want))
	}
	b.save(map[string]string{"Bed.md": "kale\nleek", "End.md": "bean"})
	b.as("Otter", "PUT /v1/notes/Bed.md", "kale\nleek\nonion")
	b.as("Wren", "PUT /v1/notes/End.md", "bean\n")
	b.signIn()
	b.visit("#/review?by=Wren")
	changed("#view", "1−bean,1+bean")
	b.visit("#/review?by=Otter")
	changed("#view", "3+onion")
	b.click(".hunk button", "Take back")
	changed("dialog", "3−onion")
}
