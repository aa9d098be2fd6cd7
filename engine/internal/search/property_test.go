package search

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// TestPropertiesOfARealVault asks the vault in $SYNCD_TEST_VAULT for every key,
// number, day and link in its frontmatter, and compares each answer with what
// the YAML library alone reads in the files.
func TestPropertiesOfARealVault(t *testing.T) {
	files, read := realVault(t), map[string]map[string]yaml.Node{}
	block := regexp.MustCompile(`(?s)^---\n(.*?\n)---`)
	for path, text := range files {
		var keys map[string]yaml.Node
		var values map[string]any
		if m := block.FindStringSubmatch(text); m != nil &&
			(yaml.Unmarshal([]byte(m[1]), &keys) != nil || yaml.Unmarshal([]byte(m[1]), &values) != nil || strings.Contains(m[1], "{{")) {
			delete(files, path) // what is kept of broken frontmatter is package note's business
			continue
		}
		read[path] = map[string]yaml.Node{}
		for key, value := range keys {
			read[path][strings.ToLower(key)] = value
		}
	}

	tests := map[string]func(path string) bool{}
	day, link := regexp.MustCompile(`^(?:\[\[)?(\d{4}(?:-\d\d){0,2})(?:T[\d:.Z]+|\]\])?$`), regexp.MustCompile(`^\[\[([^]|#/"]+)`)
	for _, keys := range read {
		for key, value := range keys {
			some := func(test func(string) bool) func(string) bool {
				return func(path string) bool {
					v := read[path][key]
					return slices.ContainsFunc(append(v.Content, &v), func(item *yaml.Node) bool { return test(item.Value) })
				}
			}
			tests[fmt.Sprintf("[%q]", key)] = func(path string) bool { return read[path][key].Kind != 0 }
			tests[fmt.Sprintf("[%q:null]", key)] = func(path string) bool { return read[path][key].Tag == "!!null" }
			for _, item := range append(value.Content, &value) {
				if least, err := strconv.ParseFloat(item.Value, 64); err == nil && item.Tag != "!!str" {
					tests[fmt.Sprintf("[%q:>=%s]", key, item.Value)] = some(func(text string) bool {
						n, err := strconv.ParseFloat(text, 64)
						return err == nil && n >= least
					})
				} else if m := day.FindStringSubmatch(item.Value); m != nil && len(m[1]) == len("2006-01-02") {
					tests[fmt.Sprintf("[%q:>%s]", key, m[1])] = some(func(text string) bool {
						other := day.FindStringSubmatch(text)
						return other != nil && other[1] > m[1]
					})
				} else if m := link.FindStringSubmatch(item.Value); m != nil {
					linked := some(func(text string) bool {
						other := link.FindStringSubmatch(text)
						return other != nil && strings.EqualFold(other[1], m[1]) || strings.EqualFold(text, m[1])
					})
					q := fmt.Sprintf("[%q:=[[%s]]]", key, m[1])
					tests[q] = linked
					tests[fmt.Sprintf(`%s [%q:"[["] links-to:[[%s]]`, q, key, m[1])] = func(path string) bool {
						return linked(path) && some(link.MatchString)(path)
					}
				}
			}
		}
	}

	v, paths := viewOf(t, files), slices.Sorted(maps.Keys(files))
	for q, test := range tests {
		var got []string
		for _, e := range must(must(New(v, Request{Query: q})).Matching(t.Context())) {
			got = append(got, e.Path)
		}
		want := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !test(path) })
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%s finds %q, want %q", q, got, want)
		}
	}
	t.Logf("%d queries on %d notes", len(tests), len(files))
}
