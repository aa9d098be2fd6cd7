package engine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// Each refactoring is made on the same vault, judged, and undone. With
// SYNCD_TEST_VAULT set to a folder, 200 of each kind are made on a copy of it.
func TestRandomRefactoringsKeepEveryLinkAndUndoWhole(t *testing.T) {
	random, each := rand.New(rand.NewPCG(14, 0)), 12
	var v *testVault
	if dir := os.Getenv("SYNCD_TEST_VAULT"); dir != "" {
		v, each = layVault(t, nil, func(o *Options) { o.NoWatch = true }), 200
		v.must(os.CopyFS(v.dir, os.DirFS(dir)))
		v.open()
	} else {
		v = newVault(t, tangledNotes(random))
	}
	disk, before := v.disk(), survey(v, vaultSurvey{})
	for _, kind := range refactorings(before, random) {
		made, repaired, refused := 0, 0, 0
		for _, r := range kind.cases[:min(each, len(kind.cases))] {
			result, err := v.Write(t.Context(), owner, r.write, WriteOptions{})
			if refusal, ok := errors.AsType[*Error](err); ok && refusal.Code != CodeInternal {
				refused++
				t.Logf("refused %+v: %v", r.write, err)
			} else if v.must(err); result.Action != "unchanged" {
				made, repaired = made+1, repaired+len(result.Updated)
				for _, fault := range r.judge(before, survey(v, before)) {
					t.Errorf("%#v: %s", r.write, fault)
				}
				if result.BrokenCount > 0 {
					t.Errorf("%#v says that it breaks %+v", r.write, result.BrokenLinks)
				}
				v.do(owner, Undo{Revision: result.Revision})
			}
			if !maps.Equal(v.disk(), disk) {
				t.Fatalf("%#v: the vault is not as it was", r.write)
			}
		}
		t.Logf("%s: %d there are, %d made, %d refused, %d other files written", kind.name, len(kind.cases), made, refused, repaired)
		if made <= refused && len(kind.cases) > 0 {
			t.Errorf("%s: most were refused", kind.name)
		}
	}
	v.agree()
}

// A spot is what a link leads to: a file, and in it a heading by its number, or a block by its words.
type spot struct {
	path    string
	heading int // from 1
	block   string
	offset  int // in the survey's own text, and no part of what a spot is
}

// A vaultSurvey is where every link of a vault leads. A broken one has no path.
type vaultSurvey struct {
	notes    map[string]*note.Note
	leads    map[string][]spot
	problems int

	// These spare later surveys the files that have not changed.
	parsed map[[32]byte]*note.Note
	spots  map[anchorIn]spot
}

type anchorIn struct {
	n      *note.Note
	anchor string
}

func survey(v *testVault, s vaultSurvey) vaultSurvey {
	if s.notes, s.leads = map[string]*note.Note{}, map[string][]spot{}; s.parsed == nil {
		s.parsed, s.spots = map[[32]byte]*note.Note{}, map[anchorIn]spot{}
	}
	view := v.stores.Take()
	defer view.Release()
	for e := range view.Catalog.All() {
		if s.parsed[e.Hash] == nil {
			n, err := view.Note(e)
			v.must(err)
			s.parsed[e.Hash] = n
		}
		s.notes[e.Path] = s.parsed[e.Hash]
	}
	for e := range view.Catalog.All() {
		for _, link := range s.notes[e.Path].Links {
			s.leads[e.Path] = append(s.leads[e.Path], s.spotOf(view.Catalog.Resolve(e, link), link.Anchor))
		}
	}
	problems, err := v.Problems(v.t.Context(), owner, ProblemsRequest{})
	v.must(err)
	s.problems = problems.Total
	return s
}

func (s vaultSurvey) spotOf(to *catalog.Entry, anchor string) spot {
	if to == nil {
		return spot{}
	} else if anchor == "" || to.Kind != catalog.Note {
		return spot{path: to.Path, offset: -1}
	}
	n := s.notes[to.Path]
	at, known := s.spots[anchorIn{n, anchor}]
	if at.path = to.Path; known {
		return at
	}
	place, ok := n.Find(anchor)
	if !ok {
		return spot{}
	}
	at.offset = place.Span.Start
	if anchor[0] != '^' {
		at.heading = 1 + slices.IndexFunc(n.Headings, func(h note.Heading) bool { return h.Line == place.Line })
	}
	if at.heading == 0 {
		at.block = wordsIn(n, place.Span)
	}
	s.spots[anchorIn{n, anchor}] = at
	return at
}

