package engine

import (
	"fmt"
	"testing"
)

func TestPropertiesAreCountedWithTheirTypes(t *testing.T) {
	v := newVault(t, garden)
	v.write("Twice.md", "---\ndepth: 2031-04-09\nDEPTH:\n---\n")
	v.sync()
	describe := func(c PropertyCount) string { return fmt.Sprint(c) }
	list, err := v.Properties(t.Context(), Caller{}, Page{Limit: 3})
	wantList(t, list.Properties, err, describe, "{Depth [date null number text] 3}; {into [text] 1}; {mood [number] 1}")
	list, err = v.Properties(t.Context(), outsider, Page{Offset: 1})
	wantList(t, list.Properties, err, describe, "{into [text] 1}; {tags [list] 1}; {title [text] 1}")
}
