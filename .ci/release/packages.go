package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
)

// readPackages returns the declarations of each package that another module can
// import, by folder, and an importer of all that the tree depends on.
func readPackages(tree string) (map[string]string, types.Importer, error) {
	out, err := output(tree, "go", "list", "-buildvcs=false", "-export", "-deps", "-json=ImportPath,Name,Export,Module", "./...")
	if err != nil {
		return nil, nil, err
	}
	var module string
	var public []string
	exports := map[string]string{}
	for listing := json.NewDecoder(bytes.NewReader(out)); listing.More(); {
		var p struct {
			ImportPath, Name, Export string
			Module                   struct {
				Path string
				Main bool
			}
		}
		if err := listing.Decode(&p); err != nil {
			return nil, nil, err
		}
		exports[p.ImportPath] = p.Export
		if p.Module.Main && p.Name != "main" && !internal(p.ImportPath) {
			module, public = p.Module.Path, append(public, p.ImportPath)
		}
	}
	imports := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	packages := map[string]string{}
	for _, path := range public {
		pkg, err := imports.Import(path)
		if err != nil {
			return nil, nil, err
		}
		packages[strings.TrimPrefix(path, module+"/")] = declare(pkg, module)
	}
	return packages, imports, nil
}

func internal(path string) bool { return slices.Contains(strings.Split(path, "/"), "internal") }

// compareGo finds what apidiff calls incompatible, and changed json tags.
func compareGo(found *breaks, old, current map[string]string, imports types.Importer) (failure error) {
	eachKept(found, "Go ", old, current, func(where, old, current string) {
		var versions [2]*types.Package
		for i, source := range []string{old, current} {
			var err error
			if versions[i], err = typeCheck(source, imports); err != nil {
				failure = fmt.Errorf("%s: %w", where, err)
				return
			}
		}
		for _, change := range apidiff.Changes(versions[0], versions[1]).Changes {
			if !change.Compatible {
				found.add(where, "%s", change.Message)
			}
		}
		tags := tagComparison{found: found, where: where, seen: map[*types.Named]bool{}}
		for _, name := range versions[0].Scope().Names() {
			if is := versions[1].Scope().Lookup(name); is != nil && is.Exported() {
				tags.compare(name, versions[0].Scope().Lookup(name).Type(), is.Type())
			}
		}
	})
	return failure
}

func typeCheck(declarations string, imports types.Importer) (*types.Package, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "declarations", declarations, 0)
	if err != nil {
		return nil, err
	}
	config := types.Config{Importer: imports, IgnoreFuncBodies: true}
	return config.Check(file.Name.Name, files, []*ast.File{file}, nil)
}

// A tagComparison walks two versions of a type side by side. apidiff ignores the
// tags of a named struct, but programs store and send these types as JSON.
type tagComparison struct {
	found *breaks
	where string
	seen  map[*types.Named]bool
}

func (c tagComparison) compare(name string, was, is types.Type) {
	was, is = types.Unalias(was), types.Unalias(is)
	if named, ok := was.(*types.Named); ok {
		if named = named.Origin(); c.seen[named] {
			return
		}
		c.seen[named], name = true, named.Obj().Name()
		for method := range named.Methods() {
			if kept, _, _ := types.LookupFieldOrMethod(is, true, nil, method.Name()); method.Exported() && kept != nil {
				c.compare(name, method.Type(), kept.Type())
			}
		}
	}
	type container interface{ Elem() types.Type }
	switch was := was.Underlying().(type) {
	case container:
		if is, ok := is.Underlying().(container); ok {
			c.compare(name, was.Elem(), is.Elem())
		}
	case *types.Signature:
		if is, ok := is.Underlying().(*types.Signature); ok {
			c.compare(name, was.Params(), is.Params())
			c.compare(name, was.Results(), is.Results())
		}
	case *types.Tuple:
		for i := range min(was.Len(), is.(*types.Tuple).Len()) {
			c.compare(name, was.At(i).Type(), is.(*types.Tuple).At(i).Type())
		}
	case *types.Struct:
		if is, ok := is.Underlying().(*types.Struct); ok {
			c.compareFields(name, was, is)
		}
	}
}

func (c tagComparison) compareFields(name string, was, is *types.Struct) {
	for i := range was.NumFields() {
		for j := range is.NumFields() {
			if field := was.Field(i); field.Name() == is.Field(j).Name() {
				if a, b := jsonTag(was, i), jsonTag(is, j); a != b {
					c.found.add(c.where, "%s.%s: json tag changed from %q to %q", name, field.Name(), a, b)
				}
				c.compare(name+"."+field.Name(), field.Type(), is.Field(j).Type())
			}
		}
	}
}

func jsonTag(s *types.Struct, field int) string { return reflect.StructTag(s.Tag(field)).Get("json") }
