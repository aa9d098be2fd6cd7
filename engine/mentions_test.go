package engine

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestMentionsAreWholeWordsOutsideLinksAndCode(t *testing.T) {
	lines := []struct {
		text      string
		mentioned bool
	}{
		{"The pond froze, and the Pond thawed.", true},
		{"## By the OLD MILLPOOL", true},
		{"- [ ] drain _pond_", true},
		{"> the cafe\u0301 side", true},
		{"| a | C++ |\n|---|---|", true},
		{"昨日は池で泳いだ", true},
		{"an old\nmillpool", true},
		{"[[Other]] is by the pond", true},
		{"ponds, respond, pond2, pond_x", false},
		{"[[Pond]] [[Other|pond]] ![[Pond#pond]]", false},
		{"[pond](Other.md) [the pond](https://example.com/pond) [pond][ref]", false},
		{"[ref]: https://example.com \"pond\"", false},
		{"`pond` $pond$ <a title=\"pond\"> #pond https://example.com/pond x[^pond] ^pond", false},
		{"```\npond\n```", false},
		{"    pond", false},
	}
	text, want := "---\npond: 1\nnear: the pond\nlink: \"[[Pond]]\"\ntags: [pond]\n---\n", []int{3}
	for _, l := range lines {
		if l.mentioned {
			want = append(want, strings.Count(text, "\n")+1)
		}
		text += l.text + "\n\n"
	}
	v := newVault(t, map[string]string{
		"w/Pond.md": "---\ntitle: Old Millpool\naliases: [Café side, C++, 池, 🐸]\n---\nThe pond itself.\n",
		"w/a.md":    text, "w/b.md": "a 🐸\n", "x/hidden.md": "pond\n",
	})
	list, err := v.Mentions(t.Context(), Caller{Name: "bot", Allow: []string{"w"}}, MentionsRequest{ID: "Pond", Page: Page{Limit: len(want)}})
	v.must(err)
	var got []int
	for _, m := range list.Mentions {
		got = append(got, m.Line)
	}
	if !slices.Equal(got, want) || list.Total != len(want)+1 || list.NextCursor == "" || list.Mentions[1] != (Mention{Path: "w/a.md", Line: 7, Text: lines[0].text}) {
		t.Errorf("want lines %v and one more, got %+v", want, list)
	}
}

func TestEachKindOfOrphan(t *testing.T) {
	v := newVault(t, map[string]string{
		"hub.md": "[[leaf]] ![[used.png]]", "leaf.md": "", "alone.md": "[[alone]]", "used.png": "u", "spare.png": "s", "card.png": "c",
		"board.canvas": `{"nodes":[{"type":"file","file":"card.png"}]}`, "list.base": "views: []\n",
	})
	for kind, want := range map[string]string{"": "alone.md", "unlinked": "alone.md hub.md", "attachments": "spare.png"} {
		list, err := v.OrphansOf(t.Context(), owner, OrphansRequest{Kind: kind})
		v.must(err)
		var got []string
		for _, n := range list.Notes {
			got = append(got, n.Path)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, want %s", kind, got, want)
		}
	}
	_, err := v.OrphansOf(t.Context(), owner, OrphansRequest{Kind: "lost"})
	wantCode(t, err, CodeInvalidRequest)
}

func TestASearchGivesEveryMatchingLine(t *testing.T) {
	text, want := "# Top\r\n", []int{}
	for i := range 300 {
		text += fmt.Sprintf("- [ ] kale %d%s kale\r\nother\r\n", i, strings.Repeat(" long", i))
		want = append(want, 2+2*i)
	}
	v := newVault(t, map[string]string{"a.md": text})
	for _, query := range []string{"kale", "/kale \\d+/", "task-todo:kale", "line:(kale)", "kale OR chard"} {
		found, err := v.Search(t.Context(), owner, SearchRequest{Query: query, Snippets: "all"})
		v.must(err)
		var got []int
		for _, s := range found.Hits[0].Snippets {
			if got = append(got, s.Line); s.Heading != "Top" || !strings.HasPrefix(s.Text[s.Matches[0][0]:], "kale") {
				t.Fatalf("%s: %+v", query, s)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: lines %v", query, got)
		}
	}
	_, err := v.Search(t.Context(), owner, SearchRequest{Query: "kale", Snippets: "most"})
	wantCode(t, err, CodeInvalidRequest)
}

func TestAnIDMayBeAFileNameAnAliasOrAWikilink(t *testing.T) {
	titled := func(title, more string) string { return "---\ntitle: " + title + "\n" + more + "---\n" }
	v := newVault(t, map[string]string{
		"a/b/pond.md": titled("Water", "aliases: [Mere, Both, Shed]\n") + "# Top\n## Fish: carp\ncarp ^c\n## Next\n",
		"a/twin.md":   titled("One", "aliases: Both\n"), "c/twin.md": titled("Two", ""), "Shed.md": "", "gone.md": "", "went.md": "",
		"c/gone.md": titled("Three", ""), "c/went.md": titled("Four", ""), "c/p.png": "p",
	})
	v.do(owner, Delete{ID: "gone.md"})
	v.do(owner, Move{From: "went.md", To: "c/away.md"})
	v.reopen() // aliases come back from the store
	for _, c := range []struct{ id, want string }{
		{"pond", "a/b/pond.md"}, {"POND.md", "a/b/pond.md"}, {"b/pond", "a/b/pond.md"}, {"mere", "a/b/pond.md"}, {"[[Mere|text]]", "a/b/pond.md"},
		{"Shed", "Shed.md"}, {"twin", "ambiguous"}, {"Both", "ambiguous"}, {"ond", "not_found"}, {"p.png", "not_found"},
		{"gone.md", "not_found"}, {"went.md", "not_found"}, {"[[pond#Nothing]]", "section_not_found"},
	} {
		n, err := v.Read(t.Context(), owner, ReadRequest{ID: c.id})
		if !IsNote(c.want) {
			wantCode(t, err, Code(c.want))
		} else if err != nil || n.Path != c.want {
			t.Errorf("%s: got %q, %v", c.id, n.Path, err)
		}
	}
	for _, id := range []string{"[[pond#Fish carp]]", "![[Water#Top#fish carp|x]]", "[[pond#^c]]"} {
		if n, err := v.Read(t.Context(), owner, ReadRequest{ID: id}); err != nil || string(n.Bytes) != "carp ^c\n" {
			t.Errorf("%s: got %q, %v", id, n.Bytes, err)
		}
	}
	bot := Caller{Name: "bot", Allow: []string{"c"}}
	if n, err := v.Read(t.Context(), bot, ReadRequest{ID: "twin"}); err != nil || n.Path != "c/twin.md" {
		t.Errorf("a hidden namesake counted: %q, %v", n.Path, err)
	}
	_, err := v.Read(t.Context(), bot, ReadRequest{ID: "Mere"})
	wantCode(t, err, CodeNotFound)
}
