package terminal

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func written(tty bool, write func(*Writer)) string {
	var out strings.Builder
	w := NewWriter(&out, func(string) string { return "" })
	w.Terminal = tty
	write(w)
	_ = w.Flush()
	return out.String()
}

func TestNoControlCharacterReachesATerminal(t *testing.T) {
	const text = "a\x1b]0;title\a\u009b2J\x9b\x7f\b\r\u202ez"
	type code string
	for name, write := range map[string]func(*Writer){
		"string":  func(w *Writer) { w.Printf("%s", text) },
		"named":   func(w *Writer) { w.Printf("%s", code(text)) },
		"error":   func(w *Writer) { w.Printf("%v", errors.New(text)) },
		"styled":  func(w *Writer) { w.Printf("%s", Bold.Of(text)) },
		"lines":   func(w *Writer) { w.Lines(text) },
		"content": func(w *Writer) { _ = w.Content(strings.NewReader(text)) },
		"diff":    func(w *Writer) { w.Diff(text) },
		"record":  func(w *Writer) { w.Record(text) },
		"table":   func(w *Writer) { w.Table(nil, [][]Styled{{Plain.Of(text)}}) },
	} {
		got := written(true, write)
		if strings.ContainsAny(got, "\x1b\a\u009b\x7f\b\r\u202e") || !strings.HasPrefix(got, `a\x1b]0;title\x07\u009b2J\x9b\x7f\x08`) {
			t.Errorf("%s wrote %q", name, got)
		}
	}
}

func TestContentIsExactOnlyWhenPiped(t *testing.T) {
	const utf16 = "\xff\xfeh\x00i\x00\r\x00\n\x00"
	write := func(w *Writer) { _ = w.Content(strings.NewReader(utf16)) }
	if piped, shown := written(false, write), written(true, write); piped != utf16 || shown != "hi\n" {
		t.Errorf("piped %q, shown %q", piped, shown)
	}
}

func TestJSONKeepsItsValue(t *testing.T) {
	const text = "a\x1b\x7f\u009bé"
	data, _ := json.Marshal(text)
	safe := JSON(data)
	var back string
	if err := json.Unmarshal([]byte(safe), &back); err != nil || back != text || strings.ContainsFunc(safe, dangerous) {
		t.Errorf("JSON gave %q, which reads as %q, %v", safe, back, err)
	}
}

func TestTableAlignsWideCharacters(t *testing.T) {
	write := func(w *Writer) {
		w.Table([]string{"A", "B"}, [][]Styled{{{Text: "紫蘇"}, {Text: "1"}}, {{Text: "e\u0301"}, {Text: "2\t3"}}})
	}
	if got, want := written(true, write), "A     B\n紫蘇  1\ne\u0301     2 3\n"; got != want {
		t.Errorf("on a terminal: %q, want %q", got, want)
	}
	if got, want := written(false, write), "紫蘇\t1\ne\u0301\t2 3\n"; got != want {
		t.Errorf("piped: %q, want %q", got, want)
	}
}

func TestProgressStaysBelowTheLogAndLeavesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		p := &Progress{out: &out, width: func() int { return 80 }}
		p.Watch("quick", nil)()
		stop := p.Watch("scan", func() (int, int) { return 1, 2 })
		time.Sleep(progressDelay + progressEvery/2)
		_, _ = p.Write([]byte("log\n"))
		stop()
		line := "scan " + strings.Repeat("█", 12) + strings.Repeat("░", 12) + " 1/2 0s"
		erase := "\r" + strings.Repeat(" ", Columns(line)) + "\r"
		if want := line + erase + "log\n" + line + erase; out.String() != want {
			t.Errorf("wrote %q, want %q", out.String(), want)
		}
	})
}
