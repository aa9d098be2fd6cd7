package bases

import (
	"context"
	"testing"
)

// A meteredContext counts a run's looks at it, of which there is one for every so many steps.
type meteredContext struct {
	context.Context
	looks int
}

func (c *meteredContext) Err() error {
	c.looks++
	return c.Context.Err()
}

func TestSearchingAHubForEachRowCostsByTheNumberOfRows(t *testing.T) {
	for _, filter := range []string{
		"this.file.hasLink(file)", "this.file.links.contains(file)", "this.file.backlinks.contains(file)",
		"this.file.links.containsAny(link('Nowhere'), file.asLink())", "this.file.backlinks.contains('[[' + file.path + ']]')",
	} {
		b, err := Parse("filters: " + asJSON(filter))
		if err != nil {
			t.Fatal(err)
		}
		cost := func(n int) int {
			v, ctx := newVault(ring("d%d/README.md", n)), &meteredContext{Context: t.Context()}
			if table, err := b.Run(ctx, b.Views[0], Request{Vault: v, This: v.Get("Hub.md")}); err != nil || table.Total != n {
				t.Fatalf("%s: got %+v, %v; want %d rows", filter, table, err, n)
			}
			return ctx.looks
		}
		if small, large := cost(500), cost(2000); large > 6*(small+1) { // a count is rounded down
			t.Errorf("%s: %d looks at the context for 500 notes, and %d for 2,000", filter, small, large)
		}
	}
}

func TestALongListHoldsWhatEqualsOneOfItsItems(t *testing.T) {
	files := ring("d%d/README.md", 2*longList)
	files["Hub.md"] += "[[Nowhere]] [[#Top]] [[Lone#Part|it]]"
	files["Lone.md"], files["Other.md"] = "", "[[nowhere]] [[Nowhere]] [[Gone]] [[lone]] [[#Top]] [[Hub]]"
	v := newVault(files)
	for _, items := range []string{"links", "backlinks", "links.slice(0, 40)", "backlinks.slice(1)"} {
		for _, wanted := range []string{"file", "file.asLink()", "'[[' + file.path + ']]'", "file.path", "[file]", "file.links[0]", "file.links[1]", "file.links[2]", "file.links[4]"} {
			all := "file('Hub')." + items
			filter := all + ".contains(" + wanted + ") != (" + all + ".filter(value == " + wanted + ").length > 0)"
			if table := v.mustRun(t, "filters: "+asJSON(filter)); table.Total > 0 || len(table.Warnings) > 0 {
				t.Errorf("%s is true of %s; %q", filter, names(table), table.Warnings)
			}
		}
	}
}
