package main

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
)

// A change replaces text in a surface. It is a break that is reported with the
// words in want or, if want is empty, no break.
type change struct{ name, from, to, want string }

func (c change) apply(t *testing.T, text string) string {
	t.Helper()
	if !strings.Contains(text, c.from) {
		t.Fatalf("there is no %s to change", c.from)
	}
	return strings.ReplaceAll(text, c.from, c.to)
}

func (c change) judge(t *testing.T, found breaks) {
	t.Helper()
	if said := strings.Join(found, "\n"); !strings.Contains(said, c.want) || c.want == "" && said != "" {
		t.Errorf("reported %q, want %q", said, c.want)
	}
}

func decode[T any](t *testing.T, text string) (v T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatal(err)
	}
	return v
}

const document = `{"paths": {"/notes": {"post": {"security": [],
	"parameters": [
		{"name": "limit", "in": "query", "schema": {"type": "integer", "maximum": 100, "default": 20}},
		{"name": "sort", "in": "query", "schema": {"type": "string", "enum": ["path", "title"]}},
		{"name": "tag", "in": "query", "explode": true, "schema": {"type": "array"}}],
	"requestBody": {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/Create"}}}},
	"responses": {
		"200": {"headers": {"ETag": {}}, "content": {"text/markdown": {}, "application/json": {"schema": {"$ref": "#/components/schemas/Note"}}}},
		"409": {}}}}},
"components": {"schemas": {
	"Create": {"type": "object", "additionalProperties": false, "required": ["title"], "properties": {
		"title": {"type": "string"}, "folder": {"type": "string"},
		"when": {"oneOf": [{"type": "boolean"}, {"type": "number"}]}}},
	"Note": {"type": "object", "required": ["hash"], "properties": {
		"hash": {"type": "string"}, "size": {"type": "integer"}, "kind": {"enum": ["note"]},
		"links": {"items": {"properties": {"line": {}, "note": {"$ref": "#/components/schemas/Note"}}}}}}}}}`

