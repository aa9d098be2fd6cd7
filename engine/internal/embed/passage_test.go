package embed

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/note"
)

func textsOf(n *note.Note, passages []Passage) (texts []string) {
	for _, p := range passages {
		texts = append(texts, string(p.AppendText(nil, "T", n.SearchText())))
	}
	return texts
}

func TestNotesAreCutAtHeadingsAndBlocks(t *testing.T) {
	for text, want := range map[string][]string{
		"":                              {"T"},
		"---\nsecret: x\n---\n":         {"T"},
		"---\nsecret: x\n---\none\ntwo": {"T\none two"},
		"one\r\ntwo\r\n\r\nthree\r\n":   {"T\none two", "T\nthree"},
		"# T\na\n## Soil\nb\n\n---\n\nc\n## Bare\n## Last":       {"T\na", "T\nSoil\nb", "T\nSoil\nc", "T\nBare", "T\nLast"},
		"Soil\n====\n- a\n  - b\n- c\n":                          {"T\nSoil\n- a", "T\nSoil\n- b", "T\nSoil\n- c"},
		"```\n# code\n\nmore\n```\n":                             {"T\n``` # code more ```"},
		"![](data:" + strings.Repeat("QUJD", 5000) + ") heron\n": {"T\nheron"},
	} {
		n := note.Parse([]byte(text))
		if got := textsOf(n, Cut(n)); !slices.Equal(got, want) {
			t.Errorf("%.60q: got %.200q, want %q", text, got, want)
		}
	}
}

func TestACanvasIsCutIntoItsCards(t *testing.T) {
	n := note.ParseCanvas([]byte("{\"nodes\":[\n{\"id\":\"1\",\"type\":\"text\",\"text\":\"oak\"},\n{\"id\":\"2\",\"type\":\"text\",\"text\":\"elm\"}\n]}"))
	if got := textsOf(n, Cut(n)); !slices.Equal(got, []string{"T\noak", "T\nelm"}) {
		t.Errorf("got %q", got)
	}
}

func TestPassagesAreBoundedAndLeaveOutNoWord(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"oak ", "oak\n", "\n\n", "\n# head\n", "\n- ", "\n> ", "\n```\n", " ^id\n", "\r", "\n<div>\n", "| a |\n",
		strings.Repeat("図書館", 300), strings.Repeat("a long line. ", 120)}
	for range 300 {
		var text string
		for range rng.IntN(25) {
			text += pieces[rng.IntN(len(pieces))]
		}
		n := note.Parse([]byte(text))
		rest, end := []byte(text), 0
		for _, p := range Cut(n) {
			if part := text[p.Span.Start:p.Span.End]; p.Span.Start < end || len(part) > MaxPassage || !utf8.ValidString(part) {
				t.Fatalf("%q has the passage %v", text, p)
			}
			end = p.Span.End
			clear(rest[p.Span.Start:end])
			p.Earlier(text)
		}
		for _, h := range n.Headings {
			clear(rest[h.Span.Start:h.Span.End])
		}
		if hasWords(string(rest)) {
			t.Fatalf("%q leaves out %q", text, rest)
		}
	}
}

func TestOneNoteHasBoundedPassages(t *testing.T) {
	if got := len(Cut(note.Parse([]byte(strings.Repeat("a\n\n", 2*maxPassages))))); got != maxPassages {
		t.Errorf("%d passages", got)
	}
}

func TestEarlierFormsLackLinesAtOneEnd(t *testing.T) {
	n := note.Parse([]byte("a\r\nb\r\nc\r\n"))
	if got := textsOf(n, Cut(n)[0].Earlier(n.Text)); !slices.Equal(got, []string{"T\na b", "T\na", "T\nb c", "T\nc"}) {
		t.Errorf("got %q", got)
	}
}
