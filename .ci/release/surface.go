package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/types"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A surface is all that a program can depend on in one version of syncd.
type surface struct {
	packages map[string]string // declarations, by the package's folder
	http     httpAPI
	mcp      mcpAPI
	results  mcpResults
	commands map[string]command // by the words that run each

	importer types.Importer // of what the declarations import; nil in a pinned release
}

const declarationsSuffix = ".txt"

// save records a release in a new folder. It never replaces one.
func (s *surface) save(dir string) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		return fmt.Errorf("a release is pinned once, under a new name: %w", err)
	}
	files := map[string][]byte{
		"routes.json": entryPerLine(s.http.routes), "schemas.json": entryPerLine(s.http.schemas),
		"mcp.json": entryPerLine(s.mcp), "results.json": entryPerLine(s.results), "commands.json": entryPerLine(s.commands),
	}
	for folder, declarations := range s.packages {
		files["go/"+folder+declarationsSuffix] = []byte(declarations)
	}
	for name, data := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, data, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func load(dir string) (*surface, error) {
	s := &surface{packages: map[string]string{}}
	for name, into := range map[string]any{
		"routes.json": &s.http.routes, "schemas.json": &s.http.schemas,
		"mcp.json": &s.mcp, "results.json": &s.results, "commands.json": &s.commands,
	} {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(data, into); err != nil {
			return nil, fmt.Errorf("%s: %w", filepath.Join(dir, name), err)
		}
	}
	packages := os.DirFS(filepath.Join(dir, "go"))
	err := fs.WalkDir(packages, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(packages, path)
		s.packages[strings.TrimSuffix(path, declarationsSuffix)] = string(data)
		return err
	})
	return s, err
}

// entryPerLine writes a JSON object that is small, and still easy to search.
func entryPerLine[V any](entries map[string]V) []byte {
	var lines [][]byte
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		line, err := json.Marshal(map[string]V{key: entries[key]})
		if err != nil {
			panic(err) // it was all read from JSON
		}
		lines = append(lines, line[1:len(line)-1])
	}
	return fmt.Appendf(nil, "{\n%s\n}\n", bytes.Join(lines, []byte(",\n")))
}