func parsed(t *testing.T, text string) httpAPI {
	t.Helper()
	api, err := parseOpenAPI([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return api
}

func TestRoutesMayOnlyGrow(t *testing.T) {
	for _, c := range []change{
		{"a route is added", `"paths": {`, `"paths": {"/tags": {"get": {}}, `, ""},
		{"a parameter is added", `"parameters": [`, `"parameters": [{"name": "q", "in": "query"},`, ""},
		{"a schema is renamed", "Note", "Page", ""},
		{"an optional field is added", `"folder"`, `"tags": {}, "folder"`, ""},
		{"a request takes another value", `"title"]}`, `"title", "size"]}`, ""},
		{"a request takes a wider type", `"folder": {"type": "string"`, `"folder": {"type": ["string", "null"]`, ""},
		{"a request takes any number", `"integer", "max`, `"number", "max`, ""},
		{"a request takes another form", `"oneOf": [`, `"oneOf": [{"type": "string"}, `, ""},
		{"a request needs less", `["title"], "prop`, `[], "prop`, ""},
		{"a limit is raised", "100", "200", ""},
		{"a reply has another value", `["note"]`, `["note", "base"]`, ""},
		{"a reply always has a field", `["hash"]`, `["hash", "size"]`, ""},
		{"a failure is gone", `"409"`, `"422"`, ""},
		{"a route is removed", "/notes", "/pages", "route POST /notes: removed"},
		{"a method is changed", `"post"`, `"put"`, "route POST /notes: removed"},
		{"a route is closed", `"security": [],`, "", "newly needs a token"},
		{"a parameter is removed", `"limit"`, `"most"`, "query limit: removed"},
		{"a parameter is retyped", `"integer", "max`, `"boolean", "max`, "query limit: type changed"},
		{"a parameter is required", `"name": "sort"`, `"required": true, "name": "sort"`, "query sort: newly required"},
		{"a required parameter is added", `"parameters": [`, `"parameters": [{"name": "q", "in": "query", "required": true},`, "query q: newly required"},
		{"a list needs commas", `"explode": true`, `"explode": false`, "query tag: a list is written another way"},
		{"a value is removed", `"path", `, "", "the value path is removed"},
		{"a limit is lowered", "100", "50", "maximum tightened"},
		{"a default is changed", `: 20}`, `: 10}`, "default changed"},
		{"a body is required", `"requestBody": {`, `"requestBody": {"required": true, `, "body: newly required"},
		{"a request's field is removed", `"folder"`, `"dir"`, ".folder: removed"},
		{"a request's field is required", `["title"], "prop`, `["title", "folder"], "prop`, ".folder: newly required"},
		{"a request's field is limited", `"folder": {`, `"folder": {"enum": ["a"], `, ".folder: newly limited"},
		{"a request's form is removed", `{"type": "boolean"}, `, "", ".when: type changed"},
		{"a reply's field is removed", `"line"`, `"row"`, ".links[].line: removed"},
		{"a reply's field is retyped", `"size": {"type": "integer"`, `"size": {"type": "string"`, ".size: type changed"},
		{"a reply's field may be null", `"hash": {"type": "string"`, `"hash": {"type": ["string", "null"]`, ".hash: type changed"},
		{"a reply's field may be absent", `["hash"]`, `[]`, ".hash: no longer always sent"},
		{"a reply's header is removed", "ETag", "Tag", "header ETag: removed"},
		{"a media type is removed", "text/markdown", "text/plain", "text/markdown: removed"},
		{"a status is changed", `"200"`, `"201"`, "reply 200: removed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var found breaks
			compareHTTP(&found, parsed(t, document), parsed(t, c.apply(t, document)))
			c.judge(t, found)
		})
	}
}

const listing = `{
"tools": [{"name": "read", "annotations": {"readOnlyHint": true},
	"inputSchema": {"required": ["id"], "properties": {"id": {"type": "string"}, "page": {"type": "integer"}}}}],
"resources": [{"uri": "memory://guide", "mimeType": "text/markdown"}],
"resourceTemplates": [{"uriTemplate": "memory://{path}"}],
"prompts": [{"name": "review", "arguments": [{"name": "topic"}]}]}`

func offers(t *testing.T, text string) mcpAPI {
	api := mcpAPI{}
	api.add(decode[mcpListing](t, text))
	return api
}

func TestMCPMayOnlyGrow(t *testing.T) {
	for _, c := range []change{
		{"a tool is added", `"tools": [`, `"tools": [{"name": "tag"}, `, ""},
		{"an argument is added", `"page"`, `"section": {}, "page"`, ""},
		{"a tool is removed", `"read"`, `"view"`, "MCP tool read: removed"},
		{"an argument is removed", `"page"`, `"part"`, "read.page: removed"},
		{"an argument is retyped", "integer", "boolean", "read.page: type changed"},
		{"an argument is required", `["id"]`, `["id", "page"]`, "read.page: newly required"},
		{"a tool comes to write", "true", "false", "no longer read-only"},
		{"a resource is removed", "guide", "help", "resource memory://guide: removed"},
		{"a resource has another type", "markdown", "plain", "media type changed"},
		{"a template is changed", "{path}", "{id}", "template memory://{path}: removed"},
		{"a prompt is removed", "review", "recap", "prompt review: removed"},
		{"a prompt's argument is required", `"topic"`, `"topic", "required": true`, "review.topic: newly required"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var found breaks
			compareMCP(&found, offers(t, listing), offers(t, c.apply(t, listing)))
			c.judge(t, found)
		})
	}
}

const result = `{"next": null, "results": [{"title": "a"}, {"title": "b", "score": 1}]}`

func shapes(t *testing.T, text string) mcpResults {
	return mcpResults{"01 search": widen(nil, decode[any](t, text))}
}

