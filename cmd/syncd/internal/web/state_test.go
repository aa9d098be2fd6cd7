package web_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
)

func changeOfIdentity(_ *testing.T, b *tab) {
	guest := "Bearer " + b.NewToken(`{"name": "guest", "allow": ["a"]}`)
	link := daemontest.As[struct{ URL string }](b.Do("POST /v1/signin-links", nil, "Authorization", guest)).URL
	b.as("Otter", "PUT /v1/notes/a/Fry.md", "small\n")
	b.signIn()
	b.sees("#who", "Signed in as owner")
	b.sees("#places", "ref (old)")

	ctx, closeTab := chromedp.NewContext(b.ctx)
	defer closeTab()
	if err := chromedp.Do(ctx); err != nil {
		b.t.Fatal(err)
	}
	other := &tab{b.Server, b.t, ctx}
	other.do(chromedp.Navigate(link))
	other.sees("#who", "guest (only a)")
	other.do(chromedp.Navigate(link))
	other.sees(".empty", "no longer works")
	other.sees(".empty", "Signed in as guest")
	closeTab()
	b.lists("Eel", "Fry")
	b.sees("#places h2", "Folders")
	b.until("!/ref \\(old\\)|work/.test(document.getElementById('places').textContent)")

	b.visit("#/activity")
	b.click("[data-undo]", "")
	b.sees("dialog", "small")
	b.Do("DELETE /v1/tokens/guest", nil).Want(http.StatusOK)
	b.sees("#gate", "You were signed in as guest")
	b.until("!document.body.textContent.includes('small')")
}

func otherConflicts(t *testing.T, b *tab) {
	const copied, png = ".sync-conflict-20260101-120000-ABCDEFG", "\x89PNG\r\n\x1a\n"
	b.save(map[string]string{
		"Map.canvas": `{"nodes": []}`, "Map" + copied + ".canvas": `{"edges": []}`, "All.base": "views: []\n", "All" + copied + ".base": "filters: x\n",
		"Pic.png": png + "1", "Pic" + copied + ".png": png + "2",
	})
	b.signIn()
	for _, c := range [][3]string{{"Map", ".added", "edges"}, {"All", ".added", "filters"}, {"Pic", ".pair figure:has(img) + figure:has(img)", "Copy"}} {
		b.click("#places a", "Needs you")
		b.click(".item strong", c[0]+copied)
		b.sees(c[1], c[2])
	}
	b.click("button", "Delete the copy")
	b.confirm("Delete", "Deleted")
	b.sees(".empty", "This conflict is settled")
	b.click("a", "Back to what needs you")
	b.count(".item", 2)

	if err := os.Symlink("Pond.md", filepath.Join(b.Dir, "Link.md")); err != nil {
		t.Skip(err)
	}
	b.visit("#/problems?kind=symlink")
	b.sees("div.row", "never followed")
}

func unloggedChanges(_ *testing.T, b *tab) {
	b.as("Otter", "POST /v1/reservations/agents", `{"name": "Otter"}`)
	b.as("Otter", "POST /v1/reservations", `{"paths": ["Pond.md"]}`)
	b.save(map[string]string{"Pond.md": "Newts.\n"})
	b.signIn()
	b.click("#places a", "Problems1")
	b.sees(".row", "while Otter has it reserved")
	b.until("!/\\dT\\d/.test(document.querySelector('.row').textContent)")
	b.as("Otter", "POST /v1/reservations/release", `{}`)
	b.look()
	b.sees(".empty", "All is well")
	b.count("#places [href='#/problems'] small", 0)

	// A frozen daemon takes requests, and answers none.
	b.run(`const limit = AbortSignal.timeout;
		AbortSignal.timeout = () => limit.call(AbortSignal, 50);
		window.fetch = (_, { signal } = {}) => new Promise((_, fail) => signal?.addEventListener("abort", () => fail(signal.reason)))`)
	b.look()
	b.sees("#health", "Not connected")
}

func overwrittenEdit(_ *testing.T, b *tab) {
	b.as("Otter", "PUT /v1/notes/Pond.md", "Frogs.\nThe heron came at dawn.\n")
	b.as("Otter", "PUT /v1/notes/a/ref (old)/Eel.md", "heron\nEels travel far over land.\n")
	b.save(map[string]string{"Pond.md": "Typed above.\n\nFrogs.\n", "a/ref (old)/Eel.md": "Mine.\n\nheron\n"})
	b.signIn()
	b.click("#places a", "Needs you2")
	b.click(".item[data-key^=Pond] button", "Reapply")
	b.confirm("Reapply", "Reapplied")
	b.wantFile("Pond.md", "Typed above.\n\nFrogs.\nThe heron came at dawn.\n")
	b.count(".item", 1)
	b.click("button", "Dismiss")
	b.sees(".empty", "Nothing needs you")
	b.wantFile("a/ref (old)/Eel.md", "Mine.\n\nheron\n")
}

func placeOfAProblem(_ *testing.T, b *tab) {
	var keys strings.Builder
	for i := range 40 {
		fmt.Fprintf(&keys, "k%d: 1\n", i)
	}
	b.save(map[string]string{
		"Table.md": "|a|\n|-|\n" + strings.Repeat("|b|\n", 90) + "|[[Ghost]]|\n",
		"Keys.md":  "---\n" + keys.String() + "up: \"[[Phantom]]\"\n---\ntext\n",
		"Bad.md":   "---\na: 1\nb: [\n---\ntext\n",
	})
	b.signIn()
	for _, c := range [][4]string{{"broken_link", "Table", "tr", "Ghost"}, {"broken_link", "Keys", "dl > div", "Phantom"}, {"frontmatter", "Bad", "[data-faulty]", "b: ["}} {
		b.visit("#/problems?kind=" + c[0])
		b.click(".row:has(.whole)", c[1])
		b.inView(c[2], c[3])
	}
}
