package engine

import "testing"

func TestAnOverwrittenRemovalIsListedThoughItsNewDateStands(t *testing.T) {
	const (
		was, now = "---\nupdated: 2025-01-01\n---\nkeep\n", "---\nupdated: 2026-12-31\n---\nkeep\n"
		removed  = "- 2026-12-01 one\n- 2026-12-02 two\n- 2026-12-03 three\n- 2026-12-04 four\n"
	)
	for name, saves := range map[string][]string{
		"the save has the date":   {now + removed + "mine\n"},
		"a later save brings it":  {was + removed + "mine\n", now + removed + "mine\n"},
		"and the problem is kept": {now + removed, now + removed + "mine\n"},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVault(t, map[string]string{"a.md": was + removed}, unwatched)
			revision := v.do(ann, put("a.md", now)).Revision
			for _, save := range saves {
				v.write("a.md", save)
				v.wantLost(owner, "a.md:2 Ann")
			}
			if v.do(ann, Reapply{Revision: revision}); v.read("a.md") != now+"mine\n" {
				t.Errorf("got %q", v.read("a.md"))
			}
			v.wantLost(owner)
		})
	}
}