// wordsIn returns the letters of a stretch's prose, which no refactoring changes.
func wordsIn(n *note.Note, within note.Span) string {
	var words strings.Builder
	for _, span := range note.Prose(n.Text) {
		if start, end := max(span.Start, within.Start), min(span.End, within.End); start < end {
			words.WriteString(n.Text[start:end])
		}
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return r
		}
		return -1
	}, words.String())
}

// A refactoring is a write, and what it should do to each spot.
type refactoring struct {
	write   Write
	moves   func(spot) spot
	retyped note.Span // a heading that is renamed, and whose own links go with its old words
	mixed   []string  // the notes that exchange text, whose links are compared as one heap
}

func (r refactoring) judge(before, after vaultSurvey) (faults []string) {
	if after.problems > before.problems {
		faults = append(faults, fmt.Sprintf("%d problems became %d", before.problems, after.problems))
	}
	now := func(s spot) spot {
		if r.moves != nil {
			s = r.moves(s)
		}
		s.offset = 0
		return s
	}
	heap := map[spot]int{}
	for _, path := range r.mixed {
		for _, got := range after.leads[path] {
			got.offset = 0
			heap[got]++
		}
	}
	for path, leads := range before.leads {
		got := after.leads[now(spot{path: path, offset: -1}).path]
		links := before.notes[path].Links
		if w, ok := r.write.(RenameHeading); ok && w.ID == path {
			for i, link := range slices.Backward(links) {
				if r.retyped.Start <= link.Span.Start && link.Span.Start < r.retyped.End {
					links, leads = slices.Concat(links[:i], links[i+1:]), slices.Concat(leads[:i], leads[i+1:])
				}
			}
		}
		for i, was := range leads {
			link, want := links[i], now(was)
			switch {
			case was.path == "":
			case slices.Contains(r.mixed, path):
				// A merge may drop a property, or join two lists that have the same link.
				if _, merge := r.write.(Merge); merge && path == r.mixed[1] && link.Span.Start < before.notes[path].Frontmatter.End {
					continue
				}
				if heap[want]--; heap[want] < 0 {
					faults = append(faults, fmt.Sprintf("%s:%d: no link leads to %+v", path, link.Line, want))
				}
			case len(got) != len(leads) || got[i].path != want.path || got[i].heading != want.heading || got[i].block != want.block:
				faults = append(faults, fmt.Sprintf("%s:%d: the link to %s#%s should lead to %+v", path, link.Line, link.Target, link.Anchor, want))
			}
			if home := after.notes[want.path]; was.heading > 0 && home != nil && home != before.notes[was.path] && want.heading <= len(home.Headings) {
				if a, b := openingOf(before.notes[was.path], was.heading), openingOf(home, want.heading); !strings.HasPrefix(b, a) {
					faults = append(faults, fmt.Sprintf("%s:%d: the link led to %.40q, and leads to %.40q", path, link.Line, a, b))
				}
			}
		}
	}
	return append(faults, r.lostLines(before, after)...)
}

// openingOf returns the words of the first block under a heading, unless that is a footnote.
func openingOf(n *note.Note, heading int) string {
	start := n.Headings[heading-1].Span.End
	for _, b := range n.Blocks {
		if b.Span.Start >= start {
			if strings.TrimSpace(n.Text[start:b.Span.Start]) != "" || strings.HasPrefix(n.Text[b.Span.Start:], "[^") {
				break
			}
			return wordsIn(n, b.Span)
		}
	}
	return ""
}

