package search

import (
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/syncd/syncd/engine/internal/name"
)

// TestQuality measures ranking on the vault in $SYNCD_TEST_VAULT. The parts
// that draw from pages/ need the tldr pages.
func TestQuality(t *testing.T) {
	files := realVault(t)
	v, paths := viewOf(t, files), slices.Sorted(maps.Keys(files))
	finds := func(req Request, limit int, path string) bool {
		if _, err := New(v, req); err != nil {
			return false
		}
		details, _ := top(v, req, limit)
		return slices.ContainsFunc(details, func(d Detail) bool { return d.Entry.Path == path })
	}
	// measure runs draws, each of which may decline, until it has a thousand.
	measure := func(t *testing.T, folder string, least float64, draw func(rnd *rand.Rand, path string) (Request, bool)) {
		pages := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !name.Under(path, folder) })
		if len(pages) == 0 {
			t.Skip("the vault has no " + folder)
		}
		rnd, found := rand.New(rand.NewPCG(3, 3)), 0
		for drawn := 0; drawn < 1000; {
			path := pages[rnd.IntN(len(pages))]
			if req, ok := draw(rnd, path); ok {
				if drawn++; finds(req, 5, path) {
					found++
				}
			}
		}
		if t.Logf("%d of 1000 in the top 5", found); float64(found) < least*1000 {
			t.Fail()
		}
	}

	t.Run("unique titles", func(t *testing.T) {
		byTitle, unique, found := map[string][]string{}, 0, 0
		for e := range v.Catalog.All() {
			byTitle[name.Fold(e.Title())] = append(byTitle[name.Fold(e.Title())], e.Path)
		}
		for _, paths := range byTitle {
			if len(paths) > 1 {
				continue
			}
			title := v.Catalog.Get(paths[0]).Title()
			if unique++; finds(Request{Query: title}, 1, paths[0]) {
				found++
			} else {
				t.Logf("not first: %q", title)
			}
		}
		if t.Logf("%d of %d first", found, unique); found*100 < unique*95 {
			t.Fail()
		}
	})

	description, word := regexp.MustCompile(`(?m)^> .*`), regexp.MustCompile(`[a-z0-9]+`)
	t.Run("five words", func(t *testing.T) {
		measure(t, "pages", 0.93, func(rnd *rand.Rand, path string) (Request, bool) {
			words := slices.Compact(slices.Sorted(slices.Values(word.FindAllString(strings.ToLower(description.FindString(files[path])), -1))))
			rnd.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
			return Request{Query: strings.Join(words[:min(5, len(words))], " "), Any: true}, len(words) >= 5
		})
	})

	run := regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}ー]{6,}`)
	texts := slices.DeleteFunc(slices.Collect(maps.Values(files)), func(text string) bool { return !run.MatchString(text) })
	for _, folder := range []string{"pages.zh", "pages.ja"} {
		t.Run(folder, func(t *testing.T) {
			measure(t, folder, 1, func(rnd *rand.Rand, path string) (Request, bool) {
				runs := run.FindAllString(files[path], -1)
				if len(runs) == 0 {
					return Request{}, false
				}
				characters := []rune(runs[rnd.IntN(len(runs))])
				six, pages := string(characters[rnd.IntN(len(characters)-5):][:6]), 0
				for _, text := range texts {
					if strings.Contains(text, six) {
						pages++
					}
				}
				return Request{Query: six}, pages <= 5
			})
		})
	}
}
