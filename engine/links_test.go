package engine

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// garden is a vault in which only Private/Diary.md joins Shed.md to the rest.
var garden = map[string]string{
	"Pond.md":          "---\ntitle: The Pond\ndepth: 2\ntags: [Water]\n---\n# Plants\n- fed_by [[Brook]]\n![[map.png]] [[#Plants]] [[Ghost]]\n- [ ] dredge\n- [x] dig ^dug\n",
	"Brook.md":         "---\nDepth: shallow\ninto: \"[[The Pond]]\"\n---\nIt runs to [it](Pond.md#Plants), from [[Well]].\n#water #wild\n- [-] dam\n",
	"Well.md":          "See [[Private/Diary]].\n",
	"Shed.md":          "saw\n- [ ] oil\n",
	"Lone.md":          "[[Lone]] [[Nowhere]]\n",
	"Other/Pond.md":    "another\n",
	"Other/Frog.md":    "[[./Pond]]\n",
	"Private/Diary.md": "---\nmood: 7\n---\n[[Pond#^dug]] [[Shed]] [[Lost]] #secret\n- [ ] confess\n",
	"Plan.canvas":      `{"nodes":[{"type":"file","file":"map.png"}]}`,
	"map.png":          "\x89PNG",
}

var outsider = Caller{Name: "outsider", Deny: []string{"Private"}}

// wantList checks a reply's items, as describe words them.
func wantList[T any](t *testing.T, items []T, err error, describe func(T) string, want string) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = describe(item)
	}
	if got := strings.Join(words, "; "); got != want || items == nil {
		t.Errorf("\n got %s (nil: %v)\nwant %s", got, items == nil, want)
	}
}

func wantRefusal(t *testing.T, err error, code Code) {
	t.Helper()
	if e := (*Error)(nil); !errors.As(err, &e) || e.Code != code {
		t.Errorf("got %v, want %s", err, code)
	}
}

func describeBacklink(b Backlink) string {
	return fmt.Sprintf("%s:%d %s: %s", b.Path, b.Line, b.Type, b.Context)
}

func describeOutgoing(l Link) string {
	if l.Resolved == nil {
		return l.Target + ">"
	}
	return l.Target + ">" + *l.Resolved
}

func TestLinksGoBothWays(t *testing.T) {
	v := newVault(t, garden)
	const fromBrook = `Brook.md:3 into: into: "[[The Pond]]"; Brook.md:5 links_to: It runs to [it](Pond.md#Plants), from [[Well]].`
	list, err := v.Links(t.Context(), Caller{}, "Pond.md")
	wantList(t, list.Outgoing, err, describeOutgoing, "Brook>Brook.md; map.png>map.png; >Pond.md; Ghost>")
	wantList(t, list.Incoming, err, describeBacklink, fromBrook+"; Private/Diary.md:4 links_to: [[Pond#^dug]] [[Shed]] [[Lost]] #secret")

	list, err = v.Links(t.Context(), Caller{}, "map.png")
	wantList(t, list.Outgoing, err, describeOutgoing, "")
	wantList(t, list.Incoming, err, describeBacklink, "Plan.canvas:1 links_to: map.png; Pond.md:8 links_to: ![[map.png]] [[#Plants]] [[Ghost]]")

	list, err = v.Links(t.Context(), outsider, "Pond.md")
	wantList(t, list.Incoming, err, describeBacklink, fromBrook)
	list, err = v.Links(t.Context(), outsider, "Well.md")
	wantList(t, list.Outgoing, err, describeOutgoing, "Private/Diary>")
	_, err = v.Links(t.Context(), outsider, "Private/Diary.md")
	wantRefusal(t, err, CodeNotFound)
}

func TestALinkResolvesOnceItsTargetExists(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "[[Cr\u00e8me]] [t](Tide%20table.md#Low%20water) [v](50%.md)"})
	for _, path := range []string{"Cre\u0300me.md", "x/Tide table.md", "50%.md"} {
		v.write(path, "x")
		v.sync()
		list, err := v.Links(t.Context(), Caller{}, path)
		wantList(t, list.Incoming, err, func(b Backlink) string { return b.Path }, "a.md")
	}
}

func TestALongLineIsCutAroundItsLink(t *testing.T) {
	long := strings.Repeat("図", 1000)
	v := newVault(t, map[string]string{"a.md": "x\r" + long + "[[b]]" + long + "\rz", "b.md": ""})
	list, err := v.Links(t.Context(), Caller{}, "b.md")
	near := strings.Repeat("図", 54)
	wantList(t, list.Incoming, err, describeBacklink, "a.md:2 links_to: …"+near+"[[b]]"+near+"…")
}

func TestASmallNoteCannotMakeAHugeReply(t *testing.T) {
	v := newVault(t, map[string]string{
		"titled.md": "---\ntitle: " + strings.Repeat("é", 1000) + "\n---\n[[few]]\n" + strings.Repeat("[[many]] ", 48_000),
		"few.md":    "", "many.md": "",
	})
	list, err := v.Links(t.Context(), Caller{}, "few")
	if v.must(err); list.Incoming[0].Title != strings.Repeat("é", 512)+"…" {
		t.Errorf("the title has %d bytes", len(list.Incoming[0].Title))
	}
	wantCode(t, failure(v.Links(t.Context(), Caller{}, "many")), CodeTooLarge)
}

func TestBacklinksArePagedWithinOneRevision(t *testing.T) {
	v := newVault(t, map[string]string{
		"Pond.md": "", "x/Pond.md": "", "a.md": "[[Pond]]\n[[x/Pond]]\n[[Pond#Fish]]\n[[Pond]]", "b.md": "[[Pond]]", "Private/c.md": "[[Pond]]",
	})
	where := func(b Backlink) string { return fmt.Sprintf("%s:%d", b.Path, b.Line) }
	req := BacklinksRequest{ID: "Pond.md", Page: Page{Limit: 1}}
	for _, want := range []string{"a.md:1", "a.md:3", "a.md:4", "b.md:1"} {
		list, err := v.Backlinks(t.Context(), outsider, req)
		wantList(t, list.Backlinks, err, where, want)
		if req.Cursor = list.NextCursor; list.Total != 4 || (req.Cursor == "") != (want == "b.md:1") {
			t.Fatalf("at %s the page is %+v", want, list.Paged)
		}
		v.write("a.md", "no link, since "+want)
		v.sync()
	}
	list, err := v.Backlinks(t.Context(), owner, BacklinksRequest{ID: "Pond.md"})
	wantList(t, list.Backlinks, err, where, "b.md:1; Private/c.md:1")
	_, err = v.Backlinks(t.Context(), outsider, BacklinksRequest{ID: "Private/c.md"})
	wantRefusal(t, err, CodeNotFound)
}