// lostLines checks that the notes which exchange text keep every line that has no link or name in it.
func (r refactoring) lostLines(before, after vaultSurvey) (faults []string) {
	count := map[string]int{}
	for sign, s := range map[int]vaultSurvey{1: before, -1: after} {
		for _, path := range r.mixed {
			n := cmp.Or(s.notes[path], &note.Note{})
			for line := range strings.Lines(n.Text[n.Frontmatter.End:]) {
				if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) != "" && !strings.ContainsAny(line, "[]^<#") {
					count[line] += sign
				}
			}
		}
	}
	for line, lost := range count {
		if lost > 0 {
			faults = append(faults, fmt.Sprintf("the line %q is lost", line))
		}
	}
	return faults
}

type refactoringKind struct {
	name  string
	cases []refactoring
}

// refactorings returns all that there are of each kind, shuffled, with those first that
// have links to keep. Each note is merged into one other.
func refactorings(s vaultSurvey, random *rand.Rand) []refactoringKind {
	linked := map[spot]bool{}
	for _, leads := range s.leads {
		for _, to := range leads {
			linked[spot{path: to.path, heading: to.heading}], linked[spot{path: to.path}] = true, true
		}
	}
	cases := map[string][2][]refactoring{}
	add := func(kind string, hasLinks bool, r refactoring) {
		lists, i := cases[kind], 1
		if hasLinks {
			i = 0
		}
		lists[i] = append(lists[i], r)
		cases[kind] = lists
	}
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(s.notes)), func(path string) bool { return strings.HasPrefix(path, ".") })
	notes := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !name.IsNote(path) })
	folders, tags, keys := map[string]bool{}, map[string]bool{}, map[string]bool{}
	moveOf := func(from, to string) refactoring {
		return refactoring{write: Move{From: from, To: to}, moves: func(at spot) spot {
			if at.path == from || name.Under(at.path, from) {
				at.path = to + at.path[len(from):]
			}
			return at
		}}
	}
	for _, path := range paths {
		n := s.notes[path]
		add("move", linked[spot{path: path}], moveOf(path, pick("", "Moved (é)/", name.Join(name.Dir(path), "deep/"))+"new "+name.Base(path)))
		folders[name.Dir(path)] = true
		if !name.IsNote(path) {
			continue
		}
		for _, tag := range n.Tags {
			tags[name.Fold(tag)] = true
		}
		for _, p := range n.Properties {
			keys[p.Key] = true
		}
		for _, b := range n.Blocks {
			if b.ID != "" {
				add("rename heading", true, refactoring{write: RenameHeading{ID: path, Section: "^" + b.ID, To: "new-id"}})
			}
		}
		seen := map[string]int{}
		for i, h := range n.Headings {
			section := strings.Repeat("#", h.Level) + " " + h.Text
			seen[section]++
			hasLinks := linked[spot{path: path, heading: i + 1}]
			add("rename heading", hasLinks, refactoring{retyped: h.Span, write: RenameHeading{ID: path, Section: section, Occurrence: seen[section],
				To: pick("A new name", "C# & 100%: it's \"new\" (été)", "Use `a|b` *now*", "新しい")}})
			to := pick("", "Parts/of it/", name.Join(name.Dir(path), "")) + "Extracted part.md"
			add("extract", hasLinks || len(n.Links) > 0 && i%4 == 0, extraction(n, i, Extract{ID: path, Section: section, Occurrence: seen[section], To: to, Leave: pick("link", "embed", "none")}))
		}
		if into := pick(notes...); into != path {
			add("merge", linked[spot{path: path}], refactoring{write: Merge{From: path, Into: into}, mixed: []string{into, path}, moves: func(at spot) spot {
				if at.path == path {
					if at.path = into; at.heading > 0 {
						at.heading += len(s.notes[into].Headings)
					}
				}
				return at
			}})
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		if folder != "" {
			add("move", true, moveOf(folder, "Moved here/"+name.Base(folder)+" 2"))
		}
	}
	for _, tag := range slices.Sorted(maps.Keys(tags)) {
		add("rename tag", true, refactoring{write: RenameTag{From: tag, To: "new/name"}})
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		add("rename property", true, refactoring{write: RenameProperty{From: key, To: pick("renamed", "new name", "re: née")}})
	}
	var kinds []refactoringKind
	for _, kind := range slices.Sorted(maps.Keys(cases)) {
		for _, list := range cases[kind] {
			random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
		}
		kinds = append(kinds, refactoringKind{kind, slices.Concat(cases[kind][0], cases[kind][1])})
	}
	return kinds
}

