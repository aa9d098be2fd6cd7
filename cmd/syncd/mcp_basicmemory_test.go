package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const ada = "people/Ada Lovelace.md"

// What breaks nothing holds with the adapter and without it.
func TestBasicMemoryHabitsWorkForEveryone(t *testing.T) {
	for _, adapter := range []bool{false, true} {
		t.Run(fmt.Sprint("adapter ", adapter), func(t *testing.T) {
			s := switchOver(t, "")
			s.save(filepath.Join(s.main, "notes", "site-roadmap.md"), "---\ntitle: Site Roadmap\n---\n")
			s.save(filepath.Join(s.main, "Loose.md"), "no type\n")
			long := time.Now().AddDate(-3, 0, 0)
			if err := os.Chtimes(filepath.Join(s.main, ada), long, long); err != nil {
				t.Fatal(err)
			}
			flags := []string{"--vault", s.main}
			if adapter {
				flags = []string{"--basic-memory"}
			}
			a := s.connect(flags...)
			a.shortPermalinks()
			a.filters()
			a.context()
			a.listing()
			a.otherNames()
			a.titles()
			a.refused("write_note", toolArgs{"title": "Stray", "content": "x", "project_id": "3f0c7a52-0000-4000-8000-000000000000"}, "project_id")
			a.is(a.file("Stray.md"), "missing")
		})
	}
}

func (a agent) shortPermalinks() {
	for _, id := range []string{"people/ada-lovelace", "main/people/ada-lovelace", "memory://people/ada-lovelace", "memory://main/people/ada-lovelace"} {
		a.is(a.call("read_note", toolArgs{"identifier": id}).at("file_path"), ada)
	}
	a.has(a.call("list_backlinks", toolArgs{"identifier": "Charles Babbage"}).text, "part-of [[people/charles-babbage]]")
	a.refused("read_note", toolArgs{"identifier": "people/ada-lovelac"}, "not_found")
}

func (a agent) titles() {
	for title, path := range map[string]string{"Q3: plan/review?": "notes/Q3- plan-review.md", "Site Roadmap": "notes/site-roadmap.md"} {
		args := toolArgs{"title": title, "directory": "notes", "content": "anew"}
		a.is(a.call("write_note", args).at("action", "error", "file_path"), "conflict|NOTE_ALREADY_EXISTS|"+path)
		args["overwrite"] = true
		a.is(a.call("write_note", args).at("action", "file_path"), "updated|"+path)
	}
}

func (a agent) filters() {
	a.is(a.found(toolArgs{"query": "tag:math,eng"}), "Charles Babbage")
	a.is(a.found(toolArgs{"tags": []string{"two words"}}), "Ada Lovelace")
	a.is(a.found(toolArgs{"metadata_filters": toolArgs{"note_type": "task"}}), "Sprint Task")
	a.is(a.found(toolArgs{"metadata_filters": toolArgs{"type": "note"}}), "Engine, Loose, Q3: plan/review?, Site Roadmap")
	a.is(a.found(toolArgs{"note_types": []string{"CodingSession"}}), "Sess")
	a.is(a.found(toolArgs{"metadata_filters": toolArgs{"note_type": toolArgs{"$in": []string{"CodingSession", "task"}}}}), "Sess, Sprint Task")
	a.is(a.found(toolArgs{"note_types": "person", "after_date": "January 1st"}), "Charles Babbage")
	a.has(a.found(toolArgs{"query": "kumquat", "search_all_projects": true, "min_similarity": 0.5}), "Q3: plan/review?")
}

func (a agent) context() {
	r := a.call("build_context", toolArgs{"url": "memory://people/*/part_of/*"})
	a.is(r.at("results.*.primary_result.title"), "Ada Lovelace")
	a.is(slices.Compact(r.all("results.*.related_results.*.to_entity")), "[people/Charles Babbage.md]")
	a.is(a.call("build_context", toolArgs{"url": "memory://people/*/works_at/notes/*"}).at("total"), "0")

	r = a.call("build_context", toolArgs{"url": "memory://people/ada-lovelace", "timeframe": "7d"})
	a.has(r.at("results.*.related_results.*.relation_type"), "works_at", "friend of", "part-of", "future")
	a.has(r.at("results.*.related_results.*.to_entity"), "Not Yet")
	related := len(r.all("results.*.related_results.*"))
	a.is(r.at("metadata.uri", "metadata.depth", "metadata.primary_count", "metadata.related_count", "metadata.total_results"),
		fmt.Sprintf("people/ada-lovelace|1|1|%d|%d", related, related+1))
	a.has(r.at("metadata.timeframe"), time.Now().AddDate(0, 0, -7).Format(time.DateOnly))
}

