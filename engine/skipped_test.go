package engine

import (
	"slices"
	"testing"

	"github.com/syncd/syncd/engine/internal/slice"
)

func TestAWriteOverManyNotesListsAllThatItLeavesAlone(t *testing.T) {
	v := newVault(t, map[string]string{
		"good.md":       "---\nstage: seed\ntags: [crop]\n---\nleek\n",
		"broken.md":     "---\nstage: \"seed\ntags: [crop]\n---\nkale\n",
		"unrelated.md":  "---\nnote: \"cropped backstage\n---\nkale\n",
		"good.canvas":   `{"nodes":[{"id":"1","type":"text","text":"leek #crop"}]}`,
		"broken.canvas": `{"nodes":[{"id":"1","type":"text","text":"x"} {"id":"2","type":"text","text":"#crop"}]}`,
	})
	for _, c := range []struct {
		write            Write
		updated, skipped []string
	}{
		{RenameTag{From: "crop", To: "plant"}, []string{"broken.md", "good.canvas", "good.md"}, []string{"broken.canvas"}},
		{RenameProperty{From: "stage", To: "phase"}, []string{"good.md"}, []string{"broken.md"}},
		{RenameProperty{From: "stage", To: "phase", Query: "leek"}, []string{"good.md"}, nil},
		{PatchWhere{Query: "leek", Ops: []Op{{Op: "replace", Find: "leek", Content: "onion", All: true}}}, []string{"good.md"}, []string{"good.canvas"}},
		{PatchWhere{Query: "leek", Ops: []Op{{Op: "rename_tag", Tag: "crop", NewTag: "plant"}}}, []string{"good.md"}, []string{"good.canvas"}},
		{PatchWhere{Query: "leek", Ops: appendTo("", "x").Ops}, []string{"good.md"}, []string{"good.canvas"}},
	} {
		r, err := v.Write(t.Context(), owner, c.write, WriteOptions{DryRun: true})
		v.must(err)
		skipped := slices.Sorted(slices.Values(slice.Map(r.Skipped, func(s Skipped) string { return s.Path })))
		if !slices.Equal(r.Updated, c.updated) || !slices.Equal(skipped, c.skipped) {
			t.Errorf("%+v updated %q, and skipped %+v", c.write, r.Updated, r.Skipped)
		}
	}
}