// extraction is the refactoring that takes the i-th heading's section out of n.
func extraction(n *note.Note, i int, w Extract) refactoring {
	section, count := n.SectionOf(i), 0
	for _, h := range n.Headings[i:] {
		if h.Span.Start < section.End {
			count++
		}
	}
	return refactoring{write: w, mixed: []string{w.ID, w.To}, moves: func(at spot) spot {
		switch {
		case at.path != w.ID || at.offset < section.Start:
		case at.offset < section.End:
			at.path, at.heading = w.To, max(0, at.heading-i)
		default:
			at.heading = max(0, at.heading-count)
		}
		return at
	}}
}

// tangledNotes returns a small vault that has every form of link, and in which
// the names of notes, headings, blocks, footnotes and definitions all repeat.
func tangledNotes(random *rand.Rand) map[string]string {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	paths := []string{"Pond.md", "Log.md", "a/Log.md", "a/Seed list.md", "a/b/Bed.md", "a/b/Pond.md", "c/Tools.md", "c/Bed.md"}
	headings := []string{"Notes", "Next steps", "Fish: carp", "About [[Tools]]", "Jobs #todo"}
	anchors := []string{"", "Notes", "Next steps", "Fish carp", "About Tools", "Jobs todo", "Top#Notes", "^one", "^two"}
	link := func(from string) string {
		to, anchor := pick(paths...), pick(anchors...)
		relative := strings.ReplaceAll(strings.Repeat("../", strings.Count(from, "/"))+to, " ", "%20")
		slug := strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(anchor, "Top#"), " ", "-"))
		return strings.NewReplacer("#]", "]", "#)", ")", "#|", "|", `#"`, `"`).Replace(pick(
			"[["+name.TrimNote(to)+"#"+anchor+"]]", "![["+name.TrimNote(name.Base(to))+"#"+anchor+"|text]]", "[[#"+cmp.Or(anchor, "Top")+"]]",
			"[text]("+relative+"#"+strings.ReplaceAll(anchor, " ", "%20")+")", "[text]("+relative+"#"+slug+")", "[text](#"+cmp.Or(slug, "top")+")",
			`<a href="`+relative+"#"+slug+`">text</a>`, "![]("+strings.Repeat("../", strings.Count(from, "/"))+"pics/c.png)", "[text][ref]", "[ref]", "mark[^1]", "[site][]"))
	}
	files, serial := map[string]string{"pics/c.png": "png"}, 0
	words := func() string {
		serial++
		return fmt.Sprintf("words %c%c", 'a'+serial/26%26, 'a'+serial%26)
	}
	for i, path := range paths {
		text := fmt.Sprintf("---\ntags: [%s]\n%s: \"[[%s#Notes]]\"\n%s\n---\n# Top\n\n%s\n\n", pick("todo", "todo/soon", "done"), pick("see", "up"),
			name.TrimNote(pick(paths...)), pick("created: {{date}}", "aliases: [x]", "rating: 3 # of 5"), words())
		for k, h := range random.Perm(len(headings)) {
			text += pick("## ", "## ", "### ") + headings[h] + "\n" + pick("", "\n") + pick("", "- [ ] ", "> ", "> [!note]\n> ") +
				words() + " " + link(path) + " and " + link(path) + []string{" ^one", "", " ^two", "", ""}[k] + "\n\n"
		}
		text += fmt.Sprintf("[^1]: %s [[%s]]\n\n    %s [ref]\n\n[ref]: %sLog.md#notes \"Title\"\n[site]: https://example.com/%d\n", words(), name.TrimNote(pick(paths...)), words(),
			strings.Repeat("../", strings.Count(path, "/")), i%2)
		if i%4 == 3 {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		files[path] = text
	}
	files["Board.canvas"] = `{"nodes":[{"type":"file","file":"a/Log.md","subpath":"#Next steps"},{"type":"file","file":"Pond.md","subpath":"#^one"},{"type":"text","text":"[[Tools#Notes]]\n[[c/Bed#Fish carp]]"}]}`
	return files
}
