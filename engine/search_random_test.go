package engine

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// scanVault reads the files as they are now.
func scanVault(t *testing.T, dir string) map[string]scanned {
	vault := map[string]scanned{}
	for i := range scanNotes {
		file := filepath.Join(dir, scanPath(i))
		data, err := os.ReadFile(file)
		if os.IsNotExist(err) {
			continue
		}
		info, statErr := os.Stat(file)
		if err = cmp.Or(err, statErr); err != nil {
			t.Fatal(err)
		}
		vault[scanPath(i)] = scanned{scanPath(i), string(data), string(data), info.ModTime(), vault}
	}
	return vault
}

func checkAgainstScan(t *testing.T, q string, test func(scanned) bool, vault map[string]scanned, result SearchResult) {
	t.Helper()
	var got, want []string
	for _, path := range slices.Sorted(maps.Keys(vault)) {
		if test(vault[path]) {
			want = append(want, path)
		}
	}
	for _, hit := range result.Hits {
		got = append(got, hit.Path)
		lines := strings.Split(vault[hit.Path].file, "\n")
		for _, s := range hit.Snippets {
			if s.Line > len(lines) || !strings.Contains(lines[s.Line-1], s.Text) {
				t.Fatalf("%s: %q is not on line %d of %s", q, s.Text, s.Line, hit.Path)
			}
		}
	}
	if slices.Sort(got); !slices.Equal(got, want) || result.Total != len(want) {
		for path, n := range vault {
			if slices.Contains(got, path) != slices.Contains(want, path) {
				t.Fatalf("%s: a scan says %v of %s:\n%s", q, test(n), path, n.file)
			}
		}
		t.Fatalf("%s: got %d, %v; want %v", q, result.Total, got, want)
	}
}

// SYNCD_TEST_QUERIES sets how many queries each half runs.
func TestRandomQueriesEqualAPlainScan(t *testing.T) {
	count, err := strconv.Atoi(cmp.Or(os.Getenv("SYNCD_TEST_QUERIES"), "250"))
	if err != nil {
		t.Fatal(err)
	}
	rnd, files := rand.New(rand.NewPCG(1, uint64(count))), map[string]string{}
	for i := range scanNotes {
		files[scanPath(i)] = scanNoteText(rnd)
	}
	// The barrier holds a query after it has taken its view, until a write has committed.
	var armed atomic.Bool
	held, resume := make(chan struct{}), make(chan struct{})
	v := newVault(t, files, func(o *Options) {
		o.Intercept = func(point string) error {
			if point == "view" && armed.CompareAndSwap(true, false) {
				held <- struct{}{}
				<-resume
			}
			return nil
		}
	})
	for i := range scanNotes - 5 {
		if err := os.Chtimes(filepath.Join(v.Dir(), scanPath(i)), time.Time{}, time.Date(2010+i%8, 6, 1, 0, 0, 0, 0, time.UTC)); err != nil {
			t.Fatal(err)
		}
	}
	v.sync()
	request := func(q string) SearchRequest { return SearchRequest{Query: q, Page: Page{Limit: scanNotes}} }

	vault, telling := scanVault(t, v.Dir()), 0
	for range count {
		q, test := scanQuery(rnd, 4, 0)
		result := searchFor(t, v.Engine, Caller{}, request(q))
		if checkAgainstScan(t, q, test, vault, result); result.Total > 0 && result.Total < scanNotes {
			telling++
		}
	}
	if telling < count/2 {
		t.Errorf("only %d of %d queries matched some notes but not all", telling, count)
	}

	for i := range count {
		q, test := scanQuery(rnd, 4, 0)
		if i%4 != 0 {
			checkAgainstScan(t, q, test, vault, searchFor(t, v.Engine, Caller{}, request(q)))
			continue
		}
		var result SearchResult
		done := make(chan error, 1)
		armed.Store(true)
		go func() {
			var err error
			result, err = v.Search(t.Context(), Caller{}, request(q))
			done <- err
		}()
		<-held
		path := scanPath(rnd.IntN(scanNotes))
		if _, exists := vault[path]; exists && rnd.IntN(5) == 0 {
			v.remove(path)
		} else {
			v.write(path, scanNoteText(rnd))
		}
		v.sync()
		resume <- struct{}{}
		if err := <-done; err != nil {
			t.Fatalf("%s: %v", q, err)
		}
		checkAgainstScan(t, q, test, vault, result)
		vault = scanVault(t, v.Dir())
		checkAgainstScan(t, q, test, vault, searchFor(t, v.Engine, Caller{}, request(q)))
	}
}
