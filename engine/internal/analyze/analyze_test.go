package analyze

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/hex"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// tokens spells each token as its folded form, then any parts in brackets.
func tokens(text string) string {
	var out []string
	var s Scanner
	for s.Reset(text); s.Next(); {
		var parts []string
		for i := 0; !s.Run && i < len(s.Cuts)-1; i++ {
			parts = append(parts, string(s.Part(i)))
		}
		if out = append(out, string(s.Folded)); parts != nil {
			out[len(out)-1] += "[" + strings.Join(parts, " ") + "]"
		}
	}
	return strings.Join(out, " ")
}

func TestTokens(t *testing.T) {
	for text, want := range map[string]string{
		"LOT-0731 max_depth pkg/io host:81":     "lot 0731 max depth pkg io host 81",
		"miller's miller’s millerʼs":            "miller s miller s miller s",
		"camelCase HTTPServer URLs utf8Decode":  "camelcase[camel case] httpserver[http server] urls utf8decode[utf8 decode]",
		"C++ C# C c++17 Notepad++ a#b 1++ ab#":  "c++ c# c c++ 17 notepad++[notepad] a b 1 ab",
		"Jalapeño jalapen\u0303o STRAẞE Straße": "jalapeno jalapeno strasse strasse",
		"Łódź İstanbul Œuvre ΟΔΌΣ οδός Ёлка":    "lodz istanbul oeuvre οδοσ οδοσ елка",
		"ﬁne Ｆｕｌｌ soft\u00adhyphen":             "fine full softhyphen",
		"हिन्दी كَتَبَ":                         "हिन्दी كتب",
		"明日はgitで、コーヒー":                          "明日は git で コーヒー",
		"ｶﾞｲﾄﾞ か\u3099 \u1112\u1161\u11ab글":     "ガイド が 한글",
		"น้ำแข็ง":                               "น้ำแข็ง",
		"a🌱b 👍🏽 ❤️":                             "a 🌱 b 👍 ❤",
		"na\xefve \xff\xfe after":               "na ve after",
		strings.Repeat("é", 70) + "Tail x":      strings.Repeat("e", MaxWord) + " x",
		strings.Repeat("ж", 70):                 strings.Repeat("ж", MaxWord/2),
	} {
		if got := tokens(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestBlobsAreBlankedInPlace(t *testing.T) {
	for text, want := range map[string]string{
		"![](data:image/png;base64,AAbb+/==) heron": "![](data:image/png;base64,________) heron",
		`<a href="data:text/plain,hi%20">x`:         `<a href="data:text/plain,_____">x`,
		"data:;base64,QQ":                           "data:;base64,__",
		"the data: one/two, three":                  "the data: one/two, three",
		"data:1,2":                                  "data:1,2",
	} {
		if got := strings.ReplaceAll(WithoutBlobs(text), "\x00", "_"); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestLongRunsOfBase64AreNotWords(t *testing.T) {
	random := make([]byte, 3*1024)
	_, _ = rand.NewChaCha8([32]byte{}).Read(random)
	wrap := func(text string, width int, between string) string {
		return string(bytes.Join(slices.Collect(slices.Chunk([]byte(text), width)), []byte(between)))
	}
	encoded := base64.StdEncoding.EncodeToString(random)
	for name, c := range map[string]struct {
		text string
		blob bool
	}{
		"one line":     {encoded, true},
		"the shortest": {encoded[:minBase64], true},
		"Excalidraw":   {wrap(encoded, 256, "\n\n"), true},
		"PEM in YAML":  {wrap(encoded, 64, "\r\n  "), true},
		"a key":        {encoded[:minBase64-1], false},
		"short lines":  {wrap(encoded, 32, "\n"), false},
		"hashes":       {wrap(hex.EncodeToString(random), 64, "\n"), false},
		"paths":        {strings.Repeat("src/main/java/org/example/garden/watering/schedule/RainBarrel\n", 50), false},
	} {
		for pad := range base64Stride + 1 { // wherever the samples fall
			before, want := strings.Repeat(" ", pad)+"heron\n", c.text
			if c.blob {
				want = strings.Repeat("\x00", len(want))
			}
			if WordText(before+c.text+"\negret "+c.text) != before+want+"\negret "+want {
				t.Fatalf("%s after %d spaces: want blanked to be %v", name, pad, c.blob)
			}
		}
	}
}

func TestEnglishFormsShareAStemAndItsRoot(t *testing.T) {
	for _, forms := range []string{"run runs running", "hope hoping hoped", "happy happiness", "sky skies", "possible possibility", "go going"} {
		words := strings.Fields(forms)
		for _, word := range words {
			if stem := Stem(word); stem != Stem(words[0]) || !strings.HasPrefix(word, Root(stem)) {
				t.Errorf("%s has the stem %s and the root %s", word, stem, Root(stem))
			}
		}
	}
	if stem := Stem("dying"); !strings.HasPrefix("dying", Root(stem)) {
		t.Errorf("dying does not start with the root of %s", stem)
	}
}

func find(p *Phrase, text string) (found []string) {
	new(Finder).Find(context.Background(), p, text, func(start, end int) bool {
		found = append(found, text[start:end])
		return true
	})
	return found
}

func TestFind(t *testing.T) {
	for _, c := range []struct{ phrase, text, want string }{
		{"max depth", "Max-depth, getMaxDepth, max\n depth, maxdepth, max x depth", "Max-depth|MaxDepth|max\n depth"},
		{"a a b", "a a a b", "a a b"},
		{"the jalapeno", "the jalapeño; THE JALAPEN\u0303O", "the jalapeño|THE JALAPEN\u0303O"},
		{"館", "明日は図書館で", "館"},
		{"図書館", "図書 館、図書館", "図書館"},
		{"で git を", "これでgitを使う", "でgitを"},
		{"ガイド", "旅のｶﾞｲﾄﾞ本", "ｶﾞｲﾄﾞ"},
		{"C#", "C++ C C# c#x", "C#"},
		{"art", "start art arts", "art"},
	} {
		if got := strings.Join(find(NewPhrase(Words(c.phrase)), c.text), "|"); got != c.want {
			t.Errorf("%q in %q gives %q, want %q", c.phrase, c.text, got, c.want)
		}
	}
}

func TestSkippingFindsWhatReadingEveryTokenFinds(t *testing.T) {
	pieces := []string{"a", "ab", "B", "Ab", "é", "e", "\u0301", "c", "+", "#", "図", "書", "🌱", " ", " ", " ", "-", "’", "ß", "ss", "ж", "\xff", "1"}
	rnd, found := rand.New(rand.NewPCG(1, 2)), 0
	random := func(n int) (s string) {
		for range n {
			s += pieces[rnd.IntN(len(pieces))]
		}
		return s
	}
	for range 30_000 {
		text, words := random(40), Words(random(1+rnd.IntN(5)))
		if len(words) == 0 {
			continue
		}
		words[len(words)-1].Prefix = rnd.IntN(4) == 0
		want := find(&Phrase{words: words}, text) // no anchor, so nothing is skipped
		if got := find(NewPhrase(words), text); !slices.Equal(got, want) {
			t.Fatalf("%+v in %q gives %q, want %q", words, text, got, want)
		}
		found += len(want)
	}
	if found < 3000 {
		t.Errorf("only %d matches were compared", found)
	}
}

func TestFindStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	new(Finder).Find(ctx, NewPhrase(Words(strings.Repeat("a ", 500)+"b")), strings.Repeat("a ", 5000)+"b", func(_, _ int) bool {
		t.Error("it went on to the end")
		return false
	})
}

var prose = strings.Repeat("The miller's wheel turns, and getMaxDepth reads 2026-01-05 from the café by the river.\n", 100)

func BenchmarkScan(b *testing.B) {
	b.SetBytes(int64(len(prose)))
	var s Scanner
	for b.Loop() {
		for s.Reset(prose); s.Next(); {
		}
	}
}
