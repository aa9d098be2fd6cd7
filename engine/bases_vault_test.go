package engine

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// TestBasesOfARealVault works out every view in $SYNCD_TEST_VAULT, which is only read.
// Those in plainViews are then compared with a plain reading of the files that shares
// no code with syncd, with each note in turn as `this`.
func TestBasesOfARealVault(t *testing.T) {
	dir := os.Getenv("SYNCD_TEST_VAULT")
	if dir == "" {
		t.Skip("set SYNCD_TEST_VAULT to a vault that has bases")
	}
	v := newVault(t, nil, func(o *Options) { o.Dir, o.ReadOnly = dir, true })
	files := readPlainly(t, dir)
	list, err := v.Bases(t.Context(), owner, Page{Limit: 1000})
	v.must(err)
	var views, compared, withRows, rows int
	for _, base := range list.Bases {
		if base.Error != "" {
			t.Errorf("%s: %s", base.Path, base.Error)
		}
		for _, view := range base.Views {
			views++
			id := strings.TrimSuffix(path.Base(base.Path), ".base") + "#" + view
			plain, known := plainViews[id]
			found := 0
			for _, this := range files {
				if this.path != base.Path && (!known || !plain.usesThis || path.Ext(this.path) != ".md") {
					continue
				}
				got := rowsOf(v, TableRequest{Page: Page{Limit: 1000}, Path: base.Path, View: view, This: this.path})
				if found += len(got); !known {
					continue
				}
				if plain.order == nil {
					slices.Sort(got)
				}
				if want := plain.rows(files, this); !slices.Equal(got, want) {
					t.Errorf("%s, with %s as this\n got %q\nwant %q", id, this.path, got, want)
				}
			}
			if known {
				compared, withRows, rows = compared+1, withRows+min(found, 1), rows+found
			}
		}
	}
	if views == 0 {
		t.Skip("the vault has no bases")
	}
	t.Logf("%d bases, %d views; %d compared, of which %d have rows, %d in all", list.Total, views, compared, withRows, rows)
}

// rowsOf returns the paths of a table's rows. No formula may fail.
func rowsOf(v *testVault, req TableRequest) (paths []string) {
	table, err := v.Table(v.t.Context(), owner, req)
	if err != nil || len(table.Warnings) > 0 {
		v.t.Errorf("%s#%s, with %s as this: %v %q", req.Path, req.View, req.This, err, table.Warnings)
	}
	for _, row := range table.Rows {
		paths = append(paths, row.Path)
		for column, value := range row.Values {
			if failed, ok := value.(FailedCell); ok {
				v.t.Errorf("%s#%s: %s of %s: %s", req.Path, req.View, column, row.Path, failed.Error)
			}
		}
	}
	return paths
}

// A plainFile knows links only by their names, which is enough where no two files share one.
type plainFile struct {
	path, name string
	properties map[string][]string // a scalar is a list of one
	links      []string            // in lower case
}

var (
	plainFrontmatter = regexp.MustCompile(`(?s)\A---\r?\n(.*?)\n---`)
	plainLink        = regexp.MustCompile(`\[\[(?:[^\]|#]*/)?([^\]|#/]+)`)
)

