package edit

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/syncd/syncd/engine/internal/note"
)

func fm(yaml string) string { return "---\n" + yaml + "\n---\nx\n" }

func TestPropertyOpsTouchOnlyThatKey(t *testing.T) {
	checkPatches(t, []patch{
		{"one line", fm("# seed log\nsown: 2031-04-09\nbed: \"north\"\nstage: seed"), set("stage", `"leaf"`), fm("# seed log\nsown: 2031-04-09\nbed: \"north\"\nstage: leaf")},
		{"quotes and comment", fm("é:   'a'  # why\nb: \"b\""), set("É", `"it's"`), fm("é:   'it''s'  # why\nb: \"b\"")},
		{"the same value", fm("a: 'x'\nn: 1.50"), set("n", `1.5`), fm("a: 'x'\nn: 1.50")},
		{"a date", fm("a: 1"), set("d", `"2031-04-09"`), fm("a: 1\nd: 2031-04-09")},
		{"text that looks like more", fm("a: 1"), set("a", `["true","no","7","[[x]]","a\n---\nb"]`), fm("a:\n  - \"true\"\n  - \"no\"\n  - \"7\"\n  - \"[[x]]\"\n  - \"a\\n---\\nb\"")},
		{"an empty key", fm("a:\nb: 1"), set("a", `2`), fm("a: 2\nb: 1")},
		{"an empty key with a comment", fm("a: # why\nb: 1"), set("a", `2`), fm("a: 2 # why\nb: 1")},
		{"scalar to list", fm("a: 1 # why\nb: 1"), set("a", `[1]`), fm("a: # why\n  - 1\nb: 1")},
		{"list to scalar", fm("a: # why\n- 1\n- 2\n\n# of b\nb: 1"), set("a", `1`), fm("a: 1 # why\n\n# of b\nb: 1")},
		{"list items keep their comments", fm("a:\n- p # 1\n- q\n# 3\n- r"), set("a", `["p","n","m","r"]`), fm("a:\n- p # 1\n- \"n\"\n- m\n# 3\n- r")},
		{"a flow list", fm("a: [ p,q ] # why"), set("a", `["p","q","r"]`), fm("a: [ p,q,r ] # why")},
		{"a block scalar", fm("a: |\n  t\n\n  # u\n# of b\nb: 1"), set("a", `"v"`), fm("a: v\n# of b\nb: 1")},
		{"a map", fm("a: 1"), set("m", `{"z":1,"a":{"k":[2]}}`), fm("a: 1\nm:\n  z: 1\n  a:\n    k:\n      - 2")},
		{"indented keys", fm("  a: 1"), set("b", `2`), fm("  a: 1\n  b: 2")},
		{"JSON", fm(`{"a": 1}`), set("b", `"c"`), fm(`{"a": 1, "b": "c"}`)},
		{"a new block", "x\n", set("a", `1`), fm("a: 1")},
		{"the last key takes the block", fm("a: 1"), unset("a"), "x\n"},
		{"a comment keeps the block", fm("# c\na: 1"), unset("a"), fm("# c")},
		{"the body does not become frontmatter", "---\na: 1\n---\n" + fm("b: 2"), unset("a"), "---\n---\n" + fm("b: 2")},
		{"remove a wrapped string", fm("a: \"p\n  # q\"\n# of b\nb: 1"), unset("a"), fm("# of b\nb: 1")},
		{"remove what is not there", fm("a: 1"), unset("b"), fm("a: 1")},
		{"TOML set", "+++\na = [\n 1,\n] # why\n[t]\na = 2\n+++\n", set("a", `"x\ny"`), "+++\na = \"x\\ny\" # why\n[t]\na = 2\n+++\n"},
		{"TOML add", "+++\na = 1\n\n[t]\n+++\n", set("b c", `[true]`), "+++\na = 1\n\"b c\" = [true]\n\n[t]\n+++\n"},
		{"TOML date", "+++\nd = 2030-01-01\n+++\n", set("d", `"2031-04-09"`), "+++\nd = 2031-04-09\n+++\n"},
		{"TOML remove", "+++\na = 1\nb = 2\n+++\n", unset("a"), "+++\nb = 2\n+++\n"},
	})
}

