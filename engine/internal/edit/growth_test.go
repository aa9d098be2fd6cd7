package edit

import (
	"encoding/json"
	"errors"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/syncd/syncd/engine/internal/note"
)

func allocatedBy(do func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestAnEditThatMultipliesIsRefusedBeforeItIsBuilt(t *testing.T) {
	long := strings.Repeat("x", 1000)
	apply := func(text string, op Op) func() error {
		return func() error { _, err := Apply([]byte(text), []Op{op}); return err }
	}
	for _, c := range []struct {
		name, code string
		mostMiB    uint64
		edit       func() error
	}{
		{"a long new name", "invalid_request", 1, apply("#a", Op{Op: "rename_tag", Tag: "a", NewTag: long + long})},
		{"a long new tag", "invalid_request", 1, apply("", Op{Op: "add_tag", Tag: long + long})},
		{"tags in the body", "too_large", 200, apply(strings.Repeat("#a ", 110_000), Op{Op: "rename_tag", Tag: "a", NewTag: long})},
		{"tags in the frontmatter", "too_large", 300, apply("---\ntags: "+strings.Repeat("a ", 50_000)+"\n---\n", Op{Op: "rename_tag", Tag: "a", NewTag: long})},
		{"items of an indented list", "too_large", 300, apply("---\nk:\n"+strings.Repeat(" ", 50_000)+"- a\n---\n",
			Op{Op: "set_property", Key: "k", Value: []byte(`["a"` + strings.Repeat(`,"b"`, 10_000) + "]")})},
		{"properties of a new note", "too_large", 1, func() error {
			properties := map[string]json.RawMessage{}
			for i := range maxComposed + 1 {
				properties[strconv.Itoa(i)] = []byte("1")
			}
			_, err := Compose("t", "", "", nil, properties)
			return err
		}},
		{"links", "too_large", 200, func() error {
			n := note.Parse([]byte(strings.Repeat("[[a]]\n", 30_000)))
			_, err := Relink(n, allTo(n, strings.Repeat(long+"/", 4)+"a"))
			return err
		}},
	} {
		var err error
		used := allocatedBy(func() { err = c.edit() }) >> 20
		if refusal, ok := errors.AsType[*Error](err); !ok || refusal.Code != c.code || used > c.mostMiB {
			t.Errorf("%s: %v, after %d MiB; want %s within %d MiB", c.name, err, used, c.code, c.mostMiB)
		}
	}
}

func TestALongTagCanStillBeRemovedOrRenamed(t *testing.T) {
	long := strings.Repeat("x", 5000)
	for want, op := range map[string]Op{"[a]": {Op: "remove_tag", Tag: long}, "[a, b]": {Op: "rename_tag", Tag: long, NewTag: "b"}} {
		got, err := Apply([]byte("---\ntags: [a, "+long+"]\n---\n"), []Op{op})
		if err != nil || string(got) != "---\ntags: "+want+"\n---\n" {
			t.Errorf("%s: %.100q, %v", op.Op, got, err)
		}
	}
}

func TestAWideGapInAListIsNotCopied(t *testing.T) {
	list := "[a," + strings.Repeat(" ", 1000) + "b"
	got, err := Apply([]byte("---\ntags: "+list+"]\n---\n"), []Op{{Op: "add_tag", Tag: "c"}})
	if err != nil || string(got) != "---\ntags: "+list+", c]\n---\n" {
		t.Errorf("%d bytes, %v", len(got), err)
	}
}

func TestLinksInTOMLAreEscapedForTheirOwnQuotes(t *testing.T) {
	n := note.Parse([]byte("+++\nk = [\"\\\" [[a]]\", '\" [[a]]', \"[[a]]\"] # \"\nl = '[[a]]'\n+++\n"))
	got, err := Relink(n, allTo(n, `b"`))
	if want := "+++\nk = [\"\\\" [[b\\\"]]\", '\" [[b\"]]', \"[[b\\\"]]\"] # \"\nl = '[[b\"]]'\n+++\n"; err != nil || string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}
}
