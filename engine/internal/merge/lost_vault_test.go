package merge

import (
	"cmp"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

// An editing makes up edits of one note, from the prose of its whole vault.
type editing struct {
	*rand.Rand
	prose []string
}

// sentence returns a line of the vault that the note does not have.
func (e editing) sentence(note []string) string {
	for {
		if line := e.prose[e.IntN(len(e.prose))]; !slices.Contains(note, line) {
			return line
		}
	}
}

// reword changes one word in six, and adds one.
func (e editing) reword(line string) string {
	words := strings.Fields(line)
	for _, i := range e.Perm(len(words))[:len(words)/6] {
		words[i] = []string{"rather", "quince", "so", "perhaps"}[e.IntN(4)]
	}
	return strings.Join(slices.Insert(words, e.IntN(len(words)+1), "indeed"), " ")
}

func isProse(line string) bool { return len(strings.Fields(line)) >= 4 && len(wordsOf(line)) >= 4 }

func withLine(lines []string, at int, line string) []string {
	return slices.Replace(slices.Clone(lines), at, at+1, line)
}

func inserted(lines []string, at int, line string) []string {
	return slices.Insert(slices.Clone(lines), min(at, len(lines)), line)
}

func textOf(lines []string) string { return strings.Join(lines, "\n") + "\n" }

// TestSeededSavesOfRealNotes makes each kind of write in each note of a vault, and
// then each kind of save. SYNCD_NOTES names a folder to use in place of the demo
// vault, and -v prints the counts.
func TestSeededSavesOfRealNotes(t *testing.T) {
	vault := os.DirFS(cmp.Or(os.Getenv("SYNCD_NOTES"), "../../../fixtures/demo"))
	e := editing{Rand: rand.New(rand.NewPCG(1, 2))}
	var notes [][]string
	err := fs.WalkDir(vault, ".", func(path string, d fs.DirEntry, err error) error {
		if err != nil || !d.Type().IsRegular() || !strings.HasSuffix(path, ".md") {
			return err
		}
		data, err := fs.ReadFile(vault, path)
		if lines := NewText(string(data)).lines; slices.ContainsFunc(lines, isProse) {
			notes = append(notes, lines)
			e.prose = append(e.prose, slices.DeleteFunc(slices.Clone(lines), func(l string) bool { return !isProse(l) })...)
		}
		return err
	})
	if err != nil || len(notes) < 10 {
		t.Fatalf("%d notes: %v", len(notes), err)
	}
	e.Shuffle(len(notes), func(i, j int) { notes[i], notes[j] = notes[j], notes[i] })

	tried, wrong := map[string]int{}, map[string]int{}
	count := func(kind string, right bool) {
		if tried[kind]++; !right {
			wrong[kind]++
		}
	}
	for _, before := range notes[:min(len(notes), 1000)] {
		at := e.IntN(len(before))
		for !isProse(before[at]) {
			at = (at + 1) % len(before)
		}
		for _, w := range []struct {
			after []string
			at    int // of the line that it wrote, or -1
		}{
			{inserted(before, len(before), e.sentence(before)), len(before)},
			{inserted(before, at, e.sentence(before)), at},
			{withLine(before, at, e.sentence(before)), at},
			{withLine(before, at, before[at]+" [[Another note]]"), at},
			{slices.Delete(slices.Clone(before), at, at+1), -1},
		} {
			own, near := e.sentence(slices.Concat(before, w.after)), max(w.at, at)
			lost := func(save string) bool { return lostOf([]string{textOf(before), textOf(w.after)}, save) != nil }
			stale := textOf(inserted(before, len(before), own))
			count("missed: old buffer, line added at the end", lost(stale))
			count("missed: old buffer, line added at the write", lost(textOf(inserted(before, near, own))))
			count("missed: old buffer, line reworded at the write", lost(textOf(withLine(before, at, e.reword(before[at])))))
			count("false alarm: typed elsewhere", !lost(textOf(inserted(w.after, e.IntN(len(w.after)+1), own))))
			count("false alarm: typed beside the write", !lost(textOf(inserted(w.after, near+e.IntN(2), own))))
			count("false alarm: line ends and white space", !lost(strings.Join(w.after, " \r\n")))
			if w.at >= 0 {
				count("false alarm: reworded the write", !lost(textOf(withLine(w.after, w.at, e.reword(w.after[w.at])))))
			}
			merged, conflicts := Merge(textOf(before), stale, textOf(w.after))
			trace := NewTrace(NewText(textOf(before)), NewText(textOf(w.after)))
			count("not mended by a merge", conflicts == nil && trace.Returns(NewText(stale), NewText(merged)))
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(tried)) {
		t.Logf("%-50s %d of %d", kind, wrong[kind], tried[kind])
		allowed := tried[kind] / 100
		if strings.Contains(kind, "reworded") { // these can only be guessed
			allowed = tried[kind] / 20
		}
		if wrong[kind] > allowed {
			t.Errorf("%s: %d of %d", kind, wrong[kind], tried[kind])
		}
	}
}
