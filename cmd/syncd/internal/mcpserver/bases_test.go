package mcpserver_test

import (
	"strings"
	"testing"
)

func TestQueryBase(t *testing.T) {
	_, c := start(t, map[string]string{
		"Views/Books.base": "filters: rating\nviews: [{name: Top, order: [file.name, rating], sort: [{property: rating, direction: DESC}]}, {name: By, filters: author == this}]",
		"Walden.md":        "---\nrating: 7\nauthor: '[[Thoreau]]'\n---\n", "Emma.md": "---\nrating: 9\n---\n", "Thoreau.md": "![[Books.base#By]]",
	})
	for _, tc := range []struct {
		args       args
		text, json string
	}{
		{nil, "- Views/Books.base: Top, By", `"views":["Top","By"]`},
		{args{"base": "Books"}, "| [[Emma]] | 9 |\n| [[Walden]] | 7 |", `"values":{"file.name":"Emma","rating":9}`},
		{args{"base": "Books.base", "page_size": 1}, "call again with page=2", `"has_more":true`},
		{args{"base": "![[Books.base#By]]", "this": "memory://thoreau"}, "rows: 1\n", `"path":"Walden.md"`},
		{args{"base": "{filters: rating > 5, views: [{order: [file.name, rating], sort: [rating]}]}"}, "| [[Walden]] | 7 |\n| [[Emma]] | 9 |", `"total":2`},
	} {
		if r := c.call("query_base", tc.args); !strings.Contains(r.text, tc.text) || !strings.Contains(r.json, tc.json) {
			t.Errorf("%v\n%s\n%s", tc.args, r.text, r.json)
		}
	}
	c.refused("query_base", args{"base": "filters: rating >"}, "line 1, column 18")
	c.refused("query_base", args{"base": "Films"}, "without base")
	c.refused("query_base", args{"base": `{formulas: {x: '"x".repeat(99999)'}, views: [{order: [formula.x]}]}`}, "smaller page_size")
	if r := c.call("read_note", args{"identifier": "Thoreau", "expand": true}); !strings.Contains(r.Content, "| [[Walden]] |") || !strings.Contains(r.Notice, "not the file's own") {
		t.Errorf("%s\n%s", r.text, r.json)
	}
}
