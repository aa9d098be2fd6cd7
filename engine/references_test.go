package engine

import (
	"maps"
	"os"
	"strconv"
	"strings"
	"testing"
)

// inEveryPlace returns files that hold text alone, and in a list, a quote, a
// callout, a footnote and a canvas.
func inEveryPlace(text string) map[string]string {
	margin := func(m string) string { return m + strings.ReplaceAll(text, "\n", "\n"+m) + "\n" }
	return map[string]string{
		"plain.md": text, "list.md": "- a\n\n" + margin("  "), "quote.md": margin("> "), "callout.md": "> [!tip]\n>\n" + margin("> "),
		"footnote.md": "a[^1]\n\n[^1]: b\n\n" + margin("    "), "card.canvas": `{"nodes":[{"text":` + strconv.Quote(text) + `}]}`,
	}
}

func TestEveryReferenceIsABacklinkAndFollowsAMove(t *testing.T) {
	files := func(folder, b string) map[string]string {
		all := inEveryPlace(`<img src="` + folder + `/c.png"> <a href='` + b + `.md#h'>b</a> [[` + b + "]]\n\n[b]: " + b + `.md "B"`)
		all["group.canvas"] = `{"nodes":[{"type":"group","background":"` + folder + `/c.png"}]}`
		all["broken.md"] = "---\nwith: [[" + b + "]], [[c]]\n---\n"
		all["sub/page.md"] = `<img src="../` + folder + `/c.png"> <img src="` + folder + `/c.png">`
		all[folder+"/c.png"], all[b+".md"] = "png", "# H\n"
		return all
	}
	v := newVault(t, files("pics", "b"))
	for id, want := range map[string]int{"pics/c.png": 6 + 1 + 2, "b.md": 6*3 + 1} {
		if links, err := v.Links(t.Context(), Caller{}, id); err != nil || len(links.Incoming) != want {
			t.Errorf("%s has %d backlinks, want %d (%v)", id, len(links.Incoming), want, err)
		}
	}
	v.do(owner, Move{From: "pics", To: "media/pics"})
	v.do(owner, Move{From: "b.md", To: "d.md"})
	if got, want := v.disk(), files("media/pics", "d"); !maps.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestOnlyWhatIsBrokenIsAProblem(t *testing.T) {
	files := inEveryPlace("[a](Doc.md#seed-list) [[Doc#Acme]] ![[D.excalidraw#^group=ab12]] ![[D.excalidraw#^frame=Plan]] [b](beds/) [c](./empty) [d](/) ![g](.assets/p.png)\n" +
		"<a href=\"Doc.md#old\">e</a> [f](Doc.md#L2-L3) %% ![[Gone]] %%\n\n[unused]: Gone.md\n\n```base\nfilters: file.hasLink(\"Gone\")\n```")
	const template = "---\npermalink: \"{{title}}\"\nup: \"[[{{date}}]]\"\nwith: [[{{a}}]], [[Doc]]\n---\n[[<% tp.date.now() %>]] <%* x = `[[${y}]]` %>\n"
	maps.Copy(files, map[string]string{
		"Doc.md":          "[go](#seed-list) [[#Acme]] [up](#top)\n## Seed list\n## [Acme](https://acme.example)\n<a name=old></a>\n",
		"D.excalidraw.md": "%%\ntext ^ab12\n%%\n", ".assets/p.png": "p", "beds/n.md": "[up](..) [here](.)",
		".obsidian/templates.json": `{"folder":"Templates/"}`, ".obsidian/daily-notes.json": `{"template":"Day"}`,
		".obsidian/plugins/templater-obsidian/data.json": `{"templates_folder":"more"}`,
		"Templates/a.md": template, "More/b.md": template, "Day.md": template + "[[Gone]]\n",
		"real.md": "[[{{date}}]]\n[a](gone/)\n[b](#seed-list)\n![[D.excalidraw#^group=zz]]\n<img src=gone.png>\n[c](../beds)\n![d](beds)\n![e](.assets/gone.png)\n",
	})
	v := newVault(t, files)
	v.must(os.Mkdir(v.abs("empty"), 0o777))
	want := "Day.md:7 broken_link"
	for line := range 8 {
		want += "; real.md:" + strconv.Itoa(line+1) + " broken_link"
	}
	list, err := v.Problems(t.Context(), Caller{}, ProblemsRequest{})
	wantList(t, list.Problems, err, describeProblem, want)
}