func TestMCPResultsMayOnlyGrow(t *testing.T) {
	for _, c := range []change{
		{"a field is added", `"next"`, `"total": 2, "next"`, ""},
		{"a value is another", `"score": 1`, `"score": 0.5`, ""},
		{"a null gets a value", "null", `"more"`, ""},
		{"a null is removed", `"next"`, `"cursor"`, "search.next: removed"},
		{"a field of one item is removed", `"score"`, `"rank"`, "search.results[].score: removed"},
		{"a field is retyped", `"b"`, `["b"]`, "search.results[].title: type changed"},
		{"a field becomes null", `"score": 1`, `"score": null`, "search.results[].score: type changed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var found breaks
			compareResults(&found, shapes(t, result), shapes(t, c.apply(t, result)))
			c.judge(t, found)
		})
	}
}

const commandTree = `{"syncd list": {"aliases": ["ls"], "words": ["notes"], "counts": [0, 1], "flags": {
	"limit": {"type": "uint", "shorthand": "n", "default": "20"},
	"long": {"type": "bool", "bare": "true"},
	"sort": {"type": "path|title"}}}}`

func TestCommandsMayOnlyGrow(t *testing.T) {
	for _, c := range []change{
		{"a command is added", `{"syncd list"`, `{"syncd tag": {}, "syncd list"`, ""},
		{"a flag is added", `"long"`, `"all": {}, "long"`, ""},
		{"a shorthand is added", `"bare"`, `"shorthand": "l", "bare"`, ""},
		{"a choice is added", "path|title", "path|size|title", ""},
		{"a new flag excludes an old one", `"sort": {`, `"all": {"excludes": ["all sort"]}, "sort": {"excludes": ["all sort"], `, ""},
		{"a command is removed", "syncd list", "syncd show", "command syncd list: removed"},
		{"an alias is removed", `"ls"`, "", "the alias ls is removed"},
		{"a word is removed", "notes", "files", "the argument notes is removed"},
		{"an argument is required", "[0, 1]", "[1]", "no longer takes 0 arguments"},
		{"a flag is removed", `"long"`, `"wide"`, "--long: removed"},
		{"a flag is retyped", "uint", "duration", "--limit: type changed"},
		{"a shorthand is changed", `"n"`, `"l"`, "the shorthand -n is removed"},
		{"a default is changed", "20", "10", "default changed"},
		{"a choice is removed", "path|title", "path", "--sort: type changed"},
		{"a flag comes to need a value", `, "bare": "true"`, "", "--long: without a value"},
		{"a flag is required", `"sort": {`, `"sort": {"required": true, `, "--sort: newly required"},
		{"two flags come to exclude each other", `"sort": {`, `"sort": {"excludes": ["long sort"], `, "no longer goes with --long"},
		{"a flag comes to need another", `"sort": {`, `"sort": {"needs": ["long sort"], `, "--sort: newly needs"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var found breaks
			compareCommands(&found, decode[map[string]command](t, commandTree), decode[map[string]command](t, c.apply(t, commandTree)))
			c.judge(t, found)
		})
	}
}

func TestEveryPartOfEveryPinnedReleaseIsChecked(t *testing.T) {
	pinned := t.TempDir()
	first := &surface{packages: declarations(t, library, false), http: parsed(t, document),
		mcp: offers(t, listing), results: shapes(t, result), commands: decode[map[string]command](t, commandTree)}
	if check(pinned, first) == nil {
		t.Error("the check passed with no release to check against")
	}
	for _, name := range []string{"v1", "v2"} {
		if err := first.save(filepath.Join(pinned, name)); err != nil {
			t.Fatal(err)
		}
	}
	if first.save(filepath.Join(pinned, "v1")) == nil {
		t.Error("a release was recorded again")
	}
	if err := check(pinned, first); err != nil {
		t.Errorf("a release breaks itself: %v", err)
	}
	err := check(pinned, &surface{})
	for _, want := range []string{"v1", "v2", "Go lib", "route POST /notes", "MCP tool read", "MCP result of call 01 search", "command syncd list"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v does not name %s", err, want)
		}
	}
}
