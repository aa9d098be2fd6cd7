package engine

import (
	"strings"
	"testing"
)

func TestABaseFollowsATagOrIsListed(t *testing.T) {
	const follows, listed, unrelated = "follows", "listed", "unrelated"
	for base, want := range map[string]string{
		`filters: tags == ["a", "old"]`:                           follows,
		`filters: '"old/x" != note.tags'`:                         follows,
		`filters: tags[0] == "old"`:                               follows,
		`filters: file.tags.filter(value == "#old").length`:       follows,
		`filters: tags.join(",").contains("old")`:                 listed,
		`filters: tags.filter(/^old/.matches(value))`:             listed,
		"formulas: {t: tags}\nfilters: formula.t == 'old'":        listed,
		`views: [{groupBy: {property: tags}, groupOrder: [old]}]`: listed,
		`filters: tags.contains("older") && status == "old"`:      unrelated,
	} {
		v := newVault(t, map[string]string{"b.base": base})
		result, after := v.do(owner, RenameTag{From: "old", To: "new"}), base
		if want == follows {
			after = strings.ReplaceAll(base, "old", "new")
		}
		if got := v.disk()["b.base"]; got != after || (len(result.Skipped) == 1) != (want == listed) {
			t.Errorf("%s (%s) became %s, skipping %+v", base, want, got, result.Skipped)
		}
	}
}