func (a agent) listing() {
	const old, young = "Ada Lovelace", "Charles Babbage"
	for sort, first := range map[string]string{"title_asc": old, "title_desc": young, "updated_asc": old, "updated_desc": young} {
		a.is(a.call("list_directory", toolArgs{"dir_name": "/people", "sort": sort, "page_size": 1}).at("nodes.*.title"), first)
	}
	r := a.call("list_directory", toolArgs{"dir_name": "people", "page_size": 1})
	a.is(r.at("nodes.*.note_type", "nodes.*.directory_path"), "person|/"+ada)
	a.has(r.at("nodes.*.updated_at"), fmt.Sprint(time.Now().UTC().Year()-3))
}

// otherNames gives each argument under its own name and its others. The replies must
// be the same, and differ from that of a call without it.
func (a agent) otherNames() {
	for _, tc := range []struct {
		tool, names string
		value       any
		rest        toolArgs
		path        string
	}{
		{"move_note", "destination_path to destination dest_path new_path", "x/y.md", toolArgs{"identifier": "Sess", "dry_run": true}, "file_path"},
		{"move_note", "destination_folder dest_folder to_folder", "x", toolArgs{"identifier": "Sess", "dry_run": true}, "file_path"},
		{"delete_note", "is_directory is_dir", true, toolArgs{"identifier": "tasks", "dry_run": true}, "action"},
		{"read_content", "path file", ada, toolArgs{}, "file_path"},
		{"write_note", "directory path", "x", toolArgs{"title": "T", "content": "c", "dry_run": true}, "file_path"},
		{"build_context", "url uri memory_url", "Engine", toolArgs{}, "total"},
		{"build_context", "timeframe since time_range lookback", "1d", toolArgs{"url": "Charles Babbage"}, "metadata.related_count"},
		{"build_context", "page page_number", 2, toolArgs{"url": "*"}, "current_page"},
		{"build_context", "page_size per_page", 2, toolArgs{"url": "*"}, "page_size"},
		{"build_context", "max_related max_results", 1, toolArgs{"url": ada}, "metadata.related_count"},
		{"search_notes", "query search text", "kumquat", toolArgs{}, "total"},
		{"search_notes", "note_types note_type", "task", toolArgs{}, "total"},
		{"search_notes", "entity_types entity_type", "observation", toolArgs{"query": "analytical"}, "total"},
		{"search_notes", "categories category", "role", toolArgs{}, "total"},
		{"search_notes", "after_date since after from_date", "1d", toolArgs{}, "total"},
		{"recent_activity", "type types kind", "observation", toolArgs{}, "total"},
		{"recent_activity", "timeframe since time_range lookback", "5y", toolArgs{}, "total"},
		{"list_directory", "file_name_glob glob pattern filter", "Ada*", toolArgs{"dir_name": "people"}, "total"},
	} {
		without, want := a.try(tc.tool, tc.rest).at(tc.path), ""
		for i, name := range strings.Fields(tc.names) {
			tc.rest[name] = tc.value
			got := a.call(tc.tool, tc.rest).at(tc.path)
			if i == 0 {
				want = got
			}
			if delete(tc.rest, name); got != want || got == without {
				a.Errorf("%s with %s: %s is %q; want %q, and without it it is %q", tc.tool, name, tc.path, got, want, without)
			}
		}
	}
}

