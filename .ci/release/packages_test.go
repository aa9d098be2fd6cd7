package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"
)

// library is a package as it was released.
const library = `
type Code string
const Missing Code = "missing"
const Half = 0.5
type Write interface{ plan() }
type Put struct {
	Meta
	hidden
	Path  string ~json:"path"~
	Parts []part
	count int
}
type Meta struct{ Hash string }
type hidden struct{ Promoted bool }
type part struct{ Line int ~json:"line"~ }
type List[T any] struct{ Items []T }
func (l List[E]) First() (e E)
func (Put) plan()
func (Put) Size() int
func Open(dir string) (*Put, error)
`

// facade offers the same library from an internal package.
const facade = `
import "m/lib/internal/core"
type (
	Code = core.Code
	Write = core.Write
	Put = core.Put
	Meta = core.Meta
	List[T any] = core.List[T]
)
const Missing, Half = core.Missing, core.Half
func Open(dir string) (*core.Put, error)
`

type importMap map[string]*types.Package

func (m importMap) Import(path string) (*types.Package, error) {
	if m[path] == nil {
		return nil, fmt.Errorf("no package %s", path)
	}
	return m[path], nil
}

func declarations(t *testing.T, source string, behindAliases bool) map[string]string {
	t.Helper()
	imports := importMap{}
	compile := func(path, name, source string) {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, path, "package "+name+"\n"+strings.ReplaceAll(source, "~", "`"), 0)
		if err == nil {
			config := types.Config{Importer: imports, IgnoreFuncBodies: true}
			imports[path], err = config.Check(path, files, []*ast.File{file}, nil)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if behindAliases {
		compile("m/lib/internal/core", "core", source)
		source = facade
	}
	compile("m/lib", "lib", source)
	return map[string]string{"lib": declare(imports["m/lib"], "m")}
}

func TestGoChangesAreJudgedAlikeInPlaceAndBehindAliases(t *testing.T) {
	for _, c := range []change{
		{"nothing", "", "", ""},
		{"a field is added", "count int", "count int; Mode int", ""},
		{"a method is added", "func Open", "func (Put) More()\nfunc Open", ""},
		{"an unexported field is removed", "count int", "", ""},
		{"an unexported type is renamed", "part", "piece", ""},
		{"an unexported method is renamed", "plan()", "prepare()", ""},
		{"a field is removed", `Path  string ~json:"path"~`, "", "Put.Path: removed"},
		{"a field is retyped", "Path  string", "Path []byte", "Put.Path: changed from string to []byte"},
		{"a promoted field is removed", "Promoted bool", "", "Promoted: removed"},
		{"a field of an unexported type is removed", "Line int", "Row int", "Line: removed"},
		{"a field of a generic type is removed", "Items", "All", "Items: removed"},
		{"a json tag is changed", `"path"`, `"file"`, `Put.Path: json tag changed from "path" to "file"`},
		{"a json tag of an unexported type is changed", `"line"`, `"line,omitempty"`, "Line: json tag changed"},
		{"a method is removed", "func (Put) Size() int", "", "Put.Size: removed"},
		{"a method is retyped", "Size() int", "Size() int64", "Put.Size: changed"},
		{"a method comes to need a pointer", "(Put) Size", "(*Put) Size", "Put.Size: removed"},
		{"a type stops being a write", "func (Put) plan()", "", "Put: no longer implements Write"},
		{"a struct stops being comparable", "Hash string", "Hash string; more []int", "Meta: old is comparable"},
		{"a constant has another value", `"missing"`, `"gone"`, "Missing: value changed"},
		{"a fraction has another value", "0.5", "0.25", "Half: value changed"},
	} {
		for _, aliases := range [][2]bool{{false, false}, {false, true}, {true, true}} {
			t.Run(fmt.Sprint(c.name, aliases), func(t *testing.T) {
				var found breaks
				if err := compareGo(&found, declarations(t, library, aliases[0]), declarations(t, c.apply(t, library), aliases[1]), nil); err != nil {
					t.Fatal(err)
				}
				c.judge(t, found)
			})
		}
	}
}

func TestGoNamesAndPackagesMayOnlyBeAdded(t *testing.T) {
	for _, c := range []change{
		{"a function is added", "func Open", "func Close()\nfunc Open", ""},
		{"a function is renamed", "func Open", "func Start", "Open: removed"},
		{"a function gains a parameter", "dir string", "dir string, n int", "Open: changed"},
		{"a type is renamed", "Code", "Reason", "Code: removed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var found breaks
			if err := compareGo(&found, declarations(t, library, false), declarations(t, c.apply(t, library), false), nil); err != nil {
				t.Fatal(err)
			}
			c.judge(t, found)
		})
	}
	var found breaks
	if err := compareGo(&found, declarations(t, library, false), nil, nil); err != nil {
		t.Fatal(err)
	}
	change{want: "Go lib: removed"}.judge(t, found)
}
