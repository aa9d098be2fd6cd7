package edit

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestCommentsStayWithTheirItems(t *testing.T) {
	rename := Op{Op: "rename_tag", Tag: "old", NewTag: "new"}
	var patches []patch
	for _, c := range []struct {
		from string
		op   Op
		want string
	}{
		{"tags:\n- old\n- old/x # why\n- new", rename, "tags:\n- new/x # why\n- new"},
		{"tags:\n- a # 1\n- old\n# two\n- keep # 2\n- old/x\n- new", rename, "tags:\n- a # 1\n# two\n- keep # 2\n- new/x\n- new"},
		{"tags: [old,\n  old/x, # why\n  new]", rename, "tags: [\n  new/x, # why\n  new]"},
		{"tags:\n- old # why\n- new", rename, "tags:\n- new # why\n- new"},
		{"tags:\n- a # 1\n- a/a # 2", Op{Op: "rename_tag", Tag: "a", NewTag: "a/a"}, "tags:\n- a/a # 1\n- a/a/a # 2"},
		{"m: [a,\n  b, # of b\n  ]", item("add", "m", `"c"`), "m: [a,\n  b, # of b\n  c,\n  ]"},
		{"m: [a, b # of b\n  ]", item("add", "m", `"c"`), "m: [a, b, # of b\n  c\n  ]"},
		{"m: [a,\n  b # of b\n  ]", item("remove", "m", `"b"`), "m: [a,\n  ]"},
		{"m: [\n  a, # 1\n  # of b\n  b,\n  ]", item("remove", "m", `"a"`), "m: [\n  # of b\n  b,\n  ]"},
		{"m:\n- a # 1\n- b # 2\n- a # 3\n- c # 4", item("remove", "m", `"a"`), "m:\n- b # 2\n- c # 4"},
		{"m:\n- a # 1\n- b # 2\n- c # 3", set("m", `["b","c","d"]`), "m:\n- b # 2\n- c # 3\n- d"},
		{"m:\n- a # 1\n- b # 2\n- c # 3", set("m", `["c","b","a"]`), "m:\n- c # 3\n- b # 2\n- a # 1"},
		{"m:\n- a # 1\n- b # 2", set("m", `["d","b","a"]`), "m:\n- d\n- b # 2\n- a # 1"},
		{"m: [a, # 1\n  b]", set("m", `["b","a"]`), "m: [b, a, # 1\n  ]"},
		{"m:\n- e # 1\n- b\n- ", set("m", `["b","e"]`), "m:\n- b\n- e # 1"},
		{"m:\n- a\n- k: x # 1\n  j: y\n- c", set("m", `["c",{"k":"x","j":"y"},"a"]`), "m:\n- c\n- k: x # 1\n  j: y\n- a"},
		{"m:\n- k: x # 1\n  j: y\n- a\n- c", set("m", `["a","c",{"k":"x","j":"y"}]`), "m:\n- a\n- c\n- k: x # 1\n  j: y"},
		{"m:\n- a\n- {{date}}\n- 1.10\n- c", set("m", `["c","{{date}}",1.1,"a"]`), "m:\n- c\n- {{date}}\n- 1.10\n- a"},
		{"m:\n- a\n- b\n- a # 2", set("m", `["b","a"]`), "m:\n- b\n- a # 2"},
		{"m: [todo, 1.10, done]", set("m", `["done",1.1,"done"]`), "m: [done, 1.10, done]"},
		{"m: [1.10, 'a', 2.50]", set("m", `[2.5,"a",1.1]`), "m: [2.50, 'a', 1.10]"},
	} {
		patches = append(patches, patch{c.from, fm(c.from), c.op, fm(c.want)})
	}
	checkPatches(t, append(patches,
		patch{"TOML", "+++\ntags = [\n  'old', # why\n  'b',\n]\n+++\n", rename, "+++\ntags = [\n  'new', # why\n  'b',\n]\n+++\n"},
	))
}

func TestNoNewOrderPartsAnItemFromItsComment(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		old, flow := strings.Split("ABCDE"[:1+r.IntN(5)], ""), r.IntN(3) > 0
		text := "m:\n"
		if flow {
			text = "m: [" + pick(r, "", "\n  ")
		}
		for i, item := range old {
			switch comment := " # of" + item; {
			case !flow:
				text += "- " + item + pick(r, "", comment) + "\n"
			case i < len(old)-1:
				text += item + "," + pick(r, " ", "\n  ", comment+"\n  ")
			default:
				text += item + pick(r, "", ",") + pick(r, "", "\n  ", comment+"\n  ") + "]"
			}
		}
		var items []string
		for _, i := range r.Perm(7)[:1+r.IntN(6)] {
			items = append(items, "ABCDEFG"[i:i+1])
		}
		value, _ := json.Marshal(items)
		got, err := Apply([]byte(fm(text)), []Op{set("m", string(value))})
		bare := strings.ReplaceAll(string(got), ",", "")
		if err != nil || slices.ContainsFunc(items, func(item string) bool {
			return strings.Contains(text, "# of"+item) && (!strings.Contains(bare, item+" # of"+item+"\n") || strings.Count(bare, "# of"+item) > 1)
		}) {
			t.Fatalf("%q set to %s: %q, %v", text, value, got, err)
		}
	}
}