func readPlainly(t *testing.T, dir string) (files []*plainFile) {
	err := fs.WalkDir(os.DirFS(dir), ".", func(at string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || strings.Contains("/"+at, "/.") {
			return err
		}
		f := &plainFile{path: at, name: strings.TrimSuffix(d.Name(), ".md"), properties: map[string][]string{}}
		if files = append(files, f); path.Ext(at) != ".md" {
			return nil
		}
		text, err := fs.ReadFile(os.DirFS(dir), at)
		f.links = linksIn(string(text))
		var nodes map[string]yaml.Node
		if m := plainFrontmatter.FindSubmatch(text); m != nil && yaml.Unmarshal(m[1], &nodes) == nil {
			for key, n := range nodes {
				for _, item := range append(n.Content, &n) {
					if item.Value != "" && item.Tag != "!!null" {
						f.properties[strings.ToLower(key)] = append(f.properties[strings.ToLower(key)], item.Value)
					}
				}
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.SortFunc(files, func(a, b *plainFile) int { return strings.Compare(a.path, b.path) })
	return files
}

func linksIn(text string) (names []string) {
	for _, m := range plainLink.FindAllStringSubmatch(text, -1) {
		names = append(names, strings.ToLower(m[1]))
	}
	return names
}

func (f *plainFile) text(key string) string { return strings.Join(f.properties[key], ", ") }

func (f *plainFile) rating() float64 {
	n, _ := strconv.ParseFloat(f.text("rating"), 64)
	return n
}

func (f *plainFile) names(key, other string) bool {
	return slices.Contains(linksIn(f.text(key)), strings.ToLower(other))
}

func (f *plainFile) linksTo(other *plainFile) bool {
	return slices.Contains(f.links, strings.ToLower(other.name))
}

func (f *plainFile) isA(category string) bool {
	return f.names("categories", category) && !strings.Contains(f.name, "Template")
}

// A plainView is a view of a base, written out again in Go.
type plainView struct {
	has      func(f, this *plainFile) bool
	usesThis bool
	order    func(a, b *plainFile) int // nil if only the set of rows is compared
}

func (p plainView) rows(files []*plainFile, this *plainFile) (paths []string) {
	files = slices.DeleteFunc(slices.Clone(files), func(f *plainFile) bool { return !p.has(f, this) })
	if p.order != nil {
		slices.SortFunc(files, func(a, b *plainFile) int {
			return cmp.Or(p.order(a, b), strings.Compare(strings.ToLower(a.path), strings.ToLower(b.path)))
		})
	}
	for _, f := range files {
		paths = append(paths, f.path)
	}
	return paths
}

func plainWhere(has func(*plainFile) bool) plainView {
	return plainView{has: func(f, _ *plainFile) bool { return has(f) }}
}

func plainCategory(category string) plainView {
	return plainWhere(func(f *plainFile) bool { return f.isA(category) })
}

// naming keeps the rows whose property links to this.
func (p plainView) naming(key string) plainView {
	return plainView{has: func(f, this *plainFile) bool { return p.has(f, this) && f.names(key, this.name) }, usesThis: true}
}

// latest sorts by a date, with those that have none last.
func (p plainView) latest(key string) plainView {
	p.order = func(a, b *plainFile) int { return strings.Compare(b.text(key), a.text(key)) }
	return p
}

// plainViews are views of kepano/kepano-obsidian, and of the Tasks plugin's sample vault.
var plainViews = func() map[string]plainView {
	views := map[string]plainView{
		"Books#Top rated":      plainCategory("Books").latest("last"),
		"Clippings#Clippings":  plainCategory("Clippings").latest("created"),
		"Ratings#Ratings":      plainWhere(func(f *plainFile) bool { return f.rating() > 0 }).latest("last"),
		"Movies#Favorites":     plainWhere(func(f *plainFile) bool { return f.isA("Movies") && f.rating() > 6 }),
		"Movies#To-watch":      plainWhere(func(f *plainFile) bool { return f.isA("Movies") && f.text("last")+f.text("rating") == "" }),
		"Shows#Last seen":      plainWhere(func(f *plainFile) bool { return f.isA("Shows") && f.text("last") != "" }),
		"Everything#All files": plainWhere(func(*plainFile) bool { return true }),
		"Everything#Images":    plainWhere(func(f *plainFile) bool { return !slices.Contains([]string{".base", ".md"}, path.Ext(f.path)) }),
		"Genre#Genre":          plainWhere(func(*plainFile) bool { return true }).naming("genre"),
		"Backlinks#Backlinks":  {has: (*plainFile).linksTo, usesThis: true},
		"Attachments#Images":   {has: func(f, this *plainFile) bool { return path.Ext(f.path) == ".jpg" && this.linksTo(f) }, usesThis: true},
		"Movies#Theater":       {has: func(f, this *plainFile) bool { return f.isA("Movies") && f.linksTo(this) }, usesThis: true},
		"Evergreen#Evergreen": plainWhere(func(f *plainFile) bool {
			return slices.Contains(f.properties["tags"], "0🌲") && !strings.Contains(f.name, "Template")
		}),
		"Related#Related": {usesThis: true, has: func(f, this *plainFile) bool {
			shared := slices.DeleteFunc(slices.Sorted(slices.Values(this.links)), func(l string) bool { return !slices.Contains(f.links, l) })
			return f != this && (len(slices.Compact(shared)) > 2 || f.linksTo(this) || this.linksTo(f))
		}},
	}
	for _, id := range []string{
		"Albums#Albums", "Board games#Table", "Books#Books", "Companies#Companies", "Games#Games", "Meetings#Meetings", "Movies#All",
		"People#All people", "Places#Places", "Podcast episodes#All episodes", "Podcasts#Table", "Posts#All", "Products#Products",
		"Projects#Table", "Recipes#Recipes", "Shows#All", "Trips#All trips",
	} {
		category, _, _ := strings.Cut(id, "#")
		views[id] = plainCategory(category)
	}
	for id, key := range map[string]string{
		"Albums#Artist": "artist", "Albums#Genre": "genre", "Books#Author": "author", "Books#Genre": "genre", "Clippings#Author": "author",
		"Meetings#Person": "people", "Movies#Genre": "genre", "Places#Location": "loc", "Places#Type": "type", "Podcast episodes#Show": "show",
		"Shows#Genre": "genre", "Trips#Location": "loc",
	} {
		category, _, _ := strings.Cut(id, "#")
		views[id] = plainCategory(category).naming(key)
	}
	for _, key := range []string{"Aliases", "Tags", "CssClasses"} {
		views[fmt.Sprintf("Check %s#Table", key)] = plainWhere(func(f *plainFile) bool { return f.text(strings.ToLower(key)) != "" })
	}
	return views
}()
