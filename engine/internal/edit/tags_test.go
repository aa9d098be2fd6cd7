package edit

import (
	"fmt"
	"strings"
	"testing"
)

func TestTagEditsCostInProportion(t *testing.T) {
	tags := func(n int) string {
		var b strings.Builder
		for i := range n {
			fmt.Fprintf(&b, "t%d,", i)
		}
		return b.String() + "last"
	}
	add := func(value string) func(int) error {
		return func(n int) error {
			_, err := Compose("", "", "---\ntags: "+value+"\n---\n", []string{tags(n)}, nil)
			return err
		}
	}
	for name, edit := range map[string]func(n int) error{
		"adding to a string": add("a"),
		"adding to a list":   add("[a]"),
		"adding to a block":  add("\n  - a"),
		"removing a long one": func(n int) error {
			_, err := Apply([]byte("---\ntags: "+tags(n)+"\n---\n"), []Op{{Op: "remove_tag", Tag: strings.Repeat("X", 10*n)}})
			return err
		},
	} {
		cost := func(n int) uint64 {
			return allocatedBy(func() {
				if err := edit(n); err != nil {
					t.Fatal(err)
				}
			})
		}
		if few, many := cost(250), cost(2000); many > 20*few {
			t.Errorf("%s: 8 times the tags take %d times the memory", name, many/few)
		}
	}
}

func TestSeveralTagsAreAddedInTheStyleOfTheLast(t *testing.T) {
	for value, want := range map[string]string{
		"a": "a, x, z", "a b": "a b x z", `"#a #b"`: `"#a #b #x #z"`, "[a, x]": "[a, x, z]", `["#a"]`: `["#a", "#x", "#z"]`, "x z": "x z",
	} {
		got, err := Compose("", "", "---\ntags: "+value+"\n---\n", []string{"x, z", "X"}, nil)
		if err != nil || string(got) != "---\ntags: "+want+"\n---\n" {
			t.Errorf("%s: %q, %v", value, got, err)
		}
	}
}
