package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/syncd/syncd/engine"
)

const fileVersion = 1

type document struct {
	Version     int      `toml:"version"`
	Addr        string   `toml:"addr"`
	State       string   `toml:"state"`
	ReadOnly    bool     `toml:"read_only"`
	Poll        bool     `toml:"poll"`
	AllowRemote bool     `toml:"allow_remote"`
	TLSCert     string   `toml:"tls_cert"`
	TLSKey      string   `toml:"tls_key"`
	Hosts       []string `toml:"hosts"`
	Origins     []string `toml:"origins"`
	Vaults      []Vault  `toml:"vault"`
	History     struct {
		MaxAge  string `toml:"max_age"`
		MaxSize string `toml:"max_size"`
	} `toml:"history"`
	Reservations struct {
		StaleAfter string `toml:"stale_after"`
	} `toml:"reservations"`
	Embedding struct {
		URL           string   `toml:"url"`
		Model         string   `toml:"model"`
		Key           string   `toml:"key"`
		QueryPrefix   string   `toml:"query_prefix"`
		PassagePrefix string   `toml:"passage_prefix"`
		Exclude       []string `toml:"exclude"`
		Weight        float64  `toml:"weight"`
		RerankURL     string   `toml:"rerank_url"`
		RerankModel   string   `toml:"rerank_model"`
	} `toml:"embedding"`
	Notes
}

func (c *Config) applyFile(data []byte) error {
	data = bytes.TrimPrefix(data, []byte("\xef\xbb\xbf"))
	lines := keyLines(data)
	doc, err := c.decode(data, lines)
	if err != nil {
		return err
	}

	var failures []error
	check := func(key string, err error) {
		if err != nil {
			failures = append(failures, c.errorAt(lines.of(key), "%s: %v", key, err))
		}
	}
	given := func(key, value string, parse func(string) error) {
		if value != "" {
			check(key, parse(value))
		}
	}

	c.Addr, c.State = cmp.Or(doc.Addr, c.Addr), cmp.Or(c.path(doc.State), c.State)
	c.ReadOnly, c.Poll, c.AllowRemote = doc.ReadOnly, doc.Poll, doc.AllowRemote
	c.TLSCert, c.TLSKey = c.path(doc.TLSCert), c.path(doc.TLSKey)
	c.Hosts, c.Origins, c.Notes = doc.Hosts, doc.Origins, doc.Notes
	check("addr", CheckAddr(c.Addr))
	check("hosts", each(c.Hosts, checkHost))
	check("origins", each(c.Origins, checkOrigin))

	for i, v := range doc.Vaults {
		key := "vault." + strconv.Itoa(i+1)
		if v.Path == "" {
			check(key+".path", errors.New(`a vault needs a path, such as path = "~/Notes"`))
		}
		given(key+".name", v.Name, CheckVaultName)
		c.Vaults = append(c.Vaults, Vault{Name: v.Name, Path: c.path(v.Path), Notes: v.Notes})
	}

	given("history.max_age", doc.History.MaxAge, parsed(&c.Retention.MaxAge, parseDuration))
	given("history.max_size", doc.History.MaxSize, parsed(&c.Retention.MaxBytes, parseSize))
	given("reservations.stale_after", doc.Reservations.StaleAfter, parsed(&c.StaleAfter, parseDuration))

	e := doc.Embedding
	c.Embedding = engine.Embedding{
		URL: e.URL, Model: e.Model, Key: e.Key, QueryPrefix: e.QueryPrefix, PassagePrefix: e.PassagePrefix,
		Exclude: e.Exclude, Weight: e.Weight, RerankURL: e.RerankURL, RerankModel: e.RerankModel,
	}
	given("embedding.url", e.URL, checkURL)
	given("embedding.rerank_url", e.RerankURL, checkURL)
	check("embedding.exclude", each(e.Exclude, checkGlob))
	if valid := e.Weight >= 0 && e.Weight <= 1; !valid {
		check("embedding.weight", fmt.Errorf("%v is not between 0 and 1", e.Weight))
	}
	return errors.Join(failures...)
}

func parsed[T any](to *T, parse func(string) (T, error)) func(string) error {
	return func(value string) (err error) {
		*to, err = parse(value)
		return err
	}
}

func (c *Config) decode(data []byte, lines lineTable) (doc document, err error) {
	// The version comes first: a newer file's keys are not mistakes.
	var head struct {
		Version int `toml:"version"`
	}
	if toml.Unmarshal(data, &head) == nil && (head.Version > fileVersion || head.Version < 0) {
		return doc, c.errorAt(lines.of("version"), "this syncd reads version %d of the config file, not %d; upgrade syncd", fileVersion, head.Version)
	}

	err = toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&doc)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var failures []error
		for _, e := range unknown.Errors {
			line, _ := e.Position()
			failures = append(failures, c.errorAt(line, "unknown key %q; docs/configuration.md lists the keys", strings.Join(e.Key(), ".")))
		}
		return doc, errors.Join(failures...)
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		message := strings.TrimPrefix(bad.Error(), "toml: ")
		if before, _, found := strings.Cut(message, " into struct field "); found {
			message = before + " here; this key takes " + kindOf(message)
		}
		return doc, c.errorAt(line, "%s", message)
	}
	if err != nil {
		return doc, fmt.Errorf("%s: %w", c.File, err)
	}
	return doc, nil
}

// kindOf puts the Go type that ends a decoder's message in TOML's terms.
func kindOf(message string) string {
	switch message[strings.LastIndexByte(message, ' ')+1:] {
	case "bool":
		return "true or false"
	case "string":
		return "text in quotes"
	case "[]string":
		return `a list, such as ["a", "b"]`
	case "int", "float64":
		return "a number"
	}
	return "a table"
}

func (c *Config) errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", c.File, line, fmt.Sprintf(format, args...))
}

// path expands ~, and takes a relative path from the config file's folder.
func (c *Config) path(p string) string {
	if p == "~" || strings.HasPrefix(filepath.ToSlash(p), "~/") {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, p[1:])
		}
	}
	if p == "" || filepath.IsAbs(p) {
		return p
	}
	return filepath.Join(filepath.Dir(c.File), p)
}

// A lineTable has the line of each dotted key. Tables in an array count from 1.
type lineTable map[string]int

func keyLines(data []byte) lineTable {
	lines, counts := lineTable{}, map[string]int{}
	var p unstable.Parser
	table := ""
	for p.Reset(data); p.NextExpression(); {
		expr := p.Expression()
		var parts []string
		line := 0
		for it := expr.Key(); it.Next(); {
			parts = append(parts, strings.ToLower(string(it.Node().Data)))
			line = p.Shape(it.Node().Raw).Start.Line
		}
		key := strings.Join(parts, ".")
		switch expr.Kind {
		case unstable.ArrayTable:
			counts[key]++
			key += "." + strconv.Itoa(counts[key])
			table = key + "."
		case unstable.Table:
			table = key + "."
		default:
			key = table + key
		}
		lines[key] = line
	}
	return lines
}

// of falls back to the enclosing table, for a key that is absent or inline.
func (t lineTable) of(key string) int {
	for {
		dot := strings.LastIndexByte(key, '.')
		if line, ok := t[key]; ok || dot < 0 {
			return max(line, 1)
		}
		key = key[:dot]
	}
}