func TestBasicMemorySettings(t *testing.T) {
	s := switchOver(t, `"kebab_filenames": true, "write_note_overwrite_default": true, "permalinks_include_project": false,`)
	config := s.file("../.basic-memory/config.json")
	s.save(filepath.Join(s.main, ".gitignore"), "drafts/\n*.log.md\n!keep.log.md\n")
	s.save(filepath.Join(s.cfg, ".bmignore"), "secret*\n")
	for _, name := range []string{"drafts/a.md", "x.log.md", "keep.log.md", "notes/secret plan.md"} {
		s.save(filepath.Join(s.main, name), "quince\n")
	}
	a := s.connect("--basic-memory")
	r := a.call("list_memory_projects", nil)
	a.is(r.at("projects.*.name", "projects.*.is_default", "default_project", "constrained_project"), "Day Job, main|false, true|main|<nil>")
	a.has(r.at("notice"), `"remote" is not served`)
	a.refused("read_note", toolArgs{"identifier": "Plan", "project": "remote"}, "only local")
	a.refused("read_note", toolArgs{"identifier": "Plan", "project": "vault"}, "no project is named")
	a.is(a.call("read_note", toolArgs{"identifier": "memory://day-job/plan"}).text, "kumquat harvest\n")
	a.is(a.call("read_note", toolArgs{"identifier": "Plan", "project_id": r.all("projects.*.external_id")[0]}).text, "kumquat harvest\n")
	a.is(a.call("search_notes", toolArgs{"query": "kumquat", "search_all_projects": true, "sort": "path"}).at("results.*.project"), "Day Job, main")

	a.is(a.found(toolArgs{"query": "quince"}), "keep.log")
	a.refused("read_content", toolArgs{"path": "drafts/a.md"}, "not_found")
	a.is(strings.Contains(a.call("list_directory", nil).text, "drafts"), "false")
	a.refused("write_note", toolArgs{"title": "b", "directory": "drafts", "content": "x"}, ".gitignore")
	a.is(s.connect("--vault", s.main).call("search_notes", toolArgs{"query": "quince"}).at("total"), "4")

	write := toolArgs{"title": "My Big_Idea", "directory": "notes", "content": "x"}
	a.is(a.call("write_note", write).at("file_path", "permalink"), "notes/my-big-idea.md|notes/my-big-idea")
	write["content"] = "y"
	a.is(a.call("write_note", write).at("action"), "updated")
	write["overwrite"] = false
	a.is(a.call("write_note", write).at("action"), "conflict")

	pinned := s.connect("--basic-memory", "--project", "Day Job")
	a.is(pinned.call("list_memory_projects", nil).at("projects.*.name", "constrained_project"), "Day Job|Day Job")
	a.has(pinned.call("search_notes", toolArgs{"query": "kumquat", "project": "main"}).at("results.*.title", "notice"), "Plan|", "pinned")
	pinned.refused("delete_note", toolArgs{"identifier": "Plan", "project": "main"}, "pinned")
	pinned.refused("create_memory_project", toolArgs{"project_name": "x", "project_path": "~/x"}, "pinned")
	pinned.refused("delete_project", toolArgs{"project_name": "main"}, "pinned")
	a.is(s.file("../.basic-memory/config.json"), config)
}

func TestWhereBasicMemorysConfigIsFound(t *testing.T) {
	s := switchOver(t, "")
	for _, dir := range []string{"own", "xdg/basic-memory"} {
		s.save(filepath.Join(s.home, dir, "config.json"), fmt.Sprintf(`{"projects": {%q: "~/work"}}`, dir[:3]))
	}
	own, xdg, none := "BASIC_MEMORY_CONFIG_DIR="+filepath.Join(s.home, "own"), "XDG_CONFIG_HOME="+filepath.Join(s.home, "xdg"), "BASIC_MEMORY_CONFIG_DIR="+s.home
	for want, words := range map[string][]string{"own": {own, xdg}, "xdg": {xdg}, "basic-memory": {none, "--vault", s.main}} {
		s.is(s.connect(append(words, "--basic-memory")...).call("list_memory_projects", nil).at("projects.*.name", "default_project"), want+"|"+want)
	}
	s.save(filepath.Join(s.home, "bad", "config.json"), "{")
	for want, words := range map[string][]string{
		"give --vault":            {none, "--basic-memory"},
		"cannot read":             {"BASIC_MEMORY_CONFIG_DIR=" + filepath.Join(s.home, "bad"), "--basic-memory"},
		`no project "nope"`:       {"--basic-memory", "--project", "nope"},
		"add --basic-memory":      {"--project", "main"},
		"the groups are":          {"--tools", "nots"},
		"BASIC_MEMORY_CONFIG_DIR": {"config", "--basic-memory", own},
	} {
		out, _ := s.command(append([]string{"mcp"}, words...)...).CombinedOutput()
		s.has(string(out), want)
	}
}

