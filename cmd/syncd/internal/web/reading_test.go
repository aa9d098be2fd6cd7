package web_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func renamedNote(t *testing.T, b *tab) {
	b.signIn()
	b.visit("#/note/ref (old)/Soil.md")
	b.sees(".markdown", "Clay.")
	b.run("scrollTo(0, 900)")
	if err := os.Rename(filepath.Join(b.Dir, "ref (old)/Soil.md"), filepath.Join(b.Dir, "Loam.md")); err != nil {
		t.Fatal(err)
	}
	b.sees(".note-title", "Loam")
	b.as("Otter", "POST /v1/batch", `{"writes": [{"action": "move", "from": "Loam.md", "to": "Earth.md"}, {"action": "put", "path": "Loam.md", "content": "Another."}]}`)
	b.sees(".note-title", "Earth")
	b.until("location.hash === '#/note/Earth.md' && Math.abs(scrollY - 900) < 60")
	b.as("Otter", "DELETE /v1/notes/Earth.md", nil)
	b.sees(".empty", "Otter deleted it")
	b.click("button", "Restore")
	b.confirm("Restore", "Restored")
	b.sees(".markdown", "Clay.")
}

func titlesAndNames(_ *testing.T, b *tab) {
	b.save(map[string]string{"Meetings.md": "x", "A/Meetings List.md": "meetings meetings", "Films.md": "sci-fi", "img/heron at dawn.png": "", "Meetings.base": ""})
	b.signIn()
	b.searchFor("Meetings" + kb.Enter)
	b.until("location.hash.startsWith('#/note/Meetings.md') && document.querySelector('.note-title')")
	b.searchFor("sci-f")
	b.lists("Films")
	b.visit("#/search?q=dawn")
	b.click(".attachments .row", "heron at dawn.png")
	b.sees(".note-title", "heron at dawn.png")

	b.visit("#/")
	b.sees("select[name=folder]", "img")
	b.run("document.querySelector('select[name=folder]').focus()")
	b.do(chromedp.KeyEvent("r"))
	b.lists("Soil")
	b.do(chromedp.KeyEvent(kb.ArrowDown))
	b.inView(".row", "Soil")
}

func readingPlace(_ *testing.T, b *tab) {
	filler := strings.Repeat("Clay.\n\n", 60)
	b.save(map[string]string{"Long.md": "## C\n" + filler + "[[#C++]]\n\n" + filler + "## C++\n[[Pond]]\n\n" + filler})
	b.signIn()
	b.visit("#/note/Long.md")
	for range 2 { // the second time, the address is the same
		b.click(".markdown a", "C++")
		b.inView("h2", "C++")
	}
	b.do(chromedp.KeyEvent(kb.Tab))
	b.inView(".markdown a", "Pond")
	b.run("scrollTo(0, 1234); location.hash = '#/note/Pond.md'")
	b.sees(".markdown", "Frogs.")
	b.run("history.back()")
	b.until("scrollY === 1234")
	b.run("scrollTo(0, 777)")
	b.do(chromedp.Reload())
	b.until("scrollY === 777")

	b.do(chromedp.EmulateViewport(1100, 800))
	defer b.do(chromedp.EmulateViewport(windowWidth, windowHeight))
	b.click(".contents button", "On this page")
	b.click(".contents a", "C++")
	b.inView("h2", "C++")
}

func quietUpdate(_ *testing.T, b *tab) {
	drawing := func(width int) string {
		return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="9"/>`, width)
	}
	const text = "Selected words.\n\n![[s.mp3]]\n\n![[d.svg]]\n\n[[Pond]]\n"
	b.save(map[string]string{"Live.md": text, "s.mp3": "", "d.svg": drawing(10)})
	b.signIn()
	b.visit("#/note/Live.md")
	b.until("document.querySelector('.markdown img').naturalWidth === 10")
	b.run(`window.sound = document.querySelector("audio");
		document.querySelector(".markdown a").focus();
		getSelection().selectAllChildren(document.querySelector(".markdown p"))`)
	b.save(map[string]string{"Live.md": "New above.\n\n" + text + "\nNew below.\n", "d.svg": drawing(20)})
	b.sees(".markdown", "New below.")
	b.until("document.querySelector('.markdown img').naturalWidth === 20")
	b.until("sound.isConnected && String(getSelection()).trim() === 'Selected words.' && document.activeElement.textContent === 'Pond'")
	b.as("Otter", "DELETE /v1/files/d.svg", nil)
	b.sees(".md-missing", "d.svg")
}

func countOfNotes(_ *testing.T, b *tab) {
	b.save(map[string]string{"Map.Canvas": "{}", "Books.base": "", "Map.canvas.md": ""})
	b.signIn()
	b.sees(".heading", "6 notes")
	b.sees("#places a", "Notes6")
}

func longLists(_ *testing.T, b *tab) {
	files := map[string]string{"proj/zz/Deep.md": "", "Proj/Other.md": ""}
	for i := range 1010 {
		files[fmt.Sprintf("proj/%04d.md", i)] = map[bool]string{true: "[[Pond]]"}[i < 259]
	}
	for i := range 35 {
		files[fmt.Sprintf("top%d/n.md", i)] = ""
	}
	b.save(files)
	b.signIn()
	b.click("#places button", "27 more folders")
	b.count("#places [href*=folder]", 39)
	b.click("#places a", "Proj")
	b.lists("Other")
	b.visit("#/search?folder=proj&sort=path")
	b.sees(".chips a", "zz")
	b.run(`const real = fetch;
		window.fromTheTop = 0;
		window.fetch = (address, options) => ((fromTheTop += /search/.test(address) && !/offset|cursor/.test(address)), real(address, options))`)
	for _, left := range []string{"961", "761", "511", "11"} {
		b.click(".more", "("+left+" left")
	}
	b.count(".hits li", 1011)
	b.until("fromTheTop === 0")

	b.visit("#/note/Pond.md")
	b.click(".backlinks .more", "210 left")
	b.click(".backlinks .more", "(10 left")
	b.count(".backlinks a", 260)
}

func liveBases(_ *testing.T, b *tab) {
	b.save(map[string]string{
		"Walden.md": "---\nrating: 7\nat: \"[[Pond]]\"\ncover: \"[[c.svg]]\"\nsaid: <b>bold</b>\n---\n", "c.svg": `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>`,
		"Books.base": "filters: rating > 0\nviews:\n- {type: table, name: All, order: [file.name, rating, at, said]}\n- {type: cards, name: Covers, image: cover}\n",
		"Shelf.md":   "![[Books.base]]\n\n```base\nfilters: file.hasLink(this.file)\n```\n\n```base\nfilters: (\n```\n",
		"Fan.md":     "[[Shelf]]\n",
	})
	b.signIn()
	b.visit("#/note/Shelf.md")
	b.sees(".base tr", "Walden7Pond<b>bold</b>")
	b.sees(".base a[href='#/note/Pond.md']", "Pond")
	b.sees(".base a[href='#/note/Fan.md']", "")
	b.sees(".md-base .banner", "")
	b.save(map[string]string{"Emma.md": "---\nrating: 9\n---\n"})
	b.sees(".base tr", "Emma9")
	b.run("const menu = document.querySelector('.base select'); menu.value = 'Covers'; menu.dispatchEvent(new Event('change'))")
	b.until("document.querySelector('.cover img').naturalWidth === 9")
	b.visit("#/file/Books.base?view=Covers")
	b.sees(".note-title", "Books.base")
	b.click(".base-card a", "Emma")
	b.sees(".note-title", "Emma")
}
