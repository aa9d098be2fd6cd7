package engine

import (
	"fmt"
	"testing"
)

func TestTagsAreCountedWithoutCase(t *testing.T) {
	v := newVault(t, garden)
	describe := func(c TagCount) string { return fmt.Sprint(c) }
	list, err := v.Tags(t.Context(), Caller{}, Page{})
	wantList(t, list.Tags, err, describe, "{water 2}; {secret 1}; {wild 1}")
	list, err = v.Tags(t.Context(), outsider, Page{})
	wantList(t, list.Tags, err, describe, "{water 2}; {wild 1}")
	list, err = newVault(t, map[string]string{"a.md": "#İş #iş", "b.md": "#iş"}).Tags(t.Context(), Caller{}, Page{})
	wantList(t, list.Tags, err, describe, "{İş 2}")
}