func TestBasicMemoryWrites(t *testing.T) {
	a := switchOver(t, "").connect("--basic-memory")
	r := a.call("write_note", toolArgs{"title": "Q4: what/why?", "directory": "notes", "content": "x", "tags": []string{"two words"}, "project": "main", "output_format": "json"})
	a.is(r.asJSON().at("file_path", "permalink", "error"), "notes/Q4- what-why.md|main/notes/q4-what-why|")
	a.has(a.file("notes/Q4- what-why.md"), "type: note\n", "two words")
	a.is(a.call("write_note", toolArgs{"title": "B", "content": "---\ntype: idea\n---\nx", "project": "Day Job"}).at("permalink"), "day-job/b")
	a.has(a.file("../work/B.md"), "type: idea\n")

	before := a.file(ada)
	front := before[:strings.Index(before, "\n---\n")+len("\n---\n")]
	r = a.call("write_note", toolArgs{"title": "Ada Lovelace", "directory": "people", "content": "anew\n", "metadata": toolArgs{"status": "done"}, "overwrite": true})
	a.is(a.file(ada), strings.Replace(front, "status: active", "status: done", 1)+"anew\n")
	a.call("undo_changes", toolArgs{"revision": r.at("revision")})
	a.is(a.file(ada), before)
	a.call("write_note", toolArgs{"title": "Ada Lovelace", "directory": "people", "content": "---\nstatus: own\n---\nx", "tags": "new", "overwrite": true})
	r = a.call("read_note", toolArgs{"identifier": ada})
	a.is(r.at("permalink", "frontmatter.type", "frontmatter.status", "frontmatter.due", "frontmatter.tags"), "main/people/ada-lovelace|person|own|2026-03-01|[new]")

	for _, op := range []string{"append", "prepend"} {
		edit := toolArgs{"identifier": "memory://main/log/" + op, "operation": op, "content": "one"}
		a.is(a.call("edit_note", edit).at("action", "permalink", "fileCreated"), "created|main/log/"+op+"|true")
		a.is(a.call("edit_note", edit).at("action", "fileCreated"), "updated|false")
	}
	a.refused("edit_note", toolArgs{"identifier": "Engin", "operation": "find_replace", "find_text": "old", "content": "new"}, "not_found")
	before = a.file("notes/Engine.md")
	for _, content := range []string{"first", "second"} {
		a.call("edit_note", toolArgs{"identifier": "Engine", "operation": "replace_section", "section": "Later", "content": content})
		a.is(a.file("notes/Engine.md"), before+"\n## Later\n"+content+"\n")
	}
	a.call("edit_note", toolArgs{"identifier": "Engine", "operation": "append", "content": "", "metadata": toolArgs{"title": "T", "type": "t", "permalink": "p", "size": 3}})
	a.is(a.call("read_note", toolArgs{"identifier": "Engine"}).at("frontmatter"), "map[permalink:main/notes/engine size:3 title:Engine type:note]")

	a.is(a.call("move_note", toolArgs{"identifier": "Sess", "destination_path": "old/Sess.md"}).at("moved", "source", "destination"), "true|sessions/Sess.md|old/Sess.md")
	a.is(a.call("move_note", toolArgs{"identifier": "Ses", "destination_path": "x.md", "output_format": "json"}).asJSON().at("moved", "destination"), "false|x.md")
	a.is(a.call("delete_note", toolArgs{"identifier": "Ses", "output_format": "json"}).asJSON().at("deleted"), "false")
	a.refused("delete_note", toolArgs{"identifier": "Sess", "project": "nope"}, "no project")
}