func TestTagOpsFollowTheStyleThereIs(t *testing.T) {
	add, remove := Op{Op: "add_tag", Tag: "#ash"}, Op{Op: "remove_tag", Tag: "ASH"}
	var patches []patch
	for _, c := range [][2]string{
		{"a: 1", "a: 1\ntags:\n  - ash"},
		{"tags: []", "tags: [ash]"},
		{"tags: [moss] # why", "tags: [moss, ash] # why"},
		{"tags: [\n  a,\n  b,\n]", "tags: [\n  a,\n  b,\n  ash,\n]"},
		{"Tags:\n- fern # why\nb: 1", "Tags:\n- fern # why\n- ash\nb: 1"},
		{"tags:\n    - '#fern'", "tags:\n    - '#fern'\n    - '#ash'"},
		{"tags: oak, elm", "tags: oak, elm, ash"},
		{"tag: \"#oak #elm\"", "tag: \"#oak #elm #ash\""},
	} {
		patches = append(patches, patch{"add", fm(c[0]), add, fm(c[1])}, patch{"add again", fm(c[1]), add, fm(c[1])}, patch{"remove", fm(c[1]), remove, fm(c[0])})
	}
	rename := Op{Op: "rename_tag", Tag: "a", NewTag: "z/y"}
	checkPatches(t, append(patches,
		patch{"add to an empty key", fm("tags:"), add, fm("tags:\n  - ash")},
		patch{"remove the first", fm("tags: [ash, 'b', ash/c]"), remove, fm("tags: ['b', ash/c]")},
		patch{"rename", fm("tags: [A, ab, 'a/b']") + "#a #a/b #ab `#a`\n", rename, fm("tags: [z/y, ab, 'z/y/b']") + "#z/y #z/y/b #ab `#a`\n"},
		patch{"rename to one it has", fm("tags: a, z/y"), rename, fm("tags: z/y")},
		patch{"rename under broken frontmatter", fm("k: a: b") + "#a\n", rename, fm("k: a: b") + "#z/y\n"},
	))
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func awkwardText(r *rand.Rand) string {
	s := ""
	for range 1 + r.IntN(3) {
		s += pick(r, "a", "é", "図", "😀", " ", "\n", "\r", "\t", "\n---\n", "---", "...", ": ", ":", " #", "#", "true", "no", "null", "~", "[[x]]", "{{d}}",
			"'", `"`, `\`, "- ", ",", "?", "&", "*", "!", "|", ">", "%", "@", "`", "<<", "=", "7", "0x1F", "1e3", ".inf", "1_0", "2031-04-09", "\x00", "\x7f", "\u0085", "\u00a0", "\u2028", "\ufeff", "")
	}
	return s
}

func awkwardValue(r *rand.Rand, depth int) any {
	switch kind := r.IntN(8); {
	case kind == 0:
		return pick[any](r, true, false, nil, 7.0, -0.5, 1e21)
	case kind == 1 && depth > 0:
		return map[string]any{"k" + awkwardText(r): awkwardValue(r, depth-1)}
	case kind <= 3 && depth > 0:
		list := []any{}
		for range r.IntN(4) {
			list = append(list, pick[any](r, "p", "q", awkwardValue(r, depth-1)))
		}
		return list
	}
	return awkwardText(r)
}

func propertiesOf(t *testing.T, data []byte) map[string]any {
	t.Helper()
	props := map[string]any{}
	raw, err := json.Marshal(note.Parse(data).Properties)
	if err == nil {
		err = json.Unmarshal(raw, &props)
	}
	if err != nil {
		t.Fatal(err)
	}
	return props
}

func TestValuesStayValuesWhateverTheyHold(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		data := []byte(generatedFrontmatter(r) + "x\n")
		want := propertiesOf(t, data)
		key, value := pick(r, "k0", "k1", "k2", awkwardText(r)), awkwardValue(r, 2)
		if key == "" {
			continue
		}
		raw, _ := json.Marshal(value)
		op := set(key, string(raw))
		if want[key] = value; r.IntN(5) == 0 {
			op = unset(key)
			delete(want, key)
		}
		got, err := Apply(data, []Op{op})
		if n := note.Parse(got); err != nil || !reflect.DeepEqual(propertiesOf(t, got), want) || n.Text[n.Frontmatter.End:] != "x\n" {
			t.Fatalf("%s %q %s on %q: got %q, %v", op.Op, key, raw, data, got, err)
		}
	}
}

func TestComposeMergesFrontmatter(t *testing.T) {
	props := map[string]json.RawMessage{"type": []byte(`"note"`), "Title": []byte(`"lost"`)}
	const made = "---\ntitle: \"Salt/pepper: ratio?\"\npermalink: p\ntype: note\ntags:\n  - oak\n  - elm\n---\n"
	const merged = "---\r\n# mine\r\ntags: [oak, elm]\r\ntitle: \"Salt/pepper: ratio?\"\r\npermalink: p\r\ntype: note\r\n---\r\nx"
	for content, want := range map[string]string{
		"":      made,
		"\nx\n": made + "\nx\n",
		"---\r\n# mine\r\ntags: [oak]\r\ntitle: old\r\n---\r\nx":     merged,
		"\r\n---\r\n# mine\r\ntags: [oak]\r\ntitle: old\r\n---\r\nx": merged,
		"---\na: b: c\n---\n": "",
	} {
		if got, err := Compose("Salt/pepper: ratio?", "p", content, []string{"#oak, elm"}, props); string(got) != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v", content, got, err)
		}
	}
}

func TestSetPermalink(t *testing.T) {
	if got, err := SetPermalink([]byte(fm("permalink: a # why")), "a-1"); err != nil || string(got) != fm("permalink: a-1 # why") {
		t.Errorf("got %q, %v", got, err)
	}
}
