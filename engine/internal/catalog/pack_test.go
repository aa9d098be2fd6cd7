package catalog

import (
	"reflect"
	"testing"
)

func TestAPackedEntryEqualsItsOriginal(t *testing.T) {
	for _, e := range []*Entry{
		{Path: "a.png", Kind: Attachment},
		{Path: "beds/kale.md", Wanted: "beds/kale", Tags: []string{"green"}},
		{Path: "Beds/Kale.md", Wanted: "Cavolo", Declared: true, OwnTitle: "KALE", Tags: []string{"a", "b/c"}, Aliases: []string{"", "Borecole"}},
	} {
		packed := e.Seal().Packed()
		_ = append(packed.Tags, "must not reach the aliases")
		if !reflect.DeepEqual(packed, e) {
			t.Errorf("got %+v, want %+v", packed, e)
		}
	}
}