func TestBasicMemoryReads(t *testing.T) {
	s := switchOver(t, "")
	text := s.file(ada)
	a := s.connect("--basic-memory")
	a.is(a.try("read_note", toolArgs{"identifier": "Ada Lovelace", "page": 1}).text, text)
	a.is(a.call("read_content", toolArgs{"path": ada}).asJSON().at("type", "content_type", "encoding", "text"), "text|text/markdown|utf-8|"+text)
	a.is(len(a.call("recent_activity", toolArgs{"output_format": "json"}).asJSON().all("*.created_at")), "8")
	a.is(a.call("list_directory", toolArgs{"page": 2, "page_size": 2}).at("page"), "2")

	a.is(a.found(toolArgs{"query": "authent"}), "Analytical Society")
	a.is(a.found(toolArgs{"query": "invent AND charl NOT kumquat"}), "Charles Babbage")
	a.is(a.found(toolArgs{"query": "sprin", "search_type": "title"}), "Sprint Task")
	a.is(a.found(toolArgs{"query": `"authent"`}), "")
	items := func(args toolArgs, paths ...string) string {
		for i := range paths {
			paths[i] = "results.*." + paths[i]
		}
		args["sort"] = "path"
		return a.call("search_notes", args).at(paths...)
	}
	a.is(items(toolArgs{"query": "role", "entity_types": "observation"}, "type", "content"), "observation, observation|Mathematician, Inventor")
	a.is(items(toolArgs{"query": "role mathem", "entity_types": "observation"}, "content"), "Mathematician")
	a.is(items(toolArgs{"query": "works_at", "entity_types": "relation"}, "type", "relation_type", "from_entity", "to_entity"),
		"relation|works_at|main/people/ada-lovelace|main/orgs/analytical-society")
	tagged := strings.Split(items(toolArgs{"categories": "note"}, "content"), ", ")
	a.is([]any{len(tagged), strings.HasSuffix(tagged[0], "bullet with a tag #history"), tagged[len(tagged)-1]}, "[2 true Paragraph with #hash.]")
	a.has(a.call("build_context", toolArgs{"url": ada}).at("results.*.observations.*.content"), "Paragraph with #hash.")

	a.is(a.call("search", toolArgs{"query": "kumq"}).asJSON().at("results.*.id", "results.*.title", "results.*.url", "total_count", "query"),
		"main/notes/q3-plan-review|Q3: plan/review?|main/notes/q3-plan-review|1|kumq")
	a.is(a.call("fetch", toolArgs{"id": "people/ada-lovelace"}).asJSON().at("id", "title", "url", "metadata.format", "text"),
		"main/people/ada-lovelace|Ada Lovelace|main/people/ada-lovelace|markdown|"+text)
	a.is(a.call("list_workspaces", nil).asJSON().at("workspaces", "count"), "[]|0")

	for name, tc := range map[string]struct {
		args map[string]string
		want string
	}{
		"continue_conversation": {map[string]string{"topic": "kumquat", "timeframe": "7d"}, "Q3- plan-review.md"},
		"search_knowledge_base": {map[string]string{"query": "authent"}, "Analytical Society.md"},
		"recent_activity":       {map[string]string{"project": "Day Job"}, "Plan.md"},
		"getting_started":       {nil, "people/"},
	} {
		got, err := a.session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: name, Arguments: tc.args})
		if err != nil {
			t.Fatal(name, err)
		}
		a.has(got.Messages[0].Content.(*mcp.TextContent).Text, tc.want)
	}
	a.is(a.file(ada), text)
}

