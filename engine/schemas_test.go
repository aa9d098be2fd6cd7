package engine

import (
	"fmt"
	"testing"
)

func TestANoteThatBreaksAStrictSchemaIsAProblem(t *testing.T) {
	schema := func(entity, mode string) string {
		return fmt.Sprintf("---\ntype: schema\nentity: %s\nschema:\n  name: string, in full\n  role?: string\n  works_at: Organization\n  mood?(enum): [calm, cross]\n"+
			"settings:\n  validation: %s\n  frontmatter:\n    status(enum): [draft, done]\n---\n", entity, mode)
	}
	const good = "status: done\n---\n- [name] Ada\n- works_at [[Strict]]\n"
	v := newVault(t, map[string]string{
		"Strict.md": schema("CodingSession", "strict"), "Lax.md": schema("person", "warn"),
		"good.md":  "---\ntype: coding_session\n" + good,
		"mood.md":  "---\ntype: coding-session\n" + good + "- [mood] wild\n",
		"bare.md":  "---\ntype: coding_session\nstatus: lost\n---\n",
		"easy.md":  "---\ntype: person\n---\n",
		"named.md": "---\ntype: person\nschema: Strict\nstatus: done\n---\n- [name] Bo\n",
		"own.md":   "---\ntype: coding_session\nschema:\n  size: integer\nsettings: {validation: error}\n---\n",
		"plain.md": "no type\n",
	})
	list, err := v.Problems(t.Context(), Caller{}, ProblemsRequest{})
	wantList(t, list.Problems, err, func(p Problem) string { return p.Kind + " " + p.Path + ": " + p.Message },
		`schema bare.md: the schema "CodingSession" needs the observation "name"; add "- [name] …"; `+
			`schema bare.md: the schema "CodingSession" needs the relation "works_at"; add "- works_at [[…]]"; `+
			`schema bare.md: the property "status" is "lost", and the schema "CodingSession" allows only ["draft" "done"]; `+
			`schema mood.md: the observation "mood" is "wild", and the schema "CodingSession" allows only ["calm" "cross"]; `+
			`schema named.md: the schema "CodingSession" needs the relation "works_at"; add "- works_at [[…]]"; `+
			`schema own.md: the schema "coding_session" needs the observation "size"; add "- [size] …"`)
	list, err = v.Problems(t.Context(), Caller{Deny: []string{"Strict.md", "own.md"}}, ProblemsRequest{Kind: "schema"})
	wantList(t, list.Problems, err, func(p Problem) string { return p.Path }, "")
}

func TestANoteAnswersToThePermalinkThatItsPathGives(t *testing.T) {
	v := newVault(t, map[string]string{
		"people/Ada Lovelace.md": "---\npermalink: main/people/ada\n---\n",
		"a/X Y.md":               "---\npermalink: one\n---\n", "a/x_y.md": "---\npermalink: two\n---\n",
		"Log.md": "[[people/ada-lovelace]] [[a/x-y]]\n",
	})
	links, err := v.Links(t.Context(), Caller{}, "people/ada-lovelace")
	wantList(t, links.Incoming, err, func(b Backlink) string { return b.Path }, "Log.md")
	_, err = v.Read(t.Context(), Caller{}, ReadRequest{ID: "a/x-y"})
	wantCode(t, err, CodeAmbiguous)
	v.do(Caller{}, Move{From: "people/ada-lovelace", To: "Countess.md"})
	if got := v.read("Log.md"); got != "[[Countess]] [[a/x-y]]\n" {
		t.Errorf("the link became %q", got)
	}
}

func TestATitleThatANoteInTheFolderHasIsThatNote(t *testing.T) {
	const titled = "---\ntitle: Twin\n---\n"
	v := newVault(t, map[string]string{"a/site-roadmap.md": "---\ntitle: Site Roadmap\n---\n", "a/1.md": titled, "a/2.md": titled})
	v.refuse(CodeNoteExists, Caller{}, Create{Title: "site roadmap", Folder: "a"})
	v.refuse(CodeAmbiguous, Caller{}, Create{Title: "Twin", Folder: "a", Overwrite: true})
	for folder, want := range map[string]string{"a": "a/site-roadmap.md", "b": "b/Site Roadmap.md"} {
		if got := v.do(Caller{}, Create{Title: "Site Roadmap", Folder: folder, Overwrite: true}).Path; got != want {
			t.Errorf("wrote %s, not %s", got, want)
		}
	}
}