func TestBasicMemorySchemaTools(t *testing.T) {
	a := switchOver(t, "").connect("--basic-memory")
	r := a.call("schema_validate", toolArgs{"identifier": "people/charles-babbage"})
	a.is(r.at("results.*.note_identifier", "results.*.schema_entity", "results.*.passed", "results.*.unmatched_relations"), "Charles Babbage|person|true|[built]")
	const fields = "results.*.field_results.*."
	a.is(r.at(fields+"field_name", fields+"field_type", fields+"required", fields+"status", fields+"values"),
		"name, role, works_at, tags, status|string, string, Organization, string, enum|true, false, false, false, false|present, present, missing, missing, missing|[Charles], [Inventor], [], [], []")

	a.call("write_note", toolArgs{"title": "Bo", "directory": "people", "note_type": "person", "content": "- [status] c\n- [pet] cat\n- [pet] dog\n- [role] x\n- [role] y\n"})
	counts := []string{"note_type", "total_notes", "total_entities", "valid_count", "warning_count", "error_count"}
	a.is(a.call("schema_validate", toolArgs{"note_type": "person"}).at(counts...), "person|3|3|3|2|0")
	a.call("edit_note", toolArgs{"identifier": "schema/person", "operation": "set_metadata", "metadata": toolArgs{"settings": toolArgs{"validation": "strict"}}})
	r = a.call("schema_validate", nil)
	a.is(r.at(append(counts, "type_summaries.*.note_type", "type_summaries.*.error_count")...), "<nil>|3|3|2|0|2|person|2")
	a.has(r.at(fields+"status", "results.*.unmatched_observations"), "enum_mismatch", "map[pet:2]")
	out, err := a.command("check", "--kind", "schema", "--vault", a.main).CombinedOutput()
	a.is(err, "exit status 1")
	a.has(string(out), `Bo.md:1: the schema "person" needs the observation "name"`)
	a.is(a.call("schema_validate", toolArgs{"note_type": "task"}).at("total_notes", "total_entities"), "0|1")

	r = a.call("schema_infer", toolArgs{"note_type": "person", "threshold": 0.5})
	a.is(r.at("notes_analyzed", "suggested_required", "suggested_optional", "suggested_schema"), "3|[role]|[name]|map[name?:string role:string]")
	a.has(r.at("excluded"), "pet")
	a.has(r.at("field_frequencies"), "count:3 is_array:false name:role percentage:1 sample_values:[Mathematician x y Inventor] source:observation", "target_type:organization")
	a.has(a.call("schema_infer", toolArgs{"note_type": "person"}).at("suggested_schema"), "pet?(array):string", "works_at?:Organization")

	a.call("edit_note", toolArgs{"identifier": "Charles Babbage", "operation": "append", "content": "- [role] Cryptographer"})
	r = a.call("schema_diff", toolArgs{"note_type": "person"})
	a.is(r.at("schema_found", "dropped_fields"), "true|[map[count:0 name:tags percentage:0 source:observation total:3]]")
	a.has(r.at("new_fields.*.name"), "pet", "built")
	a.has(r.at("cardinality_changes"), "role: the schema has a single value")
	a.is(a.call("schema_diff", toolArgs{"note_type": "task"}).at("schema_found"), "false")
}

func TestBasicMemoryProjectsAreMadeAndRemoved(t *testing.T) {
	s := switchOver(t, "")
	a := s.connect("--basic-memory")
	create := toolArgs{"project_name": "Side", "project_path": "~/side"}
	fields := []string{"name", "is_default", "created", "already_exists"}
	a.is(a.call("create_memory_project", create).at(fields...), "Side|false|true|false")
	a.refused("create_memory_project", toolArgs{"project_name": "Side", "project_path": "~/other"}, "already")
	a.refused("create_memory_project", toolArgs{"project_name": "Inner", "project_path": "~/side/inner"}, "nested")
	create["set_default"] = true
	a.is(a.call("create_memory_project", create).at(fields...), "Side|true|false|true")

	s.daemon.Restart()
	a.is(a.call("write_note", toolArgs{"title": "N", "content": "x"}).at("permalink"), "side/n")
	guest := s.connect("--basic-memory", "--token", s.daemon.NewToken(`{"name": "guest"}`))
	a.is(guest.call("list_memory_projects", nil).at("projects.*.name"), "Day Job, main, Side")
	guest.refused("create_memory_project", toolArgs{"project_name": "x", "project_path": "~/x"}, "only the owner")
	guest.refused("delete_project", toolArgs{"project_name": "main"}, "only the owner")

	a.refused("delete_project", toolArgs{"project_name": "Side"}, "default")
	a.call("create_memory_project", toolArgs{"project_name": "main", "project_path": s.main, "set_default": true})
	a.refused("delete_project", toolArgs{"project_name": "Side", "delete_notes": true}, "never deletes")
	for _, name := range []string{"Side", "Day Job"} {
		a.call("delete_project", toolArgs{"project_name": name})
	}
	a.is(a.call("list_memory_projects", nil).at("projects.*.name"), "main")
	a.has(a.file("../side/N.md"), "permalink: side/n")
}
